//! The values of treatment regimes, as they are reported.

use mdp_core::Delta;
use rewardspan_estimate::Estimate;
use serde::{Serialize, Serializer};

use super::Constrained;
use crate::{Direction, Kind, Level, Outcome};

/// In JSON, an estimate of a regime's outcome is also called its `value`.
fn as_values<S: Serializer>(estimates: &[Estimate], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Value<'a> {
        value: Option<f64>,
        #[serde(flatten)]
        all: &'a Estimate,
    }
    serializer.collect_seq(estimates.iter().map(|all| Value {
        value: all.estimate,
        all,
    }))
}

/// The expected total of each outcome under several treatment regimes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Values {
    /// Under usual care: the arms that the patients in fact received.
    #[serde(serialize_with = "as_values")]
    pub observed: Vec<Estimate>,
    /// Under the fitted policy, along δ. With one outcome that counts there is one, whose δ is 0.
    pub policies: Vec<PolicyValue>,
    /// Under each fixed regime.
    pub sequences: Vec<SequenceValue>,
    /// Under each of the plan's rules.
    pub rules: Vec<RuleValue>,
    /// Under the best policy within the plan's limits, if it has any.
    pub constrained: Option<Constrained>,
    /// How each outcome reads best.
    pub scales: Vec<OutcomeScale>,
    /// The level of the intervals.
    pub level: Level,
    /// How many times the patients were dealt into folds.
    pub repeats: usize,
    /// The largest standard deviation of a value between seeds, as a share of its standard error.
    pub seed_spread: f64,
    /// The few δ that a table shows.
    #[serde(skip)]
    pub shown: Vec<Delta>,
    /// The difference between each two regimes.
    #[serde(skip)]
    pub differences: Vec<Difference>,
}

impl Values {
    /// The name of usual care in [`Values::differences`].
    pub const OBSERVED: &str = "observed";
    /// That of the [constrained](Values::constrained) policy.
    pub const CONSTRAINED: &str = "constrained";

    /// The first regime minus the second, by their names in [`Values::differences`].
    pub fn difference(&self, first: &str, second: &str) -> Option<Difference> {
        self.differences.iter().find_map(|known| {
            match (known.first.as_str(), known.second.as_str()) {
                names if names == (first, second) => Some(known.clone()),
                names if names == (second, first) => Some(Difference {
                    first: first.to_owned(),
                    second: second.to_owned(),
                    outcomes: Vec::from_iter(known.outcomes.iter().map(|e| e.times(-1.0))),
                }),
                _ => None,
            }
        })
    }
}

/// What an outcome's values measure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OutcomeScale {
    /// The column that the outcome is the negative of, if any.
    pub negates: Option<String>,
    /// Whether each patient's total is 0 or 1, but for that sign, so that a value is a chance.
    pub is_yes_or_no: bool,
}

impl From<&Outcome> for OutcomeScale {
    fn from(outcome: &Outcome) -> Self {
        Self {
            negates: (outcome.direction == Direction::Lower).then(|| outcome.measure.clone()),
            is_yes_or_no: outcome.kind == Kind::YesOrNo,
        }
    }
}

/// The value of the learning procedure at one δ: of fitting a policy to four fifths of a trial like
/// this one, and then following it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PolicyValue {
    /// The δ.
    pub delta: Delta,
    /// Each outcome.
    #[serde(serialize_with = "as_values")]
    pub outcomes: Vec<Estimate>,
    /// Each outcome's gain over usual care.
    #[serde(serialize_with = "as_values")]
    pub gains: Vec<Estimate>,
    /// Neighbouring δ have the same number if the fit gives all the trial's patients the same arms.
    pub advice: usize,
    /// As [`SequenceValue::followers`], for the policy that is fitted to all patients.
    pub followers: usize,
    /// As [`SequenceValue::usual_care`], for the same policy.
    pub usual_care: usize,
    /// Why a value is withheld.
    pub withheld: Option<String>,
    /// The gain in the reward at this δ over the best fixed regime, if any has a value.
    pub versus_best_fixed: Option<Comparison>,
}

/// A policy against whichever fixed regime is truly best.
///
/// The lower end is above 0 only if the policy beats each fixed regime by its own interval. The
/// upper end has Bonferroni's correction. So the interval holds although the regime was picked.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The place in [`Values::sequences`] of the regime with the highest estimate.
    pub sequence: usize,
    /// The policy's value minus that regime's.
    #[serde(flatten)]
    pub gain: Estimate,
}

/// The value of a fixed regime, which gives the same arm to all who have the same arms open. In a
/// SMART these are the embedded regimes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SequenceValue {
    /// The regime's name in [`Values::differences`]: its actions, with commas between them.
    pub name: String,
    /// The arm at each stage, such as `switch`, or `maintain if response is 1; switch if response
    /// is 0`. It is empty at a stage that none of the regime's followers faces.
    pub actions: Vec<String>,
    /// The patients who received the regime's arm wherever it has an open one for them.
    pub followers: usize,
    /// The patients who follow it up to a decision at which it leaves them to usual care, because
    /// it has no arm for them that is open and estimable.
    pub usual_care: usize,
    /// Why a value is withheld.
    pub withheld: Option<String>,
    /// Each outcome.
    #[serde(serialize_with = "as_values")]
    pub outcomes: Vec<Estimate>,
}

/// The value of one of the plan's [rules](crate::TreatmentRule).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleValue {
    /// The rule.
    pub name: String,
    /// As [`SequenceValue::followers`].
    pub followers: usize,
    /// As [`SequenceValue::usual_care`].
    pub usual_care: usize,
    /// Why a value is withheld.
    pub withheld: Option<String>,
    /// Each outcome.
    #[serde(serialize_with = "as_values")]
    pub outcomes: Vec<Estimate>,
}

/// One regime's value minus another's. A regime is named `observed`, `fitted 0.5`, `constrained`,
/// or by the `name` of a sequence or a rule.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The first regime.
    pub first: String,
    /// The regime that is subtracted.
    pub second: String,
    /// The difference in each outcome.
    #[serde(serialize_with = "as_values")]
    pub outcomes: Vec<Estimate>,
}
