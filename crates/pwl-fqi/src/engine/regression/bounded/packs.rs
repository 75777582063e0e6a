//! The cases of a bounded regression, laid out for the vector registers.
//!
//! A bootstrap repeats a regression some thousand times, so the cases go through in packs. The
//! regressors are made orthonormal first, as in [`super::super::logistic`].

use crate::engine::regression::blocks::Block;
use crate::engine::regression::least_squares::LeastSquares;
use crate::engine::rows::Rows;
use crate::engine::vector::vectorised;

pub(super) const CASES: usize = 16;

/// One figure for each of some cases. The last pack is filled up with cases of no weight.
pub(super) type Pack = [f64; CASES];

/// The cases of one regression.
pub(super) struct Packed {
    pub(super) block: Block,
    pub(super) design: LeastSquares,
    pub(super) rank: usize,
    /// Orthonormal, by pack and then regressor.
    pub(super) regressors: Vec<Pack>,
    pub(super) weights: Vec<Pack>,
}

impl Packed {
    /// There are none where the design determines nothing. `weights` is by row.
    pub(super) fn new(
        rows: &Rows,
        block: Block,
        design: LeastSquares,
        weights: &[f64],
    ) -> Option<Self> {
        let basis = Vec::from_iter(design.basis());
        if basis.is_empty() {
            return None;
        }
        Some(Self {
            rank: basis.len(),
            regressors: orthonormal(rows, &block, &basis),
            weights: packed(&block, |row| weights[row]),
            block,
            design,
        })
    }

    /// The coefficients of the orthonormal regressors that come nearest to giving each row this predictor.
    pub(super) fn nearest(&self, predictor: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![[0.0; CASES]; self.rank];
        let cases = self.regressors.chunks_exact(self.rank).zip(&self.weights);
        for ((x, w), predictor) in cases.zip(packed(&self.block, predictor)) {
            add_products(&mut sums, &pack(|i| w[i] * predictor[i]), x);
        }
        totals(&sums)
    }
}

pub(super) fn packed(block: &Block, of_row: impl Fn(usize) -> f64) -> Vec<Pack> {
    let mut packs = vec![[0.0; CASES]; block.members.len().div_ceil(CASES)];
    for (cell, &row) in packs.as_flattened_mut().iter_mut().zip(&block.members) {
        *cell = of_row(row as usize);
    }
    packs
}

/// Some combinations of a block's columns, by pack and then combination.
fn orthonormal(rows: &Rows, block: &Block, basis: &[&[f64]]) -> Vec<Pack> {
    let mut packs = Vec::with_capacity(block.members.len().div_ceil(CASES) * basis.len());
    let mut given = vec![[0.0; CASES]; block.columns()];
    vectorised(
        #[inline(always)]
        || {
            for members in block.members.chunks(CASES) {
                given.fill([0.0; CASES]);
                for (case, &row) in members.iter().enumerate() {
                    block.read_row(rows, row as usize, |j, x| given[j][case] = x);
                }
                for factors in basis {
                    packs.push(combined(&given, factors));
                }
            }
        },
    );
    packs
}

/// [`std::array::from_fn`], which is not always inlined.
#[inline(always)]
pub(super) fn pack(of_case: impl Fn(usize) -> f64) -> Pack {
    let mut pack = [0.0; CASES];
    for (i, cell) in pack.iter_mut().enumerate() {
        *cell = of_case(i);
    }
    pack
}

#[inline(always)]
pub(super) fn combined(x: &[Pack], factors: &[f64]) -> Pack {
    let mut sum = [0.0; CASES];
    for (x, factor) in x.iter().zip(factors) {
        sum = pack(|i| sum[i] + factor * x[i]);
    }
    sum
}

/// Adds `factor·x_j` to each of some sums, whose cases stay apart until the last pack.
#[inline(always)]
pub(super) fn add_products(sums: &mut [Pack], factor: &Pack, x: &[Pack]) {
    for (sum, x) in sums.iter_mut().zip(x) {
        *sum = pack(|i| sum[i] + factor[i] * x[i]);
    }
}

/// Adds `factor·x·xᵀ` to a square, down to its diagonal.
#[inline(always)]
pub(super) fn add_outer_products(sums: &mut [Pack], factor: &Pack, x: &[Pack]) {
    for (j, x_j) in x.iter().enumerate() {
        add_products(
            &mut sums[j * x.len()..],
            &pack(|i| factor[i] * x_j[i]),
            &x[..=j],
        );
    }
}

#[inline(always)]
pub(super) fn totals(sums: &[Pack]) -> Vec<f64> {
    let total = |x: &Pack| {
        (0..4)
            .map(|i| (x[i] + x[i + 4]) + (x[i + 8] + x[i + 12]))
            .sum()
    };
    sums.iter().map(total).collect()
}
