//! Why an audit or a sweep is refused.

use mdp_core::{Discount, SolveError, SweepError};
use mdp_parametric::{DiscountError, MOST_REWARDS};

use crate::{DesignName, RewardName};

/// Why an audit or a sweep gave no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error(
        "`{0}` is not a design; write NAME=UP,DOWN with two finite numbers, as in `cautious=1,-5`"
    )]
    DesignSyntax(String),
    #[error("the design name `{0}` is taken; choose another")]
    DesignName(String),
    #[error("the step reward is {0}, but it must be a finite number")]
    StepReward(f64),
    #[error("`{name}` is no reward of this model, which has `{}`", .known.join("`, `"))]
    UnknownReward { name: String, known: Vec<String> },
    #[error("only a column can be negated, and `{0}` is a built-in reward")]
    NegatedBuiltIn(String),
    #[error("`{0}` is negated, so it has no payments of its own")]
    NegatedPayments(String),
    #[error("a front takes 2 to {MOST_REWARDS} rewards, and not {0}")]
    RewardCount(usize),
    #[error("the reward `{0}` is named twice")]
    RepeatedReward(String),
    #[error("a rate is between two rewards, and there are more")]
    RateOfMany,
    #[error("there is a limit on `{name}`, but the rewards are `{}`", .rewards.join("`, `"))]
    LimitOnOther { name: String, rewards: Vec<String> },
    #[error(
        "{} of `{}` is better, so its limit must be {}",
        if .0.is_negated { "less" } else { "more" },
        .0.name,
        if .0.is_negated { "an upper one" } else { "a lower one" }
    )]
    LimitAgainstReward(RewardName),
    #[error(
        "of the {0} rewards, all but one must have one finite limit each, and that one is then made as \
         good as it can be"
    )]
    LimitCount(usize),
    #[error("a range of γ must ascend, and {}..{} does not", .0[0], .0[1])]
    DiscountRange([Discount; 2]),
    #[error("design `{design}`: {cause}")]
    EveryDiscount {
        design: DesignName,
        cause: DiscountError,
    },
    #[error("within a horizon a policy depends on the step, so no one solution holds it")]
    SweepHorizon,
    #[error("no state stands for survival or for death, so the designs have nothing to reward")]
    NoOutcome,
    #[error("{subject}: {cause}")]
    Solve { subject: String, cause: SolveError },
    #[error(transparent)]
    Sweep(#[from] SweepError),
}

impl Error {
    /// Whether the progress callback asked for the work to stop.
    pub fn is_stopped(&self) -> bool {
        matches!(
            self,
            Self::Solve {
                cause: SolveError::Stopped(_),
                ..
            } | Self::Sweep(SweepError::Solve(SolveError::Stopped(_)))
                | Self::EveryDiscount {
                    cause: DiscountError::Solve {
                        cause: SolveError::Stopped(_),
                        ..
                    },
                    ..
                }
        )
    }

    /// Says what was being solved when a solver refused.
    pub(crate) fn solving(subject: impl Into<String>) -> impl FnOnce(SolveError) -> Self {
        |cause| Self::Solve {
            subject: subject.into(),
            cause,
        }
    }
}
