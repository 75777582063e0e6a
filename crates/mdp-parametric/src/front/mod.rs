//! The convex Pareto front from the start, by optimistic linear support (Roijers, Whiteson and
//! Oliehoek, 2015).
//!
//! A policy with totals `v` is worth `w·v` at weights `w`, and the optimal value `V(w)` is the upper
//! envelope of those planes. `V` is convex, so it is furthest above the envelope of the corners so far
//! at a vertex of that envelope. Solve at the vertex that may be furthest, add what is found, and stop
//! when no vertex improves.

mod cells;
mod envelope;
mod mixture;
mod objectives;
mod search;

pub use mixture::{Floor, Mixture, best_mixture};
pub use objectives::Objectives;

/// The most rewards that a front may have.
pub const MOST_REWARDS: usize = 8;

/// A number for each reward, and then zeros.
type Point = [f64; MOST_REWARDS];

fn dot(a: &Point, b: &Point) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The totals of a policy that is the only best one for some weights.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// Each reward's expected discounted total from the start.
    pub totals: Vec<f64>,
    /// Weights of the rewards in their own units, at which [`Objectives::policy`] gives these totals.
    pub found_at: Vec<f64>,
    /// Weights in the middle of those at which it is the best corner, in the same units. They add up to 1.
    pub weights: Vec<f64>,
}

/// What stopped a search before its front was whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// It had found this many corners.
    Corners(usize),
    /// The envelope had this many vertices.
    Vertices(usize),
    /// Its solves had covered this many transitions.
    Work(usize),
}

/// The corners of a convex Pareto front.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Front {
    /// From the best in the first reward to the worst.
    pub corners: Vec<Corner>,
    /// Each reward's size: its largest total under a policy that is best for one reward alone, or else
    /// its largest payment.
    pub sizes: Vec<f64>,
    /// The most by which a policy can beat every corner, at weights that add up to 1 over the rewards
    /// divided by their sizes. It includes the solver's error, which is all of it for a whole front.
    pub gap: f64,
    /// The part of `gap` that the solver's error accounts for.
    pub error: f64,
    /// Why the front is not whole, if it is not.
    pub stopped_by: Option<Limit>,
}
