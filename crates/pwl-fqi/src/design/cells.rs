//! One stage's cells, and what they say about each patient on their own.

use std::borrow::Cow;

use super::deaths::Deaths;
use super::eligibility::Screening;
use crate::engine::OutcomeSet;
use crate::{Column, Error, Labels, Patients, Plan, RewardSource, limits};

/// A point at which a patient's record can stop being complete, in order within a stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LossPoint {
    /// It is known whether they face the decision.
    Condition,
    /// They face it, and their features and action are known.
    Treatment,
    /// They were treated, and their rewards are known.
    Rewards,
    /// They skip the decision, and their rewards are known.
    Otherwise,
    /// The rewards that are paid once are known. This comes after the last stage.
    FinalRewards,
}

/// What one stage's cells say about a patient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Record {
    Treated,
    Skips,
    /// Neither an action nor a reward. A dropout is lost at this point.
    Blank(LossPoint),
    /// A cell is empty.
    Incomplete(LossPoint),
}

impl Record {
    /// The last point of the stage that the patient comes to.
    pub(crate) fn last_point(self) -> LossPoint {
        match self {
            Self::Treated => LossPoint::Rewards,
            Self::Skips => LossPoint::Otherwise,
            Self::Blank(point) | Self::Incomplete(point) => point,
        }
    }

    /// The record that the patient would have if none of their rewards were empty.
    pub(crate) fn whatever_its_rewards(self) -> Self {
        match self.last_point() {
            LossPoint::Rewards => Self::Treated,
            LossPoint::Otherwise => Self::Skips,
            _ => self,
        }
    }
}

/// A reward's column, its cells and its sign.
type SignedColumn<'a> = (&'a str, &'a [f64], f64);

/// The cells of a reward that is not always 0.
pub(super) fn signed_column<'a>(
    reward: &'a RewardSource,
    patients: &'a Patients,
    stage: usize,
) -> Result<Option<SignedColumn<'a>>, Error> {
    let Some(name) = reward.column() else {
        return Ok(None);
    };
    let numbers = patients.numbers(stage, name)?;
    match numbers.iter().position(|r| r.abs() > limits::MAGNITUDE) {
        None => Ok(Some((name, numbers, reward.sign()))),
        Some(patient) => Err(Error::TooLarge {
            id: patients.id(patient),
            stage: stage + 1,
            column: name.to_owned(),
        }),
    }
}

/// Each outcome's reward, bound to their columns. One that is paid once is no part of any stage.
pub(crate) struct RewardCells<'a> {
    columns: Vec<Option<SignedColumn<'a>>>,
    deaths: &'a Deaths,
    stage: usize,
}

impl<'a> RewardCells<'a> {
    fn new(
        plan: &Plan,
        rewards: Option<&'a [RewardSource]>,
        patients: &'a Patients,
        deaths: &'a Deaths,
        stage: usize,
    ) -> Result<Self, Error> {
        let bind = |outcome: usize| {
            let is_by_stage =
                |reward: &&RewardSource| !reward.column().is_some_and(|name| plan.is_final(name));
            let reward = rewards.map(|rewards| &rewards[outcome]).filter(is_by_stage);
            reward.map_or(Ok(None), |reward| signed_column(reward, patients, stage))
        };
        let columns = (0..plan.outcomes.len())
            .map(bind)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            columns,
            deaths,
            stage,
        })
    }

    /// With the plan's value for the dead, and NaN for a missing one.
    #[inline]
    pub(crate) fn get(&self, patient: usize, k: usize) -> f64 {
        match self.columns[k] {
            None => 0.0,
            Some((_, cells, sign)) if cells[patient].is_nan() => {
                sign * self.deaths.fill(patient, self.stage, k)
            }
            Some((_, cells, sign)) => sign * cells[patient],
        }
    }

    fn lacks(&self, patient: usize) -> OutcomeSet {
        OutcomeSet::all(self.columns.len()).filter(|k| self.get(patient, k).is_nan())
    }

    fn empty(&self, patient: usize) -> impl Iterator<Item = &'a str> {
        let lacking = self.lacks(patient).iter();
        lacking.filter_map(|k| Some(self.columns[k]?.0))
    }

    fn is_complete(&self, patient: usize) -> bool {
        self.lacks(patient).is_empty()
    }

    /// The cells as the table has them.
    fn written(&self, patient: usize) -> impl Iterator<Item = f64> {
        self.columns
            .iter()
            .flatten()
            .map(move |(_, cells, _)| cells[patient])
    }

    fn pays(&self, patient: usize) -> bool {
        self.written(patient).any(|reward| reward.abs() > 0.0)
    }

    fn is_blank(&self, patient: usize) -> bool {
        self.written(patient).all(f64::is_nan)
    }
}

/// Every column that one stage reads.
pub(crate) struct StageCells<'a> {
    pub(crate) screening: Screening<'a>,
    pub(crate) action: Cow<'a, Labels>,
    pub(crate) rewards: RewardCells<'a>,
    pub(crate) otherwise: RewardCells<'a>,
    action_name: &'a str,
    features: Vec<(&'a str, &'a Column)>,
}

impl<'a> StageCells<'a> {
    pub(crate) fn new(
        plan: &'a Plan,
        screening: Screening<'a>,
        patients: &'a Patients,
        deaths: &'a Deaths,
        stage: usize,
    ) -> Result<Self, Error> {
        let decision = &plan.stages[stage];
        let bind = |name| patients.column_at(stage, name).map(|column| (name, column));
        Ok(Self {
            screening,
            action: patients.labels(stage, &decision.action)?,
            rewards: RewardCells::new(plan, Some(&decision.rewards), patients, deaths, stage)?,
            otherwise: RewardCells::new(
                plan,
                decision.otherwise.as_deref(),
                patients,
                deaths,
                stage,
            )?,
            action_name: &decision.action,
            features: decision
                .columns()
                .into_iter()
                .map(bind)
                .collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn record(&self, patient: usize) -> Record {
        let treated = self.action.code(patient).is_some();
        let blank = !treated && self.rewards.is_blank(patient);
        let has_features = || {
            self.features
                .iter()
                .all(|(_, column)| !column.is_empty_at(patient))
        };
        match self.screening.faces(patient) {
            Err(_) if blank && self.otherwise.is_blank(patient) => {
                Record::Blank(LossPoint::Condition)
            }
            Err(_) => Record::Incomplete(LossPoint::Condition),
            Ok(false) if self.otherwise.is_complete(patient) => Record::Skips,
            Ok(false) => Record::Incomplete(LossPoint::Otherwise),
            Ok(true) if blank => Record::Blank(LossPoint::Treatment),
            Ok(true) if !(treated && has_features() && self.screening.open(patient).is_ok()) => {
                Record::Incomplete(LossPoint::Treatment)
            }
            Ok(true) if self.rewards.is_complete(patient) => Record::Treated,
            Ok(true) => Record::Incomplete(LossPoint::Rewards),
        }
    }

    /// Whether the patient was given an arm at a decision that they may have faced.
    pub(crate) fn has_action(&self, patient: usize) -> bool {
        self.screening.faces(patient).unwrap_or(true) && self.action.code(patient).is_some()
    }

    /// Whether the patient has a reward other than 0 that may count at this stage.
    pub(crate) fn has_reward(&self, patient: usize) -> bool {
        match self.screening.faces(patient) {
            Ok(true) => self.rewards.pays(patient),
            Ok(false) => self.otherwise.pays(patient),
            Err(_) => self.rewards.pays(patient) || self.otherwise.pays(patient),
        }
    }

    /// The cell of `column`, if that is what the stage adds to one of the patient's outcomes.
    pub(crate) fn paid(&self, patient: usize, outcome: usize, column: &str) -> Option<f64> {
        let rewards = match self.screening.faces(patient).ok()? {
            true => self.action.code(patient).map(|_| &self.rewards)?,
            false => &self.otherwise,
        };
        let (name, numbers, _) = rewards.columns[outcome]?;
        (name == column).then(|| numbers[patient])
    }

    /// The outcomes for which a record that is not complete is of no use.
    pub(crate) fn lacks(&self, patient: usize, record: Record) -> OutcomeSet {
        match record.last_point() {
            LossPoint::Rewards => self.rewards.lacks(patient),
            LossPoint::Otherwise => self.otherwise.lacks(patient),
            _ => OutcomeSet::all(self.rewards.columns.len()),
        }
    }

    /// The columns that make a record incomplete.
    pub(crate) fn empty_columns(&self, patient: usize) -> Vec<&str> {
        let mut columns: Vec<&str> = match self.screening.faces(patient) {
            Err(cell) => vec![cell.column],
            Ok(false) => self.otherwise.empty(patient).collect(),
            Ok(true) => {
                let features = self
                    .features
                    .iter()
                    .filter(|(_, column)| column.is_empty_at(patient));
                (features.map(|(name, _)| *name))
                    .chain(
                        self.action
                            .code(patient)
                            .is_none()
                            .then_some(self.action_name),
                    )
                    .chain(self.screening.open(patient).err().map(|cell| cell.column))
                    .chain(self.rewards.empty(patient))
                    .collect()
            }
        };
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}
