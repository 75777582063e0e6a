//! Firth's (1993) logistic regression, which maximises the log-likelihood plus half the log
//! determinant of the information. Its coefficients are finite even under separation.
//!
//! A bootstrap repeats it some thousand times, so the cases go through in packs that fill the vector
//! registers. The regressors are made orthonormal first, as in [`super::logistic`].

use super::blocks::{Block, Designs};
use super::least_squares::LeastSquares;
use super::newton::{Iterate, descend};
use crate::engine::q_function::QFunction;
use crate::engine::rows::Rows;
use crate::engine::sigmoid::{ln_sigmoid, sigmoid};
use crate::engine::vector::{unrolled, vectorised};

/// The Newton decrement at which a fit takes its last step, which gains few digits.
const CONVERGED: f64 = 1e-20;
/// A bootstrap replicate is wanted only to a small share of its own noise.
const REPLICATE_CONVERGED: f64 = 1e-3;

const CASES: usize = 16;

/// One figure for each of some cases. The last pack is filled up with cases of no weight.
type Pack = [f64; CASES];

/// One stratum's cases, ready for any reward that has their weights.
pub(in crate::engine) struct Firth(Vec<Packed>);

/// The cases of one regression.
struct Packed {
    block: Block,
    design: LeastSquares,
    rank: usize,
    /// Orthonormal, by pack and then regressor.
    regressors: Vec<Pack>,
    weights: Vec<Pack>,
}

impl Firth {
    /// `weights` is by row.
    pub(super) fn new(rows: &Rows, designs: Designs, weights: &[f64]) -> Self {
        let pack = |(block, design): (Block, LeastSquares)| {
            let basis = Vec::from_iter(design.basis());
            if basis.is_empty() {
                return None;
            }
            Some(Packed {
                rank: basis.len(),
                regressors: orthonormal(rows, &block, &basis),
                weights: packed(&block, |row| weights[row]),
                block,
                design,
            })
        };
        Self(designs.0.into_iter().filter_map(pack).collect())
    }

    /// The log odds that a reward is not 0, unless the fit does not converge. A bootstrap replicate
    /// starts from the `original` fit.
    pub(in crate::engine) fn fit(
        &self,
        rows: &Rows,
        reward: usize,
        original: Option<&QFunction>,
    ) -> Option<Vec<f64>> {
        let mut coefficients = vec![0.0; rows.stride()];
        for cases in &self.0 {
            let is_event = |row: usize| f64::from(rows.visits[row].rewards[reward] != 0.0);
            let events = packed(&cases.block, is_event);
            let likelihood = PenalisedLikelihood { cases, events };
            let (start, tolerance) = match original {
                None => (vec![0.0; cases.rank], CONVERGED),
                Some(q) => {
                    let log_odds =
                        |row: usize| q.predictor(reward, rows.x(row), rows.visits[row].arm.into());
                    let start = likelihood.nearest(&packed(&cases.block, log_odds));
                    (start, REPLICATE_CONVERGED)
                }
            };
            let iterate = |at: &[f64]| {
                vectorised(
                    #[inline(always)]
                    || {
                        unrolled(
                            cases.rank,
                            #[inline(always)]
                            |rank| likelihood.iterate(rank, at),
                        )
                    },
                )
            };
            let (found, converged) = descend(start, tolerance, true, iterate);
            let beta = converged.then(|| cases.design.combine_basis(&found))?;
            cases.block.spread(&beta, &mut coefficients);
        }
        Some(coefficients)
    }
}

fn packed(block: &Block, of_row: impl Fn(usize) -> f64) -> Vec<Pack> {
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
fn pack(of_case: impl Fn(usize) -> f64) -> Pack {
    let mut pack = [0.0; CASES];
    for (i, cell) in pack.iter_mut().enumerate() {
        *cell = of_case(i);
    }
    pack
}

#[inline(always)]
fn combined(x: &[Pack], factors: &[f64]) -> Pack {
    let mut sum = [0.0; CASES];
    for (x, factor) in x.iter().zip(factors) {
        sum = pack(|i| sum[i] + factor * x[i]);
    }
    sum
}

/// Adds `factor·x_j` to each of some sums, whose cases stay apart until the last pack.
#[inline(always)]
fn add_products(sums: &mut [Pack], factor: &Pack, x: &[Pack]) {
    for (sum, x) in sums.iter_mut().zip(x) {
        *sum = pack(|i| sum[i] + factor[i] * x[i]);
    }
}

/// Adds `factor·x·xᵀ` to a square, down to its diagonal.
#[inline(always)]
fn add_outer_products(sums: &mut [Pack], factor: &Pack, x: &[Pack]) {
    for (j, x_j) in x.iter().enumerate() {
        add_products(
            &mut sums[j * x.len()..],
            &pack(|i| factor[i] * x_j[i]),
            &x[..=j],
        );
    }
}

#[inline(always)]
fn totals(sums: &[Pack]) -> Vec<f64> {
    let total = |x: &Pack| {
        (0..4)
            .map(|i| (x[i] + x[i + 4]) + (x[i + 8] + x[i + 12]))
            .sum()
    };
    sums.iter().map(total).collect()
}

/// A function of the coefficients of orthonormal regressors.
struct PenalisedLikelihood<'a> {
    cases: &'a Packed,
    /// 1 for an event, and 0 for none.
    events: Vec<Pack>,
}

impl PenalisedLikelihood<'_> {
    /// Each pack's regressors, weights and events. `rank` is its own, perhaps as a constant.
    #[inline(always)]
    fn packs(&self, rank: usize) -> impl Iterator<Item = (&[Pack], (&Pack, &Pack))> {
        let cases = self.cases.weights.iter().zip(&self.events);
        self.cases.regressors.chunks_exact(rank).zip(cases)
    }

    /// The coefficients that come nearest to giving each case these log odds.
    fn nearest(&self, log_odds: &[Pack]) -> Vec<f64> {
        let mut sums = vec![[0.0; CASES]; self.cases.rank];
        for ((x, (w, _)), log_odds) in self.packs(self.cases.rank).zip(log_odds) {
            add_products(&mut sums, &pack(|i| w[i] * log_odds[i]), x);
        }
        totals(&sums)
    }

    /// The penalty acts as `h_i/2` further cases of each class, where `h_i` is a case's leverage.
    /// Counting their information too keeps a step from overshooting, but is only near the curvature.
    #[inline(always)]
    fn iterate(&self, rank: usize, coefficients: &[f64]) -> Iterate {
        let mut chances = Vec::with_capacity(self.cases.weights.len());
        let (mut likelihood, squares) = ([[0.0; CASES]], &mut vec![[0.0; CASES]; rank * rank][..]);
        for (x, (w, y)) in self.packs(rank) {
            let (log_odds, [mut p, mut variance, mut ln]) =
                (combined(x, &coefficients[..rank]), [[0.0; CASES]; 3]);
            for i in 0..CASES {
                let [yes, no] = sigmoid(log_odds[i]);
                (p[i], variance[i]) = (yes, yes * no);
            }
            for i in 0..CASES {
                ln[i] = ln_sigmoid((2.0 * y[i] - 1.0) * log_odds[i], 0.5 + (p[i] - 0.5).abs());
            }
            add_products(&mut likelihood, w, &[ln]);
            add_outer_products(squares, &pack(|i| w[i] * variance[i]), x);
            chances.push([p, variance]);
        }
        let information = LeastSquares::of_cross_products(totals(squares), rank);
        let (root, score) = (
            &information.inverse[..rank * rank],
            &mut vec![[0.0; CASES]; rank][..],
        );
        for ((x, (w, y)), [p, variance]) in self.packs(rank).zip(&chances) {
            let mut form = [0.0; CASES];
            for j in 0..rank {
                let along = combined(&x[..=j], &root[j * rank..][..=j]);
                form = pack(|i| form[i] + along[i] * along[i]);
            }
            let h = pack(|i| w[i] * variance[i] * form[i]);
            add_products(
                score,
                &pack(|i| w[i] * (y[i] - p[i]) + h[i] * (0.5 - p[i])),
                x,
            );
            add_outer_products(squares, &pack(|i| h[i] * variance[i]), x);
        }
        let (score, mut step) = (totals(score), vec![0.0; rank]);
        LeastSquares::of_cross_products(totals(squares), rank)
            .add_influence(&mut step, 1.0, &score);
        Iterate {
            deviance: -2.0 * totals(&likelihood)[0] - information.log_determinant(),
            score,
            step,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{ArmSet, Visit};

    #[test]
    fn a_saturated_fit_adds_half_a_case_to_each_cell() {
        let (mut rows, weights) = (Rows::new(1, 2), [3.0, 1.0, 1.0, 0.0]);
        for (group, event) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            rows.push(
                &[1.0, group],
                Visit::new(0, 0, ArmSet::all(1), [event, 0.0]),
            );
        }
        let (_, designs) = Designs::new(&rows, &[0, 1, 2, 3], &weights);
        let beta = Firth::new(&rows, designs, &weights)
            .fit(&rows, 0, None)
            .unwrap();
        for (log_odds, chance) in [(beta[0], 1.5 / 5.0), (beta[0] + beta[1], 0.5 / 2.0)] {
            assert!((sigmoid(log_odds)[0] - chance).abs() < 1e-10);
        }
    }
}
