//! The checks that suspect a trial's table of meaning something other than what its plan says.
//!
//! Each one ends in a [`Suspicion`]: what was seen, and what else it could mean. A front end adds
//! the ways out, in terms of its own options.

pub(crate) mod balance;
pub(super) mod censored_at_event;
mod chances;
mod positivity;
pub(super) mod repeated_rewards;
pub(super) mod status_codes;
mod undefined;

use crate::limits;

/// Chance is no explanation for what has a p-value below this.
pub(super) const THRESHOLD: f64 = 0.001;

/// A table that could be fitted, but that would probably give a wrong answer. `{}` says what was
/// seen. Stages count from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message is its description")]
pub enum Suspicion {
    #[error("at stage {stage} the features predict the arm that a patient received (p {}), and `{feature}` most of all", p_value(*.p))]
    Unbalanced {
        stage: usize,
        feature: String,
        p: f64,
    },
    #[error(
        "at stage {stage} the inverse chances in `{column}` do not add up: those who received `{arm}` stand for {implied:.0} patients, but it was open to {open}"
    )]
    ChancesDoNotAddUp {
        stage: usize,
        column: String,
        arm: String,
        implied: f64,
        open: usize,
        /// The other arm, if the sum is right once the column is read as everybody's chance of it.
        chance_of: Option<String>,
    },
    #[error(
        "at stage {stage}, {patients} of {of} patients had hardly any chance of some open arm, most often `{arm}`, which is over {}% of them",
        100.0 * limits::RARE_SHARE
    )]
    NoOverlap {
        stage: usize,
        patients: usize,
        of: usize,
        arm: String,
    },
    #[error("`{column}` is the same at every stage for each of {patients} patients")]
    RewardRepeated { column: String, patients: usize },
    #[error("`{column}` is empty on every row but a patient's last")]
    RewardOnlyAtEnd { column: String },
    #[error("{patients} patients have {} in `{column}`, which would count as an event", quoted(.statuses))]
    CensoringAsEvent {
        column: String,
        statuses: Vec<String>,
        patients: usize,
        /// Every status that would mean censoring by the usual codes.
        usual: Vec<String>,
    },
    #[error(
        "`{time}` is censored no later than the event in `{event}` for all {patients} patients who had that event and no earlier one in `{status}`"
    )]
    CensoredAtEvent {
        time: String,
        status: String,
        /// The status of the other time.
        event: String,
        patients: usize,
    },
    #[error("`{time}` is empty for {patients} of the {of} patients whose `{column}` is `{status}`")]
    NoTime {
        time: String,
        column: String,
        status: String,
        patients: usize,
        of: usize,
    },
    #[error("`{outcome}` is empty for {patients} of the {of} patients whose `{column}` is {}", quoted(.values))]
    Undefined {
        outcome: String,
        column: String,
        values: Vec<String>,
        patients: usize,
        of: usize,
        /// Whether `column` is one of the table's, so that it can say who died.
        is_in_table: bool,
    },
}

impl Suspicion {
    /// What could explain it, and why that matters. It has no last full stop.
    pub fn could_mean(&self) -> String {
        match self {
            Self::Unbalanced { .. } => "Randomisation with the same chances for all would hardly do that, and an arm could be advised to patients who could not have received it".into(),
            Self::ChancesDoNotAddUp { chance_of: Some(arm), .. } => format!("It looks like everybody's chance of `{arm}`, and must hold the chance of the arm that was received"),
            Self::ChancesDoNotAddUp { .. } => "The column must hold the chance of the arm that was received".into(),
            Self::NoOverlap { .. } => "So positivity fails: the data do not show what that arm does for such patients".into(),
            Self::RewardRepeated { .. } => "It looks like one final outcome, which would be counted once for each stage".into(),
            Self::RewardOnlyAtEnd { .. } => "It looks like one final outcome".into(),
            Self::CensoringAsEvent { .. } => "By the usual codes of such a column, that is censoring: follow-up ended with no event".into(),
            Self::CensoredAtEvent { .. } => "It looks censored by that event, as a time to relapse may be by death. With several stages, a patient who is censored on one time is left out of every outcome, so those events would not be counted".into(),
            Self::NoTime { .. } => "It looks like the time of only one way in which follow-up can end. Leaving those patients out, with or without weights, would leave out that way altogether".into(),
            Self::Undefined { .. } => "It looks undefined for them, as quality of life is for the dead, and not missing. Leaving them out, with or without weights, would hide what happened to them and compare different patients in each arm".into(),
        }
    }
}

fn quoted(values: &[String]) -> String {
    Vec::from_iter(values.iter().map(|value| format!("`{value}`"))).join(" or ")
}

fn p_value(p: f64) -> String {
    if p < 1e-6 {
        "< 0.000001".to_owned()
    } else {
        format!("= {p:.6}")
    }
}
