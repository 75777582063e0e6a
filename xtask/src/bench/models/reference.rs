//! Reference values, by plain value iteration that shares no code with the solver.
//!
//! Where the Bellman equation has one solution, the iteration starts from our values, and leaves
//! them alone only if they solve it. From 0, a model with rare exits would take millions of passes.

use mdp_core::{Mdp, Outcome, StateId, Traps};
use rayon::prelude::*;

use super::Design;

/// The values of the live states, design after design, given `ours` in that order.
pub fn values(mdp: &Mdp, gamma: f64, designs: &[Design], ours: &[f64]) -> Vec<f64> {
    let is_unique = gamma < 1.0 || Traps::new(mdp).first().is_empty();
    let start = |ours: &[f64]| {
        ours.iter()
            .map(|&x| if is_unique { x } else { 0.0 })
            .collect()
    };
    (designs.par_iter().zip(ours.par_chunks(mdp.live_count())))
        .flat_map_iter(|(&design, ours)| iterate(mdp, gamma, design, start(ours)))
        .collect()
}

fn iterate(mdp: &Mdp, gamma: f64, (survival, death): Design, mut values: Vec<f64>) -> Vec<f64> {
    let mut change = f64::INFINITY;
    while change > 1e-14 {
        change = 0.0;
        for state in (0..values.len()).rev() {
            let worth = |next: StateId| match mdp.outcome(next) {
                Some(Outcome::Survival) => survival,
                Some(Outcome::Death) => death,
                Some(Outcome::Other) => 0.0,
                None => gamma * values[next.index()],
            };
            let q = |pair| {
                mdp.transitions(pair)
                    .map(|t| t.probability * worth(t.next))
                    .sum::<f64>()
            };
            let best = mdp
                .pairs(StateId::new(state))
                .map(q)
                .fold(f64::MIN, f64::max);
            change = change.max((best - values[state]).abs());
            values[state] = best;
        }
    }
    values
}
