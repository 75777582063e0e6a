//! The plan of a long table, whose stages are not known until it has been read.

use std::collections::BTreeMap;

use pwl_fqi::{Decision, Plan, QModel, Term};
use rewardspan_message::{Remedy, message};

use super::options::LongOptions;
use crate::Error;
use crate::options::Keyed;

/// An option's items under each `STAGE=`, and under none for the other stages.
pub(super) struct ByStage(BTreeMap<Option<usize>, Vec<String>>);

impl ByStage {
    pub(super) fn read(option: &str, lists: &[Keyed<String>]) -> Result<Self, Error> {
        let mut by_stage = BTreeMap::new();
        for Keyed { key, values } in lists {
            let stage = (!key.is_empty()).then(|| key.parse()).transpose();
            let stage = stage.map_err(|_| {
                Error::options(message!(
                    "{}: `{key}` is not the number of a stage",
                    Remedy::option(option)
                ))
            })?;
            if by_stage.insert(stage, items(values)).is_some() {
                let which = stage.map_or("with no stage".to_owned(), |stage| {
                    format!("for stage {stage}")
                });
                return Err(Error::options(message!(
                    "{} is given twice {which}. List a stage's columns together, as in {}",
                    Remedy::option(option),
                    Remedy::keyed(option, 1, ["age", "sex"])
                )));
            }
        }
        Ok(Self(by_stage))
    }

    pub(super) fn at(&self, stage: Option<usize>) -> &[String] {
        self.0
            .get(&stage)
            .or(self.0.get(&None))
            .map_or(&[], Vec::as_slice)
    }

    /// A stage's items as terms, if it has a list.
    pub(super) fn terms(&self, stage: Option<usize>) -> Option<Vec<Term>> {
        let list = self.0.get(&stage).or(self.0.get(&None))?;
        Some(list.iter().map(|text| Term::from(&**text)).collect())
    }

    pub(super) fn stages(&self) -> impl Iterator<Item = Option<usize>> {
        self.0.keys().copied()
    }
}

/// The items of a list that may have spaces after its commas, or be empty.
pub(super) fn items(list: &[String]) -> Vec<String> {
    let items = list.iter().map(|item| item.trim());
    items
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The stage that each decision of a template stands for: a `STAGE=` of the options, or all others.
pub(super) struct StageLabels(Vec<Option<usize>>);

impl LongOptions {
    /// A plan with one decision for each `STAGE=` of the options, and one for all other stages.
    pub(super) fn template(
        &self,
        open: &ByStage,
        propensity: &ByStage,
    ) -> Result<(Plan, StageLabels), Error> {
        let action = self.action_column.as_deref().unwrap_or("action");
        let rewards = items(&self.rewards);
        if rewards.is_empty() {
            return Err(Error::options(message!(
                "name the reward columns of a long table with {}, or describe a wide table with {}",
                Remedy::list("rewards", ["R0", "R1"]),
                Remedy::word("spec", "FILE")
            )));
        }
        if self.state.is_some() && self.features.len() + self.shared.len() > 0 {
            return Err(Error::options(message!(
                "{} takes averages, and {} or {} fits a regression. Give one or the other, or list the state among the features",
                Remedy::option("state"),
                Remedy::option("features"),
                Remedy::option("shared")
            )));
        }
        let own = ByStage::read("features", &self.features)?;
        let shared = ByStage::read("shared", &self.shared)?;
        let mut labels: Vec<Option<usize>> = own.stages().chain(shared.stages()).collect();
        let others = || open.stages().chain(propensity.stages());
        // Once any stage has features of its own, each must have some or be said to have none.
        if labels.is_empty() || labels.contains(&None) {
            labels.extend(others().chain([None]));
        } else if let Some(stage) = others()
            .flatten()
            .find(|&stage| !labels.contains(&Some(stage)))
        {
            return Err(no_features(stage));
        }
        labels.sort_unstable();
        labels.dedup();
        let decision = |&label: &Option<usize>| {
            let terms = |lists: &ByStage| lists.terms(label).unwrap_or_default();
            let model = match &self.state {
                Some(state) => QModel::Discrete(state.clone()),
                None => QModel::Regression {
                    main: terms(&shared),
                    contrast: terms(&own),
                },
            };
            Decision {
                chance: self.chance.clone(),
                open_by: open.at(label).to_vec(),
                propensity: propensity.terms(label),
                ..Decision::new(action, model, &rewards)
            }
        };
        let plan = Plan::new(&rewards, labels.iter().map(decision).collect());
        Ok((plan, StageLabels(labels)))
    }
}

fn no_features(stage: usize) -> Error {
    Error::options(message!(
        "stage {stage} has no features. Add {}, or {} for none",
        Remedy::keyed("features", stage, ["COL", "…"]),
        Remedy::keyed("features", stage, [""; 0])
    ))
}

pub(super) fn no_such_stage(stage: usize, stages: usize) -> Error {
    Error::options(format!(
        "an option is given for stage {stage}, but the trial has stages 1 to {stages}"
    ))
}

impl StageLabels {
    /// The plan for a table that numbers its stages so.
    ///
    /// The options count from 1. They follow the table's own numbers only if they cannot be so read.
    pub(super) fn spread(&self, template: Plan, own: &[f64]) -> Result<Plan, Error> {
        let given = || self.0.iter().flatten();
        let mut numbers: Vec<f64> = (1..=own.len()).map(|stage| stage as f64).collect();
        if let Some(&stray) = given().find(|&&stage| !numbers.contains(&(stage as f64))) {
            if given().any(|&stage| !own.contains(&(stage as f64))) {
                return Err(no_such_stage(stray, own.len()));
            }
            numbers = own.to_vec();
        }
        let decision = |&stage: &f64| {
            let place = |label| {
                self.0
                    .iter()
                    .position(|other| other.map(|own| own as f64) == label)
            };
            let place = place(Some(stage))
                .or(place(None))
                .ok_or_else(|| no_features(stage as usize))?;
            Ok(template.stages[place].clone())
        };
        let stages = numbers.iter().map(decision).collect::<Result<_, Error>>()?;
        Ok(Plan { stages, ..template })
    }
}
