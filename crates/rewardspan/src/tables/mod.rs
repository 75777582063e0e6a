//! Results as tables, for CSV files and data frames.

mod advice;
mod fit;
mod front;
mod log;
mod solved;
mod table;

pub use advice::{advice_table, contrast_table, prediction_table};
pub use fit::fit_tables;
pub use front::{front_tables, piece_table, range_table};
pub(crate) use log::{StateAdvice, row_advice_table};
pub use log::{clinician_table, log_table, score_table, start_table, transition_table};
pub use solved::{action_table, gamma_table, risk_table, state_table};
pub use table::ResultTable;
