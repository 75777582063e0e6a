//! The options `label` and `unit`, which a fit and its decision aid both take.

use pwl_fqi::FittedModel;
use rewardspan_io::did_you_mean;
use rewardspan_message::{Remedy, message};
use rewardspan_report::page::AidLabels;

use crate::Error;
use crate::options::Keyed;

type Label = (String, String);
type Unit = (String, [String; 2]);

pub(super) fn labels(option: &[Keyed<String>]) -> Result<Vec<Label>, Error> {
    let label = |Keyed { key, values }: &Keyed<String>| match &values[..] {
        [text] if !text.trim().is_empty() => Ok((key.clone(), text.clone())),
        _ => Err(refusal(
            "label",
            &format!("give `{key}` one label that is not empty"),
        )),
    };
    option.iter().map(label).collect()
}

pub(super) fn units(option: &[Keyed<String>]) -> Result<Vec<Unit>, Error> {
    let unit = |Keyed { key, values }: &Keyed<String>| match &values[..] {
        [one, many] if !one.is_empty() && !many.is_empty() => {
            Ok((key.clone(), [one.clone(), many.clone()]))
        }
        _ => Err(refusal(
            "unit",
            &format!("give the singular and the plural for `{key}`, such as `injury,injuries`"),
        )),
    };
    option.iter().map(unit).collect()
}

/// Refuses a label or a unit of something that the model lacks.
pub(super) fn check(model: &FittedModel, labels: &[Label], units: &[Unit]) -> Result<(), Error> {
    let known = |option, key: &String, names: &[String], lacks: &str| {
        if names.contains(key) {
            return Ok(());
        }
        let hint = did_you_mean(key, names.iter().map(String::as_str));
        Err(refusal(
            option,
            &format!("the model has {lacks} `{key}`. {hint}"),
        ))
    };
    if labels.is_empty() && units.is_empty() {
        return Ok(());
    }
    let (names, quantities) = (AidLabels::names(model), AidLabels::quantities(model));
    (labels.iter()).try_for_each(|(key, _)| known("label", key, &names, "nothing called"))?;
    (units.iter()).try_for_each(|(key, _)| known("unit", key, &quantities, "no outcome or column"))
}

fn refusal(option: &str, cause: &str) -> Error {
    Error::options(message!("{}: {cause}", Remedy::option(option)))
}
