//! The estimator's settings, and how much of a log meets them.

use serde::Serialize;

use crate::log::Census;

/// A log is sparse when under this share of its state-action pairs are offered.
const SPARSE_SHARE: f64 = 0.05;

/// How much evidence an action needs, and how far it is drawn toward its state's other actions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimator {
    /// A state offers the actions that at least this many distinct stays took there.
    pub min_count: u32,
    /// The number of pseudo-rows of its state's pooled transitions that each pair gets.
    pub prior: f64,
}

impl Default for Estimator {
    fn default() -> Self {
        Self {
            min_count: 20,
            prior: 10.0,
        }
    }
}

/// How much of a log's model its stays support.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The log's size.
    #[serde(flatten)]
    pub census: Census,
    /// The settings.
    #[serde(flatten)]
    pub estimator: Estimator,
    /// States in which some action was taken.
    pub states: usize,
    /// State-action pairs that reach the minimum count.
    pub pairs_offered: usize,
    /// Pairs that were seen, but in too few stays.
    pub pairs_too_rare: usize,
    /// States in which no action reaches the minimum count.
    pub states_only_logged: usize,
    /// The rows with an action in those states.
    pub rows_only_logged: usize,
}

impl Coverage {
    /// Whether under 5% of the pairs that were seen are offered.
    pub(super) fn is_sparse(&self) -> bool {
        let seen = self.pairs_offered + self.pairs_too_rare;
        (self.pairs_offered as f64) < SPARSE_SHARE * seen as f64
    }

    /// Whether under 5% of the pairs are offered, or most rows lie in states that offer none.
    pub fn offers_little(&self) -> bool {
        self.is_sparse() || 2 * self.rows_only_logged > self.census.rows
    }
}
