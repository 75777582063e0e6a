//! Who died, and what an outcome that death leaves undefined counts for them.
//!
//! From a patient's last decision on, each empty cell of such an outcome takes the plan's value, also
//! at the stages that they did not live to reach. An earlier empty cell is missing like any other.

use serde::Serialize;

use super::follow_up::{Status, Times};
use crate::engine::OutcomeSet;
use crate::plan::distinct;
use crate::{Death, Error, Patients, Plan, RewardSource};

/// A refusal lists at most so many of a column's values, which may be no codes at all.
const LISTED_CODES: usize = 20;

/// The deaths in a trial whose plan says who died.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DeathSummary {
    /// The column that says who died.
    pub column: String,
    /// Its values that mean death.
    pub codes: Vec<String>,
    /// The patients who died.
    pub patients: usize,
    /// Each outcome that has a value for them.
    pub outcomes: Vec<ValueIfDead>,
}

/// What one outcome counts for the dead.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ValueIfDead {
    /// The outcome's measure.
    pub outcome: String,
    /// What an empty cell counts.
    pub value: f64,
    /// The dead who had an empty cell.
    pub filled: usize,
    /// The dead who had none, and keep their own value.
    pub own_value: usize,
    /// Whether the censored lack it too, so that the weights for censoring make up for them.
    pub is_censored: bool,
}

/// How a patient's outcomes come to be undefined, with the stage of their last decision.
#[derive(Clone, Copy)]
enum Fate {
    Alive,
    Dead(u8),
    /// It is not known whether they lived to the horizon.
    Censored(u8),
}

#[derive(Default)]
pub(crate) struct Deaths {
    /// By patient. It is empty unless the plan says who died.
    fates: Vec<Fate>,
    values: Vec<Option<f64>>,
    /// The place of the follow-up whose status says who died.
    follow_up: Option<usize>,
    /// The outcomes that are unknown for those whom it censors, as their survival is.
    censors: OutcomeSet,
    pub(super) summary: Option<DeathSummary>,
}

impl Deaths {
    pub(super) fn read(plan: &Plan, patients: &Patients, times: &[Times]) -> Result<Self, Error> {
        let Some(death) = &plan.death else {
            return Ok(Self::default());
        };
        let follow_up = (times.iter()).position(|times| times.plan.status == death.when.column);
        let mut deaths = Self {
            fates: fates(plan, death, patients, follow_up.map(|place| &times[place]))?,
            follow_up,
            values: vec![None; plan.outcomes.len()],
            ..Self::default()
        };
        let mut outcomes = Vec::new();
        for k in 0..plan.outcomes.len() {
            let Some((name, word)) = death.values.iter().rfind(|(of, _)| plan.is_outcome(of, k))
            else {
                continue;
            };
            let value = number(word).ok_or_else(|| Error::BadValueIfDead {
                outcome: name.clone(),
                value: word.clone(),
            })?;
            let (mut dead, mut filled) = (0, 0);
            for (fate, has_empty) in deaths
                .fates
                .iter()
                .zip(deaths.with_empty_cell(plan, patients, k)?)
            {
                match fate {
                    Fate::Dead(_) => (dead, filled) = (dead + 1, filled + usize::from(has_empty)),
                    Fate::Censored(_) if has_empty => {
                        deaths.censors = deaths.censors | OutcomeSet::only(k)
                    }
                    _ => {}
                }
            }
            deaths.values[k] = Some(value);
            outcomes.push(ValueIfDead {
                outcome: plan.measure(k),
                value,
                filled,
                own_value: dead - filled,
                is_censored: deaths.censors.contains(k),
            });
        }
        deaths.summary = Some(DeathSummary {
            column: death.when.column.clone(),
            codes: death.when.values.clone(),
            patients: (0..deaths.fates.len())
                .filter(|&i| deaths.has_died(i))
                .count(),
            outcomes,
        });
        Ok(deaths)
    }

    /// The outcomes that have a value for the dead.
    pub(super) fn valued(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&k| self.values[k].is_some())
    }

    /// The follow-up whose censoring leaves an outcome unknown.
    pub(super) fn censored_by(&self, outcome: usize) -> Option<usize> {
        self.follow_up.filter(|_| self.censors.contains(outcome))
    }

    pub(super) fn has_died(&self, patient: usize) -> bool {
        matches!(self.fates.get(patient), Some(Fate::Dead(_)))
    }

    /// What stands in for a patient's empty cell at a stage, or NaN if it is missing. The censored
    /// have no weight, so their 0 only keeps them from counting as missing too.
    pub(super) fn fill(&self, patient: usize, stage: usize, outcome: usize) -> f64 {
        match self.fates.get(patient) {
            Some(&Fate::Dead(last)) if stage >= last.into() => {
                self.values[outcome].unwrap_or(f64::NAN)
            }
            Some(&Fate::Censored(last))
                if stage >= last.into() && self.censors.contains(outcome) =>
            {
                0.0
            }
            _ => f64::NAN,
        }
    }

    /// Whether each dead or censored patient has an empty cell of an outcome, from their last
    /// decision on.
    fn with_empty_cell(
        &self,
        plan: &Plan,
        patients: &Patients,
        k: usize,
    ) -> Result<Vec<bool>, Error> {
        let mut found = vec![false; self.fates.len()];
        let last_reward = plan.last_reward(k).and_then(RewardSource::column);
        let final_reward = last_reward.filter(|name| plan.is_final(name));
        for (stage, decision) in plan.stages.iter().enumerate() {
            let name = decision.rewards[k].column().or(final_reward);
            let Some(name) = name.filter(|name| !plan.follow_up_defines(name)) else {
                continue;
            };
            let is_final = plan.is_final(name);
            for (patient, cell) in patients.numbers(stage, name)?.iter().enumerate() {
                if let Fate::Dead(last) | Fate::Censored(last) = self.fates[patient]
                    && stage >= last.into()
                {
                    // A final reward may stand on any of those rows.
                    found[patient] = match is_final {
                        true => cell.is_nan() && (stage == last.into() || found[patient]),
                        false => cell.is_nan() || found[patient],
                    };
                }
            }
        }
        Ok(found)
    }
}

/// With `times`, the column of death is the follow-up's status.
fn fates(
    plan: &Plan,
    death: &Death,
    patients: &Patients,
    times: Option<&Times>,
) -> Result<Vec<Fate>, Error> {
    let (count, test) = (patients.ids().len(), &death.when);
    let (mut died, mut last, mut known) = (vec![false; count], vec![0; count], Vec::new());
    for (stage, decision) in plan.stages.iter().enumerate() {
        let (codes, arms) = (
            patients.labels(stage, &test.column)?,
            patients.labels(stage, &decision.action)?,
        );
        let means_death = codes.places(&test.values);
        for patient in 0..count {
            died[patient] |= codes
                .code(patient)
                .is_some_and(|code| means_death[code].is_some());
            if arms.code(patient).is_some() {
                last[patient] = stage as u8;
            }
        }
        known.extend(codes.levels(0..count));
    }
    if let Some(value) = test.values.iter().find(|value| !known.contains(value)) {
        return Err(Error::UnknownDeath {
            column: test.column.clone(),
            value: value.clone(),
            known: distinct(&known)
                .into_iter()
                .take(LISTED_CODES)
                .map(str::to_owned)
                .collect(),
        });
    }
    let fate = |patient: usize| match times.map(|times| times.status[patient]) {
        None | Some(Status::Event(_)) if died[patient] => Fate::Dead(last[patient]),
        Some(Status::Censored) => Fate::Censored(last[patient]),
        _ => Fate::Alive,
    };
    Ok((0..count).map(fate).collect())
}

fn number(word: &str) -> Option<f64> {
    match word.trim().to_lowercase().as_str() {
        "yes" | "y" | "true" => Some(1.0),
        "no" | "n" | "false" => Some(0.0),
        number => number
            .parse()
            .ok()
            .filter(|x: &f64| x.abs() <= crate::limits::MAGNITUDE),
    }
}
