//! Several rewards on one model, solved at given weights.

use mdp_core::{
    Chain, Discount, Mdp, Optimum, PairId, Policy, Progress, Reward, SolveError, Solver, Start,
};

use super::MOST_REWARDS;

/// Two to eight rewards of one model, with its γ and its start.
pub struct Objectives<'a> {
    pub(super) mdp: &'a Mdp,
    pub(super) rewards: &'a [Reward],
    pub(super) start: &'a Start,
    pub(super) progress: &'a Progress,
    discount: Discount,
    solver: Solver<'a>,
}

impl<'a> Objectives<'a> {
    /// Analyses the model once, for all weights.
    ///
    /// # Panics
    /// When there are fewer than two rewards, or more than [`MOST_REWARDS`].
    pub fn new(
        mdp: &'a Mdp,
        rewards: &'a [Reward],
        discount: Discount,
        start: &'a Start,
        progress: &'a Progress,
    ) -> Self {
        assert!(
            (2..=MOST_REWARDS).contains(&rewards.len()),
            "two to eight rewards"
        );
        Self {
            mdp,
            rewards,
            start,
            progress,
            discount,
            solver: Solver::new(mdp, discount, progress),
        }
    }

    /// An optimal action for each live state, at these weights of the rewards in their own units.
    ///
    /// # Errors
    /// As for [`Solver::optimum`].
    pub fn policy(&self, weights: &[f64]) -> Result<Vec<PairId>, SolveError> {
        Ok(self.optimum(weights)?.actions)
    }

    /// Each reward's expected discounted total from the start, under a policy.
    ///
    /// # Errors
    /// As for [`Chain::evaluate`].
    pub fn totals(&self, actions: &[PairId]) -> Result<Vec<f64>, SolveError> {
        let policy = Policy::deterministic(self.mdp, |state| actions[state.index()]);
        let chain = Chain::new(self.mdp, &policy, self.progress);
        let total = |reward| {
            Ok(self
                .start
                .mean(&chain.evaluate(reward, self.discount)?.values))
        };
        self.rewards.iter().map(total).collect()
    }

    pub(super) fn optimum(&self, weights: &[f64]) -> Result<Optimum, SolveError> {
        let terms = Vec::from_iter(weights.iter().copied().zip(self.rewards));
        self.solver.optimum(&Reward::weighted(self.mdp, &terms))
    }
}
