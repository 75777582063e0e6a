//! Features that can be read, but that probably hold what a decision cannot know.
//!
//! Each check takes a feature as it was recorded, before any value is carried forward.

mod action;
mod outcome;

pub use self::action::gives_the_action_away;
pub use self::outcome::gives_the_outcome_away;
