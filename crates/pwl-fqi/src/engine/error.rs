//! Why the engine cannot fit its rows. A stage is a position in the problem's list.

use mdp_core::Stopped;

/// A refusal by the engine.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message is its description")]
pub enum Error {
    #[error("the rows or the weights at position {stage} are not consistent")]
    Inconsistent { stage: usize },
    #[error("the fit needs at least {numbers} numbers, which is past the limit")]
    TooLarge { numbers: usize },
    #[error("the logistic regression of reward {reward} at position {stage} did not converge")]
    NotConverged { stage: usize, reward: usize },
    #[error(transparent)]
    Stopped(#[from] Stopped),
}
