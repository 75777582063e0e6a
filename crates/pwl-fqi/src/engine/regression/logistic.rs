//! Logistic regression with any number of classes, by Newton's method.
//!
//! Class `k` has a chance in proportion to `exp(x·β_k)` among the classes that are open to the
//! case, with `β_0 = 0`. The one model serves weights for missing data, propensities and, with
//! Firth's penalty, yes-or-no outcomes.

use super::least_squares::{LeastSquares, add_scaled, dot};
use crate::engine::arms::ArmSet;

/// Under separation the deviance falls by a factor of e per step, which takes about thirty.
const MOST_STEPS: usize = 100;
/// The expected fall in deviance at which a fit has converged.
const CONVERGED: f64 = 1e-10;
/// Firth's steps converge linearly, so there are more of them, and the last must be smaller.
const MOST_FIRTH_STEPS: usize = 2_000;
const FIRTH_CONVERGED: f64 = 1e-20;
const RESOLUTION: f64 = 1e-8;

/// The data of a logistic regression.
pub(crate) struct Cases<'a> {
    /// The regressors, case by case, of a size near 1.
    pub(crate) x: &'a [f64],
    pub(crate) width: usize,
    pub(crate) classes: usize,
    /// Each case's class.
    pub(crate) observed: &'a [u8],
    /// The classes that each case could have had, if not all.
    pub(crate) open: Option<&'a [ArmSet]>,
    /// How many times each case counts.
    pub(crate) weights: &'a [f64],
}

/// A fitted logistic regression.
///
/// Where the likelihood has no maximum, the chances come within about 1e-10 of their limit, and
/// that counts as convergence.
#[derive(Debug, Clone)]
pub(crate) struct Logistic {
    /// By class from 1 on, then regressor. A redundant column has 0.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) converged: bool,
}

impl Logistic {
    /// Writes the chance of each class, which is 0 for one that is not `open`.
    pub(crate) fn chances(&self, x: &[f64], open: ArmSet, chances: &mut [f64]) {
        softmax(&self.coefficients, x, open, chances);
    }
}

fn softmax(coefficients: &[f64], x: &[f64], open: ArmSet, chances: &mut [f64]) {
    let predictors =
        std::iter::once(0.0).chain(coefficients.chunks_exact(x.len()).map(|beta| dot(x, beta)));
    let mut largest = f64::NEG_INFINITY;
    for (class, (chance, predictor)) in chances.iter_mut().zip(predictors).enumerate() {
        *chance = if open.contains(class) {
            predictor
        } else {
            f64::NEG_INFINITY
        };
        largest = largest.max(*chance);
    }
    let mut total = 0.0;
    for chance in chances.iter_mut() {
        *chance = if *chance == largest {
            1.0
        } else {
            (*chance - largest).exp()
        };
        total += *chance;
    }
    chances.iter_mut().for_each(|chance| *chance /= total);
}

/// The state of Newton's method at some coefficients.
struct Iterate {
    /// Minus twice the log-likelihood, with Firth's penalty if there is one.
    deviance: f64,
    /// The step to take from there, and the fall in deviance that it promises.
    step: Vec<f64>,
    promise: f64,
}

impl Iterate {
    fn new(deviance: f64, score: &[f64], information: &LeastSquares) -> Self {
        let mut step = vec![0.0; score.len()];
        information.add_influence(&mut step, 1.0, score);
        Self {
            deviance,
            promise: dot(score, &step),
            step,
        }
    }
}

impl Cases<'_> {
    /// The maximum-likelihood fit.
    pub(crate) fn fit(&self) -> Logistic {
        self.fit_from(vec![0.0; (self.classes - 1) * self.width])
    }

    /// The same, starting from the coefficients of a similar fit.
    pub(crate) fn fit_from(&self, start: Vec<f64>) -> Logistic {
        if start.is_empty() {
            return Logistic {
                coefficients: start,
                converged: true,
            };
        }
        descend(start, MOST_STEPS, CONVERGED, |beta| {
            let chances = self.chances(beta);
            let information = self.information(&chances, self.weights, RESOLUTION);
            Iterate::new(self.deviance(&chances), &self.score(&chances), &information)
        })
    }

    /// Firth's (1993) fit of two classes, which maximises the log-likelihood plus half the log
    /// determinant of the information. Its coefficients are finite even under separation.
    ///
    /// The penalty acts as `h_i/2` further cases of each class, where `h_i` is a case's leverage.
    /// Their information is no less than the true curvature, so a step does not overshoot.
    pub(crate) fn fit_by_firth(&self, resolution: f64) -> Logistic {
        descend(
            vec![0.0; self.width],
            MOST_FIRTH_STEPS,
            FIRTH_CONVERGED,
            |beta| {
                let chances = self.chances(beta);
                let information = self.information(&chances, self.weights, resolution);
                let (mut score, mut augmented) = (self.score(&chances), self.weights.to_vec());
                for ((x, p), weight) in self
                    .x
                    .chunks_exact(self.width)
                    .zip(chances.chunks_exact(2))
                    .zip(&mut augmented)
                {
                    let leverage = *weight * p[0] * p[1] * information.inverse_form(x);
                    add_scaled(&mut score, leverage * (0.5 - p[1]), x);
                    *weight += leverage;
                }
                let deviance = self.deviance(&chances) - information.log_determinant();
                Iterate::new(
                    deviance,
                    &score,
                    &self.information(&chances, &augmented, resolution),
                )
            },
        )
    }

    /// Each case's chance of each class.
    fn chances(&self, beta: &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.observed.len() * self.classes];
        let cases = self
            .x
            .chunks_exact(self.width)
            .zip(all.chunks_exact_mut(self.classes));
        for (i, (x, chances)) in cases.enumerate().filter(|&(i, _)| self.weights[i] > 0.0) {
            softmax(
                beta,
                x,
                self.open.map_or(ArmSet::all(self.classes), |open| open[i]),
                chances,
            );
        }
        all
    }

    fn deviance(&self, chances: &[f64]) -> f64 {
        let cases = chances
            .chunks_exact(self.classes)
            .zip(self.observed)
            .zip(self.weights);
        let counted = cases.filter(|(_, weight)| **weight > 0.0);
        counted
            .map(|((p, &class), weight)| -2.0 * weight * p[usize::from(class)].ln())
            .sum()
    }

    /// The gradient of the log-likelihood.
    fn score(&self, chances: &[f64]) -> Vec<f64> {
        let mut score = vec![0.0; (self.classes - 1) * self.width];
        let cases = self
            .x
            .chunks_exact(self.width)
            .zip(chances.chunks_exact(self.classes));
        for (i, (x, p)) in cases.enumerate() {
            for (class, score) in (1..).zip(score.chunks_exact_mut(self.width)) {
                let residual = f64::from(usize::from(self.observed[i]) == class) - p[class];
                add_scaled(score, self.weights[i] * residual, x);
            }
        }
        score
    }

    /// The information `Σ_i w_i·(diag(p_i) − p_i·p_iᵀ) ⊗ x_i·x_iᵀ`, as a least-squares design.
    ///
    /// A class is a run of two-way choices: `k` against all classes below it, from the highest
    /// down. Each of those choices adds one row.
    fn information(&self, chances: &[f64], weights: &[f64], resolution: f64) -> LeastSquares {
        let choices = self.classes - 1;
        LeastSquares::new(
            self.observed.len() * choices,
            choices * self.width,
            resolution,
            &|row, z| {
                let (i, class) = (row / choices, row % choices + 1);
                let (x, p) = (
                    &self.x[i * self.width..][..self.width],
                    &chances[i * self.classes..],
                );
                let below: f64 = p[..class].iter().sum();
                z.fill(0.0);
                if below == 0.0 {
                    return 0.0;
                }
                for (other, z) in (1..=class).zip(z.chunks_exact_mut(self.width)) {
                    add_scaled(
                        z,
                        if other == class {
                            1.0
                        } else {
                            -p[other] / below
                        },
                        x,
                    );
                }
                weights[i] * p[class] * below / (p[class] + below)
            },
        )
    }
}

/// Takes steps, each halved until the deviance does not rise, until one promises under `tolerance`.
fn descend(
    mut coefficients: Vec<f64>,
    most_steps: usize,
    tolerance: f64,
    at: impl Fn(&[f64]) -> Iterate,
) -> Logistic {
    let mut here = at(&coefficients);
    for _ in 0..most_steps {
        if here.promise < tolerance {
            add_scaled(&mut coefficients, 1.0, &here.step);
            break;
        }
        let moved = |halvings: i32| {
            let mut moved = coefficients.clone();
            add_scaled(&mut moved, 0.5_f64.powi(halvings), &here.step);
            (at(&moved), moved)
        };
        let allowed = here.deviance + 1e-12 * (1.0 + here.deviance.abs());
        match (0..30)
            .map(moved)
            .find(|(there, _)| there.deviance <= allowed)
        {
            Some(better) => (here, coefficients) = better,
            None => break,
        }
    }
    Logistic {
        coefficients,
        // Rounding can keep a large or ill-conditioned fit from its tolerance. The promise is the
        // squared distance from the maximum in standard errors, and this much is harmless.
        converged: here.promise < 1e-8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two groups, with an intercept and an indicator of the second, and a case for each class.
    fn by_group(
        counts: &[&[f64]; 2],
        fit: impl Fn(&Cases) -> Logistic,
    ) -> (Logistic, [Vec<f64>; 2]) {
        let classes = counts[0].len();
        let cases = Cases {
            x: &[[1.0, 0.0].repeat(classes), [1.0, 1.0].repeat(classes)].concat(),
            width: 2,
            classes,
            observed: &Vec::from_iter(0..classes as u8).repeat(2),
            open: None,
            weights: &counts.concat(),
        };
        let fit = fit(&cases);
        let chances = [0.0, 1.0].map(|group| {
            let mut chances = vec![0.0; classes];
            fit.chances(&[1.0, group], ArmSet::all(classes), &mut chances);
            chances
        });
        (fit, chances)
    }

    fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < tolerance;
        assert!(
            found.iter().zip(expected).all(is_near),
            "{found:?} is not {expected:?}"
        );
    }

    #[test]
    fn a_saturated_model_gives_each_group_its_shares() {
        let (fit, chances) = by_group(&[&[3.0, 1.0, 4.0], &[2.0, 7.0, 1.0]], |cases| cases.fit());
        assert!(fit.converged);
        assert_near(
            &chances.concat(),
            &[0.375, 0.125, 0.5, 0.2, 0.7, 0.1],
            1e-12,
        );
    }

    #[test]
    fn under_separation_the_chances_reach_their_limit() {
        let (fit, chances) = by_group(&[&[3.0, 1.0], &[5.0, 0.0]], |cases| cases.fit());
        assert!(fit.converged);
        assert_near(&chances.concat(), &[0.75, 0.25, 1.0, 0.0], 1e-9);
    }

    #[test]
    fn firths_saturated_fit_adds_half_a_case_to_each_cell() {
        let (fit, chances) = by_group(&[&[3.0, 1.0], &[1.0, 0.0]], |cases| {
            cases.fit_by_firth(1e-10)
        });
        assert!(fit.converged);
        assert_near(&chances.concat(), &[0.7, 0.3, 0.75, 0.25], 1e-10);
    }

    #[test]
    fn closed_classes_take_no_share() {
        let open = [[0, 1], [0, 1], [2, 3], [2, 3]].map(ArmSet::from_iter);
        let cases = Cases {
            x: &[1.0; 4],
            width: 1,
            classes: 4,
            observed: &[0, 1, 2, 3],
            open: Some(&open),
            weights: &[1.0, 3.0, 4.0, 1.0],
        };
        let (fit, mut chances) = (cases.fit(), [0.0; 4]);
        fit.chances(&[1.0], open[2], &mut chances);
        assert!(fit.converged);
        assert_near(&chances, &[0.0, 0.0, 0.8, 0.2], 1e-12);
    }

    #[test]
    fn a_descent_that_runs_out_of_steps_says_so() {
        let slope = |at: &[f64]| Iterate {
            deviance: -at[0],
            step: vec![1.0],
            promise: 1.0,
        };
        assert!(!descend(vec![0.0], MOST_STEPS, CONVERGED, slope).converged);
    }
}
