//! One reward's solution of a component, as the start for another's.
//!
//! Values are linear in the payoff under one policy, and the payoff `leak` is worth 1. So where
//! `b' = slope·b + level·leak`, the values are `V' = slope·V + level`. That holds exactly among
//! designs that reward only outcomes at γ = 1, and a least-squares fit is a good guess elsewhere.

use super::{Component, Iterate, RightHandSide, Solved};
use crate::linear::dot;

/// A payoff this close to a multiple of `leak`, in squares, tells nothing about a slope.
const FLAT: f64 = 1e-12;

/// Smaller sides take no guess. Its error at a value of 0 would be too small to be noticed.
const TINY: f64 = 1e-200;

pub(crate) struct WarmStart {
    /// See [`Component::stays`].
    stays: Vec<bool>,
    solved: Iterate<f64>,
    /// The payoff of each node's choice.
    earned: Vec<f64>,
}

impl WarmStart {
    pub fn new(component: &Component, payoff: &RightHandSide, solved: Solved) -> Self {
        Self {
            stays: component.stays().to_vec(),
            earned: chosen(&solved.policy, |choice| payoff.expected[choice]),
            solved: Iterate {
                values: solved.entries.iter().map(|entry| entry.value).collect(),
                policy: solved.policy,
                mixes_slowly: solved.mixes_slowly,
            },
        }
    }

    pub fn mixes_slowly(&self) -> bool {
        self.solved.mixes_slowly
    }

    /// The start for another payoff, unless its component has other nodes or the guess is out of range.
    pub(super) fn start(
        &self,
        component: &Component,
        payoff: &RightHandSide,
    ) -> Option<Iterate<f64>> {
        if component.stays() != self.stays || !(TINY..=f64::MAX).contains(&payoff.largest) {
            return None;
        }
        let policy = &self.solved.policy;
        let leak = chosen(policy, |choice| component.system.rates[choice].leak);
        // The multiple of `leak` that is closest to a payoff, and the rest of the payoff.
        let split = |mut earned: Vec<f64>| {
            let level = dot(&earned, &leak) / dot(&leak, &leak);
            earned
                .iter_mut()
                .zip(&leak)
                .for_each(|(b, leak)| *b -= level * leak);
            (level, earned)
        };
        let (own_level, own_rest) = split(self.earned.clone());
        let (level, rest) = split(chosen(policy, |choice| payoff.expected[choice]));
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
