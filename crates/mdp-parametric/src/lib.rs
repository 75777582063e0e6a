//! The optimal policies of a model for all weights of several rewards, and for every discount.
//!
//! [`Objectives::front`] finds the convex Pareto front from the start, and [`best_mixture`] the best
//! point on it within limits. [`every_discount`] finds each γ at which the optimal actions change.
//! [`Unrolled`] brings a horizon to all three. Every solve is [`mdp_core`]'s.
//!
//! ```
//! use mdp_core::{Discount, MdpBuilder, Outcome, Progress, Reward, RowSums, Start};
//! use mdp_parametric::Objectives;
//!
//! let mut model = MdpBuilder::with_rewards(["saving", "health"]);
//! let (ill, done) = (model.state("ill"), model.outcome("done", Outcome::Other));
//! for (name, rewards) in [("nothing", [0.0, 0.0]), ("pills", [-5.0, 1.0]), ("surgery", [-8.0, 4.0])] {
//!     let action = model.action(name);
//!     model.rewarded_transition(ill, action, done, 1.0, &rewards);
//! }
//! let mdp = model.build(RowSums::Check)?;
//! let rewards = Vec::from_iter(mdp.reward_columns().iter().map(|it| Reward::new(&mdp, |_, step| it.of(step))));
//!
//! let (start, progress) = (Start::uniform(&mdp), Progress::default());
//! let front = Objectives::new(&mdp, &rewards, Discount::NONE, &start, &progress).front(100)?;
//! let totals = Vec::from_iter(front.corners.iter().map(|corner| &corner.totals[..]));
//! assert_eq!(totals, [[0.0, 0.0], [-8.0, 4.0]]); // a mixture of those two beats the pills
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod discounts;
mod front;
mod unrolled;

pub use discounts::{DiscountError, DiscountPiece, EveryDiscount, every_discount};
pub use front::{Corner, Floor, Front, Limit, MOST_REWARDS, Mixture, Objectives, best_mixture};
pub use unrolled::{Pay, Unrolled};
