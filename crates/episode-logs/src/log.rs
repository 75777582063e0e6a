//! Stays, each a run of states and actions that ends in an outcome or is censored.

use std::ops::Range;
use std::sync::Arc;

use mdp_core::{NameIndex, Names, Outcome};

use crate::Error;

/// The most rows that a log may have, and the most transitions of its model.
pub(crate) const MAX_ROWS: usize = 30_000_000;

/// Where a censored stay goes from a state that has no known live successor.
pub(crate) const UNOBSERVED_STATE: &str = "(unobserved)";

/// One row of a log: a state, and the action taken there. Both are positions in lists of names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Visit {
    /// The patient's state.
    pub state: u32,
    /// What was done, or [`Visit::NO_ACTION`].
    pub action: u32,
}

impl Visit {
    /// The action of a censored stay's last row, if that row only tells where the patient was.
    pub const NO_ACTION: u32 = u32::MAX;
}

/// One stay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stay<'a> {
    /// Its name.
    pub id: &'a str,
    /// Whose it is. A patient's stays are held out and resampled together.
    pub patient: &'a str,
    /// Its rows, in order.
    pub visits: &'a [Visit],
    /// Where its last action led, or `None` if it is censored.
    pub outcome: Option<Outcome>,
}

/// A checked log. States, actions and patients are numbered in order of their names, so nothing
/// depends on the order in which the stays came.
#[derive(Debug, Clone, Default)]
pub struct Log {
    states: Names,
    actions: Names,
    pub(crate) visits: Vec<Visit>,
    stays: Arc<Stays>,
}

/// The part of a log that does not depend on how its states and actions are defined.
#[derive(Debug, Clone, Default)]
struct Stays {
    ids: Names,
    patients: Names,
    patient_of: Vec<u32>,
    outcomes: Vec<Option<Outcome>>,
    /// Where each stay's visits end.
    ends: Vec<u32>,
    /// Each reward column's name, and its value in each row.
    rewards: Vec<(String, Vec<f64>)>,
    reading: Option<Reading>,
}

impl Log {
    /// Gathers stays whose visits point into `states` and `actions`.
    ///
    /// # Errors
    /// When a stay has no visit, points past the names, or lacks an action anywhere but at the end
    /// of a censored stay; when a state has an outcome's name; or past 30,000,000 rows.
    pub fn new<'a>(
        states: &Names,
        actions: &Names,
        stays: impl IntoIterator<Item = Stay<'a>>,
    ) -> Result<Self, Error> {
        let (mut all, mut visits) = (Stays::default(), Vec::<Visit>::new());
        let mut patients = NameIndex::default();
        for stay in stays {
            if let Some(fault) = fault(&stay, states.len(), actions.len()) {
                return Err(Error::Stay {
                    id: stay.id.to_owned(),
                    fault,
                });
            } else if visits.len() + stay.visits.len() > MAX_ROWS {
                return Err(Error::TooManyRows);
            }
            all.ids.push(stay.id);
            all.patient_of.push(patients.number(stay.patient));
            all.outcomes.push(stay.outcome);
            visits.extend(stay.visits);
            all.ends.push(visits.len() as u32);
        }
        all.patients = renumber(patients.names(), &mut all.patient_of, |patient| {
            Some(patient)
        });
        let states = renumber(states, &mut visits, |visit| Some(&mut visit.state));
        let actions = renumber(actions, &mut visits, |visit| {
            Some(&mut visit.action).filter(|action| **action != Visit::NO_ACTION)
        });
        let reserved = [
            Outcome::Survival.name(),
            Outcome::Death.name(),
            UNOBSERVED_STATE,
        ];
        let is_reserved = |name: &&str| reserved.iter().any(|word| word.eq_ignore_ascii_case(name));
        if let Some(name) = states.iter().find(is_reserved) {
            return Err(Error::ReservedState(name.to_owned()));
        }
        Ok(Self {
            states,
            actions,
            visits,
            stays: Arc::new(all),
        })
    }

    /// Adds a reward column, which the estimated model then has too. `by_row` follows the visits of
    /// [`Log::stays`], and pays for the transition out of each.
    ///
    /// # Panics
    /// When there is not one reward for each row.
    #[must_use]
    pub fn with_reward(mut self, name: &str, by_row: Vec<f64>) -> Self {
        assert_eq!(by_row.len(), self.visits.len(), "one reward for each row");
        Arc::make_mut(&mut self.stays)
            .rewards
            .push((name.to_owned(), by_row));
        self
    }

    /// Records how the log's table was read.
    #[must_use]
    pub fn with_reading(mut self, reading: Reading) -> Self {
        Arc::make_mut(&mut self.stays).reading = Some(reading);
        self
    }

    /// How the log's table was read, if it came from one.
    pub fn reading(&self) -> Option<&Reading> {
        self.stays.reading.as_ref()
    }

    /// The names of the states.
    pub fn states(&self) -> &Names {
        &self.states
    }

    /// The names of the actions.
    pub fn actions(&self) -> &Names {
        &self.actions
    }

    /// The stays, in the order in which they came.
    pub fn stays(&self) -> impl ExactSizeIterator<Item = Stay<'_>> + Clone {
        let all = &*self.stays;
        (0..self.stay_count()).map(move |stay| Stay {
            id: &all.ids[stay],
            patient: &all.patients[self.patient(stay)],
            visits: &self.visits[self.rows(stay)],
            outcome: self.outcome(stay),
        })
    }

    /// How many stays there are, and how they end.
    pub fn census(&self) -> Census {
        let outcomes = || self.stays.outcomes.iter();
        let ending = |outcome| outcomes().filter(|&&found| found == outcome).count();
        Census {
            rows: self.visits.len(),
            stays: self.stay_count(),
            patients: self.patient_count(),
            survivals: ending(Some(Outcome::Survival)),
            deaths: ending(Some(Outcome::Death)),
            censored: ending(None),
        }
    }

    /// The number of actions in the longest stay.
    pub fn longest_stay(&self) -> usize {
        let lengths = (0..self.stay_count()).map(|stay| self.decisions(stay).len());
        lengths.max().unwrap_or(0)
    }

    /// For each state, the number of patients who were ever in it.
    pub fn patients_by_state(&self) -> Vec<usize> {
        self.patients_by(|row| Some(self.visits[row].state), self.states.len())
    }

    /// For each state, the actions that the clinicians took there, each with its share of the rows.
    /// This is the behaviour policy.
    pub fn behaviour(&self) -> Vec<Vec<(u32, f64)>> {
        let decisions = self
            .visits
            .iter()
            .filter(|visit| visit.action != Visit::NO_ACTION);
        let mut pairs: Vec<_> = decisions.map(|visit| (visit.state, visit.action)).collect();
        pairs.sort_unstable();
        let mut by_state = vec![Vec::new(); self.states.len()];
        for state in pairs.chunk_by(|a, b| a.0 == b.0) {
            let share = |pair: &[(u32, u32)]| (pair[0].1, pair.len() as f64 / state.len() as f64);
            by_state[state[0].0 as usize] = state.chunk_by(|a, b| a == b).map(share).collect();
        }
        by_state
    }

    /// The same stays in other states and actions, which keep the order that they are given in.
    pub(crate) fn recoded(&self, states: Names, actions: Names, visits: Vec<Visit>) -> Self {
        Self {
            states,
            actions,
            visits,
            stays: Arc::clone(&self.stays),
        }
    }

    pub(crate) fn stay_count(&self) -> usize {
        self.stays.ends.len()
    }

    pub(crate) fn patient_count(&self) -> usize {
        self.stays.patients.len()
    }

    pub(crate) fn patient(&self, stay: usize) -> usize {
        self.stays.patient_of[stay] as usize
    }

    pub(crate) fn patient_by_row(&self) -> Vec<u32> {
        let stays = self.stays.patient_of.iter().enumerate();
        stays
            .flat_map(|(stay, &patient)| self.rows(stay).map(move |_| patient))
            .collect()
    }

    /// The number of patients in each of `groups` groups, given the group of each row that has one.
    pub(crate) fn patients_by(
        &self,
        group: impl Fn(usize) -> Option<u32>,
        groups: usize,
    ) -> Vec<usize> {
        let group = &group;
        let rows = self.stays_by_patient().into_iter().flat_map(|stay| {
            self.rows(stay)
                .filter_map(move |row| Some((self.patient(stay), group(row)?)))
        });
        count_patients(rows, groups)
    }

    pub(crate) fn outcome(&self, stay: usize) -> Option<Outcome> {
        self.stays.outcomes[stay]
    }

    pub(crate) fn rewards(&self) -> &[(String, Vec<f64>)] {
        &self.stays.rewards
    }

    /// The stays, in an order that does not depend on the one in which they came.
    pub(crate) fn stays_by_patient(&self) -> Vec<usize> {
        let mut stays: Vec<usize> = (0..self.stay_count()).collect();
        stays.sort_by_key(|&stay| (self.patient(stay), &self.stays.ids[stay]));
        stays
    }

    pub(crate) fn rows(&self, stay: usize) -> Range<usize> {
        let ends = &self.stays.ends;
        stay.checked_sub(1)
            .map_or(0, |before| ends[before] as usize)..ends[stay] as usize
    }

    /// A stay's rows that have an action.
    pub(crate) fn decisions(&self, stay: usize) -> Range<usize> {
        let rows = self.rows(stay);
        rows.start..rows.end - usize::from(self.visits[rows.end - 1].action == Visit::NO_ACTION)
    }
}

/// The number of distinct patients in each of `groups` groups. Each row is a patient and a group,
/// and a patient's rows come together.
pub(crate) fn count_patients(
    rows: impl Iterator<Item = (usize, u32)>,
    groups: usize,
) -> Vec<usize> {
    let (mut counts, mut last) = (vec![0; groups], vec![None; groups]);
    for (patient, group) in rows {
        counts[group as usize] +=
            usize::from(last[group as usize].replace(patient) != Some(patient));
    }
    counts
}

/// How a log's table was read, for the reader to check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// The column that groups a patient's stays, if any.
    pub patient_column: Option<String>,
    /// The column of outcomes.
    pub outcome_column: String,
    /// Each code that ends a stay, the commonest first.
    pub codes: Vec<OutcomeCode>,
}

/// What stands in the last row of some stays.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutcomeCode {
    /// The cell, or `None` if it is empty.
    pub code: Option<String>,
    /// What it was taken for, or `None` for censoring.
    pub meaning: Option<Outcome>,
    /// The number of those stays.
    pub stays: usize,
}

/// The size of a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Census {
    /// Visits of all stays.
    pub rows: usize,
    /// All stays.
    pub stays: usize,
    /// Distinct patients.
    pub patients: usize,
    /// Stays that end in survival.
    pub survivals: usize,
    /// Stays that end in death.
    pub deaths: usize,
    /// Stays with no outcome.
    pub censored: usize,
}

fn fault(stay: &Stay, states: usize, actions: usize) -> Option<&'static str> {
    let decisions = &stay.visits[..stay
        .visits
        .len()
        .saturating_sub(usize::from(stay.outcome.is_none()))];
    let is_named = |visit: &Visit| {
        (visit.state as usize) < states
            && ((visit.action as usize) < actions || visit.action == Visit::NO_ACTION)
    };
    if stay.visits.is_empty() {
        Some("has no visit")
    } else if decisions
        .iter()
        .any(|visit| visit.action == Visit::NO_ACTION)
    {
        Some("lacks an action, which only the last row of a censored stay may")
    } else if !stay.visits.iter().all(is_named) {
        Some("has a state or an action that has no name")
    } else {
        None
    }
}

/// Keeps the names that `items` use, sorts them, and points the items at their new positions.
/// Shorter names come first, which puts 2 before 10.
fn renumber<T>(names: &Names, items: &mut [T], code: impl Fn(&mut T) -> Option<&mut u32>) -> Names {
    let mut position = vec![None; names.len()];
    items
        .iter_mut()
        .filter_map(&code)
        .for_each(|code| position[*code as usize] = Some(0));
    let mut used: Vec<usize> = (0..names.len())
        .filter(|&i| position[i].is_some())
        .collect();
    used.sort_unstable_by_key(|&i| (names[i].len(), &names[i]));
    (0..)
        .zip(&used)
        .for_each(|(new, &old)| position[old] = Some(new));
    items
        .iter_mut()
        .filter_map(&code)
        .for_each(|code| *code = position[*code as usize].unwrap_or_default());
    used.into_iter().map(|i| &names[i]).collect()
}
