//! The oracles of the logistic regressions: their textbook iterations, on dense matrices.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Col, Mat};

fn matrix(rows: &[Vec<f64>]) -> Mat<f64> {
    Mat::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j])
}

/// `(ZᵀWZ)⁻¹`, with a trace of a ridge for redundant columns.
fn inverse(z: &Mat<f64>, weight: impl Fn(usize) -> f64) -> Mat<f64> {
    let weighted = Mat::from_fn(z.nrows(), z.ncols(), |i, j| weight(i) * z[(i, j)]);
    let ridge = Mat::from_fn(z.ncols(), z.ncols(), |i, j| 1e-9 * f64::from(i == j));
    (z.transpose() * weighted + ridge)
        .partial_piv_lu()
        .inverse()
}

/// The root of Firth's modified score, `Σ z_i·(y_i − p_i + h_i·(½ − p_i))`. `z` has full rank.
pub fn firth(z: &[Vec<f64>], y: &[f64]) -> Vec<f64> {
    let z = matrix(z);
    let mut beta = Col::<f64>::zeros(z.ncols());
    for _ in 0..5000 {
        let p = Vec::from_iter((&z * &beta).iter().map(|odds| 1.0 / (1.0 + (-odds).exp())));
        let variance = |i: usize| p[i] * (1.0 - p[i]);
        let inverse = inverse(&z, variance);
        let spread = &z * &inverse;
        let leverage = |i: usize| {
            variance(i)
                * (0..z.ncols())
                    .map(|j| spread[(i, j)] * z[(i, j)])
                    .sum::<f64>()
        };
        let step = spread.transpose()
            * Col::from_fn(y.len(), |i| y[i] - p[i] + leverage(i) * (0.5 - p[i]));
        if step.norm_max() < 1e-10 {
            return beta.iter().copied().collect();
        }
        beta += step * 0.5;
    }
    panic!("the oracle did not converge");
}

/// Each case's chance of each class, by Newton steps on one class at a time.
pub fn multinomial(
    x: &[Vec<f64>],
    observed: &[usize],
    classes: usize,
    is_open: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<f64>> {
    let x = matrix(x);
    let mut predictors = vec![Col::<f64>::zeros(x.nrows()); classes];
    let chance = |predictors: &[Col<f64>], i: usize, class: usize| {
        let odds = |class: usize| f64::from(is_open(i, class)) * predictors[class][i].exp();
        odds(class) / (0..classes).map(odds).sum::<f64>()
    };
    for class in (0..classes).cycle().take(40 * classes) {
        let p = Vec::from_iter((0..x.nrows()).map(|i| chance(&predictors, i, class)));
        let score =
            x.transpose() * Col::from_fn(x.nrows(), |i| f64::from(observed[i] == class) - p[i]);
        predictors[class] += &x * (inverse(&x, |i| p[i] * (1.0 - p[i])) * score);
    }
    (0..x.nrows())
        .map(|i| {
            (0..classes)
                .map(|class| chance(&predictors, i, class))
                .collect()
        })
        .collect()
}

/// The root of the quasi-binomial score, `Σ z_i·(y_i − p_i)`.
pub fn fractional(z: &[Vec<f64>], y: &[f64]) -> Vec<f64> {
    let z = matrix(z);
    let mut beta = Col::<f64>::zeros(z.ncols());
    for _ in 0..50 {
        let p = Vec::from_iter((&z * &beta).iter().map(|odds| 1.0 / (1.0 + (-odds).exp())));
        let score = z.transpose() * Col::from_fn(y.len(), |i| y[i] - p[i]);
        beta += inverse(&z, |i| p[i] * (1.0 - p[i])) * score;
    }
    beta.iter().copied().collect()
}

/// Each case's chances of two competing events, at the maximum of the log-likelihood plus half the log
/// determinant of the information. It climbs by differences of that function alone. Class 0 is no event.
pub fn competing(z: &[Vec<f64>], observed: &[usize]) -> Vec<[f64; 2]> {
    let width = z[0].len();
    let chances = |beta: &Col<f64>, z: &[f64]| {
        let odds = [0, 1].map(|k| {
            (0..width)
                .map(|j| beta[k * width + j] * z[j])
                .sum::<f64>()
                .exp()
        });
        odds.map(|own| own / (1.0 + odds[0] + odds[1]))
    };
    let information = |beta: &Col<f64>| {
        Mat::from_fn(2 * width, 2 * width, |a, b| {
            let term = |z: &Vec<f64>| {
                let (p, k, l) = (chances(beta, z), a / width, b / width);
                p[k] * (f64::from(k == l) - p[l]) * z[a % width] * z[b % width]
            };
            z.iter().map(term).sum::<f64>()
        })
    };
    let objective = |beta: &Col<f64>| {
        let term = |(z, &class): (&Vec<f64>, &usize)| {
            let [a, b] = chances(beta, z);
            [1.0 - a - b, a, b][class].ln()
        };
        z.iter().zip(observed).map(term).sum::<f64>() + 0.5 * information(beta).determinant().ln()
    };
    let mut beta = Col::<f64>::zeros(2 * width);
    for _ in 0..80 {
        let nudge = |j: usize| Col::from_fn(2 * width, |k| 1e-5 * f64::from(j == k));
        let slope = |j| (objective(&(&beta + nudge(j))) - objective(&(&beta - nudge(j)))) / 2e-5;
        let step = information(&beta).partial_piv_lu().inverse() * Col::from_fn(2 * width, slope);
        beta += step * 0.5;
    }
    z.iter().map(|z| chances(&beta, z)).collect()
}
