//! The confidence level of intervals.

use serde::{Deserialize, Serialize};

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Error;

/// The share of trials in which an interval should cover the truth. The default is 0.95.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Level(f64);

impl Level {
    /// Takes a share, such as 0.9, or the same as a percentage, 90.
    ///
    /// # Errors
    /// When it is not from 50% to 99.99%.
    pub fn new(level: f64) -> Result<Self, Error> {
        let share = if level >= 50.0 { level / 100.0 } else { level };
        if (0.5..=0.9999).contains(&share) {
            Ok(Self(share))
        } else {
            Err(Error::Level(level))
        }
    }

    /// The level as a share.
    pub fn get(self) -> f64 {
        self.0
    }

    /// The chance of missing on one side.
    pub fn tail(self) -> f64 {
        (1.0 - self.0) / 2.0
    }

    /// How many of `count` draws lie beyond each tail point, which is the `⌊(count + 1)·tail⌋`-th
    /// from its end. Too few draws do not reach the tails.
    pub(crate) fn rank(self, count: usize) -> Option<usize> {
        (((count + 1) as f64 * self.tail() + 1e-9) as usize).checked_sub(1)
    }

    /// Student's `t` for 1, 2, … draws, up to `most`, for as long as they do not reach the tails.
    pub fn student_quantiles(self, most: usize) -> Vec<f64> {
        let too_few = (1..=most).take_while(|&count| self.rank(count).is_none());
        let distributions = too_few.filter_map(|count| StudentsT::new(0.0, 1.0, count as f64).ok());
        distributions
            .map(|t| t.inverse_cdf(1.0 - self.tail()))
            .collect()
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(0.95)
    }
}

impl TryFrom<f64> for Level {
    type Error = Error;

    fn try_from(level: f64) -> Result<Self, Error> {
        Self::new(level)
    }
}

impl std::fmt::Display for Level {
    /// As a percentage, such as `95%`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}%", (self.0 * 1e6).round() / 1e4)
    }
}
