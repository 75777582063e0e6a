//! The one form of every estimate, from a trial or from a log.
//!
//! An [`Estimate`] has its standard error and its interval at a [`Level`], or the reason that it
//! is withheld. Whoever makes it chooses the reference distribution, so tables and plots only show it.
//!
//! ```
//! use rewardspan_estimate::{Estimate, Level};
//!
//! let effect = Estimate::normal(3.0, 1.0, Level::default());
//! let [low, high] = effect.interval().unwrap();
//! assert!((low - 1.04).abs() < 0.001 && (high - 4.96).abs() < 0.001);
//! assert!(effect.excludes(0.0));
//! ```

mod estimate;
mod level;

pub use estimate::Estimate;
pub use level::{Level, LevelOutOfRange};
