//! Audits of the survival-only, death-only and mixed reward designs.
//!
//! Shi, Lafrance and Tang prove that the three give the same policy when only outcomes are
//! rewarded, every policy reaches one, and γ = 1. [`audit()`] checks those assumptions on a model,
//! solves each design exactly, and says where they part and what that costs in survival.
//! [`sweep()`] solves the whole line between two rewards, and [`front()`] gives the best totals of two to
//! eight.
//!
//! ```
//! use sparse_rewards::{Discount, MdpBuilder, Model, Outcome, Progress, RowSums, Settings, audit};
//!
//! let mut builder = MdpBuilder::new();
//! let (ill, rest, operate) = (builder.state("ill"), builder.action("rest"), builder.action("operate"));
//! let (home, dead) = (builder.outcome("home", Outcome::Survival), builder.outcome("dead", Outcome::Death));
//! for (action, next, chance) in [(rest, ill, 0.9), (rest, home, 0.1), (operate, home, 0.75), (operate, dead, 0.25)] {
//!     builder.transition(ill, action, next, chance);
//! }
//! let model = Model::new(builder.build(RowSums::Check)?);
//!
//! let settings = Settings { discount: Discount::new(0.9)?, ..Settings::default() };
//! let found = audit(&model, &settings, &Progress::default())?;
//! let [survival_only, death_only, _mixed] = found.usual().map(|design| design.p_survival);
//! assert_eq!((found.agree, survival_only, death_only), (false, 0.75, 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audit;
mod design;
mod design_name;
mod error;
mod front;
mod identities;
mod model;
mod named_reward;
mod optimal;
mod problem;
mod risk;
mod settings;
mod sweep;

pub use audit::{
    Assumptions, AtDiscount, Audit, Beside, Conflict, DesignAudit, EveryGamma, GammaPiece,
    GammaRange, MOST_CONFLICTS, PolicyAudit, RewardedTransition, SAME_SURVIVAL, SurvivalGap, audit,
    audit_with,
};
pub use design::{Design, STEPS_REWARD};
pub use design_name::{DesignName, OWN_DESIGN};
pub use error::Error;
pub use front::{
    AtRate, Bound, Constrained, Corner, Front, Limit, Rates, Request, RewardName, Scope,
    Strategies, Strategy, Totals, USUAL_CORNERS, front,
};
pub use identities::IdentityGaps;
pub use mdp_core::{Discount, MdpBuilder, Outcome, Progress, RowSums};
pub use mdp_parametric::{Limit as SearchLimit, MOST_REWARDS};
pub use model::{LOGGED_ACTION, Model, OwnReward, REWARD_COLUMN, STEP_COLUMN, StartSource};
pub use named_reward::Payments;
pub use optimal::{
    Disagreement, Overlap, Schedule, optimal_pairs, schedule_designs, solve_designs,
};
pub use problem::{Change, Changes, Decision, MOST_CHANGES};
pub use risk::{Flag, Risk};
pub use settings::Settings;
pub use sweep::{DesignMark, MostSurvival, RewardSweep, payments, solve_mixture, survival, sweep};
