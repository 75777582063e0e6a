//! Least squares on [sparse](super::sparse) rows, for many targets at once: `β = (XᵀWX)⁻¹·XᵀW·y`.
//!
//! It takes a row's few entries, where a [smoother](super::smoother) would take a number for every column.

use super::blocks::Designs;
use crate::engine::rows::Rows;

pub(crate) struct Projection {
    designs: Designs,
    /// By row.
    weights: Vec<f64>,
}

impl Projection {
    /// The regression on those of `members` that have any weight. `weights` is by row.
    pub(crate) fn new(rows: &Rows, members: &[u32], weights: &[f64]) -> Self {
        Self::of(Designs::new(rows, members, weights).1, weights)
    }

    pub(super) fn of(designs: Designs, weights: &[f64]) -> Self {
        let weights = weights.to_vec();
        Self { designs, weights }
    }

    /// The coefficients by arm, regressor and target. `targets` writes the `count` targets of a row.
    pub(crate) fn fit(
        &self,
        rows: &Rows,
        count: usize,
        mut targets: impl FnMut(usize, &mut [f64]),
    ) -> Vec<f64> {
        let sparse = rows
            .sparse
            .as_ref()
            .expect("only sparse rows are projected");
        let mut by_arm = vec![0.0; rows.stride() * count];
        for (block, design) in &self.designs.0 {
            let sums = sparse.sums(rows, block, &self.weights, count, &mut targets);
            block.spread(&design.solve_each(&sums), &mut by_arm);
        }
        by_arm
    }
}
