//! Optimal policies for every mixture of two rewards, by parametric policy iteration.
//!
//! Under one policy, values are lines in δ, and so is each action's advantage. Move to the first δ
//! where an advantage turns positive, revise that state's component, and pass the change on to the
//! components that lead to it. Values can jump at δ = 0 and δ = 1 when γ = 1, so the ends are
//! solved on their own. Below this module, δ and both rewards are those of the [`scale`].

mod batch;
mod component;
mod current;
mod factorised;
mod finite;
mod line;
mod pieces;
mod ranges;
mod scale;
mod search;
mod segments;
mod single;
mod stretch;
mod totals;
mod walk;

use serde::{Serialize, Serializer};

use self::scale::Scale;
use crate::values::Need;
use crate::{
    Delta, Discount, Mdp, NamedStates, PairId, Progress, Range, Reward, SolveError, Solver, Start,
    StateId, Strategies,
};

/// Knots this close together are one, once both rewards have one size.
pub const KNOT_TOLERANCE: f64 = 1e-10;

/// The most transitions that a sweep may revise, summed over its knots. They take some minutes.
const MAX_WORK: usize = 10_000_000_000;

/// An expected sum that a sweep reports for each piece, such as a chance or a cost.
#[derive(Debug, Clone, PartialEq)]
pub struct Total {
    /// What results call it.
    pub name: String,
    /// What is summed.
    pub reward: Reward,
    /// Its own γ, which need not be that of the sweep.
    pub discount: Discount,
}

/// A range of δ between two knots.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Piece {
    /// Where it lies.
    #[serde(flatten)]
    pub range: Range,
    /// The optimal value from the start, as δ comes down to the lower end.
    pub value_from: f64,
    /// The optimal value from the start, as δ comes up to the upper end.
    pub value_to: f64,
    /// The expected sum of each of the two rewards from the start, under a policy that is optimal here.
    #[serde(skip)]
    pub rewards: [f64; 2],
    /// Each [`Total`] from the start, by name. Each is the highest over the policies whose actions are
    /// optimal throughout the range.
    #[serde(flatten, serialize_with = "by_name")]
    pub totals: Vec<(String, f64)>,
}

fn by_name<S: Serializer>(totals: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(totals.iter().map(|(name, total)| (name, total)))
}

impl Piece {
    /// The optimal value from the start at a δ inside the piece.
    pub fn value_at(&self, delta: Delta) -> f64 {
        let along = (delta.get() - self.range.from.get()) / self.range.width();
        Delta::clamped(along).mix(self.value_from, self.value_to)
    }

    /// The total of this name, if the sweep was asked for it.
    pub fn total(&self, name: &str) -> Option<f64> {
        let found = self.totals.iter().find(|(own, _)| own == name);
        found.map(|&(_, total)| total)
    }
}

/// A range of δ over which an action is optimal in a state. It may be a single δ. It reaches past a
/// knot where the action stays within the tolerance of a tie for long.
///
/// An action can be optimal as close as you like to δ = 0 or 1, and not at that end itself. Its range
/// then stops just short of the end: by 1e-12, if both rewards have one size.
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
    /// The δ inside (0, 1) where some state's best actions change, ascending.
    pub knots: Vec<Delta>,
    /// The ranges between the knots, which cover [0, 1].
    pub pieces: Vec<Piece>,
    /// How far the value of any piece, at any of its δ, can be from the true optimum. Where values may
    /// jump at an end, it holds from [`KNOT_TOLERANCE`] of that end on.
    pub error_bound: f64,
    /// Every range of every action, ordered by state, then by action, then by δ.
    #[serde(skip)]
    pub ranges: Vec<ActionRange>,
    /// How the components were solved. A state counts once for each knot that revised it.
    #[serde(skip)]
    pub strategies: Strategies,
    /// Whether each live state's best actions change at a knot.
    #[serde(skip)]
    changes: Vec<bool>,
}

impl Sweep {
    /// The ranges of each state whose best actions change at a knot. What happens at δ = 0 or 1
    /// alone is no such change.
    pub fn changing_states(&self) -> impl Iterator<Item = &[ActionRange]> {
        let by_state = self.ranges.chunk_by(|a, b| a.state == b.state);
        by_state.filter(|ranges| self.changes[ranges[0].state.index()])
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
    #[error(
        "the first reward is {0:.0e} times the size of the second, so knots lie too close to δ = 1 for a \
         number to tell them apart; give the two rewards in the other order, or in closer units"
    )]
    Lopsided(f64),
    #[error("the total `{name}`: {cause}")]
    Total { name: String, cause: SolveError },
    #[error(transparent)]
    Solve(#[from] SolveError),
}

/// [`Solver::sweep`] in one call, without any total.
///
/// # Errors
/// As for [`Solver::sweep`].
pub fn sweep(
    mdp: &Mdp,
    rewards: [&Reward; 2],
    discount: Discount,
    start: &Start,
    progress: &Progress,
) -> Result<Sweep, SweepError> {
    Solver::new(mdp, discount, progress).sweep(rewards, &[], start)
}

impl Solver<'_> {
    /// Solves `(1 − δ)·r0 + δ·r1` for every δ from 0 to 1, and gives the `totals` between each two knots.
    ///
    /// # Errors
    /// When a reward was made for another model, when a value or a total is not finite for some δ, when a
    /// component cannot be proved, when the knots times the transitions that each one revises are past
    /// 1e10, or when two knots round to one δ.
    pub fn sweep(
        &self,
        rewards: [&Reward; 2],
        totals: &[Total],
        start: &Start,
    ) -> Result<Sweep, SweepError> {
        let Self { mdp, decomposition } = self;
        let _span = tracing::info_span!("sweep", gamma = decomposition.gamma).entered();
        for reward in totals.iter().map(|total| &total.reward).chain(rewards) {
            SolveError::unless_own(mdp, reward)?;
        }
        let end = |reward: &Reward| {
            let solved = decomposition.solve(reward, Need::Ties);
            let mut answer = solved.map_err(|refusal| refusal.named(mdp))?;
            let size = Scale::size(reward, &answer.values);
            answer.values.iter_mut().for_each(|value| *value /= size);
            answer.error /= size;
            Ok::<_, SolveError>((size, reward.divided(size), answer))
        };
        let walk = || {
            let (first, last) = rayon::join(|| end(rewards[0]), || end(rewards[1]));
            let (first, last) = (first?, last?);
            let (rewards, ends) = ([&first.1, &last.1], [first.2, last.2]);
            let course = walk::Course::new(self, rewards, totals, start, &ends)?;
            course.join(course.segments()?, Scale([first.0, last.0]))
        };
        let sweep = walk().map_err(|error| finite::locate(error, mdp, decomposition, rewards))?;
        for (strategy, states) in &sweep.strategies {
            tracing::info!(states, "revised by {strategy}");
        }
        Ok(sweep)
    }
}
