//! The best and the worst chance of survival among optimal actions.
//!
//! Each is an undiscounted problem of its own, on the model that keeps only those actions.

use std::sync::OnceLock;

use super::decomposition::Decomposition;
use super::totals::Summands;
use crate::error::Refusal;
use crate::graph::{Predecessors, marked};
use crate::values::{Need, larger};
use crate::{Mdp, Outcome, Progress};

pub(super) struct TieBreak {
    /// The policy that saves the most patients, in the model's choices.
    policy: Vec<u32>,
    pub best_survival: Vec<f64>,
    /// A bound on the error of those chances.
    error: f64,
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
        let survives = |state| f64::from(mdp.ends_in(state, Outcome::Survival));
        let ends = (mdp.live_count()..mdp.state_names().len()).map(survives);
        let (totals, policy) = decomposition.totals(&Summands {
            step: [0.0; 2],
            ends: ends.map(|survives| [survives, -survives]).collect(),
            need: Need::Values,
            guess: &|_, _, _| 0.0,
        })?;
        let chances = |of: fn([f64; 2]) -> f64| {
            Vec::from_iter(totals.iter().map(|it| of(it.values).clamp(0.0, 1.0)))
        };
        Ok(Some(Self {
            policy: policy.iter().map(|&choice| kept[choice as usize]).collect(),
            best_survival: chances(|[best, _]| best),
            error: totals.iter().map(|it| it.errors[0]).fold(0.0, larger),
            worst_survival: chances(|[_, worst]| 0.0 - worst),
            can_survive: OnceLock::new(),
        }))
    }

    /// The policy that attains the optimal values and saves the most patients, given the solver's `own`.
    ///
    /// Where survival is out of reach, the best for survival may wait forever and miss the optimal
    /// value. The solver's own policy attains it, and has no survival to lose there.
    pub fn best(&self, mdp: &Mdp, own: &[u32]) -> Vec<u32> {
        let (policy, values) = (&self.policy, &self.best_survival);
        let search = || {
            let chain = mdp.rows.chain(policy);
            let survives = |&next: &u32| mdp.ends_in(next as usize, Outcome::Survival);
            Predecessors::new(&chain, |_| true)
                .reaching(|state| chain.successors(state).iter().any(survives))
        };
        let choose = |(state, (&best, &own)): (usize, (&u32, &u32))| {
            let is_better = best != own
                && (values[state] > self.error || self.can_survive.get_or_init(search)[state]);
            if is_better { best } else { own }
        };
        policy.iter().zip(own).enumerate().map(choose).collect()
    }
}
