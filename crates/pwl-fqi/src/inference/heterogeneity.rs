//! The Wald test that some combinations of the coefficients are all 0.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::covariance::Covariance;
use crate::engine::vector::{add_scaled, dot};

/// A combination that moves by less than this along a direction of size 1 does not depend on it.
const UNMOVED: f64 = 1e-7;
/// Outcomes have a size near 1, so a smaller standard error is rounding, and supports no test.
pub(super) const LEAST_ERROR: f64 = 1e-12;

/// A test of whether the differences between arms vary with the features. If they do not, one arm
/// is best for everybody.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Heterogeneity {
    /// Wald's statistic.
    pub statistic: f64,
    /// The number of differences that are tested.
    pub df: usize,
    /// The chance of so large a statistic if they are all 0.
    pub p: f64,
    /// Where each outcome is tested apart, the one with the smallest `p`, which is then multiplied by
    /// their number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
}

/// Linear combinations of the coefficients.
pub(super) struct Hypothesis(pub(super) Vec<Vec<f64>>);

/// How far a combination moves along a direction, if it does at all.
pub(super) fn movement(combination: &[f64], direction: &[f64]) -> Option<f64> {
    let largest = |values: &[f64]| {
        values
            .iter()
            .fold(0.0, |largest: f64, value| largest.max(value.abs()))
    };
    Some(dot(combination, direction))
        .filter(|moved| moved.abs() > UNMOVED * largest(direction) * largest(combination))
}

impl Hypothesis {
    /// Keeps as much of the hypothesis as does not depend on a direction that the data cannot see.
    pub(super) fn eliminate(&mut self, direction: &[f64]) {
        let mut moves: Vec<f64> = self
            .0
            .iter()
            .map(|combination| movement(combination, direction).unwrap_or(0.0))
            .collect();
        let moving = (0..moves.len()).filter(|&k| moves[k] != 0.0);
        let Some(pivot) = moving.max_by(|&a, &b| moves[a].abs().total_cmp(&moves[b].abs())) else {
            return;
        };
        let (dropped, its_move) = (self.0.remove(pivot), moves.remove(pivot));
        for (combination, moved) in self.0.iter_mut().zip(moves) {
            add_scaled(combination, -moved / its_move, &dropped);
        }
    }

    /// A covariance that was estimated from some `replicates`, or clusters, makes the statistic Hotelling's T²,
    /// and any other makes it χ². There is no test if the covariance is singular.
    pub(super) fn test(
        &self,
        coefficients: &[f64],
        covariance: &Covariance,
        replicates: Option<usize>,
    ) -> Option<Heterogeneity> {
        let df = self.0.len();
        let products: Vec<Vec<f64>> = self
            .0
            .iter()
            .map(|combination| covariance.times(combination))
            .collect();
        let variances = Mat::from_fn(df, df, |i, j| {
            if j <= i {
                dot(&self.0[i], &products[j])
            } else {
                0.0
            }
        });
        let factor = variances.llt(Side::Lower).ok()?;
        let is_regular =
            |i: usize| factor.L()[(i, i)] > LEAST_ERROR.max(1e-6 * variances[(i, i)].sqrt());
        if !(0..df).all(is_regular) {
            return None;
        }
        let estimates = Col::from_fn(df, |i| dot(&self.0[i], coefficients));
        let statistic: f64 = estimates.transpose() * factor.solve(&estimates);
        let p = match replicates {
            None => ChiSquared::new(df as f64).ok()?.sf(statistic),
            Some(count) => {
                let spare = (count + 1).checked_sub(df)? as f64;
                FisherSnedecor::new(df as f64, spare)
                    .ok()?
                    .sf(statistic * spare / (df * count) as f64)
            }
        };
        Some(Heterogeneity {
            statistic,
            df,
            p,
            outcome: None,
        })
    }
}
