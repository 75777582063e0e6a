//! The flags that define the reward designs.

use std::num::NonZeroUsize;

use mdp_core::Discount;
use sparse_rewards::{Design, Settings};

/// The rewards that `audit` and `sweep` compare.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DesignOptions {
    /// A further design, with its rewards for survival and for death; may repeat
    #[arg(long, value_name = "NAME=UP,DOWN")]
    pub design: Vec<Design>,
    /// A reward for every transition between live states, in every design
    #[arg(long, value_name = "X", default_value_t, allow_hyphen_values = true)]
    pub step_reward: f64,
}

impl DesignOptions {
    pub(super) fn settings(&self, discount: Discount, horizon: Option<NonZeroUsize>) -> Settings {
        Settings {
            step_reward: self.step_reward,
            horizon,
            discount,
            further_designs: self.design.clone(),
        }
    }
}
