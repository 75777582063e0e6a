//! How many patients have no clear best arm at a later stage, which sets the size of a resample.

use mdp_core::{Delta, Progress};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::covariance::Covariance;
use crate::design::Trial;
use crate::engine::regression::Regressions;
use crate::engine::{Target, Visit, Weights};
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
        let fit = |members: Vec<u32>| (Regressions::new(rows, &members, &weights[t]), members);
        (t, Vec::from_iter(rows.by_stratum().into_iter().map(fit)))
    };
    let later_stages: Vec<_> = (1..weights.len())
        .into_par_iter()
        .map(regressions_of)
        .collect();
    let at_tenth = |tenth: u8| -> Result<f64, Error> {
        progress.tick("sizing the resamples")?;
        let point = trial.scale.point(Delta::clamped(f64::from(tenth) / 10.0));
        // What each row adds to the target of the visit before it: two rewards, and a future.
        let mut pseudo_outcomes: Vec<Vec<[f64; 3]>> = vec![Vec::new(); weights.len()];
        let mut largest: f64 = 0.0;
        for (t, strata) in later_stages.iter().rev() {
            let rows = &trial.stages[*t].rows;
            let target = |visit: &Visit| {
                let [r0, r1, future] = visit
                    .next()
                    .map_or([0.0; 3], |(t, row)| pseudo_outcomes[t][row]);
                [visit.rewards[0] + r0, visit.rewards[1] + r1, future]
            };
            let (mut own, mut near) = (Vec::from_iter(rows.visits.iter().map(target)), 0);
            for (stratum, (regressions, members)) in model.stages[*t].strata.iter().zip(strata) {
                let covariance = Covariance::hc0(rows, members, regressions, point, &own);
                let q = stratum.q.at(point);
                for row in members.iter().map(|&row| row as usize) {
                    let (x, visit) = (rows.x(row), &rows.visits[row]);
                    let (arms, value) =
                        (stratum.q.estimable(x, visit.open, rows.resolution), |arm| {
                            q.value(x, arm)
                        });
                    let mut best = usize::from(visit.arm);
                    if arms.len() > 1 {
                        best = arms.best(value);
                        let second = arms.filter(|arm| arm != best).best(value);
                        let error = covariance.of_difference(x, [best, second]).abs().sqrt();
                        let is_clear = value(best) - value(second) > critical * error + limits::TIE;
                        near += usize::from(!is_clear);
                    }
                    match trial.target() {
                        Target::Maximum => own[row] = [0.0, 0.0, value(best)],
                        Target::Regret => own[row][2] += value(best) - value(visit.arm.into()),
                    }
                }
            }
            largest = largest.max(near as f64 / own.len() as f64);
            pseudo_outcomes[*t] = own;
        }
        Ok(largest)
    };
    (0..=10)
        .into_par_iter()
        .map(at_tenth)
        .try_reduce(|| 0.0, |a, b| Ok(a.max(b)))
}
