//! One library call per command.

mod advise;
mod audit;
mod designs;
mod estimate;
mod fit;
mod input;
mod load;
mod policy;
mod simulate;
mod solved;
mod sweep;

pub use advise::{AdviseOptions, advise};
pub use audit::{AuditOptions, Audited, ValidationOptions, audit};
pub use designs::DesignOptions;
pub use estimate::{EstimateOptions, LogModelOptions, estimate};
pub use fit::{FitOptions, Fitted, FurtherEstimates, LongOptions, MissingOptions, fit};
pub use input::{ModelInput, ModelOptions};
pub use simulate::{SimulateOptions, Simulated, simulate};
pub use solved::Solved;
pub use sweep::{SweepOptions, Swept, sweep};

use crate::options::{Options, Parameter};

/// Each command that takes options, with its parameters.
pub fn parameters() -> Vec<(&'static str, Vec<Parameter>)> {
    vec![
        ("fit", FitOptions::parameters()),
        ("advise", AdviseOptions::parameters()),
        ("audit", AuditOptions::parameters()),
        ("sweep", SweepOptions::parameters()),
        ("estimate", EstimateOptions::parameters()),
        ("simulate", SimulateOptions::parameters()),
    ]
}
