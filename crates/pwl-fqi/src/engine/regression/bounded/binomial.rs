//! The binomial log-likelihood of one outcome's share of its bound.
//!
//! Firth (1993) adds half the log determinant of the information, which keeps the coefficients finite
//! even under separation. That draws each mean towards a half by as much as a yes or no could vary,
//! so a share that is not just 0 or 1 takes no penalty, and its fitted mean is the observed one.

use super::packs::{CASES, Pack, Packed, add_outer_products, add_products, combined, pack, totals};
use crate::engine::regression::least_squares::LeastSquares;
use crate::engine::regression::newton::Iterate;
use crate::engine::sigmoid::{ln_sigmoid, sigmoid};

/// A function of the coefficients of orthonormal regressors.
pub(super) struct Binomial<'a> {
    pub(super) cases: &'a Packed,
    pub(super) shares: &'a [Pack],
    pub(super) is_penalised: bool,
}

impl Binomial<'_> {
    /// Each pack's regressors, weights and shares. `rank` is its own, perhaps as a constant.
    #[inline(always)]
    fn packs(&self, rank: usize) -> impl Iterator<Item = (&[Pack], (&Pack, &Pack))> {
        let cases = self.cases.weights.iter().zip(self.shares);
        self.cases.regressors.chunks_exact(rank).zip(cases)
    }

    /// The penalty acts as `h_i/2` further cases of each class, where `h_i` is a case's leverage.
    /// Counting their information too keeps a step from overshooting, but is only near the curvature.
    #[inline(always)]
    pub(super) fn iterate(&self, rank: usize, coefficients: &[f64]) -> Iterate {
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
                ln[i] = ln_sigmoid(log_odds[i].abs(), 0.5 + (p[i] - 0.5).abs())
                    + (y[i] - f64::from(log_odds[i] > 0.0)) * log_odds[i];
            }
            add_products(&mut likelihood, w, &[ln]);
            add_outer_products(squares, &pack(|i| w[i] * variance[i]), x);
            chances.push([p, variance]);
        }
        let information = LeastSquares::of_cross_products(totals(squares), rank);
        let penalty = if self.is_penalised {
            information.log_determinant()
        } else {
            0.0
        };
        let (root, score) = (
            &information.inverse[..rank * rank],
            &mut vec![[0.0; CASES]; rank][..],
        );
        for ((x, (w, y)), [p, variance]) in self.packs(rank).zip(&chances) {
            if !self.is_penalised {
                add_products(score, &pack(|i| w[i] * (y[i] - p[i])), x);
                continue;
            }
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
            deviance: -2.0 * totals(&likelihood)[0] - penalty,
            score,
            step,
        }
    }
}
