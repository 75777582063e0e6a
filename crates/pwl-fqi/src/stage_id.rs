//! Which of a trial's decisions is meant.

use std::fmt;

use serde::{Serialize, Serializer};

/// A stage. It is shown and serialised by its number, which counts from 1. The default is
/// the first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StageId(usize);

impl StageId {
    /// Stage 1.
    pub const FIRST: Self = Self(0);

    /// The stage at a position in a list of stages.
    pub const fn at(index: usize) -> Self {
        Self(index)
    }

    /// The stage with a number. There is no stage 0.
    pub fn numbered(number: usize) -> Option<Self> {
        number.checked_sub(1).map(Self)
    }

    /// Its position in a list of stages.
    pub const fn index(self) -> usize {
        self.0
    }

    /// Its number.
    pub const fn number(self) -> usize {
        self.0.saturating_add(1)
    }
}

impl fmt::Display for StageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl Serialize for StageId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number().serialize(serializer)
    }
}
