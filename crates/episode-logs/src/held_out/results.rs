//! What held-out evaluation finds.

use serde::Serialize;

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
}

impl HeldOut {
    /// The designs, then the target policy.
    pub fn policies(&self) -> impl Iterator<Item = &HeldOutPolicy> + Clone {
        self.designs.iter().chain(&self.target)
    }

    /// A copy without each stay's score, which takes the most room.
    pub(crate) fn without_stays(&self) -> Self {
        let figures = |survival: &Survival| Survival {
            stays: Vec::new(),
            withheld: survival.withheld.clone(),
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
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Survival {
    /// The doubly robust estimate, unless it is withheld.
    pub p_survival: Option<f64>,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<Interval>,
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
    /// Why there is no estimate.
    pub withheld: Option<String>,
    /// Each stay's score, as a mean over the repeats. Empty if the estimate is withheld.
    #[serde(skip)]
    pub stays: Vec<StayScore>,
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

/// A confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// One policy's held-out survival minus another's, paired by stay.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Two policies, or a policy and [`CLINICIANS`].
    pub policies: [String; 2],
    /// The first minus the second.
    pub estimate: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// Its interval. Those against the clinicians hold together at 95%, and so do the others.
    pub interval: Interval,
    /// Whether the interval leaves out 0, or `None` if the states fail the test of the Markov property.
    pub distinguishable: Option<bool>,
    /// As in [`Survival`]. If either policy's survival is within some number of steps, so are both here.
    pub within: Option<usize>,
}
