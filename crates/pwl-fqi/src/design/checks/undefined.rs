//! An outcome that is empty because of another: for the dead, say, or for all who have one status.
//!
//! Such cells are not missing at random, since nobody like those patients has a value. Being
//! censored is no such cause of an empty outcome.

use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::Suspicion;
use crate::Kind;
use crate::design::assembly::Checked;
use crate::design::cells::Record;
use crate::design::follow_up::{Status, Times};
use crate::design::trajectories::Cause;

/// The share of a group whose cells are empty, from which the group counts as their cause.
const NEARLY_ALL: f64 = 0.95;
/// A few patients may all have an empty cell by luck. It is not luck below this p-value.
const LUCK: f64 = 0.01;

/// What is known of one patient's outcome.
#[derive(Clone, Copy, Default)]
struct Known {
    /// The sum of its cells that are filled.
    sum: f64,
    has_empty: bool,
}

/// How many of a group have an empty cell, and its size, if nearly all do and luck cannot explain
/// it. Each item says whether a patient is in the group, and whether their cell is empty.
fn nearly_all_empty(patients: impl Iterator<Item = (bool, bool)>) -> Option<[usize; 2]> {
    let [mut all, mut empty, mut group, mut both] = [0; 4];
    for (is_member, is_empty) in patients {
        all += 1;
        empty += u64::from(is_empty);
        group += u64::from(is_member);
        both += u64::from(is_member && is_empty);
    }
    if both == 0 || (both as f64) < NEARLY_ALL * group as f64 {
        return None;
    }
    let by_luck = Hypergeometric::new(all, empty, group).ok()?.sf(both - 1);
    (by_luck < LUCK).then_some([both as usize, group as usize])
}

impl Checked<'_> {
    pub(in crate::design) fn check_undefined(&self) -> Result<(), Suspicion> {
        self.finals.times.iter().try_for_each(check_times)?;
        let trajectories = &self.trajectories.patients;
        if !self.trajectories.has_gaps() {
            return Ok(());
        }
        let counts = |&i: &usize| trajectories[i].reaches(0) && !trajectories[i].is_censored;
        let patients = Vec::from_iter((0..trajectories.len()).filter(counts));
        let known = |k| Vec::from_iter(patients.iter().map(|&i| self.known(i, k)));
        let known = Vec::from_iter((0..self.plan.outcomes.len()).map(known));
        for k in 0..known.len() {
            let explains = |is_member: &dyn Fn(usize) -> bool| {
                let places = known[k].iter().enumerate();
                nearly_all_empty(places.map(|(place, own)| (is_member(place), own.has_empty)))
            };
            let suspect = |column: &str, values: Vec<String>, [patients, of]: [usize; 2]| {
                Err(Suspicion::Undefined {
                    outcome: self.plan.measure(k),
                    column: column.to_owned(),
                    values,
                    patients,
                    of,
                    is_in_table: !self.plan.follow_up_defines(column),
                })
            };
            if let Some(death) = &self.plan.death
                && let Some(found) = explains(&|place| self.finals.deaths.has_died(patients[place]))
            {
                return suspect(&death.when.column, death.when.values.clone(), found);
            }
            let by_status = self.finals.times.iter().rev().filter_map(|times| {
                let (mut statuses, mut found) = (Vec::new(), [0; 2]);
                for (code, status) in (0..).zip(&times.statuses) {
                    let had_it =
                        |place: usize| times.status[patients[place]] == Status::Event(code);
                    if let Some([empty, of]) = explains(&had_it) {
                        statuses.push(status.clone());
                        found = [found[0] + empty, found[1] + of];
                    }
                }
                (!statuses.is_empty()).then_some((&times.plan.status, statuses, found))
            });
            // Most who relapse die, so the status that the fewest contradict is the likeliest cause.
            // In a tie it is the last, as death usually is.
            if let Some((column, statuses, found)) =
                by_status.min_by_key(|(.., [empty, of])| of - empty)
            {
                return suspect(column, statuses, found);
            }
            for j in (0..known.len()).filter(|&j| j != k) {
                let Some(other) = self.plan.last_reward(j) else {
                    continue;
                };
                let (column, sign) = (other.column(), other.sign());
                let other = &known[j];
                if Kind::of(other.iter().map(|known| sign * known.sum)) != Kind::YesOrNo {
                    continue;
                }
                // One yes settles it, but a no takes all of a patient's cells.
                let is_yes = |place: usize| other[place].sum != 0.0;
                let is_no = |place: usize| !is_yes(place) && !other[place].has_empty;
                for (value, found) in [("1", explains(&is_yes)), ("0", explains(&is_no))] {
                    if let Some((column, found)) = column.zip(found) {
                        // In a labelled file, 1 and 0 may be the codes of other values.
                        let synonyms = self.patients.synonyms(column);
                        let mut words = [value].into_iter().chain(synonyms.codes(value));
                        let word = words.find(|word| synonyms.value(word) == value);
                        return suspect(column, vec![word.unwrap_or(value).to_owned()], found);
                    }
                }
            }
        }
        Ok(())
    }

    /// Unlike a patient's total, this looks past their first gap.
    fn known(&self, patient: usize, outcome: usize) -> Known {
        let trajectory = self.trajectories.patients[patient];
        let by_stage = self.cells.iter().enumerate().filter_map(|(t, cells)| {
            let record = self.trajectories.records[t][patient].whatever_its_rewards();
            match record == Record::Skips {
                true => trajectory
                    .reaches(t)
                    .then(|| cells.otherwise.get(patient, outcome)),
                false => cells
                    .has_action(patient)
                    .then(|| cells.rewards.get(patient, outcome)),
            }
        });
        let mut known = Known {
            has_empty: matches!(trajectory.loss(), Some((_, Cause::Dropout))),
            ..Known::default()
        };
        for cell in by_stage.chain([self.finals.get(patient, outcome)]) {
            match cell {
                cell if cell.is_nan() => known.has_empty = true,
                cell => known.sum += cell,
            }
        }
        known
    }
}

/// Registries often give the time of death and that of the last follow-up in separate columns.
fn check_times(times: &Times) -> Result<(), Suspicion> {
    if !times.times.iter().any(|time| time.is_nan()) {
        return Ok(());
    }
    for (code, status) in (0..).zip(&times.statuses) {
        let patients = times.codes.iter().zip(&times.times);
        let patients = patients.filter_map(|(own, time)| Some(((*own)? == code, time.is_nan())));
        if let Some([patients, of]) = nearly_all_empty(patients) {
            return Err(Suspicion::NoTime {
                time: times.plan.time.clone(),
                column: times.plan.status.clone(),
                status: status.clone(),
                patients,
                of,
            });
        }
    }
    Ok(())
}
