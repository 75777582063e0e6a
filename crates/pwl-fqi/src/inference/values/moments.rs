//! The values of some regimes on each outcome, and their covariance, in scaled units.

use crate::engine::vector::{add_scaled, long_dot, vectorised};

/// Differences below this are rounding.
pub(super) const ROUNDING: f64 = 1e-12;

/// A regime and an outcome.
pub(super) type Entry = (usize, usize);

#[derive(Clone)]
pub(super) struct Moments {
    regimes: usize,
    /// By outcome, then regime.
    pub(super) values: Vec<f64>,
    /// The lower triangle, row by row. It has 0 for a pair that no estimate needs.
    covariance: Vec<f64>,
}

impl Moments {
    pub(super) fn zero(regimes: usize, outcomes: usize) -> Self {
        let size = regimes * outcomes;
        Self {
            regimes,
            values: vec![0.0; size],
            covariance: vec![0.0; size * (size + 1) / 2],
        }
    }

    fn place(&self, (regime, outcome): Entry) -> usize {
        outcome * self.regimes + regime
    }

    fn cell(&self, a: Entry, b: Entry) -> usize {
        let (i, j) = (self.place(a), self.place(b));
        i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
    }

    pub(super) fn value(&self, entry: Entry) -> f64 {
        self.values[self.place(entry)]
    }

    pub(super) fn value_mut(&mut self, entry: Entry) -> &mut f64 {
        let place = self.place(entry);
        &mut self.values[place]
    }

    pub(super) fn covariance(&self, a: Entry, b: Entry) -> f64 {
        self.covariance[self.cell(a, b)]
    }

    pub(super) fn covariance_mut(&mut self, a: Entry, b: Entry) -> &mut f64 {
        let cell = self.cell(a, b);
        &mut self.covariance[cell]
    }

    pub(super) fn add_covariance(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.covariance, factor, &other.covariance);
    }

    /// Adds to the covariance of each pair that `is_needed` the product of their `columns`, which
    /// are of one length and in the order of the values.
    pub(super) fn add_products(
        &mut self,
        columns: &[f64],
        is_needed: impl Fn(Entry, Entry) -> bool,
    ) {
        let (regimes, height) = (self.regimes, columns.len() / self.values.len());
        let entries = Vec::from_iter((0..self.values.len()).map(|i| (i % regimes, i / regimes)));
        let columns = || columns.chunks_exact(height).zip(&entries);
        let mut cells = self.covariance.iter_mut();
        vectorised(
            #[inline(always)]
            || {
                for (i, (column, &a)) in columns().enumerate() {
                    for ((other, &b), cell) in columns().take(i + 1).zip(&mut cells) {
                        if is_needed(a, b) {
                            *cell += long_dot(column, other);
                        }
                    }
                }
            },
        );
    }
}
