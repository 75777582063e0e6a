//! The confidence level of intervals.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// A number that cannot be a [`Level`].
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("the level of the intervals is {0}: give a share from 0.5 to 0.9999, such as 0.95")]
pub struct LevelOutOfRange(pub f64);

/// The share of trials in which an interval should cover the truth. The default is 0.95.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Level(f64);

impl Level {
    /// Takes a share, such as 0.9, or the same as a percentage, 90.
    ///
    /// # Errors
    /// When it is not from 50% to 99.99%.
    pub fn new(level: f64) -> Result<Self, LevelOutOfRange> {
        let share = if level >= 50.0 { level / 100.0 } else { level };
        if (0.5..=0.9999).contains(&share) {
            Ok(Self(share))
        } else {
            Err(LevelOutOfRange(level))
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

    /// The level that each of so many intervals needs for all to hold at this one, by Bonferroni's rule.
    #[must_use]
    pub fn for_each_of(self, intervals: usize) -> Self {
        Self(1.0 - (1.0 - self.0) / intervals.max(1) as f64)
    }

    /// How many standard errors a normal interval reaches to each side.
    pub fn normal_quantile(self) -> f64 {
        Normal::standard().inverse_cdf(1.0 - self.tail())
    }

    /// The same for Student's t, unless there is no degree of freedom.
    pub fn student_quantile(self, freedom: f64) -> Option<f64> {
        let distribution = StudentsT::new(0.0, 1.0, freedom).ok()?;
        Some(distribution.inverse_cdf(1.0 - self.tail()))
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(0.95)
    }
}

impl TryFrom<f64> for Level {
    type Error = LevelOutOfRange;

    fn try_from(level: f64) -> Result<Self, LevelOutOfRange> {
        Self::new(level)
    }
}

impl std::fmt::Display for Level {
    /// As a percentage, such as `95%`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}%", (self.0 * 1e6).round() / 1e4)
    }
}
