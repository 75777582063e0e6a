//! Exact values for one reward.
//!
//! `V(s) = max_a Σ p(s'|s, a)·(r + γ·V(s'))`, where an outcome is worth 0. At γ = 1 this is the
//! expected total reward, and staying forever without rewards is worth 0.

mod chain;
mod engine;
mod error;
mod fate;
mod horizon;
mod ledger;
mod pass;
mod single;
mod solver;
mod tie_break;
mod visits;

pub use chain::{Chain, Evaluation};
pub(crate) use engine::Engine;
pub(crate) use error::Refusal;
pub use error::{NamedStates, SolveError};
pub use fate::Fate;
pub(crate) use ledger::{CANCELLATION, Entry, Ledger, Need, TIE, TIE_STEPS, larger, rounding};
pub(crate) use single::Offer;
pub use solver::{Optimum, Solution, Solver};
