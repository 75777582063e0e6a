//! Each patient's way through the stages: who finishes, who is lost, and where.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::cells::{LossPoint, Record, StageCells};
use super::final_rewards::FinalRewards;
use super::follow_up::Status;
use crate::engine::OutcomeSet;
use crate::{Column, EarlyEnd, EmptyCells, Error, Missing, Patients, Plan, StageId, Unexplained};

/// A stage, and a point within it. Places are ordered in time.
pub(crate) type Place = (u8, LossPoint);

/// How a patient's record ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Complete,
    /// They finish before this stage.
    Finished(u8),
    /// They are censored before this stage, and might never have come to face it.
    Censored(u8),
    /// They count for no outcome, from their first gap on.
    Lost(Place, Cause),
}

/// Why a patient is lost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Dropout,
    /// A dropout whose follow-up was censored, at a decision that they are known to face.
    Censoring,
    EmptyCell,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Trajectory {
    pub(crate) ending: Ending,
    /// One of their times was censored before the horizon.
    pub(crate) is_censored: bool,
}

impl Trajectory {
    /// Where and why the patient is lost, if they are.
    pub(crate) fn loss(self) -> Option<(Place, Cause)> {
        match self.ending {
            Ending::Lost(place, cause) => Some((place, cause)),
            _ => None,
        }
    }

    /// Whether the patient's record has not ended when `stage` begins.
    #[inline(always)]
    pub(crate) fn reaches(self, stage: usize) -> bool {
        match self.ending {
            Ending::Complete => true,
            Ending::Finished(end) | Ending::Censored(end) => stage < end.into(),
            Ending::Lost((end, _), _) => stage <= end.into(),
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
    /// Their follow-up was censored before the horizon.
    pub censored: usize,
}

/// The patients who lack some of a group of outcomes, and are not lost.
pub(crate) struct Gaps {
    pub(crate) group: OutcomeSet,
    /// By patient, those that they lack, and their first empty cell.
    pub(crate) lacking: BTreeMap<usize, (OutcomeSet, Place)>,
}

pub(crate) struct Trajectories {
    /// By stage, then patient.
    pub(crate) records: Vec<Vec<Record>>,
    pub(crate) patients: Vec<Trajectory>,
    pub(crate) empty_cells: Vec<EmptyCells>,
    /// Of the outcomes that count, and then of those that are only reported. They are kept apart, so
    /// that reporting an outcome changes nothing else.
    pub(crate) gaps: [Gaps; 2],
    /// Whether every regression leaves out a patient who is censored on any time.
    pub(crate) censors_all: bool,
}

/// The records of all patients, and the tally of what is missing from them.
struct Walk<'a> {
    plan: &'a Plan,
    patients: &'a Patients,
    cells: &'a [StageCells<'a>],
    finals: &'a FinalRewards<'a>,
    records: &'a [Vec<Record>],
    gaps: [Gaps; 2],
    unexplained: Unexplained,
    /// By stage and column, the number of empty cells and the first patient with one.
    empty: BTreeMap<(usize, &'a str), (usize, usize)>,
}

impl Trajectories {
    /// Follows every patient. What the plan gives no meaning to is returned beside them, since the
    /// checks may find its cause.
    pub(crate) fn follow<'a>(
        plan: &'a Plan,
        patients: &'a Patients,
        cells: &'a [StageCells<'a>],
        finals: &'a FinalRewards<'a>,
    ) -> Result<(Self, Option<Unexplained>), Error> {
        let count = patients.ids().len();
        let patients_in_parts = || (0..count).into_par_iter().with_min_len(4096);
        let read = |cells: &StageCells| patients_in_parts().map(|i| cells.record(i)).collect();
        let records: Vec<Vec<Record>> = cells.par_iter().map(read).collect();
        let [counted, outcomes] = [plan.counted(), plan.outcomes.len()].map(OutcomeSet::all);
        let mut walk = Walk {
            gaps: [counted, outcomes - counted].map(|group| Gaps {
                group,
                lacking: BTreeMap::new(),
            }),
            plan,
            patients,
            cells,
            finals,
            records: &records,
            unexplained: Unexplained {
                patients: count,
                ..Unexplained::default()
            },
            empty: BTreeMap::new(),
        };
        let trajectories = (0..count).map(|patient| walk.follow(patient));
        let trajectories: Vec<Trajectory> = trajectories.collect::<Result<_, _>>()?;
        let (empty_cells, unexplained) = walk.finish();
        // Censoring before a decision hides the later rewards of every outcome. Only the model of
        // censoring can make up for those patients, and it stands for all who are censored. One who
        // seems to skip a decision may also have been censored before they came to face it.
        let may_hide_decision = |(patient, trajectory): (usize, &Trajectory)| {
            let skips = |own: &Vec<Record>| own[patient].whatever_its_rewards() == Record::Skips;
            matches!(trajectory.ending, Ending::Censored(_))
                || (trajectory.is_censored && records[1..].iter().any(skips))
        };
        let censors_all = trajectories.iter().enumerate().any(may_hide_decision)
            || (finals.times.len() == 1 && finals.censored_by.iter().all(Option::is_some));
        let all = Self {
            gaps: walk.gaps,
            censors_all,
            records,
            patients: trajectories,
            empty_cells,
        };
        Ok((all, unexplained))
    }

    /// Whether the patient has a record with something in it, and is not lost to every outcome.
    #[inline(always)]
    pub(crate) fn is_analysed(&self, patient: usize) -> bool {
        let trajectory = self.patients[patient];
        let is_hidden = trajectory.is_censored && self.censors_all;
        trajectory.loss().is_none() && trajectory.reaches(0) && !is_hidden
    }

    /// Whether some patient is lost, or lacks an outcome.
    pub(crate) fn has_gaps(&self) -> bool {
        self.patients.iter().any(|it| it.loss().is_some())
            || self.gaps.iter().any(|it| !it.lacking.is_empty())
    }

    /// The record of an analysed patient at a stage that they reach.
    #[inline(always)]
    pub(crate) fn analysed_record(&self, stage: usize, patient: usize) -> Option<Record> {
        let takes_part = self.is_analysed(patient) && self.patients[patient].reaches(stage);
        takes_part.then(|| self.records[stage][patient].whatever_its_rewards())
    }

    /// Whether the patient is known to have been given an arm at this stage, analysed or not.
    pub(crate) fn was_treated(&self, stage: usize, patient: usize) -> bool {
        self.patients[patient].reaches(stage)
            && self.records[stage][patient].whatever_its_rewards() == Record::Treated
    }

    pub(crate) fn left_out(&self, stage: usize) -> LeftOut {
        let mut left_out = LeftOut::default();
        for (patient, trajectory) in self.patients.iter().enumerate() {
            let count = match (trajectory.loss(), self.analysed_record(stage, patient)) {
                (_, Some(Record::Treated)) => continue,
                (_, Some(_)) => &mut left_out.not_facing,
                (Some(((lost, _), _)), _) if usize::from(lost) != stage => {
                    &mut left_out.lost_elsewhere
                }
                (Some((_, Cause::EmptyCell)), _) => &mut left_out.incomplete,
                (Some(_), _) => &mut left_out.dropped_out,
                _ if trajectory.is_censored && !self.is_analysed(patient) => &mut left_out.censored,
                _ => &mut left_out.finished,
            };
            *count += 1;
        }
        left_out
    }
}

impl<'a> Walk<'a> {
    fn follow(&mut self, patient: usize) -> Result<Trajectory, Error> {
        let (mut found, mut ending) = ([None; 2], Ending::Complete);
        let groups = self.gaps.each_ref().map(|gaps| gaps.group);
        let mut note = |lacks: OutcomeSet, place: Place| {
            for (found, own) in found.iter_mut().zip(groups.map(|group| group & lacks)) {
                if !own.is_empty() {
                    let (known, _) = found.get_or_insert((own, place));
                    *known = *known | own;
                }
            }
        };
        let cells = self.cells;
        for (stage, cells) in cells.iter().enumerate() {
            let record = self.records[stage][patient];
            if matches!(record, Record::Treated | Record::Skips) {
                continue;
            } else if let Some(early_end) = self.early_end(patient, stage)? {
                ending = early_end;
                break;
            }
            note(
                cells.lacks(patient, record),
                (stage as u8, record.last_point()),
            );
            self.count_empty(patient, stage, cells.empty_columns(patient));
        }
        if !matches!(ending, Ending::Lost(..)) {
            let (last, mut columns) = (cells.len() - 1, Vec::new());
            for (outcome, column) in self.finals.empty(patient) {
                note(
                    OutcomeSet::only(outcome),
                    (last as u8, LossPoint::FinalRewards),
                );
                columns.push(column);
            }
            columns.dedup();
            self.count_empty(patient, last, columns);
        }
        let mut trajectory = Trajectory {
            ending,
            is_censored: self.finals.status(patient) == Status::Censored,
        };
        self.unexplained.incomplete += usize::from(found != [None; 2]);
        if let Some((lacks, place)) = found[0] {
            let keeps_some = lacks != groups[0] && trajectory.loss().is_none();
            if !keeps_some || self.plan.missing != Some(Missing::Weight) {
                trajectory.ending = Ending::Lost(place, Cause::EmptyCell);
            }
        }
        for (gaps, found) in self
            .gaps
            .iter_mut()
            .zip(found)
            .filter(|_| trajectory.loss().is_none())
        {
            gaps.lacking.extend(found.map(|found| (patient, found)));
        }
        Ok(trajectory)
    }

    fn count_empty(&mut self, patient: usize, stage: usize, columns: Vec<&'a str>) {
        for column in columns {
            self.empty.entry((stage, column)).or_insert((0, patient)).0 += 1;
        }
    }

    /// How the patient's record ends at a stage that is not complete. If it does not end there,
    /// its empty cells are missing.
    fn early_end(&mut self, patient: usize, stage: usize) -> Result<Option<Ending>, Error> {
        let (cells, record) = (&self.cells[stage], self.records[stage][patient]);
        let is_blank = matches!(record, Record::Blank(_));
        let has_outcome = || !self.finals.is_empty() && self.finals.empty(patient).next().is_none();
        if cells.has_action(patient) || (stage == 0 && (!is_blank || has_outcome())) {
            return Ok(None);
        }
        let declared = match self.declared_end(patient, stage) {
            Err(_) if !is_blank => None,
            declared => declared?,
        };
        let (status, place) = (
            self.finals.status(patient),
            (stage as u8, record.last_point()),
        );
        let is_censored = status == Status::Censored;
        let had_event = self.finals.deaths.has_died(patient)
            || matches!(
                status,
                Status::Event(_) | Status::EventFree { later_event: true }
            );
        let meaning = declared
            .or(had_event.then_some(EarlyEnd::Finished))
            .or(self.plan.early_end);
        if !is_blank {
            // Some cells are filled, as when the dead are given rewards of 0. That is an early end
            // only if the plan or the follow-up says so, and nothing comes after it.
            let is_untreated = place.1 <= LossPoint::Treatment && !cells.has_reward(patient);
            let is_implied = is_untreated && (is_censored || meaning == Some(EarlyEnd::Finished));
            let goes_on = self.cells[stage + 1..]
                .iter()
                .any(|later| later.has_action(patient));
            if goes_on || (declared.is_none() && !is_implied) {
                return Ok(None);
            }
        }
        let is_known_to_face =
            place.1 == LossPoint::Treatment && !self.plan.stages[stage].when.0.is_empty();
        let ending = match (is_censored, declared, meaning) {
            (true, Some(EarlyEnd::Dropout), _) => Ending::Lost(place, Cause::Censoring),
            (true, None, _) if is_known_to_face => Ending::Lost(place, Cause::Censoring),
            (true, None, _) => Ending::Censored(place.0),
            (_, _, Some(EarlyEnd::Dropout)) => {
                self.unexplained.dropouts += 1;
                Ending::Lost(place, Cause::Dropout)
            }
            _ => {
                self.unexplained.early_ends += usize::from(meaning.is_none());
                Ending::Finished(place.0)
            }
        };
        let finishes = matches!(ending, Ending::Finished(_)) && meaning.is_some();
        self.check_nothing_follows(patient, stage, finishes)?;
        Ok(Some(ending))
    }

    /// What the plan's column says of the patient. In a long table, their last word on it counts.
    fn declared_end(&self, patient: usize, end: usize) -> Result<Option<EarlyEnd>, Error> {
        let Some(column) = &self.plan.early_end_column else {
            return Ok(None);
        };
        for stage in (0..=end).rev() {
            let word = match self.patients.column_at(stage, column)? {
                Column::Labels(labels) => labels.get(patient).map(str::to_owned),
                Column::Numbers(codes) => {
                    (!codes[patient].is_nan()).then(|| codes[patient].to_string())
                }
            };
            if let Some(value) = word {
                let meaning = value.parse().ok();
                let unknown = || Error::UnknownEnding {
                    id: self.patients.id(patient),
                    stage: stage + 1,
                    column: column.clone(),
                    value,
                };
                return meaning.map(Some).ok_or_else(unknown);
            }
        }
        Ok(None)
    }

    /// Nobody is treated after their record ends, and one who finishes has no further reward. A
    /// dropout may have one, since a lost patient's rewards are not used.
    fn check_nothing_follows(
        &self,
        patient: usize,
        end: usize,
        finishes: bool,
    ) -> Result<(), Error> {
        let has_record = |&stage: &usize| {
            let cells = &self.cells[stage];
            cells.has_action(patient) || (finishes && cells.has_reward(patient))
        };
        let id = || self.patients.id(patient);
        match (end..self.cells.len()).find(has_record) {
            None => Ok(()),
            Some(stage) if stage == end => Err(Error::RewardAfterFinishing {
                id: id(),
                stage: stage + 1,
            }),
            Some(later) => Err(Error::Gap {
                id: id(),
                empty: end + 1,
                later: later + 1,
            }),
        }
    }

    /// The empty cells, and what the plan gives no meaning to.
    fn finish(&mut self) -> (Vec<EmptyCells>, Option<Unexplained>) {
        let describe = |(&(stage, column), &(patients, first)): (&(usize, &str), _)| EmptyCells {
            stage: StageId::at(stage),
            column: column.to_owned(),
            patients,
            first: self.patients.id(first),
        };
        let cells: Vec<EmptyCells> = self.empty.iter().map(describe).collect();
        let mut columns = self
            .empty
            .keys()
            .filter(|_| self.plan.follow_ups.is_empty());
        let censored = columns.find(|&&(stage, column)| self.may_be_censored(stage, column));
        self.unexplained.may_be_censored = censored.map(|(_, column)| (*column).to_owned());
        let mut unexplained = std::mem::take(&mut self.unexplained);
        if self.plan.missing.is_some() {
            (unexplained.dropouts, unexplained.incomplete) = (0, 0);
        }
        if unexplained.early_ends + unexplained.dropouts + unexplained.incomplete == 0 {
            return (cells, None);
        }
        unexplained.cells.clone_from(&cells);
        (cells, Some(unexplained))
    }

    /// Whether a column is a reward that could be an event or a time: none of it is negative.
    fn may_be_censored(&self, stage: usize, column: &str) -> bool {
        let numbers = self.patients.numbers(stage, column);
        self.plan.reward_columns().any(|reward| reward == column)
            && numbers.is_ok_and(|numbers| !numbers.iter().any(|&number| number < 0.0))
    }
}
