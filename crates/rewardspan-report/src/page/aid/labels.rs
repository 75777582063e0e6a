//! The words that a patient reads in place of the analyst's names.

use std::collections::{HashMap, HashSet};

use pwl_fqi::{FittedModel, FollowUp, Outcome, Published, StageModel};

use super::fields::{choices, levels_of};
use super::outcome_words::{Unit, time_column};
use crate::wording::{ArmNames, harmless};

/// A title, labels and units for a decision aid. The model's own names stand where none is given.
#[derive(Debug, Clone, Default)]
pub struct AidLabels {
    /// The trial's name.
    pub title: Option<String>,
    /// The label of each of some [names](Self::names).
    pub labels: HashMap<String, String>,
    /// The unit of each of some [quantities](Self::quantities), in the singular and the plural.
    pub units: HashMap<String, [String; 2]>,
}

impl AidLabels {
    /// The labels and units that a model has from its fit.
    pub fn of_fit(model: &FittedModel) -> Self {
        let glossary = model.glossary();
        Self {
            title: None,
            labels: glossary
                .titles
                .iter()
                .chain(&glossary.labels)
                .cloned()
                .collect(),
            units: glossary.units.iter().cloned().collect(),
        }
    }

    /// What can have a unit: each outcome, each column, and the times of follow-up.
    pub fn quantities(model: &FittedModel) -> Vec<String> {
        let outcomes = model.outcomes().iter();
        let names = (outcomes.clone().flat_map(Self::outcome_names))
            .chain(outcomes.filter_map(time_column))
            .chain(model.stages().iter().flat_map(StageModel::columns));
        distinct(names.map(str::to_owned).collect())
    }

    /// What can be labelled: those, each arm, a level as `site:north`, a stage as `stage2`, and one
    /// stage's arm as `stage2:A`.
    pub fn names(model: &FittedModel) -> Vec<String> {
        let mut names = Self::quantities(model);
        names.extend(model.stages().iter().flat_map(StageModel::arms).cloned());
        for (t, stage) in model.stages().iter().enumerate() {
            names.push(stage_key(t));
            names.extend(stage.arms().iter().map(|arm| within(&stage_key(t), arm)));
            for column in stage.columns() {
                let levels = levels_of(stage, column).into_iter().flatten();
                names.extend(levels.map(|level| within(column, level)));
            }
        }
        distinct(names)
    }

    /// The name of what an outcome measures, such as `pain`, and that of its reward, `less pain`.
    pub(super) fn outcome_names(outcome: &Outcome) -> [&str; 2] {
        [&outcome.measure, &outcome.name]
    }

    /// What a patient would read as the analyst's table has it: the columns that have no label, and
    /// the arms and levels that are bare numbers. A name with a space is taken to be in words.
    pub(super) fn lacking(&self, model: &FittedModel, stages: &[Published]) -> Vec<String> {
        let is_raw = |name: &str, shown: String| {
            shown == name && !name.contains(' ') && !self.labels.contains_key(name)
        };
        let is_code = |shown: String| shown.parse::<f64>().is_ok();
        let outcomes = model.outcomes().iter();
        let outcomes = outcomes.filter(|outcome| is_raw(&outcome.measure, self.outcome(outcome)));
        let mut names = Vec::from_iter(outcomes.map(|outcome| outcome.measure.clone()));
        for (t, stage) in stages.iter().enumerate() {
            for column in stage.model.columns() {
                names.extend(is_raw(column, self.of(column)).then(|| column.to_owned()));
                let levels = choices(stage, column).into_iter().flatten();
                let codes = levels.filter(|level| is_code(self.level(column, level)));
                let codes = codes.map(|level| within(column, level));
                names.extend(codes.filter(|name| !self.labels.contains_key(name)));
            }
            let arms = stage.model.arms().iter();
            names.extend(arms.filter(|arm| is_code(self.arm(t, arm))).cloned());
        }
        distinct(names)
    }

    /// The columns of times whose unit is not known, so that a horizon is a bare number.
    pub(super) fn lacking_units(&self, model: &FittedModel) -> Vec<String> {
        let times = model.outcomes().iter().filter_map(time_column);
        let bare = times.filter(|_| Unit::of_time(model, self).is_none());
        distinct(bare.map(str::to_owned).collect())
    }

    fn or(&self, key: &str, otherwise: &str) -> String {
        harmless(self.labels.get(key).map_or(otherwise, String::as_str)).into_owned()
    }

    pub(super) fn of(&self, name: &str) -> String {
        self.or(name, name)
    }

    pub(super) fn unit(&self, name: &str) -> Option<[String; 2]> {
        let unit = self.units.get(name)?.each_ref();
        Some(unit.map(|form| harmless(form).into_owned()))
    }

    /// A column's label, with its unit.
    pub(super) fn field(&self, column: &str) -> String {
        match self.unit(column) {
            Some([_, many]) => format!("{} ({many})", self.of(column)),
            None => self.of(column),
        }
    }

    pub(super) fn level(&self, column: &str, level: &str) -> String {
        self.or(&within(column, level), level)
    }

    pub(super) fn stage(&self, t: usize) -> String {
        self.or(&stage_key(t), &format!("Stage {}", t + 1))
    }

    fn arm(&self, t: usize, arm: &str) -> String {
        self.or(&within(&stage_key(t), arm), &self.of(arm))
    }

    /// An arm's label, or else its name as a report gives it.
    pub(super) fn arm_in_full(&self, model: &FittedModel, t: usize, arm: &str) -> String {
        match self.arm(t, arm) {
            bare if bare == arm => harmless(&ArmNames::in_model(model, t).of(arm)).into_owned(),
            label => label,
        }
    }

    /// What an outcome measures.
    pub(super) fn outcome(&self, outcome: &Outcome) -> String {
        let own = match (outcome.title(), time_column(outcome)) {
            (FollowUp::TIME_FREE, Some(_)) => "event-free time",
            (FollowUp::EVENT_FREE, Some(_)) => "staying event-free",
            (title, _) => title,
        };
        self.or(&outcome.measure, &self.or(&outcome.name, own))
    }
}

fn distinct(mut names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

fn stage_key(t: usize) -> String {
    format!("stage{}", t + 1)
}

fn within(whole: &str, part: &str) -> String {
    format!("{whole}:{part}")
}
