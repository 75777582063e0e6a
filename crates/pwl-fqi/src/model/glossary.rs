//! What readers call a trial's columns, and the units that they are in.

use super::FittedModel;
use crate::plan::distinct;
use crate::{Column, Outcome, Patients, Plan};

/// What a person needs to know of a model's columns, and no computation does.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Glossary {
    /// Columns with the titles that their file gave them. A label overrides a title.
    pub titles: Vec<(String, String)>,
    /// Names with their labels, of which the last holds. A name may be that of a column, an arm, a
    /// level or a stage. An outcome's label from the plan is in the [`Outcome`] itself.
    pub labels: Vec<(String, String)>,
    /// Columns and outcomes with their units, in the singular and the plural.
    pub units: Vec<(String, [String; 2])>,
    /// The columns in which some patient's value changed from one stage to another.
    pub varying: Vec<String>,
    /// Each stage's column of arms. It is empty if the model's file does not record them.
    pub actions: Vec<String>,
}

impl Glossary {
    pub(crate) fn of(plan: &Plan, patients: &Patients, outcomes: &[Outcome]) -> Self {
        let by_stage = Vec::from_iter((0..plan.stages.len()).map(|t| plan.advice_columns(t)));
        let columns = distinct(by_stage.iter().flatten().copied());
        let unlabelled = outcomes.iter().filter(|outcome| outcome.label.is_none());
        let shown =
            distinct((columns.iter().copied()).chain(unlabelled.map(|it| it.measure.as_str())));
        let titles = (shown.into_iter())
            .filter_map(|name| Some((name.to_owned(), patients.title(name)?.to_owned())));
        let outcome = |name: &str| {
            let mut all = outcomes.iter().enumerate();
            all.find_map(|(k, own)| plan.describes(name, k, own).then_some(own))
        };
        let is_kept =
            |(name, _): &&(String, String)| columns.contains(&&**name) || outcome(name).is_none();
        let unit = |(name, unit): &(String, [String; 2])| {
            let name = outcome(name).map_or(name, |outcome| &outcome.measure);
            (name.clone(), unit.clone())
        };
        let varies = |name: &&&str| {
            let stages = (0..by_stage.len()).filter(|&t| by_stage[t].contains(name));
            let cells = Vec::from_iter(stages.filter_map(|t| patients.column_at(t, name).ok()));
            let rows = 0..patients.ids().len();
            (cells.windows(2)).any(|two| rows.clone().any(|row| differ(two[0], two[1], row)))
        };
        Self {
            titles: titles.collect(),
            labels: plan.labels.iter().filter(is_kept).cloned().collect(),
            units: plan.units.iter().map(unit).collect(),
            varying: Vec::from_iter(columns.iter().filter(varies).map(|&name| name.to_owned())),
            actions: Vec::from_iter(plan.stages.iter().map(|stage| stage.action.clone())),
        }
    }
}

/// Whether a patient has a value in both columns, and not the same one.
fn differ(first: &Column, second: &Column, patient: usize) -> bool {
    match (first, second) {
        (Column::Numbers(a), Column::Numbers(b)) => (a[patient] - b[patient]).abs() > 0.0,
        (Column::Labels(a), Column::Labels(b)) => a
            .get(patient)
            .zip(b.get(patient))
            .is_some_and(|(a, b)| a != b),
        _ => false,
    }
}

impl Plan {
    /// The columns that advice reads at a stage: its features, and those that its rules test.
    pub fn advice_columns(&self, stage: usize) -> Vec<&str> {
        let decision = &self.stages[stage];
        let conditions = decision.open.iter().map(|rule| &rule.when);
        let tested = conditions.chain([&decision.when]).flat_map(|when| &when.0);
        let others = tested.map(|test| &test.column).chain(&decision.open_by);
        let mut columns = decision.model.columns();
        columns.extend(others.map(String::as_str));
        columns
    }

    /// Whether a label or a unit under this name is outcome `k`'s. One stage's reward may be a later
    /// stage's feature, and its name then stands for the feature.
    pub(crate) fn describes(&self, name: &str, k: usize, outcome: &Outcome) -> bool {
        let is_read = |stage| self.advice_columns(stage).contains(&name);
        self.is_outcome(name, k)
            && (outcome.is_called(name) || !(0..self.stages.len()).any(is_read))
    }
}

impl FittedModel {
    /// The labels and units of its columns. A model from a file of format 1 or 2 has none.
    pub fn glossary(&self) -> &Glossary {
        &self.glossary
    }

    /// The same model, with another glossary.
    #[must_use]
    pub fn with_glossary(self, glossary: Glossary) -> Self {
        Self { glossary, ..self }
    }
}
