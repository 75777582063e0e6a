//! Patients' scores to estimates, with standard errors that respect a patient's several stays.

use std::f64::consts::SQRT_2;
use std::ops::AddAssign;

use serde::Serialize;

use super::OrWithheld;
use crate::Log;

/// An estimate that rests on fewer effective patients is withheld.
const FEWEST_EFFECTIVE_PATIENTS: f64 = 30.0;

/// The 97.5% quantile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// A difference this small is rounding error, whatever its standard error.
const NEGLIGIBLE: f64 = 1e-9;

/// A held-out chance of survival.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Survival {
    /// The estimate, unless it is withheld.
    pub p_survival: Option<f64>,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<Interval>,
    /// `(Σ W)² / Σ W²`, where `W` is the sum of the weights in a patient's stays.
    pub effective_sample_size: Option<f64>,
    /// Why there is no estimate.
    pub withheld: Option<String>,
}

/// An estimate plus and minus 1.96 standard errors.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// One policy's held-out survival minus another's, paired by stay.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// Two designs, or a design and [`CLINICIANS`](super::CLINICIANS).
    pub policies: [String; 2],
    /// The first minus the second.
    pub estimate: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// Its 95% interval.
    pub interval: Interval,
    /// Whether the interval leaves out 0.
    pub distinguishable: bool,
}

/// Sums over one patient's stays.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Totals {
    pub score: f64,
    pub weight: f64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.score += other.score;
        self.weight += other.weight;
    }
}

/// Each patient's number of stays.
pub(super) struct Patients(Vec<f64>);

impl Patients {
    pub fn of(log: &Log) -> Self {
        let mut stays = vec![0.0; log.patient_count()];
        log.patient_of
            .iter()
            .for_each(|&patient| stays[patient as usize] += 1.0);
        Self(stays)
    }

    pub fn survival(&self, totals: &OrWithheld<Vec<Totals>>, is_cross_fitted: bool) -> Survival {
        let nothing = Survival {
            p_survival: None,
            standard_error: None,
            interval: None,
            effective_sample_size: None,
            withheld: None,
        };
        let totals = match totals {
            Ok(totals) => totals,
            Err(reason) => {
                return Survival {
                    withheld: Some(reason.clone()),
                    ..nothing
                };
            }
        };
        let (sum, squares) = totals.iter().fold((0.0, 0.0), |(sum, squares), t| {
            (sum + t.weight, squares + t.weight * t.weight)
        });
        let effective = if squares > 0.0 {
            sum * sum / squares
        } else {
            0.0
        };
        let effective_sample_size = Some(effective);
        if effective < FEWEST_EFFECTIVE_PATIENTS {
            let reason = format!(
                "it rests on too few stays, with an effective sample size under {FEWEST_EFFECTIVE_PATIENTS}"
            );
            return Survival {
                withheld: Some(reason),
                effective_sample_size,
                ..nothing
            };
        }
        let (mean, error) = self.mean(totals.iter().map(|totals| totals.score), is_cross_fitted);
        let chance = |x: f64| x.clamp(0.0, 1.0);
        Survival {
            p_survival: Some(chance(mean)),
            standard_error: Some(error),
            interval: Some(Interval {
                low: chance(mean - Z * error),
                high: chance(mean + Z * error),
            }),
            effective_sample_size,
            withheld: None,
        }
    }

    pub fn difference(
        &self,
        (first, a): (&str, &[Totals]),
        (second, b): (&str, &[Totals]),
    ) -> Difference {
        let (estimate, standard_error) =
            self.mean(a.iter().zip(b).map(|(a, b)| a.score - b.score), true);
        let margin = Z * standard_error;
        Difference {
            policies: [first, second].map(str::to_owned),
            estimate,
            standard_error,
            interval: Interval {
                low: estimate - margin,
                high: estimate + margin,
            },
            distinguishable: estimate.abs() > margin.max(NEGLIGIBLE),
        }
    }

    /// The mean score of a stay, and its standard error from whole patients' residuals. Each fold
    /// trains the others, so cross-fitted scores are not independent, and the error gains √2.
    fn mean(&self, scores: impl Iterator<Item = f64> + Clone, is_cross_fitted: bool) -> (f64, f64) {
        let (stays, patients) = (self.0.iter().sum::<f64>(), self.0.len() as f64);
        let mean = scores.clone().sum::<f64>() / stays;
        let squares: f64 = scores
            .zip(&self.0)
            .map(|(score, count)| (score - mean * count).powi(2))
            .sum();
        let error = (squares * patients / (patients - 1.0)).sqrt() / stays;
        (
            mean,
            if is_cross_fitted {
                SQRT_2 * error
            } else {
                error
            },
        )
    }
}
