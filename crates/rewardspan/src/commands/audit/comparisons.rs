//! What an audit's page shows beside the audit itself.

use episode_logs::{CLINICIANS, EXTRAPOLATION_LIMIT};
use mdp_core::{Discount, Progress, Stopped};
use rewardspan_report::page::Comparisons;
use sparse_rewards::{AtDiscount, PolicyAudit};

use super::result::Audited;
use crate::Error;
use crate::commands::policy::PolicyChoice;

/// The γ at which a page compares the designs, unless the user lists some.
const PAGE_DISCOUNTS: [f64; 5] = [0.8, 0.9, 0.95, 0.99, 1.0];

impl Audited {
    /// The designs at other γ, unless the audit has a list or a range of them, and the clinicians' policy, or
    /// else the uniform one. Any of these that has no finite value is left out, and so is any
    /// whose stays are far longer than a log's.
    pub(super) fn comparisons(&self, progress: &Progress) -> Result<Comparisons, Error> {
        let longest = self
            .log
            .as_ref()
            .map(|loaded| (EXTRAPOLATION_LIMIT * loaded.log.longest_stay()) as f64);
        let is_short = |steps: Option<f64>| {
            longest
                .zip(steps)
                .is_none_or(|(longest, steps)| steps <= longest)
        };
        let mut discounts = self.audit.by_gamma.clone();
        if discounts.is_empty() && self.audit.every_gamma.is_none() {
            discounts.push(self.audit.at_own_discount());
            let others = PAGE_DISCOUNTS.into_iter().flat_map(Discount::new);
            for discount in others.filter(|&discount| discount != self.audit.gamma) {
                let solved = AtDiscount::new(&self.file.model, &self.settings, discount, progress);
                discounts.extend(if_solved(solved)?.filter(|at| {
                    at.designs
                        .iter()
                        .all(|design| is_short(design.expected_steps))
                }));
            }
        }
        discounts.sort_by(|a, b| a.gamma.get().total_cmp(&b.gamma.get()));
        let baseline = self
            .baseline(progress)?
            .filter(|policy| is_short(policy.expected_steps));
        Ok(Comparisons {
            discounts,
            baseline,
        })
    }

    fn baseline(&self, progress: &Progress) -> Result<Option<PolicyAudit>, Error> {
        let evaluate = |name, policy| {
            if_solved(PolicyAudit::new(
                &self.file.model,
                &self.settings,
                name,
                policy,
                progress,
            ))
        };
        let given = self.audit.policy.as_ref().map(|policy| &*policy.name);
        match (&self.file.model.logged, given) {
            (Some(logged), _) if given != Some(PolicyChoice::Logged.name()) => {
                evaluate(CLINICIANS, logged)
            }
            (None, None) => evaluate(
                PolicyChoice::Uniform.name(),
                &self.file.model.uniform_policy(),
            ),
            _ => Ok(None),
        }
    }
}

fn if_solved<T>(solved: Result<T, sparse_rewards::Error>) -> Result<Option<T>, Error> {
    match solved {
        Err(refusal) if refusal.is_stopped() => Err(Stopped.into()),
        solved => Ok(solved.ok()),
    }
}
