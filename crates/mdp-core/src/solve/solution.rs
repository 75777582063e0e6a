//! What the solvers return.

use super::absorption::Fate;
use crate::{Mdp, PairId, Policy, Reward, StateId, Strategies};

/// A policy's values for one reward.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// By live state.
    pub values: Vec<f64>,
    /// By pair: the value of taking its action, and following the policy after that.
    pub q: Vec<f64>,
}

/// Optimal values, and one policy that attains them. Lists are by live state.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Optimum {
    /// The optimal values.
    pub values: Vec<f64>,
    /// What the policy does.
    pub actions: Vec<PairId>,
    /// How far any of `values` can be from the true optimum, or from the policy's own value.
    pub error_bound: f64,
    /// How `values` were found.
    pub strategies: Strategies,
}

/// Everything that a reward decides. Lists are by live state, unless they say otherwise.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Solution {
    /// The optimal values.
    pub values: Vec<f64>,
    /// The optimal Q, by pair.
    pub q: Vec<f64>,
    /// Whether each pair has its state's optimal Q.
    pub optimal: Vec<bool>,
    /// The policy with the highest chance of survival among those that attain `values`.
    pub actions: Vec<PairId>,
    /// How far any of `values` can be from the true optimum, or from the policy's own value.
    pub error_bound: f64,
    /// What becomes of patients under `actions`.
    pub fate: Fate,
    /// The lowest chance of survival over policies that only take `optimal` pairs. At γ = 1 such a
    /// policy may wait forever, and so fall short of `values`.
    pub worst_survival: Vec<f64>,
    /// How `values` were found. Backward induction within a horizon needs no strategy.
    pub strategies: Strategies,
}

impl Solution {
    /// The policy that takes `actions`.
    pub fn policy(&self, mdp: &Mdp) -> Policy {
        Policy::deterministic(mdp, |state| self.actions[state.index()])
    }
}

/// `r + γ·Σ p·V` for each pair, given the values of the live states.
pub(super) fn q_values(mdp: &Mdp, reward: &Reward, gamma: f64, values: &[f64]) -> Vec<f64> {
    let q = |choice: usize| {
        let mut onward = 0.0;
        let add = |next: usize, chance: f64| onward += chance * values.get(next).unwrap_or(&0.0);
        reward.visiting(&mdp.rows, choice, add).expected + gamma * onward + 0.0
    };
    mdp.by_pair((0..mdp.rows.choice_count()).map(q).collect())
}

/// A policy of choices, as the first pair that has each choice.
pub(super) fn pairs(mdp: &Mdp, policy: Vec<u32>) -> Vec<PairId> {
    let pair = |(state, choice): (usize, u32)| mdp.pair_of(StateId::new(state), choice as usize);
    policy.into_iter().enumerate().map(pair).collect()
}
