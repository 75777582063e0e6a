//! Successive over-relaxation of one policy's values, in the order in which they depend on each other.
//!
//! The equations are weighted means, `V(s) = b + Σ w·V(t)`. A pass over them is much quicker than one
//! that weighs each advantage against its noise, and gains all but the last digit.

use std::cmp::Ordering;

use super::{Iterate, Problem};
use crate::model::Rows;
use crate::real::Real;

/// If a share `p` of a value comes from earlier nodes, the best relaxation factor in a corridor is `1/p`, and any
/// larger one makes errors grow along a pass. Each node goes this share of the way there from 1.
const DAMPING: f64 = 0.8;

/// The most that the factor exceeds 1. Where patients go round in circles, a large one diverges.
const MOST_OVERSHOOT: f64 = 0.3;

pub(super) struct Relaxation<T> {
    /// The weights at each place in the order of a pass.
    chain: Rows,
    equations: Vec<Equation<T>>,
    resolution: T,
}

struct Equation<T> {
    node: u32,
    b: T,
    /// A change that is too small to matter.
    slack: T,
    /// How much further than its equation asks the value is moved, as a share of that.
    overshoot: f32,
}

impl<T: Real> Relaxation<T> {
    /// Changes within `share` of their noise or slack are to count as none.
    pub fn new(
        problem: &Problem<T>,
        Iterate { policy, values, .. }: &Iterate<T>,
        order: &[u32],
        share: f64,
    ) -> Self {
        let choices: Vec<u32> = order.iter().map(|&node| policy[node as usize]).collect();
        let mut chain = problem.system.rows.chain(&choices);
        let (least, mut is_later) = (problem.resolution * T::NEGLIGIBLE, vec![1.0; order.len()]);
        let equation = |(place, (&node, &choice)): (usize, (&u32, &u32))| {
            let (choice, edges) = (choice as usize, chain.edge_range(place));
            let scale = problem.system.rates[choice].total.recip();
            let b = problem.reward[choice].times(scale);
            let (mut all, mut later) = (b.abs(), T::ZERO);
            for (weight, &next) in chain.weight[edges.clone()]
                .iter_mut()
                .zip(&chain.next[edges])
            {
                *weight *= scale;
                let term = values[next as usize].abs().times(*weight);
                (all, later) = (all + term, later + term.times(is_later[next as usize]));
            }
            is_later[node as usize] = 0.0;
            Equation {
                node,
                b,
                slack: problem.slack(choice).larger(least).times(share),
                overshoot: if all > later {
                    (DAMPING * later.ratio(all - later)).min(MOST_OVERSHOOT) as f32
                } else {
                    0.0
                },
            }
        };
        Self {
            equations: order
                .iter()
                .zip(&choices)
                .enumerate()
                .map(equation)
                .collect(),
            chain,
            resolution: problem.resolution.times(share),
        }
    }

    /// Returns whether any value changed.
    pub fn pass(&self, values: &mut [T], overshoots: bool) -> bool {
        let mut has_changed = false;
        for (place, own) in self.equations.iter().enumerate() {
            let edges = self.chain.edges(place);
            let mean = edges.fold(own.b, |sum, (next, weight)| {
                sum + values[next].times(weight)
            });
            let change = mean - values[own.node as usize];
            values[own.node as usize] =
                mean + change.times(f64::from(own.overshoot) * f64::from(overshoots));
            has_changed |= change.abs() > own.slack + self.resolution * mean.abs();
        }
        has_changed
    }
}

/// The nodes by the size of their values, in the direction in which values depend on earlier ones. A
/// chance falls with the distance from its outcome, and a length of stay rises.
pub(super) fn by_dependence<T: Real>(
    rows: &Rows,
    Iterate { policy, values, .. }: &Iterate<T>,
) -> Vec<u32> {
    let mut sizes: Vec<(T, u32)> = values
        .iter()
        .map(|it| T::ZERO.larger(it.abs()))
        .zip(0..)
        .collect();
    let mut on_larger = 0.0;
    for (&(size, _), &choice) in sizes.iter().zip(policy).filter(|(it, _)| it.0 > T::ZERO) {
        let share = |(next, weight): (usize, f64)| {
            let ratio = sizes[next].0.ratio(size);
            (weight * ratio).copysign(ratio - 1.0)
        };
        on_larger += rows
            .edges(choice as usize)
            .map(share)
            .sum::<f64>()
            .clamp(-1.0, 1.0);
    }
    sizes.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
    if on_larger > 0.0 {
        sizes.reverse();
    }
    sizes.into_iter().map(|(_, node)| node).collect()
}
