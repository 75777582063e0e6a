//! Fitted-Q iteration for every δ, from the last stage back.

mod backup;
mod crossings;
pub(crate) mod leads;
pub(crate) mod least_squares;
pub(crate) mod q_function;
pub(crate) mod smoother;
mod strays;
pub(crate) mod switch_points;
mod transfer;

use std::sync::atomic::AtomicUsize;

use mdp_core::Progress;
use rayon::prelude::*;

use self::backup::Step;
use self::q_function::QFunction;
use self::smoother::Smoother;
use self::switch_points::Envelope;
use crate::Error;
use crate::trial::Trial;

/// Q functions by stage, then stratum.
pub(crate) type QFunctions = Vec<Vec<QFunction>>;

/// Fits the stages from `first` on, to patients with the given weights.
pub(crate) fn iterate(
    trial: &Trial,
    weights: &[f64],
    first: usize,
    progress: &Progress,
) -> Result<QFunctions, Error> {
    let mut fitted: QFunctions = vec![Vec::new(); trial.stages.len()];
    let stored = AtomicUsize::new(0);
    for (t, stage) in trial.stages.iter().enumerate().skip(first).rev() {
        let _span = tracing::debug_span!("back up", stage = t + 1).entered();
        let prepare = |later: usize| {
            let strata = if stage.leads_to(later) {
                &fitted[later][..]
            } else {
                &[]
            };
            strata
                .par_iter()
                .map(|q| Envelope::new(q, trial.stages[later].arms.len()))
                .collect()
        };
        let envelopes: Vec<Vec<Envelope>> = (0..fitted.len()).map(prepare).collect();
        let step = Step {
            trial,
            stage,
            envelopes: &envelopes,
            stored: &stored,
            progress,
        };
        let strata = stage.rows_by_stratum(weights).into_par_iter();
        let backups = strata.map(|rows| step.back_up(Smoother::new(stage, rows, weights)));
        fitted[t] = backups.collect::<Result<_, _>>()?;
    }
    Ok(fitted)
}
