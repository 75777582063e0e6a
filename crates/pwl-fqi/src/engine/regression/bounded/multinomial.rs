//! The multinomial log-likelihood of competing events against none of them, with Firth's penalty
//! (Bull, Mak and Greenwood, 2002).
//!
//! With `W = diag(p) − p·pᵀ`, the information is `Σ_i w_i·W_i ⊗ x_i·x_iᵀ`. Let `V_i` be the covariance
//! of case `i`'s predictors under it, and `t_k = V_kk − 2·Σ_l V_kl·p_l`. The penalty then adds
//! `p_k·(t_k − Σ_l p_l·t_l)/2` to that case's residual for event `k`.

use super::packs::{CASES, Pack, Packed, add_products, combined, pack, totals};
use crate::engine::regression::least_squares::LeastSquares;
use crate::engine::regression::newton::Iterate;
use crate::engine::sigmoid::{ln_sigmoid, sigmoid};

/// A function of the coefficients of orthonormal regressors, by event and then regressor.
pub(super) struct Multinomial<'a> {
    pub(super) cases: &'a Packed,
    /// By event and then pack: 1 for a case that had it, and otherwise 0.
    pub(super) events: &'a [Vec<Pack>],
}

impl Multinomial<'_> {
    /// The step leaves out the penalty's curvature.
    #[inline(always)]
    pub(super) fn iterate(&self, coefficients: &[f64]) -> Iterate {
        let rank = self.cases.rank;
        let (count, size) = (self.events.len(), self.events.len() * rank);
        let packs = || {
            self.cases
                .regressors
                .chunks_exact(rank)
                .zip(&self.cases.weights)
                .enumerate()
        };
        let mut chances = vec![[0.0; CASES]; count * self.cases.weights.len()];
        let (mut likelihood, mut squares) = ([[0.0; CASES]], vec![[0.0; CASES]; size * size]);
        for ((place, (x, w)), p) in packs().zip(chances.chunks_exact_mut(count)) {
            add_products(
                &mut likelihood,
                w,
                &[self.chances(place, x, coefficients, p)],
            );
            for k in 0..count {
                for l in 0..=k {
                    let covariance = pack(|i| w[i] * p[k][i] * (f64::from(k == l) - p[l][i]));
                    for j in 0..rank {
                        let cells = &mut squares[(k * rank + j) * size + l * rank..];
                        let others = if k == l { &x[..=j] } else { x };
                        add_products(cells, &pack(|i| covariance[i] * x[j][i]), others);
                    }
                }
            }
        }
        let information = LeastSquares::of_cross_products(totals(&squares), size);
        let (mut score, mut t, mut along) = (
            vec![[0.0; CASES]; size],
            vec![[0.0; CASES]; count],
            vec![[0.0; CASES]; count],
        );
        for ((place, (x, w)), p) in packs().zip(chances.chunks_exact(count)) {
            t.fill([0.0; CASES]);
            // `V` is a sum over the columns of the inverse root, each of which ends at its diagonal.
            for (column, root) in information.inverse.chunks_exact(size).enumerate() {
                let (reached, mut mean) = (column / rank + 1, [0.0; CASES]);
                for k in 0..reached {
                    along[k] = combined(x, &root[k * rank..][..rank]);
                    mean = pack(|i| mean[i] + p[k][i] * along[k][i]);
                }
                for (t, along) in t.iter_mut().zip(&along[..reached]) {
                    *t = pack(|i| t[i] + along[i] * (along[i] - 2.0 * mean[i]));
                }
            }
            let mut mean = [0.0; CASES];
            for (p, t) in p.iter().zip(&t) {
                mean = pack(|i| mean[i] + p[i] * t[i]);
            }
            for k in 0..count {
                let (y, p, t) = (&self.events[k][place], &p[k], &t[k]);
                let residual = pack(|i| w[i] * (y[i] - p[i] + 0.5 * p[i] * (t[i] - mean[i])));
                add_products(&mut score[k * rank..], &residual, x);
            }
        }
        let (score, mut step) = (totals(&score), vec![0.0; size]);
        information.add_influence(&mut step, 1.0, &score);
        Iterate {
            deviance: -2.0 * totals(&likelihood)[0] - information.log_determinant(),
            score,
            step,
        }
    }

    /// Writes each event's chance in the pack at `place`, and returns each case's log-likelihood.
    ///
    /// The events are added one at a time. Each has the sigmoid of its log odds against all before it,
    /// so that no exponential can overflow.
    #[inline(always)]
    fn chances(&self, place: usize, x: &[Pack], coefficients: &[f64], p: &mut [Pack]) -> Pack {
        let (mut log_total, mut observed) = ([0.0; CASES], [0.0; CASES]);
        for (k, own) in coefficients.chunks_exact(x.len()).enumerate() {
            let (predictor, y, mut rest) = (combined(x, own), &self.events[k][place], [0.0; CASES]);
            let (earlier, p) = p.split_at_mut(k);
            let p = &mut p[0];
            for i in 0..CASES {
                let log_odds = predictor[i] - log_total[i];
                [p[i], rest[i]] = sigmoid(log_odds);
                log_total[i] -= ln_sigmoid(-log_odds, 0.5 + (p[i] - 0.5).abs());
                observed[i] += y[i] * predictor[i];
            }
            for p in earlier {
                *p = pack(|i| p[i] * rest[i]);
            }
        }
        pack(|i| observed[i] - log_total[i])
    }
}
