//! Exact values for one reward.
//!
//! `V(s) = max_a Σ p(s'|s, a)·(r + γ·V(s'))`, where an outcome is worth 0. At γ = 1 this is the
//! expected total reward, and staying forever without rewards is worth 0.

mod absorption;
mod chain;
mod decomposition;
mod horizon;
mod pass;
mod single;
mod solution;
mod solver;
mod tie_break;
mod totals;
mod visits;

pub use absorption::Fate;
pub use chain::Chain;
pub(crate) use decomposition::Decomposition;
pub(crate) use pass::Answer;
pub(crate) use single::ActionValue;
pub use solution::{Evaluation, Optimum, Solution};
pub use solver::Solver;
