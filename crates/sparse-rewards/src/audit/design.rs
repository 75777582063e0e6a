//! One design's figures, from the start.

use mdp_core::{Fate, Solution, Start};
use serde::{Serialize, Serializer};

use crate::DesignName;

/// What one design leads to, from the start. Chances are never discounted.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DesignAudit {
    /// The design's name, which is its key in JSON.
    #[serde(skip)]
    pub name: DesignName,
    /// The optimal value.
    pub value: f64,
    /// How far `value`, or any state's, can be from the optimum or from the reported policy's own.
    pub error_bound: f64,
    /// The chance of survival of the reported policy, which is the highest among optimal ones.
    pub p_survival: f64,
    /// Its chance of death.
    pub p_death: f64,
    /// Its chance of never ending, or of being cut off.
    pub p_neither: f64,
    /// Its expected number of transitions, or `None` if that is infinite.
    pub expected_steps: Option<f64>,
    /// The lowest chance of survival over policies that only take actions with optimal Q.
    pub p_survival_worst_tie: f64,
    /// The same for each state, and the policy itself.
    #[serde(skip)]
    pub solution: Solution,
}

impl DesignAudit {
    pub(super) fn new(name: DesignName, solution: Solution, start: &Start) -> Self {
        let FromStart {
            p_survival,
            p_death,
            p_neither,
            expected_steps,
        } = FromStart::new(start, &solution.fate);
        Self {
            name,
            value: start.mean(&solution.values),
            error_bound: solution.error_bound,
            p_survival,
            p_death,
            p_neither,
            expected_steps,
            p_survival_worst_tie: start.mean(&solution.worst_survival).min(p_survival),
            solution,
        }
    }

    /// The figures with no more of the solution than its policy.
    pub(super) fn figures(&self) -> Self {
        let mut solution = Solution::default();
        solution.actions.clone_from(&self.solution.actions);
        Self {
            name: self.name.clone(),
            solution,
            ..*self
        }
    }
}

/// A [`Fate`] from the start.
pub(super) struct FromStart {
    pub p_survival: f64,
    pub p_death: f64,
    pub p_neither: f64,
    pub expected_steps: Option<f64>,
}

impl FromStart {
    pub(super) fn new(start: &Start, fate: &Fate) -> Self {
        let [p_survival, p_death, p_neither] = [&fate.survival, &fate.death, &fate.neither]
            .map(|chances| start.mean(chances).min(1.0));
        Self {
            p_survival,
            p_death,
            p_neither,
            expected_steps: Some(start.mean(&fate.steps)).filter(|steps| steps.is_finite()),
        }
    }
}

pub(super) fn designs_by_name<S: Serializer>(
    designs: &[DesignAudit],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(designs.iter().map(|design| (&design.name, design)))
}
