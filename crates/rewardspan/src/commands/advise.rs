//! Advice for patients, from a fitted model.

use std::borrow::Cow;

use mdp_core::{Delta, ExchangeRate, Progress};
use pwl_fqi::{Advice, FittedModel, Question};
use rewardspan_io::trial::{StoredModel, read_patients};
use rewardspan_io::{Source, TableOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::fit::{explain_trial, one_delta, worths};
use crate::Error;
use crate::options::{Keyed, Options};

/// What to ask of a model.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdviseOptions {
    /// Answer only this stage, counted from 1
    #[schemars(title = "K")]
    pub stage: Option<usize>,
    /// Also give each arm's Q at this δ and, from a bootstrapped model, each contrast's interval
    #[schemars(title = "D", with = "Option<f64>")]
    pub delta: Option<Delta>,
    /// The same as an exchange rate: the units of the first reward that one of the second is worth
    #[schemars(title = "R", with = "Option<f64>")]
    pub rate: Option<ExchangeRate>,
    /// What one unit of a reward after the second is worth, in units of the first. A model of several
    /// stages takes only the worths of its fit. May repeat [default: the fit's]
    #[schemars(title = "NAME=X")]
    pub worth: Vec<Keyed<f64>>,
    /// How to read the patients' table.
    pub table: TableOptions,
}

impl Options for AdviseOptions {}

/// Gives each patient the ranges of δ on which each arm is best.
///
/// # Errors
/// When the model has no such stage, or the table is wrong, ambiguous or lacks the features.
pub fn advise(
    stored: &StoredModel,
    patients: &Source,
    options: &AdviseOptions,
    progress: &Progress,
) -> Result<Advice, Error> {
    let (stage, stages) = (options.stage, stored.model.stages().len());
    if let Some(stage) = stage.filter(|stage| !(1..=stages).contains(stage)) {
        return Err(Error::options(
            pwl_fqi::Error::NoSuchStage { stage, stages }.to_string(),
        ));
    }
    let model = at_worths(&stored.model, &options.worth)?;
    options.table.check(patients)?;
    let records = read_patients(patients, stored, stage, &options.table, progress)?;
    let advice = model.advise(
        &records,
        Question {
            stage,
            delta: one_delta(options.delta, options.rate)?,
        },
        progress,
    );
    advice.map_err(|cause| Error::trial(patients, cause))
}

/// A model at the worths of the option `worth`.
pub(crate) fn at_worths<'a>(
    model: &'a FittedModel,
    option: &[Keyed<f64>],
) -> Result<Cow<'a, FittedModel>, Error> {
    let model = model.with_worths(&worths(option)?);
    model.map_err(|cause| Error::options(explain_trial(&cause)))
}
