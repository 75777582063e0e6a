//! The suites on known models.

pub mod commands;
pub mod discounts;
pub mod exchange;
pub mod fronts;
mod ours;
mod peers;
mod reference;
pub mod scaling;
pub mod solve;
mod workload;

pub use ours::SolveOnce;

const GAMMAS: [f64; 2] = [0.99, 1.0];

/// The rewards for survival and for death.
type Design = (f64, f64);

const DESIGNS: [Design; 3] = [(1.0, 0.0), (0.0, -1.0), (1.0, -1.0)];
