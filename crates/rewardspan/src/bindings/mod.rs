//! What the Python and R packages share: results as plain values, and calls that can be interrupted.

mod columns;
mod interrupt;
mod views;

use rewardspan_io::Source;
use serde_json::Value;

pub use self::columns::{Column, ColumnType, columns};
pub use self::interrupt::interruptible;
pub use self::views::Views;
use crate::{Error, commands, options};

/// A trial's spec, from its keys in JSON.
///
/// # Errors
/// When they hold what TOML cannot, such as a null.
pub fn spec(json: &str) -> Result<Source, Error> {
    let spec: toml::Table =
        serde_json::from_str(json).map_err(|cause| Error::options(format!("the spec: {cause}")))?;
    Ok(Source::from_bytes("the spec", spec.to_string()))
}

/// `message`, with the options of every command written by `spell`, as in [`options::respell`].
pub fn respell(message: &str, spell: impl Fn(&str, Option<&Value>) -> String) -> String {
    let parameters = commands::parameters().into_iter().flat_map(|(_, all)| all);
    options::respell(message, &Vec::from_iter(parameters), spell)
}

/// Whether an option's value may be written as a number. A code such as 007 must stay text.
pub fn is_plain_number(text: &str) -> bool {
    (text.parse::<f64>()).is_ok_and(|number| number.is_finite() && number.to_string() == text)
}
