//! Each patient's chance of the arm that they received.

use crate::Trial;
use crate::design::propensity::Chances;
use crate::design::{PatientWeights, Stage};

/// The patients who are taken to have had the same chance of each arm at one stage: those who fall
/// under the same rules on open arms, and had the same arm at their previous decision. A SMART may
/// randomise differently after each, and where it does not, shares within these cells are still right.
pub(super) struct Cells {
    pub(super) of_row: Vec<u32>,
    /// Each cell's group of open arms.
    pub(super) groups: Vec<u32>,
}

impl Cells {
    pub(super) fn new(trial: &Trial, t: usize) -> Self {
        let stage = &trial.stages[t];
        let (mut of_row, mut histories) = (vec![0; stage.rows.visits.len()], 1);
        for earlier in &trial.stages[..t] {
            for visit in &earlier.rows.visits {
                if let Some((_, row)) = visit.next().filter(|&(later, _)| later == t) {
                    of_row[row] = histories + u32::from(visit.arm);
                }
            }
            histories += earlier.arms.len() as u32;
        }
        let mut numbers = vec![None; histories as usize * stage.group_count()];
        let mut groups = Vec::new();
        for (row, cell) in of_row.iter_mut().enumerate() {
            let group = stage.group(row);
            *cell = *numbers[(group * histories + *cell) as usize].get_or_insert_with(|| {
                groups.push(group);
                groups.len() as u32 - 1
            });
        }
        Self { of_row, groups }
    }
}

/// The chance of each row's arm at one stage: one list for all outcomes, or else one for each.
pub(super) struct Received(Vec<Vec<f64>>);

impl Received {
    /// By a propensity model.
    pub(super) fn fitted(chances: &Chances) -> Self {
        Self(vec![chances.floored()])
    }

    /// From the plan's column, or else the arm's share of its cell, by the patients' `weights`.
    pub(super) fn randomised(stage: &Stage, cells: &Cells, weights: &PatientWeights) -> Self {
        if let Some(chances) = &stage.chances {
            return Self(vec![chances.clone()]);
        }
        let visits = || stage.rows.visits.iter().zip(&cells.of_row);
        let shares = |k: usize| {
            let weights = weights.of(k);
            let mut totals = vec![vec![0.0; stage.arms.len()]; cells.groups.len()];
            for (visit, &cell) in visits() {
                totals[cell as usize][usize::from(visit.arm)] += weights[visit.patient as usize];
            }
            for by_arm in &mut totals {
                let total: f64 = by_arm.iter().sum();
                by_arm.iter_mut().for_each(|weight| *weight /= total);
            }
            visits()
                .map(|(visit, &cell)| totals[cell as usize][usize::from(visit.arm)])
                .collect()
        };
        let lists = weights.outcomes.as_ref().map_or(1, |each| each.len());
        Self((0..lists).map(shares).collect())
    }

    /// By row, among the patients who have outcome `k`.
    pub(super) fn of(&self, k: usize) -> &[f64] {
        self.0.get(k).unwrap_or(&self.0[0])
    }
}
