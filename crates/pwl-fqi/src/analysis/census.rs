//! The trial's own patients at one stage: which arms they had, which are best for them, and which
//! cannot be estimated.

use mdp_core::{Delta, Progress};
use rayon::prelude::*;

use crate::arms::ArmSet;
use crate::regression::leads::{Batch, Lead};
use crate::regression::least_squares::add_scaled;
use crate::regression::q_function::QFunction;
use crate::regression::switch_points::Envelope;
use crate::trial::Visit;
use crate::trial::courses::Ending;
use crate::{Error, Trial};

const ROWS_PER_TASK: usize = 4096;

pub(super) struct Census {
    /// For each arm, the patients who received it.
    pub(super) patients: Vec<usize>,
    /// For each arm, those of them who finished early after it.
    pub(super) finished_early: Vec<usize>,
    /// For each arm, and last for ties, the share of patients at each δ of the grid.
    pub(super) shares: Vec<Vec<f64>>,
    /// For each arm, and last for any arm, the patients for whom it cannot be estimated.
    pub(super) not_estimable: Vec<usize>,
}

impl Census {
    /// A patient who switches at a δ of the grid counts for the arm that follows.
    pub(super) fn take(
        trial: &Trial,
        t: usize,
        strata: &[QFunction],
        weights: &[f64],
        grid: &[Delta],
        progress: &Progress,
    ) -> Result<Self, Error> {
        let _span = tracing::debug_span!("census", stage = t + 1).entered();
        let (stage, arms) = (&trial.stages[t], trial.stages[t].arms.len());
        let envelopes = Envelope::of_each(strata, arms);
        let points: Vec<f64> = grid
            .iter()
            .map(|&delta| trial.balance.point(delta))
            .collect();
        let count = |(task, visits): (usize, &[Visit])| {
            progress.tick("finding the best arms")?;
            let (mut part, mut batch) = (Self::empty(arms, grid.len()), Batch::default());
            for (row, visit) in (task * ROWS_PER_TASK..).zip(visits) {
                let (x, envelope) = (stage.x(row), &envelopes[usize::from(visit.stratum)]);
                let estimable = envelope
                    .q
                    .estimable(x, visit.open, stage.encoding.resolution);
                if estimable.is_empty() {
                    return Err(Error::NoArmLeft {
                        id: trial.ids[visit.patient as usize].to_owned(),
                        stage: t + 1,
                    });
                }
                part.count_not_estimable(visit.open - estimable);
                envelope.search(x, estimable, &mut batch);
            }
            for (patient, visit) in visits.iter().enumerate() {
                part.count_leads(
                    batch.leads(patient),
                    &points,
                    weights[visit.patient as usize],
                );
            }
            Ok(part)
        };
        let tasks = stage.visits.par_chunks(ROWS_PER_TASK).enumerate();
        let parts: Vec<Self> = tasks.map(count).collect::<Result<_, Error>>()?;
        let mut census = Self::empty(arms, grid.len());
        parts.iter().for_each(|part| census.add(part));
        census.divide_by_totals();
        for visit in &stage.visits {
            census.count_visit(visit, trial.courses.endings[visit.patient as usize]);
        }
        Ok(census)
    }

    fn empty(arms: usize, points: usize) -> Self {
        Self {
            patients: vec![0; arms],
            finished_early: vec![0; arms],
            shares: vec![vec![0.0; points]; arms + 1],
            not_estimable: vec![0; arms + 1],
        }
    }

    fn count_visit(&mut self, visit: &Visit, ending: Ending) {
        let is_last = matches!(ending, Ending::Finished(_)) && visit.onward().next().is_none();
        self.patients[usize::from(visit.arm)] += 1;
        self.finished_early[usize::from(visit.arm)] += usize::from(is_last);
    }

    fn count_not_estimable(&mut self, arms: ArmSet) {
        let any = (!arms.is_empty()).then_some(self.not_estimable.len() - 1);
        for arm in arms.iter().chain(any) {
            self.not_estimable[arm] += 1;
        }
    }

    fn count_leads(&mut self, leads: &[Lead], points: &[f64], weight: f64) {
        let (tie, mut first) = (self.shares.len() - 1, 0);
        for ([_, to], best) in Lead::spans(leads) {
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
