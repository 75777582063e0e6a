//! What the Python and R packages share: results as plain values, and calls that can be interrupted.

mod columns;
mod interrupt;
mod keywords;
mod views;

use pwl_fqi::FittedModel;
use rewardspan_io::Source;
use rewardspan_io::model::ReadOptions;

pub use self::columns::{Column, ColumnType, columns};
pub use self::interrupt::interruptible;
pub use self::keywords::keyword_value;
pub use self::views::Views;
use crate::Error;
use crate::options::Options;

/// A trial's spec, from its keys in JSON.
///
/// # Errors
/// When they hold what TOML cannot, such as a null.
pub fn spec(json: &str) -> Result<Source, Error> {
    let spec: toml::Table =
        serde_json::from_str(json).map_err(|cause| Error::options(format!("the spec: {cause}")))?;
    Ok(Source::from_bytes("the spec", spec.to_string()))
}

/// What to say as a model is saved. Unlike the command, a package may never print the fit's
/// summary, which names the groups.
pub fn sharing_warning(model: &FittedModel) -> Option<String> {
    let group = model.small_groups()?.into_iter().next()?;
    Some(format!(
        "Do not share this file. Some group has so few patients that it reveals their own values, such as ({group}). The decision aid leaves such groups out."
    ))
}

/// R asks for the names of a model's states before it gives the other options.
impl Options for ReadOptions {}
