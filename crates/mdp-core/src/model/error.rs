//! Why a model, a policy, a start or a discount is refused.

/// A fault in the description of a problem.
///
/// A `position` counts the transitions given to the builder from 0, so that a reader can name
/// the line.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum ModelError {
    #[error(
        "the probability of going from state `{state}` to `{next}` under action `{action}` is \
         {probability}, but it must be a finite number that is not negative"
    )]
    Probability {
        state: String,
        action: String,
        next: String,
        probability: f64,
        position: usize,
    },
    #[error(
        "`{column}` for going from state `{state}` to `{next}` under action `{action}` is \
         {reward}, but it must be a finite number"
    )]
    Reward {
        state: String,
        action: String,
        next: String,
        column: String,
        reward: f64,
        position: usize,
    },
    #[error(
        "the transition from state `{state}` to `{next}` under action `{action}` is given twice; \
         keep one, or add up their probabilities"
    )]
    Repeated {
        state: String,
        action: String,
        next: String,
        first: usize,
        position: usize,
    },
    #[error("the probabilities of action `{action}` in state `{state}` sum to {}, not to 1", short(*.sum))]
    RowSum {
        state: String,
        action: String,
        sum: f64,
        position: usize,
    },
    #[error(
        "state `{next}` has no actions and is not an outcome, but action `{action}` leads to it \
         from state `{state}`"
    )]
    Dangling {
        state: String,
        action: String,
        next: String,
        position: usize,
    },
    #[error("state `{state}` is named as two different endings")]
    TwoOutcomes { state: String },
    #[error("no action that state `{state}` offers is allowed")]
    NoAllowedAction { state: String },
    #[error("the model has no live state: every state is an outcome or has no actions")]
    NoLiveState,
    #[error("the model has more than {limit} {what}, which is the limit")]
    TooLarge { what: &'static str, limit: usize },
    #[error(
        "the policy gives action `{action}` in state `{state}` a probability of {probability}, \
         but it must be a finite number that is not negative"
    )]
    PolicyProbability {
        state: String,
        action: String,
        probability: f64,
    },
    #[error("the policy's probabilities in state `{state}` sum to {}, not to 1", short(*.sum))]
    PolicySum { state: String, sum: f64 },
    #[error(
        "the probability of starting in state `{state}` is {probability}, but it must be a \
         finite number that is not negative"
    )]
    StartProbability { state: String, probability: f64 },
    #[error("patients cannot start in `{state}`, which is an outcome; start them in a live state")]
    StartInOutcome { state: String },
    #[error("the start probabilities sum to {}, not to 1", short(*.sum))]
    StartSum { sum: f64 },
    #[error("γ is {0}, but it must be a number from 0 to 1")]
    Discount(String),
}

/// A sum without the last digits, which are rounding noise.
fn short(sum: f64) -> f64 {
    format!("{sum:.11e}").parse().unwrap_or(sum)
}
