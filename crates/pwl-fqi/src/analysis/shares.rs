//! The trial's own patients at one stage: which arms are best for them, and which cannot be
//! estimated.

use mdp_core::Progress;
use rayon::prelude::*;

use crate::design::trajectories::Ending;
use crate::engine::envelope::{Batch, Envelope, Segment};
use crate::engine::vector::add_scaled;
use crate::engine::{ArmSet, QFunction, Rows, Visit};
use crate::{Error, Trial};

const ROWS_PER_TASK: usize = 4096;

pub(super) struct Shares {
    /// For each arm, the patients who received it and finished early after it.
    pub(super) finished_early: Vec<usize>,
    /// For each arm, and last for ties, the share of patients at each δ of the grid.
    pub(super) shares: Vec<Vec<f64>>,
    /// For each arm, and last for any arm, the patients for whom it cannot be estimated.
    pub(super) not_estimable: Vec<usize>,
    /// The patients who have an impossible prediction.
    pub(super) impossible: usize,
}

impl Shares {
    /// A patient who switches at one of the grid's `points` counts for the arm that follows.
    pub(super) fn count(
        trial: &Trial,
        rows: &Rows,
        strata: &[QFunction],
        weights: &[f64],
        points: &[f64],
        progress: &Progress,
    ) -> Result<Self, Error> {
        let _span = tracing::debug_span!("count the best arms").entered();
        let sampled = Vec::from_iter(strata.iter().map(|q| q.sampled_at(points)));
        let envelopes = Envelope::of_each(&sampled, rows.arms);
        let count = |(task, visits): (usize, &[Visit])| {
            progress.tick("finding the best arms")?;
            let (mut part, mut batch, mut searched) = (
                Self::empty(rows.arms, points.len()),
                Batch::default(),
                Vec::new(),
            );
            for (row, visit) in (task * ROWS_PER_TASK..).zip(visits) {
                let (x, envelope) = (rows.x(row), &envelopes[usize::from(visit.stratum)]);
                let estimable = envelope.q.estimable(x, visit.open, rows.resolution);
                part.count_not_estimable(visit.open - estimable);
                if !estimable.is_empty() {
                    envelope.search(x, estimable, &mut batch);
                    searched.push(weights[visit.patient as usize]);
                }
            }
            for (place, weight) in searched.into_iter().enumerate() {
                part.count_segments(batch.segments(place), points, weight);
            }
            Ok(part)
        };
        let tasks = rows.visits.par_chunks(ROWS_PER_TASK).enumerate();
        let parts: Vec<Self> = tasks.map(count).collect::<Result<_, Error>>()?;
        let mut all = Self::empty(rows.arms, points.len());
        parts.iter().for_each(|part| all.add(part));
        all.divide_by_totals();
        all.impossible = trial.impossible(rows, strata);
        for visit in rows.visits.iter().filter(|visit| visit.next().is_none()) {
            let ending = trial.trajectories.patients[visit.patient as usize].ending;
            all.finished_early[usize::from(visit.arm)] +=
                usize::from(matches!(ending, Ending::Finished(_)));
        }
        Ok(all)
    }

    fn empty(arms: usize, points: usize) -> Self {
        Self {
            finished_early: vec![0; arms],
            shares: vec![vec![0.0; points]; arms + 1],
            not_estimable: vec![0; arms + 1],
            impossible: 0,
        }
    }

    fn count_not_estimable(&mut self, arms: ArmSet) {
        let any = (!arms.is_empty()).then_some(self.not_estimable.len() - 1);
        for arm in arms.iter().chain(any) {
            self.not_estimable[arm] += 1;
        }
    }

    fn count_segments(&mut self, segments: &[Segment], points: &[f64], weight: f64) {
        let (tie, mut first) = (self.shares.len() - 1, 0);
        for ([_, to], best) in Segment::spans(segments) {
            let end = points.partition_point(|&point| point < to || to == 1.0);
            let arm = if best.len() == 1 { best.first() } else { tie };
            for share in &mut self.shares[arm][first..end] {
                *share += weight;
            }
            first = end;
        }
    }

    fn add(&mut self, part: &Self) {
        for (sum, part) in self.shares.iter_mut().zip(&part.shares) {
            add_scaled(sum, 1.0, part);
        }
        for (sum, part) in self.not_estimable.iter_mut().zip(&part.not_estimable) {
            *sum += part;
        }
    }

    fn divide_by_totals(&mut self) {
        for point in 0..self.shares[0].len() {
            let total: f64 = self.shares.iter().map(|shares| shares[point]).sum();
            for shares in &mut self.shares {
                shares[point] /= total;
            }
        }
    }
}
