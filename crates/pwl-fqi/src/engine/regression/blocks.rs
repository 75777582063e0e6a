//! How one stratum's rows become the designs of ordinary regressions.
//!
//! Each arm is a regression of its own, unless the arms share some effects. Then there is one
//! regression, whose columns are each arm's own regressors and then the shared ones. Either way,
//! a Q function lays its coefficients out arm by arm, with a shared effect repeated in each.

use crate::engine::q_function::Redundancy;
use crate::engine::rows::Rows;

/// The rows of one regression.
pub(super) struct Block<'a> {
    rows: &'a Rows,
    /// The arm of all its rows, unless the arms share effects.
    arm: Option<usize>,
    pub(super) members: Vec<u32>,
}

impl<'a> Block<'a> {
    /// One block for each arm, or one in all.
    pub(super) fn split(rows: &'a Rows, members: &[u32]) -> Vec<Self> {
        let block = |arm, members| Self { rows, arm, members };
        if rows.shared > 0 {
            return vec![block(None, members.to_vec())];
        }
        let mut blocks: Vec<Self> = (0..rows.arms)
            .map(|arm| block(Some(arm), Vec::new()))
            .collect();
        for &row in members {
            blocks[usize::from(rows.visits[row as usize].arm)]
                .members
                .push(row);
        }
        blocks
    }

    /// The regressors that each arm has its own coefficients for.
    fn own(&self) -> usize {
        self.rows.width - self.rows.shared
    }

    pub(super) fn columns(&self) -> usize {
        self.arm.map_or(self.rows.arms, |_| 1) * self.own() + self.rows.shared
    }

    /// Writes one row of the design.
    pub(super) fn write_row(&self, row: usize, z: &mut [f64]) {
        let x = self.rows.x(row);
        if self.arm.is_some() {
            return z.copy_from_slice(x);
        }
        let (own, shared) = x.split_at(self.own());
        z.fill(0.0);
        z[usize::from(self.rows.visits[row].arm) * own.len()..][..own.len()].copy_from_slice(own);
        z[self.rows.arms * own.len()..].copy_from_slice(shared);
    }

    /// Copies a value for each column to its places among all arms' coefficients.
    pub(super) fn spread(&self, z: &[f64], by_arm: &mut [f64]) {
        let (width, own) = (self.rows.width, self.own());
        if let Some(arm) = self.arm {
            return by_arm[arm * width..][..width].copy_from_slice(z);
        }
        for (arm, coefficients) in by_arm.chunks_exact_mut(width).enumerate() {
            coefficients[..own].copy_from_slice(&z[arm * own..][..own]);
            coefficients[own..].copy_from_slice(&z[self.rows.arms * own..]);
        }
    }

    /// Describes a dropped column, given its direction in the null space of the design.
    pub(super) fn redundancy(&self, column: usize, z: &[f64]) -> Redundancy {
        let mut direction = vec![0.0; self.rows.stride()];
        self.spread(z, &mut direction);
        let own = self.own();
        let (arm, regressor) = match (self.arm, column.checked_sub(self.rows.arms * own)) {
            (Some(arm), _) => (Some(arm), column),
            (None, Some(shared)) => (None, own + shared),
            (None, None) => (Some(column / own), column % own),
        };
        Redundancy {
            arm,
            regressor,
            direction,
        }
    }
}
