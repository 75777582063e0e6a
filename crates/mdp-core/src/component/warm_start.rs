//! One reward's solution of a component, as the start for another's.
//!
//! Values are linear in the right-hand side `b` under one policy, and `b = leak` is worth 1. So where
//! `b' = slope·b + level·leak`, the values are `V' = slope·V + level`. That holds exactly among
//! designs that reward only outcomes at γ = 1, and a least-squares fit is a good guess elsewhere.

use super::{Component, Iterate, Method, RightHandSide, Solved};
use crate::linear::dot;

/// A right-hand side this close to a multiple of `leak`, in squares, tells nothing about a slope.
const FLAT: f64 = 1e-12;

/// A smaller right-hand side takes no guess, whose error at a value of 0 would be too small to be noticed.
const TINY: f64 = 1e-200;

pub(crate) struct WarmStart {
    /// See [`Component::stays`].
    stays: Vec<bool>,
    solved: Iterate<f64>,
    /// The `b` of each node's choice.
    earned: Vec<f64>,
}

impl WarmStart {
    pub fn new(component: &Component, side: &RightHandSide, solved: Solved) -> Self {
        Self {
            stays: component.stays().to_vec(),
            earned: chosen(&solved.policy, |choice| side.expected[choice]),
            solved: Iterate {
                values: solved.entries.iter().map(|entry| entry.value).collect(),
                policy: solved.policy,
                method: solved.method,
            },
        }
    }

    pub fn method(&self) -> Method {
        self.solved.method
    }

    /// The start for another reward, unless its component has other nodes or the guess is out of range.
    pub(super) fn start(
        &self,
        component: &Component,
        side: &RightHandSide,
    ) -> Option<Iterate<f64>> {
        if component.stays() != self.stays || !(TINY..=f64::MAX).contains(&side.largest) {
            return None;
        }
        let policy = &self.solved.policy;
        // From 0, passes find the tiniest values as soon as the largest. A guess is too coarse for them.
        if self.method() == Method::GaussSeidel {
            return Some(self.solved.restarted(policy.clone()));
        }
        let leak = component.system.leaks(policy);
        // The multiple of `leak` that is closest to a side, and the rest of the side.
        let split = |mut earned: Vec<f64>| {
            let level = dot(&earned, &leak) / dot(&leak, &leak);
            earned
                .iter_mut()
                .zip(&leak)
                .for_each(|(b, leak)| *b -= level * leak);
            (level, earned)
        };
        let (own_level, own_rest) = split(self.earned.clone());
        let (level, rest) = split(chosen(policy, |choice| side.expected[choice]));
        let variation = dot(&own_rest, &own_rest);
        let is_flat = variation <= FLAT * dot(&self.earned, &self.earned);
        let slope = if is_flat {
            0.0
        } else {
            dot(&own_rest, &rest) / variation
        };
        let mut start = self.solved.clone();
        start
            .values
            .iter_mut()
            .for_each(|value| *value = level + slope * (*value - own_level));
        // A sum of squares that overflows or underflows shows here.
        start
            .values
            .iter()
            .all(|value| value.is_finite())
            .then_some(start)
    }
}

fn chosen(policy: &[u32], figure: impl Fn(usize) -> f64) -> Vec<f64> {
    policy
        .iter()
        .map(|&choice| figure(choice as usize))
        .collect()
}
