//! A mean and its standard error, gathered one patient at a time.

use super::ValueEstimate;
use crate::engine::regression::least_squares::add_scaled;

/// A weighted mean, whose variance is `Σ w²·(y − mean)² / (Σ w)²`.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    /// The first value. The sums are of distances from it, so that the squares do not cancel.
    origin: Option<f64>,
    weight: f64,
    sum: f64,
    /// `Σ w²`, `Σ w²·y` and `Σ w²·y²`.
    moments: [f64; 3],
}

impl Mean {
    pub(super) fn add(&mut self, weight: f64, value: f64) {
        if weight > 0.0 {
            let y = value - *self.origin.get_or_insert(value);
            self.weight += weight;
            self.sum += weight * y;
            add_scaled(&mut self.moments, weight * weight, &[1.0, y, y * y]);
        }
    }

    pub(super) fn estimate(&self, unit: f64) -> ValueEstimate {
        let (mean, [count, first, second]) = (self.sum / self.weight, self.moments);
        let squares = (second - 2.0 * mean * first + mean * mean * count).max(0.0);
        ValueEstimate {
            value: unit * (self.origin.unwrap_or(0.0) + mean),
            standard_error: unit * squares.sqrt() / self.weight,
        }
    }
}
