//! One library call per command.

mod advise;
mod advise_rows;
mod aid;
mod audit;
mod designs;
mod discounts;
mod estimate;
mod fit;
mod input;
mod labels;
mod load;
mod log;
mod policy;
mod simulate;
mod solved;
mod sweep;

pub use advise::{AdviseOptions, advise};
pub use advise_rows::{RowAdvice, advise_rows};
pub use aid::{AidOptions, aid};
pub use audit::{AuditOptions, Audited, ValidationOptions, audit};
pub use designs::DesignOptions;
pub use discounts::{DiscountRate, Gamma};
pub use estimate::{EstimateOptions, Estimated, estimate};
pub use fit::{
    AssignmentOptions, FitOptions, Fitted, FurtherEstimates, LongOptions, MissingOptions,
    OutcomeOptions, fit,
};
pub use input::{ModelInput, ModelOptions};
pub use log::LogModelOptions;
pub use simulate::{SimulateOptions, Simulated, simulate};
pub use solved::Solved;
pub use sweep::{FoldOptions, SweepOptions, Swept, sweep};

use crate::options::{Options, Parameter};

/// Each command that takes options, with its parameters.
pub fn parameters() -> Vec<(&'static str, Vec<Parameter>)> {
    vec![
        ("fit", FitOptions::parameters()),
        ("advise", AdviseOptions::parameters()),
        ("aid", AidOptions::parameters()),
        ("audit", AuditOptions::parameters()),
        ("sweep", SweepOptions::parameters()),
        ("estimate", EstimateOptions::parameters()),
        ("simulate", SimulateOptions::parameters()),
    ]
}
