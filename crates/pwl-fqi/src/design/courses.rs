//! Each patient's way through the stages: who finishes, who is lost, and where.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::cells::{Hurdle, Record, StageCells};
use crate::{Column, EarlyEnd, EmptyCells, Error, Patients, Plan, Unexplained};

/// How a patient's record ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Complete,
    /// They finish before this stage.
    Finished(u8),
    Dropout(u8, Hurdle),
    /// Their first empty cell.
    Incomplete(u8, Hurdle),
}

impl Ending {
    fn early(meaning: Option<EarlyEnd>, stage: usize, hurdle: Hurdle) -> Self {
        match meaning {
            Some(EarlyEnd::Dropout) => Self::Dropout(stage as u8, hurdle),
            _ => Self::Finished(stage as u8),
        }
    }

    /// Where the patient is lost, if they are.
    pub(crate) fn loss(self) -> Option<(usize, Hurdle)> {
        match self {
            Self::Complete | Self::Finished(_) => None,
            Self::Dropout(stage, hurdle) | Self::Incomplete(stage, hurdle) => {
                Some((stage.into(), hurdle))
            }
        }
    }

    /// Whether the patient is neither finished nor lost when `stage` begins.
    pub(crate) fn reaches(self, stage: usize) -> bool {
        match self {
            Self::Complete => true,
            Self::Finished(end) => stage < end.into(),
            Self::Dropout(end, _) | Self::Incomplete(end, _) => stage <= end.into(),
        }
    }
}

/// Why patients are not in one stage's regression.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    /// They do not face the decision.
    pub not_facing: usize,
    /// They finished before it.
    pub finished: usize,
    /// They dropped out just before it.
    pub dropped_out: usize,
    /// Their first empty cell is at this stage.
    pub incomplete: usize,
    /// They dropped out or have an empty cell at another stage.
    pub lost_elsewhere: usize,
}

pub(crate) struct Courses {
    /// By stage, then patient.
    pub(crate) records: Vec<Vec<Record>>,
    pub(crate) endings: Vec<Ending>,
    pub(crate) empty_cells: Vec<EmptyCells>,
}

impl Courses {
    /// Follows every patient, and refuses what the plan gives no meaning to.
    pub(crate) fn follow(
        plan: &Plan,
        patients: &Patients,
        cells: &[StageCells],
    ) -> Result<Self, Error> {
        let count = patients.ids().len();
        let read = |cells: &StageCells| (0..count).map(|patient| cells.record(patient)).collect();
        let records: Vec<Vec<Record>> = cells.par_iter().map(read).collect();
        let mut unexplained = Unexplained {
            patients: count,
            ..Unexplained::default()
        };
        let mut empty = BTreeMap::new();
        let mut endings = Vec::with_capacity(count);
        for patient in 0..count {
            let (mut first_empty, mut early_end) = (None, None);
            for (stage, records) in records.iter().enumerate() {
                match records[patient] {
                    Record::Treated | Record::Skips => {}
                    Record::Incomplete(hurdle) => {
                        first_empty.get_or_insert(Ending::Incomplete(stage as u8, hurdle));
                        for column in cells[stage].empty_columns(patient) {
                            empty.entry((stage, column)).or_insert((0, patient)).0 += 1;
                        }
                    }
                    Record::Blank(hurdle) => {
                        let meaning = meaning_of_end(plan, patients, patient, stage)?;
                        check_no_gap(patients, cells, patient, stage, meaning)?;
                        unexplained.early_ends += usize::from(meaning.is_none());
                        unexplained.dropouts += usize::from(meaning == Some(EarlyEnd::Dropout));
                        early_end = Some(Ending::early(meaning, stage, hurdle));
                        break;
                    }
                }
            }
            unexplained.incomplete += usize::from(first_empty.is_some());
            endings.push(first_empty.or(early_end).unwrap_or(Ending::Complete));
        }
        let describe = |((stage, column), (count, first)): ((usize, &str), _)| EmptyCells {
            stage: stage + 1,
            column: column.to_owned(),
            patients: count,
            first: patients.id(first),
        };
        let empty_cells: Vec<EmptyCells> = empty.into_iter().map(describe).collect();
        if plan.missing.is_some() {
            (unexplained.dropouts, unexplained.incomplete) = (0, 0);
        }
        if unexplained.early_ends + unexplained.dropouts + unexplained.incomplete > 0 {
            unexplained.cells = empty_cells;
            return Err(Error::Unexplained(unexplained));
        }
        Ok(Self {
            records,
            endings,
            empty_cells,
        })
    }

    /// Whether the patient has a complete record with something in it.
    pub(crate) fn is_analysed(&self, patient: usize) -> bool {
        let ending = self.endings[patient];
        ending.loss().is_none() && ending.reaches(0)
    }

    /// The record of an analysed patient at a stage that they reach.
    pub(crate) fn analysed_record(&self, stage: usize, patient: usize) -> Option<Record> {
        let ending = self.endings[patient];
        (ending.loss().is_none() && ending.reaches(stage)).then(|| self.records[stage][patient])
    }

    pub(crate) fn left_out(&self, stage: usize) -> LeftOut {
        let mut left_out = LeftOut::default();
        for (ending, record) in self.endings.iter().zip(&self.records[stage]) {
            let here = ending.loss().map(|(lost, _)| lost == stage);
            match (ending, here) {
                (Ending::Dropout(..), Some(true)) => left_out.dropped_out += 1,
                (_, Some(true)) => left_out.incomplete += 1,
                (_, Some(false)) => left_out.lost_elsewhere += 1,
                _ if !ending.reaches(stage) => left_out.finished += 1,
                _ => left_out.not_facing += usize::from(*record == Record::Skips),
            }
        }
        left_out
    }
}

/// Nobody is treated after their rows end, and one who finishes has no further reward. A dropout
/// may have one, since a lost patient's rewards are not used.
fn check_no_gap(
    patients: &Patients,
    cells: &[StageCells],
    patient: usize,
    blank: usize,
    meaning: Option<EarlyEnd>,
) -> Result<(), Error> {
    let has_record = |&later: &usize| {
        cells[later].has_action(patient)
            || (meaning == Some(EarlyEnd::Finished) && cells[later].has_reward(patient))
    };
    match (blank + 1..cells.len()).find(has_record) {
        Some(later) => Err(Error::Gap {
            id: patients.id(patient),
            empty: blank + 1,
            later: later + 1,
        }),
        None => Ok(()),
    }
}

/// In a long table, the last word that the patient's rows have on it counts.
fn meaning_of_end(
    plan: &Plan,
    patients: &Patients,
    patient: usize,
    blank: usize,
) -> Result<Option<EarlyEnd>, Error> {
    let Some(column) = &plan.early_end_column else {
        return Ok(plan.early_end);
    };
    for stage in (0..=blank).rev() {
        let word = match patients.column(stage, column)? {
            Column::Labels(labels) => labels.get(patient).map(str::to_owned),
            Column::Numbers(codes) => {
                (!codes[patient].is_nan()).then(|| codes[patient].to_string())
            }
        };
        if let Some(value) = word {
            let meaning = value.parse().ok();
            let unknown = || Error::UnknownEnding {
                id: patients.id(patient),
                stage: stage + 1,
                column: column.clone(),
                value,
            };
            return meaning.map(Some).ok_or_else(unknown);
        }
    }
    Ok(plan.early_end)
}
