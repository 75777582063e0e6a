//! How one stratum's rows become the designs of ordinary regressions.
//!
//! Each arm is a regression of its own, unless the arms share some effects. Then there is one
//! regression, whose columns are each arm's own regressors and then the shared ones. Either way,
//! a Q function lays its coefficients out arm by arm, with a shared effect repeated in each.

use super::least_squares::LeastSquares;
use crate::engine::q_function::Redundancy;
use crate::engine::rows::Rows;

/// The regressions on one stratum's rows under some weights, each with its factorised design.
#[derive(Clone)]
pub(super) struct Designs(pub(super) Vec<(Block, LeastSquares)>);

impl Designs {
    /// Those of `members` that have any weight, and the designs on them. `weights` is by row.
    pub(super) fn new(rows: &Rows, members: &[u32], weights: &[f64]) -> (Vec<u32>, Self) {
        let mut members = members.to_vec();
        members.retain(|&row| weights[row as usize] > 0.0);
        let factorised = Block::split(rows, &members).into_iter().map(|block| {
            let design = block.factorise(rows, |row| weights[row]);
            (block, design)
        });
        let designs = Self(factorised.collect());
        (members, designs)
    }

    /// The columns that they dropped.
    pub(super) fn redundancies(&self) -> impl Iterator<Item = Redundancy> {
        self.0.iter().flat_map(|(block, design)| {
            (design.redundant.iter()).map(|(column, z)| block.redundancy(*column, z))
        })
    }
}

/// The design of one regression on all of `members`, whatever their arms.
pub(crate) fn pooled(rows: &Rows, members: &[u32]) -> LeastSquares {
    let block = Block {
        arm: Some(0),
        arms: 1,
        width: rows.width,
        own: rows.width,
        members: members.to_vec(),
    };
    block.factorise(rows, |_| 1.0)
}

/// The rows of one regression.
#[derive(Clone)]
pub(super) struct Block {
    /// The arm of all its rows, unless the arms share effects.
    arm: Option<usize>,
    arms: usize,
    width: usize,
    /// The regressors that each arm has its own coefficients for.
    own: usize,
    pub(super) members: Vec<u32>,
}

impl Block {
    /// One block for each arm, or one in all.
    fn split(rows: &Rows, members: &[u32]) -> Vec<Self> {
        let block = |arm, members| Self {
            arm,
            arms: rows.arms,
            width: rows.width,
            own: rows.width - rows.shared,
            members,
        };
        if rows.shared > 0 {
            return vec![block(None, members.to_vec())];
        }
        let room = || Vec::with_capacity(members.len() / rows.arms * 5 / 4);
        let mut blocks: Vec<Self> = (0..rows.arms).map(|arm| block(Some(arm), room())).collect();
        for &row in members {
            blocks[usize::from(rows.visits[row as usize].arm)]
                .members
                .push(row);
        }
        blocks
    }

    pub(super) fn columns(&self) -> usize {
        self.arm.map_or(self.arms - 1, |_| 0) * self.own + self.width
    }

    /// How many of its arms have columns of their own.
    pub(super) fn parts(&self) -> usize {
        self.arm.map_or(self.arms, |_| 1)
    }

    /// Which of those a row belongs to.
    #[inline]
    pub(super) fn part(&self, rows: &Rows, row: usize) -> usize {
        self.arm.map_or_else(|| rows.visits[row].arm.into(), |_| 0)
    }

    /// The column of regressor `j` for the rows of one part.
    #[inline(always)]
    pub(super) fn column(&self, part: usize, j: usize) -> usize {
        j + self.own * if j < self.own { part } else { self.parts() - 1 }
    }

    /// Calls `put` with each column in which a row of the design may not be 0, and its entry there.
    #[inline(always)]
    pub(super) fn read_row(&self, rows: &Rows, row: usize, mut put: impl FnMut(usize, f64)) {
        let x = rows.x(row).iter().copied().enumerate();
        if self.arm.is_some() {
            return x.for_each(|(j, x)| put(j, x));
        }
        let arm = usize::from(rows.visits[row].arm);
        x.for_each(|(j, x)| put(self.column(arm, j), x));
    }

    /// `weight` takes a row.
    fn factorise(&self, rows: &Rows, weight: impl Fn(usize) -> f64 + Sync) -> LeastSquares {
        if let Some(sparse) = &rows.sparse {
            return sparse.factorise(rows, self, weight);
        }
        LeastSquares::new(
            self.members.len(),
            self.columns(),
            rows.resolution,
            &|i, z| {
                let row = self.members[i] as usize;
                let root = weight(row).sqrt();
                self.read_row(rows, row, |j, x| z.put(j, root * x));
            },
        )
    }

    /// Copies the same number of values for each column to its places among all arms' coefficients.
    pub(super) fn spread(&self, z: &[f64], by_arm: &mut [f64]) {
        let count = z.len() / self.columns();
        let (width, own) = (self.width * count, self.own * count);
        if let Some(arm) = self.arm {
            return by_arm[arm * width..][..width].copy_from_slice(z);
        }
        for (arm, coefficients) in by_arm.chunks_exact_mut(width).enumerate() {
            coefficients[..own].copy_from_slice(&z[arm * own..][..own]);
            coefficients[own..].copy_from_slice(&z[self.arms * own..]);
        }
    }

    /// Describes a dropped column, given its direction in the null space of the design.
    fn redundancy(&self, column: usize, z: &[f64]) -> Redundancy {
        let mut direction = vec![0.0; self.arms * self.width];
        self.spread(z, &mut direction);
        let own = self.own;
        let (arm, regressor) = match (self.arm, column.checked_sub(self.arms * own)) {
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
