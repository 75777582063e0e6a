//! The optimal actions for every γ in a range, by parametric policy iteration in γ.
//!
//! A policy's value is rational in γ. Near one γ, each action's advantage is a polynomial with a bounded
//! remainder, whose first root is the next knot. So the walk passes over no change, even one that comes
//! and goes, unless it stays within the tolerance of a tie.

mod polynomial;
mod series;
mod walk;

use mdp_core::{Discount, Mdp, PairId, Progress, SolveError, Start, StateId, Transition};

/// A range of γ over which the optimal actions stay the same.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DiscountPiece {
    /// Its lower end.
    pub from: f64,
    /// Its upper end.
    pub to: f64,
    /// The highest chance of survival from the start, among the optimal policies.
    pub p_survival: f64,
    /// The actions that are optimal here and were not in the piece before. The first piece has none.
    pub gained: Vec<(StateId, PairId)>,
    /// Those that were, and no longer are.
    pub lost: Vec<(StateId, PairId)>,
}

/// The answer for every γ in a range. Of actions that repeat each other, it lists the first.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EveryDiscount {
    /// The pieces, which cover the range.
    pub pieces: Vec<DiscountPiece>,
    /// The optimal actions in the last piece.
    pub last_optimal: Vec<PairId>,
}

/// Why a range of γ is refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum DiscountError {
    #[error("at γ = {gamma}, {cause}")]
    Solve { gamma: f64, cause: SolveError },
    #[error(
        "the search over γ had reached {0} when it passed its limit of {limit:e} transitions, summed \
         over its solves; give a narrower range, or a list",
        limit = walk::MAX_WORK as f64
    )]
    TooLarge(f64),
    #[error("the optimal actions did not settle at γ = {0}; give a range without it, or a list")]
    Unsettled(f64),
}

/// Solves one reward for every γ from `range[0]` to `range[1]`. Knots within 1e-9 of 0 or 1 are left out.
///
/// # Errors
/// When a solve cannot be proved, or the work passes its limit.
///
/// # Panics
/// When the range does not ascend.
pub fn every_discount(
    mdp: &Mdp,
    pay: &dyn Fn(Transition) -> f64,
    range: [Discount; 2],
    start: &Start,
    progress: &Progress,
) -> Result<EveryDiscount, DiscountError> {
    assert!(range[0] < range[1], "the range ascends");
    let _span = tracing::info_span!("every discount").entered();
    walk::walk(mdp, pay, range.map(Discount::get), start, progress)
}
