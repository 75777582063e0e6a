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
    for t in (first..trial.stages.len()).rev() {
        fitted[t] = back_up(trial, t, &fitted, weights, progress)?;
    }
    Ok(fitted)
}

/// Fits each stratum of stage `t`, once the later stages are `fitted`.
pub(crate) fn back_up(
    trial: &Trial,
    t: usize,
    fitted: &QFunctions,
    weights: &[f64],
    progress: &Progress,
) -> Result<Vec<QFunction>, Error> {
    let _span = tracing::debug_span!("back up", stage = t + 1).entered();
    let stage = &trial.stages[t];
    let prepare = |later: usize| {
        if stage.leads_to(later) {
            Envelope::of_each(&fitted[later], trial.stages[later].arms.len())
        } else {
            Vec::new()
        }
    };
    let envelopes: Vec<Vec<Envelope>> = (0..fitted.len()).map(prepare).collect();
    let step = Step {
        trial,
        stage,
        envelopes: &envelopes,
        stored: AtomicUsize::new(fitted.iter().flatten().map(QFunction::numbers).sum()),
        progress,
    };
    let strata = stage.rows_by_stratum(weights).into_par_iter();
    strata
        .map(|rows| step.back_up(Smoother::new(stage, rows, weights)))
        .collect()
}
