//! Why a computation on one component gave no answer.

use crate::Stopped;

/// Why a computation in one arithmetic gave no answer.
#[derive(Debug)]
pub(crate) enum Failure {
    /// A policy goes round these choices forever.
    Closed(Vec<u32>),
    /// These choices form a cycle whose rewards average 0 or more.
    Endless(Vec<u32>),
    /// The answer could not be proved.
    Imprecise,
    /// The policy was still changing at the limit on rounds.
    Unsettled,
    /// The equations are too large to eliminate and too slow to iterate.
    Intractable,
    /// A value does not fit in `f64`.
    Overflow,
    Stopped,
}

impl From<Stopped> for Failure {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}
