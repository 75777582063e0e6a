//! A strongly connected component of several states, solved given the values that it leads to.
//!
//! Policy iteration runs in `f64` first. Its answer stands only if
//! [`certificate`] proves it; otherwise the same steps run again in a wider float.

mod certificate;
mod collapse;
mod evaluate;
mod lead;
mod optimal;
mod payoff;
mod policy_iteration;
mod precision;
mod problem;
mod refine;
mod system;
mod ties;

pub(crate) use collapse::Component;
pub(crate) use evaluate::Accuracy;
pub(crate) use lead::Lead;
pub(crate) use optimal::Solved;
pub(crate) use payoff::Payoff;
pub(crate) use precision::{Attempt, Setback};
pub(crate) use problem::{Iterate, NOISE, Problem};
pub(crate) use system::System;
