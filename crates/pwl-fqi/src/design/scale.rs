//! Both outcomes brought to the same size, so that no tolerance depends on their units.
//!
//! With sizes `s0` and `s1`, `(1 − δ)·r0 + δ·r1 = c·((1 − u)·r0/s0 + u·r1/s1)`, where
//! `c = (1 − δ)·s0 + δ·s1` and `u = δ·s1/c`. A function is piecewise linear in δ exactly when it
//! is in `u`, with the same knots. The crate computes in `u`, and reports in δ.

use mdp_core::{Delta, Range};

use crate::limits;

/// The size of each outcome: a power of two, so that dividing by it is exact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scale(pub(crate) [f64; 2]);

impl Scale {
    pub(crate) fn of(rewards: impl Iterator<Item = [f64; 2]>) -> Self {
        let widen = |most: [f64; 2], own: [f64; 2]| [0, 1].map(|k| own[k].abs().max(most[k]));
        Self(rewards.fold([0.0; 2], widen).map(|largest| {
            if largest == 0.0 {
                return 1.0;
            }
            largest.max(limits::MAGNITUDE.recip()).log2().floor().exp2()
        }))
    }

    pub(crate) fn is_valid(self) -> bool {
        let sizes = 0.25 / limits::MAGNITUDE..=limits::MAGNITUDE * 256.0;
        self.0.iter().all(|size| sizes.contains(size))
    }

    pub(crate) fn shrink(self, rewards: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|k| rewards[k] / self.0[k])
    }

    /// The size of one outcome.
    pub(crate) fn size(self, outcome: usize) -> f64 {
        self.0[outcome]
    }

    /// `c`, which turns a scaled value at `delta` into the outcomes' own units.
    pub(crate) fn unit(self, delta: Delta) -> f64 {
        delta.mix(self.0[0], self.0[1])
    }

    /// `u`.
    pub(crate) fn point(self, delta: Delta) -> f64 {
        delta.get() * self.0[1] / self.unit(delta)
    }

    pub(crate) fn delta(self, point: f64) -> Delta {
        let second = point * self.0[0];
        Delta::clamped(second / ((1.0 - point) * self.0[1] + second))
    }

    pub(crate) fn range(self, from: f64, to: f64) -> Range {
        Range {
            from: self.delta(from),
            to: self.delta(to),
        }
    }

    /// Even steps in δ together with even steps in `u`. The second kind lie where the outcomes
    /// compete, which is near an end of δ if their units are far apart.
    pub(crate) fn grid(self, steps: usize) -> Vec<Delta> {
        let even = (0..=steps).map(|step| step as f64 / steps.max(1) as f64);
        let mut grid: Vec<Delta> = even.clone().map(Delta::clamped).collect();
        let is_new = |delta: &Delta| !even.clone().any(|old| (old - delta.get()).abs() < 1e-14);
        grid.extend(even.clone().map(|point| self.delta(point)).filter(is_new));
        grid.sort_by(|a, b| a.get().total_cmp(&b.get()));
        grid
    }
}
