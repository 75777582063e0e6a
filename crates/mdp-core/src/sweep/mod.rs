//! Optimal policies for every mixture of two rewards, by parametric policy iteration.
//!
//! Under one policy, values are lines in δ, and so is each action's advantage. Move to the first δ
//! where an advantage turns positive, revise that state's component, and pass the change on to the
//! components that lead to it. Values can jump at δ = 0 and δ = 1 when γ = 1, so the ends are
//! solved on their own.

mod backoff;
mod batch;
mod component;
mod current;
mod factorised;
mod finite;
mod line;
mod ranges;
mod search;
mod segments;
mod single;
mod survival;
mod walk;

use serde::Serialize;

use crate::solve::Decomposition;
use crate::values::Need;
use crate::{
    Delta, Discount, Mdp, NamedStates, PairId, Progress, Range, Reward, SolveError, Start, StateId,
};

/// Knots this close together are one.
pub const KNOT_TOLERANCE: f64 = 1e-10;

/// The most transitions that a sweep may revise, summed over its knots.
const MAX_WORK: usize = 10_000_000_000;

/// A range of δ over which no state's optimal actions change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Piece {
    /// Where it lies.
    #[serde(flatten)]
    pub range: Range,
    /// The optimal value from the start, as δ comes down to the lower end.
    pub value_from: f64,
    /// The optimal value from the start, as δ comes up to the upper end.
    pub value_to: f64,
    /// The highest chance of survival from the start among the optimal policies inside the range.
    pub p_survival: f64,
}

impl Piece {
    /// The optimal value from the start at a δ inside the piece.
    pub fn value_at(&self, delta: Delta) -> f64 {
        let along = (delta.get() - self.range.from.get()) / self.range.width();
        Delta::clamped(along).mix(self.value_from, self.value_to)
    }
}

/// A range of δ over which an action is optimal in a state. It may be a single δ.
///
/// At γ = 1, an action can be optimal as close as you like to δ = 0 or 1, and not at that end itself.
/// Its range then stops 1e-12 short of the end.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ActionRange {
    /// The state.
    pub state: StateId,
    /// The action, as one of the state's pairs.
    pub pair: PairId,
    /// Where it is optimal.
    pub range: Range,
}

/// The answer for every δ.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The δ inside (0, 1) where some state's optimal actions change, ascending.
    pub knots: Vec<Delta>,
    /// The ranges between the knots, which cover [0, 1].
    pub pieces: Vec<Piece>,
    /// Every range of every action, ordered by state, then by action, then by δ.
    #[serde(skip)]
    pub ranges: Vec<ActionRange>,
}

impl Sweep {
    /// The ranges of each state whose optimal actions change at a knot. What happens at δ = 0 or 1
    /// alone is no such change.
    pub fn changing_states(&self) -> impl Iterator<Item = &[ActionRange]> {
        let is_knot = |end: Delta| end.get() > KNOT_TOLERANCE && end.get() < 1.0 - KNOT_TOLERANCE;
        let has_knot = move |own: &ActionRange| is_knot(own.range.from) || is_knot(own.range.to);
        let by_state = self.ranges.chunk_by(|a, b| a.state == b.state);
        by_state.filter(move |ranges| ranges.iter().any(has_knot))
    }
}

/// Why a sweep is refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum SweepError {
    #[error("for δ {}, {cause}", finite::describe(.ranges))]
    NotFinite {
        ranges: Vec<Range>,
        cause: SolveError,
    },
    #[error(
        "the sweep is past its limit of {limit:e} transitions revised, summed over its knots, at the \
         component of {0}; audit single rewards instead",
        limit = MAX_WORK as f64
    )]
    TooLarge(NamedStates),
    #[error(transparent)]
    Solve(#[from] SolveError),
}

/// Solves `(1 − δ)·r0 + δ·r1` for every δ from 0 to 1.
///
/// # Errors
/// When a reward was made for another model, when a value is not finite for some δ, when a component cannot be proved, or when the knots
/// times the transitions that each one revises are past 1e10.
pub fn sweep(
    mdp: &Mdp,
    rewards: [&Reward; 2],
    discount: Discount,
    start: &Start,
    progress: &Progress,
) -> Result<Sweep, SweepError> {
    let _span = tracing::info_span!("sweep", gamma = discount.get()).entered();
    for reward in rewards {
        SolveError::unless_own(mdp, reward)?;
    }
    let decomposition =
        Decomposition::new(&mdp.rows, mdp.state_names().len(), discount.get(), progress);
    let end = |reward| {
        decomposition
            .solve(reward, Need::Ties)
            .map_err(|refusal| refusal.named(mdp))
    };
    let (at_zero, at_one) = rayon::join(|| end(rewards[0]), || end(rewards[1]));
    let walk = || segments::sweep(mdp, &decomposition, rewards, start, [at_zero?, at_one?]);
    walk().map_err(|error| finite::locate(error, mdp, &decomposition, rewards))
}
