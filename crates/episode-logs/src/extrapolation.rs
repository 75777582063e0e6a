//! In-sample figures that rest on stays far longer than any in the log.

use std::num::NonZeroUsize;

use mdp_core::{Chain, Discount, Progress, Solution};
use sparse_rewards::{Audit, Model, Settings};

use crate::Error;
use crate::rule::Rule;

/// The designs whose chances in the estimated model rest on stays ten times as long as the log's
/// longest, and what to report for them instead.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extrapolations {
    longest_stay: usize,
    found: Vec<Shortened>,
}

#[derive(Debug, Clone, PartialEq)]
struct Shortened {
    gamma: Discount,
    design: String,
    /// Survival, death, neither and the expected steps, within the longest stay.
    figures: [f64; 4],
}

impl Extrapolations {
    pub(crate) fn find(
        model: &Model,
        audit: &Audit,
        settings: &Settings,
        longest_stay: usize,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut all = Self {
            longest_stay,
            found: Vec::new(),
        };
        let Some(within) = NonZeroUsize::new(longest_stay).filter(|_| settings.horizon.is_none())
        else {
            return Ok(all);
        };
        let mut check = |gamma, design: &str, solution: &Solution| -> Result<(), Error> {
            let (mdp, policy) = (&model.mdp, solution.policy(&model.mdp));
            let chain = Chain::new(mdp, &policy, progress);
            if Rule::Stationary(policy)
                .occupancy(mdp, &model.start, None, longest_stay, progress)?
                .extrapolates
            {
                let ends = chain.fate_within(within)?;
                let figures = [ends.survival, ends.death, ends.neither, ends.steps]
                    .map(|by_state| model.start.mean(&by_state));
                all.found.push(Shortened {
                    gamma,
                    design: design.to_owned(),
                    figures,
                });
            }
            Ok(())
        };
        let further = audit.by_gamma.iter().filter(|at| at.gamma != audit.gamma);
        for (gamma, designs) in further
            .map(|at| (at.gamma, &at.designs))
            .chain([(audit.gamma, &audit.designs)])
        {
            for design in designs {
                check(gamma, &design.name, &design.solution)?;
            }
        }
        Ok(all)
    }

    /// The steps within which the design of this name is reported at `gamma`, if it is one of them.
    pub fn within(&self, gamma: Discount, design: &str) -> Option<usize> {
        let is_it = |found: &Shortened| (found.gamma, &*found.design) == (gamma, design);
        self.found.iter().any(is_it).then_some(self.longest_stay)
    }

    /// Gives those designs their chances and expected steps within the log's longest stay.
    pub(crate) fn shorten(&self, audit: &mut Audit) {
        let listed = audit
            .by_gamma
            .iter_mut()
            .map(|at| (at.gamma, &mut at.designs));
        for (gamma, designs) in listed.chain([(audit.gamma, &mut audit.designs)]) {
            for found in self.found.iter().filter(|found| found.gamma == gamma) {
                let Some(design) = designs
                    .iter_mut()
                    .find(|design| *design.name == *found.design)
                else {
                    continue;
                };
                let [survival, death, neither, steps] = found.figures;
                (design.p_survival, design.p_death, design.p_neither) = (survival, death, neither);
                design.expected_steps = Some(steps);
                design.p_survival_worst_tie = design.p_survival_worst_tie.min(survival);
            }
        }
    }
}
