//! The options that define the reward designs.

use std::num::NonZeroUsize;

use mdp_core::Discount;
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::Deserialize;
use sparse_rewards::{Design, Settings};

use crate::Error;
use crate::options::Keyed;

/// The rewards that `audit` and `sweep` compare.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DesignOptions {
    /// A further design, with its rewards for survival and for death; may repeat
    #[schemars(title = "NAME=UP,DOWN")]
    pub design: Vec<Keyed<f64>>,
    /// A reward for every transition between live states, in every design
    #[schemars(title = "X")]
    pub step_reward: f64,
}

impl DesignOptions {
    pub(super) fn settings(
        &self,
        discount: Discount,
        horizon: Option<NonZeroUsize>,
    ) -> Result<Settings, Error> {
        let design = |Keyed { key, values }: &Keyed<f64>| match values[..] {
            [up, down] => Design::new(key, up, down).map_err(|cause| cause.to_string().into()),
            _ => Err(message!(
                "the design `{key}` needs a reward for survival and one for death, as in {}",
                Remedy::keyed("design", "cautious", [1, -5])
            )),
        };
        let designs: Result<_, _> = self.design.iter().map(design).collect();
        Ok(Settings {
            step_reward: self.step_reward,
            horizon,
            discount,
            further_designs: designs.map_err(Error::options)?,
        })
    }
}
