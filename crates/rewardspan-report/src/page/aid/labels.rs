//! The words that a patient reads in place of the analyst's names.

use std::collections::HashMap;

use pwl_fqi::{Direction, FittedModel, Outcome, StageModel};
use serde::Serialize;

use crate::wording::{Measure, Shown, harmless};

/// A title, labels and units for a decision aid. The model's own names stand where none is given.
#[derive(Debug, Clone, Default)]
pub struct AidLabels {
    /// The trial's name.
    pub title: Option<String>,
    /// The label of each of some [names](Self::names).
    pub labels: HashMap<String, String>,
    /// Each outcome's unit, in the singular and the plural.
    pub units: [Option<[String; 2]>; 2],
}

/// One outcome in each of the forms that a sentence or a table needs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OutcomeWords {
    pub name: String,
    pub one: String,
    pub many: String,
    pub heading: String,
    pub sign: f64,
    pub is_chance: bool,
    pub bounds: Option<[f64; 2]>,
}

impl AidLabels {
    /// What can be labelled: each outcome, column and arm, a level as `site:north`, a stage as
    /// `stage2`, and one stage's arm as `stage2:A`.
    pub fn names(model: &FittedModel) -> Vec<String> {
        let outcomes = [0, 1].map(|k| Self::outcome_names(model, k));
        let mut names = Vec::from_iter(outcomes.into_iter().flatten().map(str::to_owned));
        for stage in model.stages() {
            names.extend(stage.columns().into_iter().map(str::to_owned));
            names.extend_from_slice(stage.arms());
        }
        for (t, stage) in model.stages().iter().enumerate() {
            names.push(stage_key(t));
            names.extend(stage.arms().iter().map(|arm| within(&stage_key(t), arm)));
            for column in stage.columns() {
                let levels = levels_of(stage, column).into_iter().flatten();
                names.extend(levels.map(|level| within(column, level)));
            }
        }
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    /// An outcome's name, such as `less pain`, and that of what it measures, `pain`.
    pub fn outcome_names(model: &FittedModel, outcome: usize) -> [&str; 2] {
        let Outcome { name, measure, .. } = &model.outcomes()[outcome];
        [name, measure]
    }

    fn or(&self, key: &str, otherwise: &str) -> String {
        harmless(self.labels.get(key).map_or(otherwise, String::as_str)).into_owned()
    }

    pub(super) fn of(&self, name: &str) -> String {
        self.or(name, name)
    }

    pub(super) fn level(&self, column: &str, level: &str) -> String {
        self.or(&within(column, level), level)
    }

    pub(super) fn stage(&self, t: usize) -> String {
        self.or(&stage_key(t), &format!("Stage {}", t + 1))
    }

    pub(super) fn arm(&self, t: usize, arm: &str) -> String {
        self.or(&within(&stage_key(t), arm), &self.of(arm))
    }

    /// The reward of an outcome of which less is better. A spec may have named it freely.
    fn lower(&self, outcome: &Outcome, measured: &str) -> String {
        match outcome.name.strip_prefix("less ") {
            Some(_) => self.or(&outcome.name, &format!("less {measured}")),
            None => self.of(&outcome.name),
        }
    }

    pub(super) fn outcome(&self, model: &FittedModel, k: usize) -> OutcomeWords {
        let outcome = &model.outcomes()[k];
        let measured = self.or(&outcome.measure, outcome.title());
        let (name, better) = match outcome.direction {
            Direction::Higher => (measured.clone(), "higher"),
            Direction::Lower => (self.lower(outcome, &measured), "lower"),
        };
        let given = self.units[k].as_ref();
        let plural = (given.map(|[_, many]| many)).or(outcome.unit.as_ref());
        let plural = plural.map(|unit| harmless(unit));
        let unit = plural.as_deref();
        let measure = |name| Measure { name, unit };
        let one = match given {
            Some([one, _]) => format!("one {} {}", harmless(one), measure(&name).of()),
            None => measure(&name).one(),
        };
        OutcomeWords {
            one,
            many: measure(&name).many(),
            heading: format!("{} – {better} is better", measure(&measured)),
            sign: outcome.direction.sign(),
            is_chance: Shown::new(outcome).is_chance,
            bounds: outcome.bounds,
            name: name.clone(),
        }
    }
}

/// The values among which a column is chosen, unless it is any number.
pub(super) fn levels_of<'a>(stage: &'a StageModel, column: &str) -> Option<Vec<&'a str>> {
    let tested = stage
        .eligibility()
        .tested
        .iter()
        .find(|t| t.column == column);
    let features = &stage.encoding().features;
    let place = features.iter().position(|feature| feature.name == column);
    let levels = (tested.map(|test| &test.values[..])).or_else(|| features[place?].levels());
    let binary = place.filter(|&place| stage.is_binary(place));
    (levels.map(|levels| levels.iter().map(String::as_str).collect()))
        .or(binary.map(|_| vec!["0", "1"]))
}

fn stage_key(t: usize) -> String {
    format!("stage{}", t + 1)
}

fn within(whole: &str, part: &str) -> String {
    format!("{whole}:{part}")
}
