//! A strongly connected component of several states, solved given the values that it leads to.
//!
//! Policy iteration runs in `f64` first. Its answer stands only if
//! [`certificate`] proves it; otherwise the same steps run again in a wider float.

mod certificate;
mod collapse;
mod evaluate;
mod failure;
mod frame;
mod gauss_seidel;
mod optimal;
mod policy_iteration;
mod problem;
mod refine;
mod relaxation;
mod right_hand_side;
mod strategy;
mod system;
mod ties;

pub(crate) use certificate::Candidate;
pub(crate) use collapse::Component;
pub(crate) use failure::Failure;
pub(crate) use problem::{Iterate, NOISE, Problem};
pub(crate) use refine::Accuracy;
pub(crate) use right_hand_side::RightHandSide;
pub(crate) use strategy::Attempt;
pub use strategy::{Method, Origin, Precision, Strategies, Strategy};
pub(crate) use system::System;
