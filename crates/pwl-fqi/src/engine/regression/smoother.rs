//! The vectors `w_i` that turn one stratum's targets into its coefficients: `β = Σ_i w_i·y_i`.
//!
//! They are the columns of `(XᵀWX)⁻¹·XᵀW`. They depend on the regressors, the arms and the rows'
//! weights, and not on `u`.

use std::ops::Range;

use rayon::prelude::*;

use super::blocks::Designs;
use crate::engine::rows::Rows;
use crate::engine::vector::add_scaled;

/// Work is split by the data alone, so that no sum depends on the number of threads.
const ROWS_PER_TASK: usize = 512;

pub(crate) struct Smoother {
    /// The stage's rows that have any weight. A row's place in this list is its slot.
    pub(crate) members: Vec<u32>,
    /// How many coefficients a row bears on: its own arm's, or with shared effects all of them.
    reach: usize,
    /// The distance between arms' first coefficients, or 0 if each row bears on all.
    arm_stride: usize,
    influences: Vec<f64>,
}

impl Smoother {
    /// The regression on those of `members` that have any weight. `weights` is by row.
    pub(crate) fn new(rows: &Rows, members: &[u32], weights: &[f64]) -> Self {
        let (members, designs) = Designs::new(rows, members, weights);
        Self::of(rows, members, &designs, weights)
    }

    pub(super) fn of(rows: &Rows, members: Vec<u32>, designs: &Designs, weights: &[f64]) -> Self {
        let (reach, arm_stride) = match rows.shared {
            0 => (rows.width, rows.width),
            _ => (rows.stride(), 0),
        };
        let mut influences = vec![0.0; members.len() * reach];
        let slots = influences.par_chunks_exact_mut(reach).zip(&members);
        let slots = slots
            .map(|(influence, &row)| (influence, row as usize))
            .with_min_len(2 * ROWS_PER_TASK);
        if rows.shared == 0 {
            slots.for_each(|(influence, row)| {
                let (_, design) = &designs.0[usize::from(rows.visits[row].arm)];
                design.add_influence(influence, weights[row], rows.x(row));
            });
        } else {
            let (block, design) = &designs.0[0];
            let scratch = || [0, 1].map(|_| vec![0.0; block.columns()]);
            slots.for_each_init(scratch, |[z, sum], (influence, row)| {
                z.fill(0.0);
                block.read_row(rows, row, |j, x| z[j] = x);
                sum.fill(0.0);
                design.add_influence(sum, weights[row], z);
                block.spread(sum, influence);
            });
        }
        Self {
            members,
            reach,
            arm_stride,
            influences,
        }
    }

    /// The first coefficient that the row in `slot`, of `arm`, bears on, and its `w_i` from there.
    pub(crate) fn influence(&self, slot: usize, arm: u8) -> (usize, &[f64]) {
        (
            usize::from(arm) * self.arm_stride,
            &self.influences[slot * self.reach..][..self.reach],
        )
    }

    /// The coefficients, by arm and then regressor, for a target of each row.
    pub(crate) fn fit(&self, rows: &Rows, target: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        self.fit_each(rows, 1, |row, _| target(row)).swap_remove(0)
    }

    /// The same for each of `count` targets, in one pass. `target` takes a row and a target's place.
    pub(crate) fn fit_each(
        &self,
        rows: &Rows,
        count: usize,
        target: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Vec<Vec<f64>> {
        self.sum(rows, 0..self.members.len(), count, &target)
    }

    /// Summing by halves keeps rounding small.
    fn sum(
        &self,
        rows: &Rows,
        slots: Range<usize>,
        count: usize,
        target: &(impl Fn(usize, usize) -> f64 + Sync),
    ) -> Vec<Vec<f64>> {
        if slots.len() > ROWS_PER_TASK {
            let middle = slots.start.midpoint(slots.end);
            let (mut sums, others) = rayon::join(
                || self.sum(rows, slots.start..middle, count, target),
                || self.sum(rows, middle..slots.end, count, target),
            );
            for (sum, other) in sums.iter_mut().zip(others) {
                add_scaled(sum, 1.0, &other);
            }
            return sums;
        }
        let mut sums = vec![vec![0.0; rows.stride()]; count];
        for slot in slots {
            let row = self.members[slot] as usize;
            let (first, w) = self.influence(slot, rows.visits[row].arm);
            for (k, sum) in sums.iter_mut().enumerate() {
                add_scaled(&mut sum[first..], target(row, k), w);
            }
        }
        sums
    }
}
