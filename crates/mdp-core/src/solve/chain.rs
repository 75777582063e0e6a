//! What happens under one fixed policy.

use std::num::NonZeroUsize;

use super::engine::Engine;
use super::error::SolveError;
use super::fate::{Fate, ending_in};
use super::ledger::Need;
use super::{horizon, visits};
use crate::model::Rows;
use crate::{Discount, Mdp, Policy, Progress, Reward, Start};

/// A policy's values for one reward.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// By live state.
    pub values: Vec<f64>,
    /// By pair: the value of taking its action, and following the policy after that.
    pub q: Vec<f64>,
}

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
    pub fn new(mdp: &'a Mdp, policy: &Policy, progress: &'a Progress) -> Self {
        let count = mdp.live_count();
        let (mut rows, mut mixtures) = (
            Rows::with_capacity(count, count, 0),
            Rows::with_capacity(count, count, count),
        );
        let (mut taken, mut edges) = (Vec::new(), Vec::new());
        for state in mdp.live_states() {
            taken.clear();
            taken.extend(
                mdp.pairs(state)
                    .map(|pair| (mdp.choice(pair), policy.probability(pair))),
            );
            mixtures.push_merged_state(&mut taken);
            edges.clear();
            for (choice, share) in mixtures.edges(state.index()) {
                edges.extend(
                    mdp.rows
                        .edges(choice)
                        .map(|(next, chance)| (next, share * chance)),
                );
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
    /// At γ = 1, when the policy stays forever among rewards. Also when the values cannot be proved.
    pub fn evaluate(&self, reward: &Reward, discount: Discount) -> Result<Evaluation, SolveError> {
        let engine = Engine::new(
            &self.rows,
            self.mdp.state_names().len(),
            discount.get(),
            self.progress,
        );
        let answer = engine.solve(&self.mixed(reward), Need::Ties);
        let values = answer.map_err(|refusal| refusal.named(self.mdp))?.values;
        Ok(Evaluation {
            q: q_values(self.mdp, reward, discount.get(), &values),
            values,
        })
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
        let mixed = self.mixed(reward);
        let last = horizon::induct(
            self.mdp,
            &self.rows,
            &mixed,
            discount.get(),
            horizon,
            self.progress,
        )?;
        Ok(Evaluation {
            q: q_values(self.mdp, reward, discount.get(), &last.later_values),
            values: last.values,
        })
    }

    /// The chances of each outcome, and the length of stay.
    ///
    /// # Errors
    /// When they cannot be proved, or the length of stay overflows.
    pub fn fate(&self) -> Result<Fate, SolveError> {
        Fate::of(self.mdp, &self.rows, self.progress)
    }

    /// As [`Chain::fate`], when a stay is cut off after `horizon` transitions.
    ///
    /// # Errors
    /// When the horizon is too long for the model.
    pub fn fate_within(&self, horizon: NonZeroUsize) -> Result<Fate, SolveError> {
        let nothing = Reward::terminal(self.mdp, 0.0, 0.0);
        Ok(horizon::induct(self.mdp, &self.rows, &nothing, 1.0, horizon, self.progress)?.fate)
    }

    /// The expected number of visits to each live state, undiscounted. A set of states that the
    /// policy never leaves counts only the visit with which it is entered.
    ///
    /// # Errors
    /// When a component is too large to eliminate and too slow to iterate, or a count overflows.
    pub fn visits(&self, start: &Start) -> Result<Vec<f64>, SolveError> {
        let (rows, components) = ending_in(&self.rows, self.mdp.state_names().len());
        visits::expected(&rows, &components, start.chances(), self.progress)
            .map_err(|refusal| refusal.named(self.mdp))
    }

    fn mixed(&self, reward: &Reward) -> Reward {
        reward.mixed((0..self.rows.states()).map(|state| self.mixtures.edges(state)))
    }
}

/// `r + γ·Σ p·V` for each pair, given the values of the live states.
pub(super) fn q_values(mdp: &Mdp, reward: &Reward, gamma: f64, values: &[f64]) -> Vec<f64> {
    let q = |choice: usize| {
        let edges = mdp.rows.edges(choice);
        let live = edges.filter_map(|(next, chance)| Some(chance * values.get(next)?));
        reward.of(&mdp.rows, choice).expected + gamma * live.sum::<f64>() + 0.0
    };
    mdp.by_pair((0..mdp.rows.choice_count()).map(q).collect())
}
