//! Numbers, counts, lists and exchange rates in words, the same in every view.

mod arm;
mod exchange_rate;
mod number;
mod outcome;
mod phrase;
mod reward;

pub(crate) use arm::ArmNames;
pub use exchange_rate::{Measure, Tradeoff};
pub(crate) use number::signed;
pub use number::{fixed, percent, significant, thousands};
pub(crate) use outcome::{Shown, to_width, unit_of_time, with_error, with_interval};
pub(crate) use phrase::list_some;
pub use phrase::{count, harmless, list};
pub(crate) use reward::{
    at_rate, has_worths, mixture, outcome_of_gains, terms_of_outcomes, time_unit, unit_of_gains,
};
