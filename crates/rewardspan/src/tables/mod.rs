//! Results as tables, for CSV files and data frames.

mod advice;
mod fit;
mod solved;
mod table;

pub use advice::{advice_table, contrast_table};
pub use fit::fit_tables;
pub use solved::{action_table, piece_table, range_table, risk_table, state_table};
pub use table::ResultTable;
