//! A model from counts.
//!
//! With `n(s, a, s')` rows from `s` under `a` to `s'`, and `n(s, s')` their sum over actions,
//!
//! ```text
//! P(s' | s, logged) = n(s, s') / n(s)
//! P(s' | s, a)      = (n(s, a, s') + K·P(s' | s, logged)) / (n(s, a) + K)
//! ```
//!
//! Without the `K` pooled pseudo-rows, a few long stays could make a pair that only loops.

mod assembly;
mod false_traps;
mod fit;
mod successors;

use mdp_core::Progress;
use serde::Serialize;
use sparse_rewards::Model;

pub(crate) use self::fit::Fit;
use crate::tally::Tally;
use crate::{Census, Error, Log};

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
}

/// A model, with where its patients started and what clinicians did.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// The model. Its outcome states are `survival` and `death`.
    pub model: Model,
    /// What it rests on.
    pub coverage: Coverage,
}

/// Estimates a model from all the stays of a log.
///
/// # Errors
/// When no stay has an outcome, the prior is not a count, the model would pass 30,000,000
/// transitions, or `progress` asks to stop.
pub fn estimate(log: &Log, estimator: Estimator, progress: &Progress) -> Result<Estimate, Error> {
    let _span = tracing::info_span!("estimate").entered();
    let Fit {
        model, coverage, ..
    } = Fit::new(&Tally::new(log), &|_| 1, estimator, progress)?;
    Ok(Estimate { model, coverage })
}
