//! The discount factor γ.

use serde::{Deserialize, Serialize};

use super::ModelError;

/// The γ of a return `Σ γ^(t−1)·r_t`, from 0 to 1. The first reward is not discounted.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Discount(f64);

impl Discount {
    /// γ = 1.
    pub const NONE: Self = Self(1.0);

    /// Checks a discount factor.
    ///
    /// # Errors
    /// When `gamma` is not a number from 0 to 1.
    pub fn new(gamma: f64) -> Result<Self, ModelError> {
        if (0.0..=1.0).contains(&gamma) {
            Ok(Self(gamma.abs()))
        } else {
            Err(ModelError::Discount(gamma.to_string()))
        }
    }

    /// γ as a number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Discount {
    type Error = ModelError;

    fn try_from(gamma: f64) -> Result<Self, ModelError> {
        Self::new(gamma)
    }
}

impl std::str::FromStr for Discount {
    type Err = ModelError;

    fn from_str(text: &str) -> Result<Self, ModelError> {
        let gamma = text.trim().parse();
        Self::new(gamma.map_err(|_| ModelError::Discount(format!("`{text}`")))?)
    }
}

impl std::fmt::Display for Discount {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
