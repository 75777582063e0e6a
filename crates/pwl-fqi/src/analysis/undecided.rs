//! The share of the trial's own patients for whom the data cannot tell the best arm from the others.

use mdp_core::{Delta, Progress, Stopped};
use rayon::prelude::*;

use crate::engine::Rows;
use crate::engine::envelope::Batch;
use crate::engine::vector::add_scaled;
use crate::inference::intervals::{Comparisons, Intervals, Replicated, Tails};
use crate::{Level, StageModel};

const ROWS_PER_TASK: usize = 128;

/// The share at each δ of `grid`, by the rule of the advice, from the replicates themselves. `weights` is by patient.
pub(super) fn shares(
    model: &StageModel,
    rows: &Rows,
    weights: &[f64],
    level: Level,
    grid: &[Delta],
    progress: &Progress,
) -> Result<Vec<f64>, Stopped> {
    let _span = tracing::debug_span!("count the undecided").entered();
    let points: Vec<f64> = grid.iter().map(|&delta| model.scale.point(delta)).collect();
    let (mut undecided, mut total) = (vec![0.0; grid.len()], 0.0);
    let tails = Tails::new(model.strata[0].replicates.len(), level);
    for ((stratum, envelope), members) in model
        .strata
        .iter()
        .zip(model.envelopes())
        .zip(rows.by_stratum())
    {
        let intervals = Replicated::new(model, stratum, &tails, None);
        let count = |members: &[u32]| {
            let (mut undecided, mut total, mut batch) =
                (vec![0.0; grid.len()], 0.0, Batch::default());
            for row in members.iter().map(|&row| row as usize) {
                let (x, visit) = (rows.x(row), &rows.visits[row]);
                let (arms, weight) = (
                    stratum.q.estimable(x, visit.open, rows.resolution),
                    weights[visit.patient as usize],
                );
                if arms.is_empty() {
                    continue;
                }
                total += weight;
                for [from, to] in intervals
                    .patient(x, arms)
                    .undecided(arms, envelope.segments(x, arms, &mut batch))
                {
                    let inside = points.partition_point(|&point| point < from)
                        ..points.partition_point(|&point| point <= to);
                    undecided[inside].iter_mut().for_each(|sum| *sum += weight);
                }
            }
            progress
                .tick("finding intervals")
                .map(|()| (undecided, total))
        };
        let parts: Vec<_> = members
            .par_chunks(ROWS_PER_TASK)
            .map(count)
            .collect::<Result<_, _>>()?;
        for (part, weight) in parts {
            add_scaled(&mut undecided, 1.0, &part);
            total += weight;
        }
    }
    Ok(undecided.into_iter().map(|sum| sum / total).collect())
}
