//! The share of the trial's own patients for whom the data cannot tell the best arm from the others.

use mdp_core::{Delta, Progress, Stopped};
use rayon::prelude::*;

use crate::engine::Rows;
use crate::engine::envelope::{Batch, Envelope};
use crate::engine::vector::add_scaled;
use crate::inference::intervals::{Comparisons, Intervals, Replicated, Summarised, Tails};
use crate::{Level, StageModel};

const ROWS_PER_TASK: usize = 128;

/// The share at each δ of `grid`, by the rule of the advice. `weights` is by patient.
///
/// It takes the replicates' own tail points, unless they drew clusters. Only the spreads allow
/// for those being few.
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
    let (tails, spreads) = (
        Tails::new(model.strata[0].replicates.len(), level),
        model.spreads(),
    );
    let strata = model
        .strata
        .iter()
        .zip(model.envelopes())
        .zip(rows.by_stratum());
    for (((stratum, envelope), members), spreads) in strata.zip(spreads.iter()) {
        let count = Count {
            rows,
            members: &members,
            envelope: &envelope,
            weights,
            points: &points,
        };
        let parts = match model.drew_clusters {
            true => count.parts(
                &Summarised::new(model, &stratum.q, spreads, level, None),
                progress,
            )?,
            false => count.parts(&Replicated::new(model, stratum, &tails, None), progress)?,
        };
        for (part, weight) in parts {
            add_scaled(&mut undecided, 1.0, &part);
            total += weight;
        }
    }
    Ok(undecided.into_iter().map(|sum| sum / total).collect())
}

/// The patients of one stratum.
struct Count<'a> {
    rows: &'a Rows,
    members: &'a [u32],
    envelope: &'a Envelope<'a>,
    weights: &'a [f64],
    points: &'a [f64],
}

impl Count<'_> {
    /// For each task's rows, the weight of the undecided at each point, and that of all.
    fn parts(
        &self,
        intervals: &impl Intervals,
        progress: &Progress,
    ) -> Result<Vec<(Vec<f64>, f64)>, Stopped> {
        let Self {
            rows,
            envelope,
            points,
            ..
        } = *self;
        let count = |members: &[u32]| {
            let (mut undecided, mut total, mut batch) =
                (vec![0.0; points.len()], 0.0, Batch::default());
            for row in members.iter().map(|&row| row as usize) {
                let (x, visit) = (rows.x(row), &rows.visits[row]);
                let arms = envelope.q.estimable(x, visit.open, rows.resolution);
                if arms.is_empty() {
                    continue;
                }
                let weight = self.weights[visit.patient as usize];
                total += weight;
                let segments = envelope.segments(x, arms, &mut batch);
                for [from, to] in intervals.patient(x, arms).undecided(arms, segments) {
                    let inside = points.partition_point(|&point| point < from)
                        ..points.partition_point(|&point| point <= to);
                    undecided[inside].iter_mut().for_each(|sum| *sum += weight);
                }
            }
            progress
                .tick("finding intervals")
                .map(|()| (undecided, total))
        };
        self.members.par_chunks(ROWS_PER_TASK).map(count).collect()
    }
}
