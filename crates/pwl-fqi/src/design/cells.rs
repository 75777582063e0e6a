//! One stage's cells, and what they say about each patient on their own.

use std::borrow::Cow;

use crate::design::eligibility::{Eligibility, Gate, check_known};
use crate::{Column, Decision, Error, Labels, Patients, RewardColumn, limits};

/// A point at which a patient's record can stop being complete, in order within a stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hurdle {
    /// It is known whether they face the decision.
    Condition,
    /// They face it, and their features and action are known.
    Treatment,
    /// They were treated, and their rewards are known.
    Rewards,
    /// They skip the decision, and their rewards are known.
    Otherwise,
}

/// What one stage's cells say about a patient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Record {
    Treated,
    Skips,
    /// Neither an action nor a reward. A dropout falls at this hurdle.
    Blank(Hurdle),
    /// A cell is empty.
    Incomplete(Hurdle),
}

/// A pair of rewards, bound to their columns.
pub(crate) struct RewardCells<'a>([Option<(&'a str, &'a [f64], f64)>; 2]);

impl<'a> RewardCells<'a> {
    fn new(
        rewards: Option<&'a [RewardColumn; 2]>,
        patients: &'a Patients,
        stage: usize,
    ) -> Result<Self, Error> {
        let bind = |outcome: usize| {
            let reward = rewards.map(|rewards| &rewards[outcome]);
            let Some(name) = reward.and_then(RewardColumn::column) else {
                return Ok(None);
            };
            let numbers = patients.numbers(stage, name)?;
            if let Some(patient) = numbers.iter().position(|r| r.abs() > limits::MAGNITUDE) {
                let (id, column) = (patients.id(patient), name.to_owned());
                return Err(Error::TooLarge {
                    id,
                    stage: stage + 1,
                    column,
                });
            }
            let sign = if matches!(reward, Some(RewardColumn::Negated(_))) {
                -1.0
            } else {
                1.0
            };
            Ok(Some((name, numbers, sign)))
        };
        Ok(Self([bind(0)?, bind(1)?]))
    }

    pub(crate) fn get(&self, patient: usize) -> [f64; 2] {
        self.0
            .map(|cells| cells.map_or(0.0, |(_, numbers, sign)| sign * numbers[patient]))
    }

    fn empty(&self, patient: usize) -> impl Iterator<Item = &'a str> {
        let columns = self.0.iter().flatten();
        columns
            .filter(move |(_, numbers, _)| numbers[patient].is_nan())
            .map(|(name, ..)| *name)
    }

    fn is_complete(&self, patient: usize) -> bool {
        self.empty(patient).next().is_none()
    }

    fn pays(&self, patient: usize) -> bool {
        self.get(patient).iter().any(|reward| reward.abs() > 0.0)
    }

    fn is_blank(&self, patient: usize) -> bool {
        self.0
            .iter()
            .flatten()
            .all(|(_, numbers, _)| numbers[patient].is_nan())
    }
}

/// The arms given to those who face a decision. The others' action cells are ignored.
pub(crate) fn find_arms(
    decision: &Decision,
    eligibility: &Eligibility,
    patients: &Patients,
    stage: usize,
) -> Result<Vec<String>, Error> {
    let gate = eligibility.gate(&[], patients, stage)?;
    let facing = (0..patients.ids().len()).filter(|&i| matches!(gate.faces(i), Ok(true)));
    let arms = patients.labels(stage, &decision.action)?.levels(facing);
    let what = || format!("arms in `{}` at stage {}", decision.action, stage + 1);
    Error::check_limit(
        arms.len(),
        limits::ARMS,
        what,
        "group the treatments into fewer arms",
    )?;
    let named = decision.open.iter().flat_map(|rule| &rule.arms);
    check_known(stage, &decision.action, named, &arms)?;
    Ok(arms)
}

/// Every column that one stage reads.
pub(crate) struct StageCells<'a> {
    pub(crate) gate: Gate<'a>,
    pub(crate) action: Cow<'a, Labels>,
    pub(crate) rewards: RewardCells<'a>,
    pub(crate) otherwise: RewardCells<'a>,
    action_name: &'a str,
    features: Vec<(&'a str, &'a Column)>,
}

impl<'a> StageCells<'a> {
    pub(crate) fn new(
        decision: &'a Decision,
        gate: Gate<'a>,
        patients: &'a Patients,
        stage: usize,
    ) -> Result<Self, Error> {
        let bind = |name| patients.column(stage, name).map(|column| (name, column));
        Ok(Self {
            gate,
            action: patients.labels(stage, &decision.action)?,
            rewards: RewardCells::new(Some(&decision.rewards), patients, stage)?,
            otherwise: RewardCells::new(decision.otherwise.as_ref(), patients, stage)?,
            action_name: &decision.action,
            features: decision
                .model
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
        match self.gate.faces(patient) {
            Err(_) if blank && self.otherwise.is_blank(patient) => Record::Blank(Hurdle::Condition),
            Err(_) => Record::Incomplete(Hurdle::Condition),
            Ok(false) if self.otherwise.is_complete(patient) => Record::Skips,
            Ok(false) => Record::Incomplete(Hurdle::Otherwise),
            Ok(true) if blank => Record::Blank(Hurdle::Treatment),
            Ok(true) if !(treated && has_features() && self.gate.open(patient).is_ok()) => {
                Record::Incomplete(Hurdle::Treatment)
            }
            Ok(true) if self.rewards.is_complete(patient) => Record::Treated,
            Ok(true) => Record::Incomplete(Hurdle::Rewards),
        }
    }

    /// Whether the patient was given an arm at a decision that they may have faced.
    pub(crate) fn has_action(&self, patient: usize) -> bool {
        self.gate.faces(patient).unwrap_or(true) && self.action.code(patient).is_some()
    }

    /// Whether the patient has a reward other than 0 that may count at this stage.
    pub(crate) fn has_reward(&self, patient: usize) -> bool {
        match self.gate.faces(patient) {
            Ok(true) => self.rewards.pays(patient),
            Ok(false) => self.otherwise.pays(patient),
            Err(_) => self.rewards.pays(patient) || self.otherwise.pays(patient),
        }
    }

    /// The columns that make a record incomplete.
    pub(crate) fn empty_columns(&self, patient: usize) -> Vec<&str> {
        let mut columns: Vec<&str> = match self.gate.faces(patient) {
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
                    .chain(self.gate.open(patient).err().map(|cell| cell.column))
                    .chain(self.rewards.empty(patient))
                    .collect()
            }
        };
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}
