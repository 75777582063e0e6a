//! How many patients have no clear best arm at a later stage, which sets the size of a resample.

use mdp_core::{Delta, Progress};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::covariance::Covariance;
use super::targets::{Backups, backups};
use crate::design::Trial;
use crate::engine::Weights;
use crate::engine::regression::Regressions;
use crate::{Error, FittedModel, limits};

/// The level of the two-sided test that tells a patient's best arm from their runner-up.
const SIGNIFICANCE: f64 = 0.001;

/// The largest share, over the stages after the first and δ = 0, 0.1, …, 1, of patients for whom
/// that test does not reject a tie.
pub(super) fn largest_share(
    trial: &Trial,
    model: &FittedModel,
    weights: &[Weights],
    progress: &Progress,
) -> Result<f64, Error> {
    let critical = Normal::standard().inverse_cdf(1.0 - SIGNIFICANCE / 2.0);
    let regressions_of = |t: usize| {
        let rows = &trial.stages[t].rows;
        let fit = |members: Vec<u32>| {
            (
                Regressions::new(rows, &members, &weights[t], rows.weighted()),
                members,
            )
        };
        (t, Vec::from_iter(rows.by_stratum().into_iter().map(fit)))
    };
    let later_stages: Vec<_> = (1..weights.len())
        .into_par_iter()
        .map(regressions_of)
        .collect();
    let at_tenth = |tenth: u8| -> Result<f64, Error> {
        progress.tick("sizing the resamples")?;
        let point = trial.scale.point(Delta::clamped(f64::from(tenth) / 10.0));
        let Backups { futures, best_arms } = backups(trial, model, 1, point);
        let mut largest = 0.0_f64;
        for (t, strata) in &later_stages {
            let (rows, own, mut near) = (&trial.stages[*t].rows, &futures[*t], 0);
            for (stratum, (regressions, members)) in model.stages[*t].strata.iter().zip(strata) {
                let covariance = Covariance::hc0(trial, *t, members, regressions, point, own);
                let q = stratum.q.at(point);
                for row in members.iter().map(|&row| row as usize) {
                    let (x, visit) = (rows.x(row), &rows.visits[row]);
                    let (arms, value) =
                        (stratum.q.estimable(x, visit.open, rows.resolution), |arm| {
                            q.value(x, arm)
                        });
                    if arms.len() > 1 {
                        let best = usize::from(best_arms[*t][row]);
                        let second = arms.filter(|arm| arm != best).best(value);
                        let error = covariance.of_difference(x, [best, second]).abs().sqrt();
                        let is_clear = value(best) - value(second) > critical * error + limits::TIE;
                        near += usize::from(!is_clear);
                    }
                }
            }
            largest = largest.max(near as f64 / own.len() as f64);
        }
        Ok(largest)
    };
    (0..=10)
        .into_par_iter()
        .map(at_tenth)
        .try_reduce(|| 0.0, |a, b| Ok(a.max(b)))
}
