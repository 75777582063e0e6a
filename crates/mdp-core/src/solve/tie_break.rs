//! The best and the worst chance of survival among optimal actions.
//!
//! Each is an undiscounted problem of its own, on the model that keeps only those actions.

use std::sync::OnceLock;

use super::decomposition::Decomposition;
use super::pass::Answer;
use crate::error::Refusal;
use crate::graph::{Predecessors, marked};
use crate::values::Need;
use crate::{Mdp, Outcome, Progress, Reward};

pub(super) struct TieBreak {
    /// The policy that saves the most patients, in the model's choices, with its chances.
    pub best: Answer,
    pub worst_survival: Vec<f64>,
    /// Whether that policy can lead to survival from each state, once that has been asked.
    can_survive: OnceLock<Vec<bool>>,
}

impl TieBreak {
    /// `tied` is by choice. Returns `None` when no state has a tie to break.
    pub fn new(mdp: &Mdp, tied: &[bool], progress: &Progress) -> Result<Option<Self>, Refusal> {
        let kept = marked(tied);
        if kept.len() == mdp.live_count() {
            return Ok(None);
        }
        let _span = tracing::debug_span!("break ties").entered();
        let rows = mdp.rows.restricted(&kept);
        let decomposition = Decomposition::new(&rows, mdp.state_names().len(), 1.0, progress);
        let extreme = |sign| decomposition.solve(&Reward::terminal(mdp, sign, 0.0), Need::Values);
        let (best, worst) = rayon::join(|| extreme(1.0), || extreme(-1.0));
        let (mut best, worst) = (best?, worst?.values.into_iter());
        (best.policy.iter_mut()).for_each(|choice| *choice = kept[*choice as usize]);
        Ok(Some(Self {
            best,
            worst_survival: worst.map(|value| (0.0 - value).clamp(0.0, 1.0)).collect(),
            can_survive: OnceLock::new(),
        }))
    }

    /// The policy that attains the optimal values and saves the most patients, given the solver's `own`.
    ///
    /// Where survival is out of reach, the best for survival may wait forever and miss the optimal
    /// value. The solver's own policy attains it, and has no survival to lose there.
    pub fn best(&self, mdp: &Mdp, own: &[u32]) -> Vec<u32> {
        let (policy, values) = (&self.best.policy, &self.best.values);
        let search = || {
            let chain = mdp.rows.chain(policy);
            let survives = |&next: &u32| mdp.ends_in(next as usize, Outcome::Survival);
            Predecessors::new(&chain, |_| true)
                .reaching(|state| chain.successors(state).iter().any(survives))
        };
        let choose = |(state, (&best, &own)): (usize, (&u32, &u32))| {
            let is_better = best != own
                && (values[state] > self.best.error || self.can_survive.get_or_init(search)[state]);
            if is_better { best } else { own }
        };
        policy.iter().zip(own).enumerate().map(choose).collect()
    }
}
