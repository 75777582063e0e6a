//! The decision aid of a fitted model.

use pwl_fqi::FittedModel;
use rewardspan_report::page::{Aid, AidLabels};
use schemars::JsonSchema;
use serde::Deserialize;

use super::advise::at_worths;
use super::labels::{check, labels, units};
use crate::Error;
use crate::options::{Keyed, Options};

/// What the aid calls things, and the worths that it starts from.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AidOptions {
    /// The trial's name, at the top of the page and of its print
    #[schemars(title = "TEXT")]
    pub title: Option<String>,
    /// What a patient reads for an outcome, a column, an arm, a level (sex:1), a stage (stage2) or
    /// one stage's arm (stage2:A); may repeat [default: the fit's]
    #[schemars(title = "NAME=TEXT")]
    pub label: Vec<Keyed<String>>,
    /// The unit of an outcome, a column or the time of follow-up, in the singular and the plural;
    /// may repeat [default: the fit's]
    #[schemars(title = "NAME=ONE,MANY")]
    pub unit: Vec<Keyed<String>>,
    /// What one unit of a reward after the second is worth at first, in units of the first. A model
    /// of several stages takes only the worths of its fit. May repeat [default: the fit's]
    #[schemars(title = "NAME=X")]
    pub worth: Vec<Keyed<f64>>,
}

impl Options for AidOptions {}

/// Builds the page on which a clinician enters a patient and reads the advice.
///
/// # Errors
/// When a label or a unit is malformed, or names something that the model lacks, or when
/// the model cannot take a worth.
pub fn aid(model: &FittedModel, options: &AidOptions) -> Result<Aid, Error> {
    let (labels, units) = (labels(&options.label)?, units(&options.unit)?);
    check(model, &labels, &units)?;
    let mut words = AidLabels::of_fit(model);
    words.title.clone_from(&options.title);
    words.labels.extend(labels);
    words.units.extend(units);
    let model = at_worths(model, &options.worth)?;
    Ok(Aid::new(&model, &words))
}
