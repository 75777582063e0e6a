//! The decision aid of a fitted model.

use pwl_fqi::FittedModel;
use rewardspan_io::did_you_mean;
use rewardspan_message::{Remedy, message};
use rewardspan_report::page::{Aid, AidLabels};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Error;
use crate::options::{Keyed, Options};

/// What the aid calls things.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AidOptions {
    /// The trial's name, at the top of the page and of its print
    #[schemars(title = "TEXT")]
    pub title: Option<String>,
    /// What a patient reads for an outcome, a column, an arm, a level (sex:1), a stage (stage2) or
    /// one stage's arm (stage2:A); may repeat
    #[schemars(title = "NAME=TEXT")]
    pub label: Vec<Keyed<String>>,
    /// The unit of an outcome, a column or the time of follow-up, in the singular and the plural;
    /// may repeat
    #[schemars(title = "NAME=ONE,MANY")]
    pub unit: Vec<Keyed<String>>,
}

impl Options for AidOptions {}

/// Builds the page on which a clinician enters a patient and reads the advice.
///
/// # Errors
/// When a label or a unit is malformed, or names something that the model lacks.
pub fn aid(model: &FittedModel, options: &AidOptions) -> Result<Aid, Error> {
    let mut labels = AidLabels {
        title: options.title.clone(),
        ..AidLabels::default()
    };
    let names = AidLabels::names(model);
    for Keyed { key, values } in &options.label {
        let refuse = |cause: String| {
            Err(Error::options(message!(
                "{}: {cause}",
                Remedy::option("label")
            )))
        };
        if !names.contains(key) {
            let hint = did_you_mean(key, names.iter().map(String::as_str));
            return refuse(format!("the model has nothing called `{key}`. {hint}"));
        }
        match &values[..] {
            [text] if !text.trim().is_empty() => labels.labels.insert(key.clone(), text.clone()),
            _ => return refuse(format!("give `{key}` one label that is not empty")),
        };
    }
    let quantities = AidLabels::quantities(model);
    for Keyed { key, values } in &options.unit {
        let refuse = |cause: String| {
            Err(Error::options(message!(
                "{}: {cause}",
                Remedy::option("unit")
            )))
        };
        if !quantities.contains(key) {
            let hint = did_you_mean(key, quantities.iter().map(String::as_str));
            return refuse(format!(
                "the model has no outcome or column `{key}`. {hint}"
            ));
        }
        match &values[..] {
            [one, many] if !one.is_empty() && !many.is_empty() => {
                labels
                    .units
                    .insert(key.clone(), [one.clone(), many.clone()]);
            }
            _ => {
                return refuse(format!(
                    "give the singular and the plural for `{key}`, such as `injury,injuries`"
                ));
            }
        }
    }
    Ok(Aid::new(model, &labels))
}
