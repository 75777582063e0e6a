//! Each patient's chance of the arm that they received.

use std::collections::BTreeMap;

use crate::{Trial, limits};

/// Patients who are taken to have had the same chance of each arm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    /// They fall under the same rules on open arms.
    pub(super) group: u32,
    /// The stage and the arm of their previous decision. A SMART may randomise differently after
    /// each, and where it does not, shares within these cells are still right.
    previous: Option<(u8, u8)>,
}

/// The cell of each row of stage `t`.
pub(super) fn cells(trial: &Trial, t: usize) -> Vec<Cell> {
    let stage = &trial.stages[t];
    let cell = |row| Cell {
        group: stage.group(row),
        previous: None,
    };
    let mut cells: Vec<Cell> = (0..stage.rows.visits.len()).map(cell).collect();
    for (s, earlier) in (0..).zip(&trial.stages[..t]) {
        for visit in &earlier.rows.visits {
            if let Some((_, row)) = visit.next().filter(|&(later, _)| later == t) {
                cells[row].previous = Some((s, visit.arm));
            }
        }
    }
    cells
}

/// The chance of each row's arm at stage `t` by its propensity model, if it has one, fitted with the
/// `training` patients' weights. The floor keeps one surprise from swamping a value.
pub(super) fn fitted_chances(trial: &Trial, t: usize, training: &[f64]) -> Option<Vec<f64>> {
    let chances = trial.stages[t].propensities(training)?;
    Some(
        chances
            .received()
            .map(|chance| chance.max(limits::RARE_CHANCE))
            .collect(),
    )
}

/// The chance of each row's arm at a randomised stage `t`: from the plan's column, or else the arm's share of
/// its cell, by the patients' `weights`.
pub(super) fn chances(trial: &Trial, t: usize, weights: &[f64]) -> Vec<f64> {
    let stage = &trial.stages[t];
    if let Some(chances) = &stage.chances {
        return chances.clone();
    }
    let (cells, mut totals) = (cells(trial, t), BTreeMap::new());
    let visits = || stage.rows.visits.iter().zip(&cells);
    for (visit, cell) in visits() {
        let by_arm = totals
            .entry(cell)
            .or_insert_with(|| vec![0.0; stage.arms.len()]);
        by_arm[usize::from(visit.arm)] += weights[visit.patient as usize];
    }
    let share = |by_arm: &Vec<f64>, arm: u8| by_arm[usize::from(arm)] / by_arm.iter().sum::<f64>();
    visits()
        .map(|(visit, cell)| share(&totals[cell], visit.arm))
        .collect()
}
