//! Sparse Markov decision processes, solved exactly for one reward or for every mixture of two.
//!
//! Build an [`Mdp`] with [`MdpBuilder`]. A [`Solver`] finds its optimal policies, a [`Chain`]
//! follows one given policy, and [`Solver::sweep`] solves `(1 − δ)·r0 + δ·r1` for every δ. Each answer
//! comes with a proof, or is refused: cycles, traps, slow exits and near ties are all in scope.
//!
//! ```
//! use mdp_core::{Discount, MdpBuilder, Outcome, Progress, Reward, RowSums, Solver};
//!
//! let mut model = MdpBuilder::new();
//! let (ill, wait, treat) = (model.state("ill"), model.action("wait"), model.action("treat"));
//! let (home, dead) = (model.outcome("home", Outcome::Survival), model.outcome("dead", Outcome::Death));
//! model.transition(ill, wait, ill, 1.0);
//! model.transition(ill, treat, home, 0.7);
//! model.transition(ill, treat, dead, 0.3);
//! let mdp = model.build(RowSums::Check)?;
//!
//! let survival_only = Reward::terminal(&mdp, 1.0, 0.0);
//! let solution = Solver::new(&mdp, Discount::NONE, &Progress::default()).solve(&survival_only)?;
//! assert_eq!((solution.values[0], mdp.action(solution.actions[0])), (0.7, "treat"));
//! assert_eq!(solution.worst_survival[0], 0.0); // waiting has the same Q, and saves nobody
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod component;
mod error;
mod graph;
mod linear;
mod model;
mod names;
mod progress;
mod real;
mod solve;
mod sweep;
mod tradeoff;
mod values;

pub use component::{Method, Origin, Precision, Strategies, Strategy};
pub use error::{NamedStates, SolveError};
pub use graph::Traps;
pub use model::{
    ActionKey, Discount, MAX_STATES, MAX_TRANSITIONS, Mdp, MdpBuilder, ModelError, Outcome, PairId,
    Policy, Reward, RewardColumn, RowSums, Start, StateId, StateKey, Transition,
};
pub use names::{NameIndex, Names};
pub use progress::{Progress, Step, Stopped};
pub use solve::{Chain, Evaluation, Fate, Optimum, Solution, Solver};
pub use sweep::{ActionRange, KNOT_TOLERANCE, Piece, Sweep, SweepError, Total, sweep};
pub use tradeoff::{Delta, DeltaOutOfRange, ExchangeRate, Range};
#[doc(hidden)]
pub use values::{larger, smaller};
