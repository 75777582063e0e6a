//! What held-out evaluation finds.

use rewardspan_estimate::Estimate;
use serde::{Serialize, Serializer};

use super::scores::StayScore;

/// What a [`Difference`] calls the logged behaviour.
pub const CLINICIANS: &str = "clinicians";

/// Each policy's survival on held-out stays, beside the clinicians'.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// The policies that were learned, in the order of the audit's designs. JSON shows each inside
    /// its design.
    #[serde(skip)]
    pub designs: Vec<HeldOutPolicy>,
    /// The policy that the user brought, if any.
    #[serde(skip)]
    pub target: Option<HeldOutPolicy>,
    /// The share of stays that survive or, if some outcome is not known, an estimate like a design's.
    pub clinicians: Survival,
    /// Each policy minus the clinicians, then each minus each later one, stay by stay. Those of a
    /// withheld estimate are left out.
    pub differences: Vec<Difference>,
    /// The features that the estimates are adjusted for. Without any, they adjust for the states alone.
    pub adjusted_for: Vec<String>,
    /// What that did to each policy's gain over the clinicians.
    pub adjustments: Vec<Adjusted>,
}

/// What adjusting for the features did to one policy's gain over the clinicians.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Adjusted {
    /// The policy's name.
    pub policy: String,
    /// The gain when only the states are adjusted for.
    pub before: Estimate,
    /// The gain that is reported. Both intervals are made as those of a [`Difference`] are.
    pub after: Estimate,
    /// The share of its steps at which it asks for an action whose chance, for such a patient, is under
    /// [`RARE`](crate::RARE).
    pub rarely_done: f64,
    /// The share at which it is scored as doing what the clinicians did, since its action is far rarer
    /// for that patient than in their state.
    pub left_to_clinicians: f64,
    /// Each feature that varies. Empty if the policy never asks for an action of its own.
    pub balance: Vec<Balance>,
}

/// How far the rows that got a policy's action are from all the rows at which it asks for one, in
/// standard deviations of a feature's normal score.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Balance {
    /// The feature's name.
    pub feature: String,
    /// When rows are weighted by their state alone.
    pub before: f64,
    /// When they are weighted by their history.
    pub after: f64,
}

impl HeldOut {
    /// The designs, then the target policy.
    pub fn policies(&self) -> impl Iterator<Item = &HeldOutPolicy> + Clone {
        self.designs.iter().chain(&self.target)
    }

    /// The policy of this name.
    pub fn policy(&self, name: &str) -> Option<&HeldOutPolicy> {
        self.policies().find(|policy| policy.name == name)
    }

    /// A copy without each stay's score, which takes the most room.
    pub(crate) fn without_stays(&self) -> Self {
        let figures = |survival: &Survival| Survival {
            stays: Vec::new(),
            estimate: survival.estimate.clone(),
            ..*survival
        };
        let policy = |policy: &HeldOutPolicy| HeldOutPolicy {
            name: policy.name.clone(),
            survival: figures(&policy.survival),
            support: policy.support,
            fold_policies: policy.fold_policies.clone(),
        };
        Self {
            designs: self.designs.iter().map(policy).collect(),
            target: self.target.as_ref().map(policy),
            clinicians: figures(&self.clinicians),
            differences: self.differences.clone(),
            adjusted_for: self.adjusted_for.clone(),
            adjustments: self.adjustments.clone(),
        }
    }

    /// Each policy's name and survival, with the clinicians last.
    pub fn survivals(&self) -> impl Iterator<Item = (&str, &Survival)> + Clone {
        let policies = self
            .policies()
            .map(|policy| (policy.name.as_str(), &policy.survival));
        policies.chain([(CLINICIANS, &self.clinicians)])
    }
}

/// One policy's held-out survival.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct HeldOutPolicy {
    /// The policy's name.
    pub name: String,
    /// It estimates the mean survival of `fold_policies`.
    pub survival: Survival,
    /// How much of a target policy the log can follow.
    pub support: Option<Support>,
    /// For each fold and each of its log's states, the position of the policy's first action among
    /// that log's actions, or `None` for the logged behaviour or a random choice.
    pub fold_policies: Vec<Vec<Option<u32>>>,
}

/// How far positivity holds for a target policy. Both are shares of its expected steps.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// The steps at which the log can follow it. At the others it asks for an action that the state
    /// does not offer.
    pub followed: f64,
    /// Among the former, those at which it gives no action and leaves the choice to the clinicians.
    pub silent: f64,
}

/// A held-out chance of survival.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Survival {
    /// The estimate, or why there is none. JSON also calls it `p_survival`, with its `interval`.
    #[serde(flatten, serialize_with = "as_survival")]
    pub estimate: Estimate,
    /// The chance of death.
    pub p_death: Option<f64>,
    /// The chance of being parked in a trap, or of still being in the stay after `within` steps.
    pub p_neither: Option<f64>,
    /// The chances are those within this many steps: the horizon, or the log's longest stay if they
    /// would otherwise rest on stays ten times as long.
    pub within: Option<usize>,
    /// `(Σ W)² / Σ W²`, where `W` is the sum of the weights in a patient's stays.
    pub effective_sample_size: Option<f64>,
    /// Two other estimates of survival.
    pub others: OtherEstimates,
    /// Each stay's score, as a mean over the repeats. Empty if the estimate is withheld.
    #[serde(skip)]
    pub stays: Vec<StayScore>,
}

impl Survival {
    /// An estimate with no other figure.
    pub(super) fn only(estimate: Estimate) -> Self {
        Self {
            estimate,
            p_death: None,
            p_neither: None,
            within: None,
            effective_sample_size: None,
            others: OtherEstimates::default(),
            stays: Vec::new(),
        }
    }

    /// Whether there is an estimate.
    pub fn is_given(&self) -> bool {
        self.estimate.withheld.is_none()
    }
}

/// The two estimates that the doubly robust one combines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OtherEstimates {
    /// Weighted importance sampling.
    pub wis: ImportanceSampling,
    /// Fitted-Q evaluation.
    pub fqe: FittedQEvaluation,
}

/// The stays' outcomes, weighted by their importance ratios.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ImportanceSampling {
    /// The estimate, unless in some repeat no stay followed the policy throughout.
    pub p_survival: Option<f64>,
    /// The effective number of patients behind it, which is often very small.
    pub effective_sample_size: Option<f64>,
}

/// The policy's value in the held-out fold's own model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FittedQEvaluation {
    /// The estimate.
    pub p_survival: Option<f64>,
}

/// One policy's held-out survival minus another's, paired by stay.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// Two policies, or a policy and [`CLINICIANS`].
    pub policies: [String; 2],
    /// The first minus the second. The intervals against the clinicians hold together at their level,
    /// and so do the others.
    #[serde(flatten, serialize_with = "with_interval")]
    pub estimate: Estimate,
    /// Whether the interval leaves out 0, or `None` if the states fail the test of the Markov property
    /// and there are no features to adjust for.
    pub distinguishable: Option<bool>,
    /// For a gain over the clinicians whose interval is above 0: the hidden advantage, as odds of
    /// survival, at which it no longer is.
    pub tipping_odds: Option<f64>,
    /// As in [`Survival`]. If either policy's survival is within some number of steps, so are both here.
    pub within: Option<usize>,
}

/// An estimate's JSON, with its two ends again as one object.
#[derive(Serialize)]
struct WithInterval<'a> {
    #[serde(flatten)]
    estimate: &'a Estimate,
    interval: Option<Interval>,
}

#[derive(Serialize)]
struct Interval {
    low: f64,
    high: f64,
}

impl<'a> WithInterval<'a> {
    fn of(estimate: &'a Estimate) -> Self {
        let interval = estimate
            .interval()
            .map(|[low, high]| Interval { low, high });
        Self { estimate, interval }
    }
}

fn with_interval<S: Serializer>(estimate: &Estimate, serializer: S) -> Result<S::Ok, S::Error> {
    WithInterval::of(estimate).serialize(serializer)
}

fn as_survival<S: Serializer>(estimate: &Estimate, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Named<'a> {
        p_survival: Option<f64>,
        #[serde(flatten)]
        estimate: WithInterval<'a>,
    }
    Named {
        p_survival: estimate.estimate,
        estimate: WithInterval::of(estimate),
    }
    .serialize(serializer)
}
