//! Readable summaries: what each command prints.

pub(crate) mod advise;
pub(crate) mod audit;
pub(crate) mod fit;
pub(crate) mod front;
pub(crate) mod held_out;
pub(crate) mod log;
mod notes;
mod policy_advice;
mod summary;
pub(crate) mod sweep;
mod table;

pub use advise::{advice_overview, advise};
pub use audit::audit;
pub use fit::fit;
pub use front::front;
pub use held_out::{log_audit, log_sweep};
pub use log::{estimate, simulate};
pub use notes::model_notes;
pub use policy_advice::{AdvisedRow, policy_advice};
pub use summary::Summary;
pub(crate) use summary::{Block, marked};
pub use sweep::sweep;
pub use table::Table;
pub(crate) use table::leading_number;

/// A standardised difference above this is commonly read as imbalance.
const IMBALANCE: f64 = 0.1;
