//! The policy that an option names.

use rewardspan_io::Source;
use rewardspan_message::message;

use crate::Error;
use crate::options::InputFile;

/// A policy to evaluate or to simulate.
#[derive(Debug, Clone)]
pub(super) enum PolicyChoice {
    /// Each offered action equally often.
    Uniform,
    /// What clinicians did.
    Logged,
    /// A table with columns `state`, `action` and `probability`.
    Table(Source),
}

impl PolicyChoice {
    /// `uniform`, `logged`, or else the path of a table.
    pub(super) fn open(word: &InputFile) -> Result<Self, Error> {
        match word.path().to_str() {
            Some("uniform") => Ok(Self::Uniform),
            Some("logged") => Ok(Self::Logged),
            _ => word.open().cloned().map(Self::Table).map_err(|cause| {
                Error::options(message!(
                    "a policy is `uniform`, `logged` or a file; {}",
                    cause.message()
                ))
            }),
        }
    }

    /// What a report calls this policy.
    pub(super) fn name(&self) -> &str {
        match self {
            Self::Uniform => "uniform",
            Self::Logged => "logged",
            Self::Table(source) => source.name(),
        }
    }
}
