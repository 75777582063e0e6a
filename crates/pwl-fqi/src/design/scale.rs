//! The rewards at both ends of δ brought to the same size, so that no tolerance depends on their units.
//!
//! With sizes `s0` and `s1`, `(1 − δ)·r0 + δ·r1 = c·((1 − u)·r0/s0 + u·r1/s1)`, where
//! `c = (1 − δ)·s0 + δ·s1` and `u = δ·s1/c`. A function is piecewise linear in δ exactly when it
//! is in `u`, with the same knots. The crate computes in `u`, and reports in δ.

use mdp_core::{Delta, Range};

use crate::limits;

/// The size of the reward at δ = 0 and at δ = 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scale(pub(crate) [f64; 2]);

/// The size of numbers that are at most this large: a power of two, so that dividing by it is exact.
pub(crate) fn size_of(largest: f64) -> f64 {
    if largest == 0.0 {
        return 1.0;
    }
    largest.max(limits::MAGNITUDE.recip()).log2().floor().exp2()
}

impl Scale {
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
