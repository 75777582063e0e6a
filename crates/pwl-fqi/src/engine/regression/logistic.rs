//! Logistic regression with any number of classes, by Newton's method.
//!
//! Class `k` has a chance in proportion to `exp(x·β_k)` among the classes that are open to the
//! case, with `β_0 = 0`. It serves the weights for missing data, the propensities and the balance
//! check.
//!
//! The regressors are made orthonormal first. That drops the redundant ones, and leaves the
//! information well enough conditioned for Cholesky's method.

use super::least_squares::LeastSquares;
use super::newton::{Iterate, descend};
use crate::engine::arms::ArmSet;
use crate::engine::sigmoid::sigmoid;
use crate::engine::vector::{add_scaled, dot, long_dot};

/// The Newton decrement at which a fit takes its last step.
const CONVERGED: f64 = 1e-10;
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
        chances[0] = 0.0;
        for (predictor, beta) in chances[1..]
            .iter_mut()
            .zip(self.coefficients.chunks_exact(x.len()))
        {
            *predictor = dot(x, beta);
        }
        softmax(chances, open);
    }
}

/// Turns each class's linear predictor into its chance.
#[inline]
fn softmax(values: &mut [f64], open: ArmSet) {
    if let [first, second] = values
        && open == ArmSet::all(2)
    {
        [*second, *first] = sigmoid(*second - *first);
        return;
    }
    let largest = values[open.best(|class| values[class])];
    let mut total = 0.0;
    for (class, value) in values.iter_mut().enumerate() {
        *value = match open.contains(class) {
            true if *value == largest => 1.0,
            true => (*value - largest).exp(),
            false => 0.0,
        };
        total += *value;
    }
    values.iter_mut().for_each(|value| *value /= total);
}

impl Cases<'_> {
    /// The maximum-likelihood fit.
    pub(crate) fn fit(&self) -> Logistic {
        Likelihood::new(self).maximise()
    }

    /// Case by case, the gradient of the log of its chance at the `fit`, in coordinates in which the
    /// information is the identity. A case with no weight has zeros.
    pub(crate) fn standardised_scores(&self, fit: &Logistic) -> Vec<f64> {
        let (likelihood, classes) = (Likelihood::new(self), self.classes);
        if likelihood.size() == 0 {
            return Vec::new();
        }
        let mut chances = vec![0.0; likelihood.counted.len() * classes];
        for (&i, own) in likelihood
            .counted
            .iter()
            .zip(chances.chunks_exact_mut(classes))
        {
            let open = self.open.map_or(ArmSet::all(classes), |open| open[i]);
            fit.chances(&self.x[i * self.width..][..self.width], open, own);
        }
        let information = likelihood.information(&chances);
        let basis = Vec::from_iter(information.basis());
        let (mut scores, mut plain) = (vec![0.0; self.observed.len() * basis.len()], Vec::new());
        for (place, (&i, chances)) in likelihood
            .counted
            .iter()
            .zip(chances.chunks_exact(classes))
            .enumerate()
        {
            plain.clear();
            for (class, chance) in (0..).zip(chances).skip(1) {
                let residual = f64::from(self.observed[i] == class) - chance;
                plain.extend(
                    likelihood
                        .columns
                        .iter()
                        .map(|column| residual * column[place]),
                );
            }
            for (score, combination) in scores[i * basis.len()..].iter_mut().zip(&basis) {
                *score = dot(combination, &plain);
            }
        }
        scores
    }
}

/// The log-likelihood as a function of the coefficients of orthonormal regressors.
struct Likelihood<'a> {
    cases: &'a Cases<'a>,
    /// The cases that have any weight, and those weights.
    counted: Vec<usize>,
    weights: Vec<f64>,
    design: LeastSquares,
    /// The value in each case of each regressor of the design's orthonormal basis.
    columns: Vec<Vec<f64>>,
}

impl<'a> Likelihood<'a> {
    fn new(cases: &'a Cases) -> Self {
        let counted = Vec::from_iter((0..cases.observed.len()).filter(|&i| cases.weights[i] > 0.0));
        let weights = Vec::from_iter(counted.iter().map(|&i| cases.weights[i]));
        let x = |i: usize| &cases.x[i * cases.width..][..cases.width];
        let design = LeastSquares::new(counted.len(), cases.width, RESOLUTION, &|place, z| {
            let root = weights[place].sqrt();
            (0..)
                .zip(x(counted[place]))
                .for_each(|(j, x)| z.put(j, root * x));
        });
        let column = |combination| counted.iter().map(|&i| dot(x(i), combination)).collect();
        Self {
            cases,
            columns: design.basis().map(column).collect(),
            design,
            counted,
            weights,
        }
    }

    /// The number of coefficients.
    fn size(&self) -> usize {
        (self.cases.classes - 1) * self.columns.len()
    }

    fn by_case(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        (0..self.counted.len()).map(value).collect()
    }

    fn maximise(&self) -> Logistic {
        let start = vec![0.0; self.size()];
        if start.is_empty() {
            return Logistic {
                coefficients: vec![0.0; (self.cases.classes - 1) * self.cases.width],
                converged: true,
            };
        }
        let (found, converged) = descend(start, CONVERGED, false, |at| self.iterate(at));
        let by_class = found.chunks_exact(self.columns.len());
        Logistic {
            coefficients: Vec::from_iter(by_class.flat_map(|own| self.design.combine_basis(own))),
            converged,
        }
    }

    fn iterate(&self, coefficients: &[f64]) -> Iterate {
        let (classes, chances) = (self.cases.classes, self.chances(coefficients));
        let observed = |place: usize| usize::from(self.cases.observed[self.counted[place]]);
        let chance = |place: usize, class: usize| chances[place * classes + class];
        let terms = self.weights.iter().enumerate();
        let deviance: f64 = terms
            .map(|(i, weight)| -2.0 * weight * chance(i, observed(i)).ln())
            .sum();
        let residuals = |class| {
            self.by_case(|i| self.weights[i] * (f64::from(observed(i) == class) - chance(i, class)))
        };
        let residuals = Vec::from_iter((1..classes).map(residuals));
        let score = residuals.iter().flat_map(|residuals| {
            self.columns
                .iter()
                .map(|column| long_dot(column, residuals))
        });
        let (score, mut step) = (Vec::from_iter(score), vec![0.0; self.size()]);
        self.information(&chances)
            .add_influence(&mut step, 1.0, &score);
        Iterate {
            deviance,
            score,
            step,
        }
    }

    /// A combination of the orthonormal regressors, in each case.
    fn combine(&self, factors: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.counted.len()];
        for (column, &factor) in self
            .columns
            .iter()
            .zip(factors)
            .filter(|(_, factor)| **factor != 0.0)
        {
            add_scaled(&mut sum, factor, column);
        }
        sum
    }

    /// The chances by case, then class.
    fn chances(&self, coefficients: &[f64]) -> Vec<f64> {
        let Cases { classes, open, .. } = *self.cases;
        let mut all = vec![0.0; self.counted.len() * classes];
        for (class, beta) in (1..).zip(coefficients.chunks_exact(self.columns.len())) {
            for (case, predictor) in all.chunks_exact_mut(classes).zip(self.combine(beta)) {
                case[class] = predictor;
            }
        }
        for (case, &i) in all.chunks_exact_mut(classes).zip(&self.counted) {
            softmax(case, open.map_or(ArmSet::all(classes), |open| open[i]));
        }
        all
    }

    /// The information `Σ_i w_i·(diag(p_i) − p_i·p_iᵀ) ⊗ x_i·x_iᵀ`, factorised.
    fn information(&self, chances: &[f64]) -> LeastSquares {
        let (classes, rank, size) = (self.cases.classes, self.columns.len(), self.size());
        let (mut cells, mut scaled) = (vec![0.0; size * size], Vec::new());
        for (k, l) in (1..classes).flat_map(|k| (1..=k).map(move |l| (k, l))) {
            let cases = chances.chunks_exact(classes).zip(&self.weights);
            let covariances =
                Vec::from_iter(cases.map(|(p, weight)| weight * p[k] * (f64::from(k == l) - p[l])));
            for (j, column) in self.columns.iter().enumerate() {
                scaled.clear();
                scaled.extend(
                    column
                        .iter()
                        .zip(&covariances)
                        .map(|(x, covariance)| x * covariance),
                );
                let cells = &mut cells[((k - 1) * rank + j) * size + (l - 1) * rank..];
                for (cell, other) in
                    cells
                        .iter_mut()
                        .zip(&self.columns)
                        .take(if k == l { j + 1 } else { rank })
                {
                    *cell = long_dot(&scaled, other);
                }
            }
        }
        LeastSquares::of_cross_products(cells, size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two groups, with an intercept and an indicator of the second, and a case for each class.
    fn by_group(counts: &[&[f64]; 2]) -> (Logistic, [Vec<f64>; 2]) {
        let classes = counts[0].len();
        let cases = Cases {
            x: &[[1.0, 0.0].repeat(classes), [1.0, 1.0].repeat(classes)].concat(),
            width: 2,
            classes,
            observed: &Vec::from_iter(0..classes as u8).repeat(2),
            open: None,
            weights: &counts.concat(),
        };
        let fit = cases.fit();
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
        let (fit, chances) = by_group(&[&[3.0, 1.0, 4.0], &[2.0, 7.0, 1.0]]);
        assert!(fit.converged);
        assert_near(
            &chances.concat(),
            &[0.375, 0.125, 0.5, 0.2, 0.7, 0.1],
            1e-12,
        );
    }

    #[test]
    fn under_separation_the_chances_reach_their_limit() {
        let (fit, chances) = by_group(&[&[3.0, 1.0], &[5.0, 0.0]]);
        assert!(fit.converged);
        assert_near(&chances.concat(), &[0.75, 0.25, 1.0, 0.0], 1e-9);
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
}
