//! Reward designs: what survival and death are worth.

use std::str::FromStr;

use mdp_core::Outcome;

use crate::{DesignName, Error};

/// The name of the reward that is −1 for each transition.
pub const STEPS_REWARD: &str = "steps";

/// A reward for each outcome.
#[derive(Debug, Clone, PartialEq)]
pub struct Design {
    name: String,
    survival: f64,
    death: f64,
}

impl Design {
    /// Checks a design.
    ///
    /// # Errors
    /// When the name is empty or holds a comma, or a reward is not finite.
    pub fn new(name: &str, survival: f64, death: f64) -> Result<Self, Error> {
        if name.is_empty() || name.contains(',') || !(survival.is_finite() && death.is_finite()) {
            return Err(Error::DesignSyntax(format!("{name}={survival},{death}")));
        }
        Ok(Self {
            name: name.into(),
            survival,
            death,
        })
    }

    /// `survival` (+1, 0), `death` (0, −1) and `mixed` (+1, −1).
    pub fn usual() -> [Self; 3] {
        let designs = [
            (DesignName::Survival, 1.0, 0.0),
            (DesignName::Death, 0.0, -1.0),
            (DesignName::Mixed, 1.0, -1.0),
        ];
        designs.map(|(name, survival, death)| Self {
            name: name.to_string(),
            survival,
            death,
        })
    }

    /// The design's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The reward for an outcome. Any other ending pays nothing.
    pub fn pays(&self, outcome: Outcome) -> f64 {
        match outcome {
            Outcome::Survival => self.survival,
            Outcome::Death => self.death,
            Outcome::Other => 0.0,
        }
    }
}

/// Reads `NAME=UP,DOWN`: the rewards for survival and for death, each with its sign.
impl FromStr for Design {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (name, rewards) = text.split_once('=')?;
            let (survival, death) = rewards.split_once(',')?;
            Self::new(
                name.trim(),
                survival.trim().parse().ok()?,
                death.trim().parse().ok()?,
            )
            .ok()
        };
        parse().ok_or_else(|| Error::DesignSyntax(text.into()))
    }
}
