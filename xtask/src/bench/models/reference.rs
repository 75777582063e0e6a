//! Reference values, by plain value iteration that shares no code with the solver.
//!
//! It proves nothing in general, but on these models it settles, and the solver's own bound
//! confirms it.

use mdp_core::{Mdp, Outcome, StateId};
use rayon::prelude::*;

use super::ours::DESIGNS;

/// The values of the live states, design after design.
pub fn values(mdp: &Mdp, gamma: f64) -> Vec<f64> {
    DESIGNS
        .par_iter()
        .flat_map_iter(|&design| iterate(mdp, gamma, design))
        .collect()
}

fn iterate(mdp: &Mdp, gamma: f64, (survival, death): (f64, f64)) -> Vec<f64> {
    let mut values = vec![0.0; mdp.live_count()];
    let mut change = f64::INFINITY;
    while change > 1e-14 {
        change = 0.0;
        for state in (0..values.len()).rev() {
            let worth = |next: StateId| match mdp.outcome(next) {
                Some(Outcome::Survival) => survival,
                Some(Outcome::Death) => death,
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
