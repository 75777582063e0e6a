//! The names that the built-in models share.

use std::collections::BTreeMap;

use mdp_core::{ActionKey, MdpBuilder, Outcome, StateKey};

/// The column of a model's own rewards.
pub(crate) const REWARD: &str = "reward";

/// Adds the states `survival` and `death`, in that order.
pub(crate) fn outcomes(model: &mut MdpBuilder) -> [StateKey; 2] {
    [
        model.outcome("survival", Outcome::Survival),
        model.outcome("death", Outcome::Death),
    ]
}

/// Adds the state `s0`, `s1`, and so on.
pub(crate) fn state(model: &mut MdpBuilder, number: usize) -> StateKey {
    model.state(&format!("s{number}"))
}

/// Adds the actions `a0`, `a1`, and so on.
pub(crate) fn actions(model: &mut MdpBuilder, count: usize) -> Vec<ActionKey> {
    (0..count).map(|i| model.action(&format!("a{i}"))).collect()
}

/// Scales a row's weights to sum to `total`.
pub(crate) fn scale_to<Next>(total: f64, row: &mut [(Next, f64)]) {
    let sum: f64 = row.iter().map(|(_, weight)| weight).sum();
    for (_, weight) in row {
        *weight = total * *weight / sum;
    }
}

/// A row's chances, summed by the number of their next state.
pub(crate) fn merged(row: impl Iterator<Item = (usize, f64)>) -> BTreeMap<usize, f64> {
    let mut chances = BTreeMap::new();
    row.for_each(|(next, chance)| *chances.entry(next).or_insert(0.0) += chance);
    chances
}
