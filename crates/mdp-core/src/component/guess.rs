//! A solution that is at hand, as the start for another reward on the same transitions.
//!
//! Under one policy, values are linear in the right-hand side `b`, and `b = leak` is worth 1. So where
//! `b' = slope·b + level·leak`, the values are `V' = slope·V + level`. That holds exactly between survival
//! and death in a stay that ends, and a least-squares fit is a good start elsewhere.

use super::{Component, Iterate, Method, RightHandSide};
use crate::graph::NONE;
use crate::linear::dot;
use crate::real::Real;

/// A right-hand side this close to a multiple of `leak`, in squares, tells nothing about a slope.
const FLAT: f64 = 1e-12;

/// A smaller right-hand side takes no guess, whose error at a value of 0 would be too small to be noticed.
const TINY: f64 = 1e-200;

/// Values and a policy by the model's state. Either may be empty, and a chain needs no policy.
#[derive(Clone, Copy, Default)]
pub(crate) struct Guess<'a> {
    pub values: &'a [f64],
    pub policy: &'a [u32],
}

impl<'a> Guess<'a> {
    /// A guess for a chain.
    pub fn of(values: &'a [f64]) -> Self {
        let policy = &[];
        Self { values, policy }
    }

    /// Returns `None` if there is no guess, or if its policy might never leave the component.
    pub(super) fn start(self, component: &Component, side: &RightHandSide) -> Option<Iterate<f64>> {
        let (system, nodes) = (&*component.system, 0..component.system.nodes());
        let rows = &system.rows;
        // A node that takes no way out keeps its last choice, which in an end component is to stay.
        let last = nodes.clone().map(|node| rows.choices(node).end as u32 - 1);
        let mut start = Iterate::new(system, last.collect());
        for (member, &state) in component.members.iter().enumerate() {
            let node = component.node_of(member);
            let taken = self.policy.get(state as usize).unwrap_or(&NONE);
            let is_taken = |&choice: &usize| system.rates[choice].origin == *taken;
            start.values[node] = *self.values.get(state as usize)?;
            if let Some(choice) = rows.choices(node).find(is_taken) {
                start.policy[node] = choice as u32;
            }
        }
        let (policy, values) = (&start.policy, &start.values);
        let leak = system.leaks(policy);
        // The multiple of `leak` that is closest to a right-hand side, and what is left of it.
        let split = |b: Vec<f64>| {
            let level = dot(&b, &leak) / dot(&leak, &leak);
            let rest = b.iter().zip(&leak).map(|(b, leak)| b - level * leak);
            (level, Vec::from_iter(rest), dot(&b, &b))
        };
        let earned = |node: usize| {
            let (next, weight) = rows.row(policy[node] as usize);
            leak[node] * values[node] - f64::drift(next, weight, values, values[node])
        };
        let (old_level, old, size) = split(nodes.map(earned).collect());
        let (level, new, _) = split(policy.iter().map(|&c| side.expected[c as usize]).collect());
        let slope = match dot(&old, &old) {
            squares if squares > FLAT * size => dot(&old, &new) / squares,
            _ => 0.0,
        };
        let fit = |value: &mut f64| *value = level + slope * (*value - old_level);
        start.values.iter_mut().for_each(fit);
        // Only BiCGSTAB gains by the values. From 0, passes find the tiniest as soon as the largest.
        if start.method != Method::Krylov || !start.values.iter().all(|it| it.is_finite()) {
            start.values.fill(0.0);
        }
        ((TINY..f64::MAX).contains(&side.largest) && system.is_proper(&start.policy))
            .then_some(start)
    }
}
