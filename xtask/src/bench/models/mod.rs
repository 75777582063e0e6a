//! The suites on known models.

pub mod commands;
pub mod exchange;
mod ours;
mod peers;
mod reference;
pub mod scaling;
pub mod solve;
mod workload;

pub use ours::SolveOnce;

const GAMMAS: [f64; 2] = [0.99, 1.0];
