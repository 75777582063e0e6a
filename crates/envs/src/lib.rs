//! Built-in models and simulated trials.
//!
//! The models are those of Shi, Lafrance and Tang, *Between Life and Death* ([`Dag`], [`toy`],
//! [`toy_with_trap`], [`LifeGate`]), and others that test the solvers ([`Cyclic`], [`Groups`],
//! [`Grid`], [`Ageing`]). Their outcomes are
//! the states `survival` and `death`. [`Toggles`] breaks the paper's assumptions in any model.
//! [`Icu`] simulates a table of measurements and doses.
//! The cargo feature `trials` adds the module of that name.
//!
//! ```
//! use envs::{Dag, PaperDraws, Toggles};
//!
//! // The exact instance of the paper's Figure 3.
//! let dag = Dag::PAPER.draw(&mut PaperDraws::new(28))?;
//! assert_eq!(dag.live_count(), 199);
//!
//! // Figure 4 pays 0.1 for each step that does not end the stay.
//! let paid = Toggles { step_reward: 0.1, ..Toggles::default() }.apply(dag)?;
//! assert!(paid.reward_column("reward").is_some());
//! # Ok::<(), envs::Error>(())
//! ```

mod ageing;
mod cyclic;
mod dag;
mod draws;
mod error;
mod grid;
mod groups;
mod icu;
mod lifegate;
mod scaffold;
mod toggles;
mod toys;
#[cfg(feature = "trials")]
pub mod trials;

pub use ageing::Ageing;
pub use cyclic::Cyclic;
pub use dag::Dag;
pub use draws::{Draws, PaperDraws};
pub use error::Error;
pub use grid::Grid;
pub use groups::Groups;
pub use icu::{Icu, IcuRow};
pub use lifegate::{Cell, LifeGate, Rules, Terrain};
pub use toggles::Toggles;
pub use toys::{toy, toy_with_trap};
