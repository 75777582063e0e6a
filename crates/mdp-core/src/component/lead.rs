//! One reward's solution of a component, as the start for another's.
//!
//! Values are linear in the payoff under one policy, and the payoff `leak` is worth 1. So where
//! `b' = slope·b + level·leak`, the values are `V' = slope·V + level`. That holds exactly among
//! designs that reward only outcomes at γ = 1, and a least-squares fit is a good guess elsewhere.

use super::{Component, Iterate, Payoff, Solved};
use crate::linear::dot;

pub(crate) struct Lead {
    /// See [`Component::stays`].
    stays: Vec<bool>,
    solved: Iterate<f64>,
    /// The payoff of each node's choice.
    earned: Vec<f64>,
}

impl Lead {
    pub fn new(component: &Component, payoff: &Payoff, solved: Solved) -> Self {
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

    /// The start for another payoff, unless its component has other nodes or the guess overflows.
    pub(super) fn start(&self, component: &Component, payoff: &Payoff) -> Option<Iterate<f64>> {
        if component.stays() != self.stays || !payoff.largest.is_finite() {
            return None;
        }
        let leak = chosen(&self.solved.policy, |choice| {
            component.system.rates[choice].leak
        });
        // The multiple of `leak` that is closest to a payoff, and what is left of it.
        let split = |mut earned: Vec<f64>| {
            let level = dot(&earned, &leak) / dot(&leak, &leak);
            earned
                .iter_mut()
                .zip(&leak)
                .for_each(|(b, leak)| *b -= level * leak);
            (level, earned)
        };
        let (old_level, old) = split(self.earned.clone());
        let (level, new) = split(chosen(&self.solved.policy, |choice| {
            payoff.expected[choice]
        }));
        let varies = dot(&old, &old) > 1e-12 * dot(&self.earned, &self.earned);
        let slope = if varies {
            dot(&old, &new) / dot(&old, &old)
        } else {
            0.0
        };
        let mut start = self.solved.clone();
        start
            .values
            .iter_mut()
            .for_each(|value| *value = level + slope * (*value - old_level));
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
