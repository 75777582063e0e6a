//! One library call per command.

mod advise;
mod aid;
mod audit;
mod designs;
mod estimate;
mod fit;
mod generate;
mod input;
mod load;
mod policy;
mod simulate;
mod solved;
mod sweep;

pub use advise::{AdviseOptions, advise};
pub use aid::aid;
pub use audit::{AuditOptions, Audited, audit};
pub use designs::DesignOptions;
pub use estimate::{EstimateOptions, LogModelOptions, estimate};
pub use fit::{FitOptions, Fitted, fit};
pub use generate::{BuiltIn, GenerateOptions, Generated, generate};
pub use input::{ModelInput, ModelOptions};
pub use policy::PolicyChoice;
pub use simulate::{SimulateOptions, Simulated, simulate};
pub use solved::Solved;
pub use sweep::{SweepOptions, Swept, sweep};
