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
mod precision;
mod problem;
mod refine;
mod relaxation;
mod right_hand_side;
mod solved;
mod system;
mod ties;
mod warm_start;

pub(crate) use collapse::Component;
pub(crate) use failure::Failure;
pub(crate) use precision::Attempt;
pub(crate) use problem::{Iterate, Method, NOISE, Problem};
pub(crate) use refine::Accuracy;
pub(crate) use right_hand_side::RightHandSide;
pub(crate) use solved::Solved;
pub(crate) use system::System;
pub(crate) use warm_start::WarmStart;
