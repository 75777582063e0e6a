//! What happens under one fixed policy.

use std::num::NonZeroUsize;

use super::absorption::{Fate, diverted, ending_in};
use super::decomposition::Decomposition;
use super::solution::{Evaluation, Solution, q_values};
use super::{horizon, visits};
use crate::error::SolveError;
use crate::model::Rows;
use crate::values::Need;
use crate::{Discount, Mdp, Policy, Progress, Reward, Start, StateId};

/// The Markov chain of a model under a policy.
pub struct Chain<'a> {
    mdp: &'a Mdp,
    /// One choice for each state.
    rows: Rows,
    /// For each state, the model's choices as edges, weighted by how often they are taken.
    mixtures: Rows,
    progress: &'a Progress,
}

impl<'a> Chain<'a> {
    /// The chain of a policy for this model.
    ///
    /// # Panics
    /// When the policy does not have a chance for each of the model's pairs.
    pub fn new(mdp: &'a Mdp, policy: &Policy, progress: &'a Progress) -> Self {
        assert!(policy.fits(mdp), "the policy was made for another model");
        let (mut rows, mut mixtures, mut edges) = (Rows::default(), Rows::default(), Vec::new());
        for state in mdp.live_states() {
            let taken = |pair| (mdp.choice(pair), policy.probability(pair));
            edges.extend(mdp.pairs(state).map(taken));
            mixtures.push_merged_state(&mut edges);
            for (choice, share) in mixtures.edges(state.index()) {
                let shared = |(next, chance)| (next, share * chance);
                edges.extend(mdp.rows.edges(choice).map(shared));
            }
            rows.push_merged_state(&mut edges);
        }
        Self {
            mdp,
            rows,
            mixtures,
            progress,
        }
    }

    /// The policy's values.
    ///
    /// # Errors
    /// At γ = 1, when the policy stays forever among rewards. Also when the values cannot be proved, or
    /// the reward was made for another model.
    pub fn evaluate(&self, reward: &Reward, discount: Discount) -> Result<Evaluation, SolveError> {
        let (states, gamma) = (self.mdp.state_names().len(), discount.get());
        let decomposition = Decomposition::new(&self.rows, states, gamma, self.progress);
        let answer = decomposition.solve(&self.mixed(reward)?, Need::Ties);
        let values = answer.map_err(|refusal| refusal.named(self.mdp))?.values;
        let q = q_values(self.mdp, reward, gamma, &values);
        Ok(Evaluation { values, q })
    }

    /// The policy's values when a stay is cut off after `horizon` transitions.
    ///
    /// # Errors
    /// When the horizon is too long for the model, or a value overflows.
    pub fn evaluate_within(
        &self,
        reward: &Reward,
        discount: Discount,
        horizon: NonZeroUsize,
    ) -> Result<Evaluation, SolveError> {
        let Solution { values, q, .. } = self.within(reward, discount.get(), horizon)?;
        Ok(Evaluation { values, q })
    }

    /// The chances of each outcome, and the length of stay.
    ///
    /// # Errors
    /// When they cannot be proved, or the length of stay overflows.
    pub fn fate(&self) -> Result<Fate, SolveError> {
        Fate::of(self.mdp, &self.rows, &[], self.progress)
    }

    /// As [`Chain::fate`], when a stay is cut off after `horizon` transitions.
    ///
    /// # Errors
    /// When the horizon is too long for the model.
    pub fn fate_within(&self, horizon: NonZeroUsize) -> Result<Fate, SolveError> {
        let nothing = Reward::terminal(self.mdp, 0.0, 0.0);
        Ok(self.within(&nothing, 1.0, horizon)?.fate)
    }

    fn within(
        &self,
        reward: &Reward,
        gamma: f64,
        horizon: NonZeroUsize,
    ) -> Result<Solution, SolveError> {
        let (model, chain) = ((self.mdp, reward), (&self.rows, &self.mixed(reward)?));
        Ok(horizon::induct(model, chain, gamma, horizon, self.progress, |_| ())?.0)
    }

    /// The expected number of visits to each live state, undiscounted. A set of states that the
    /// policy never leaves counts only the visit with which it is entered.
    ///
    /// # Errors
    /// When a component is too large to eliminate and too slow to iterate, or a count overflows.
    pub fn visits(&self, start: &Start) -> Result<Vec<f64>, SolveError> {
        self.visits_until(start, |_| false)
    }

    /// As [`Chain::visits`], when a stay is also cut off at its first visit to a state that `stops`.
    ///
    /// # Errors
    /// As for [`Chain::visits`].
    pub fn visits_until(
        &self,
        start: &Start,
        stops: impl Fn(StateId) -> bool,
    ) -> Result<Vec<f64>, SolveError> {
        let sink = self.mdp.state_names().len();
        let stopped = diverted(&self.rows, sink, |state| stops(StateId::new(state)));
        let (rows, components) = ending_in(&stopped, sink);
        let chain = Decomposition::with_components(&rows, components, sink + 1, 1.0, self.progress);
        visits::expected(&chain, start.chances()).map_err(|refusal| refusal.named(self.mdp))
    }

    /// A reward of the model, as one of the chain.
    fn mixed(&self, reward: &Reward) -> Result<Reward, SolveError> {
        SolveError::unless_own(self.mdp, reward)?;
        Ok(reward.mixed((0..self.rows.states()).map(|state| self.mixtures.edges(state))))
    }
}
