//! A feature that is the outcome under another name.

use mdp_core::Outcome;

use crate::{Feature, FeatureValues, Log};

/// A feature that separates this many stays of each outcome without a fault is the outcome.
const STAYS_OF_EACH_OUTCOME: usize = 20;

/// Whether no level is seen first in stays of both outcomes, or a threshold parts their numbers.
pub fn gives_the_outcome_away(feature: &Feature, log: &Log) -> bool {
    let [survivors, dead] = [Outcome::Survival, Outcome::Death].map(|outcome| {
        let stays = (0..log.stay_count()).filter(|&stay| log.outcome(stay) == Some(outcome));
        let mut first: Vec<f64> = stays
            .filter_map(|stay| feature.get(log.rows(stay).start))
            .collect();
        first.sort_unstable_by(f64::total_cmp);
        first
    });
    let survives = |value: &f64| {
        survivors
            .binary_search_by(|other| other.total_cmp(value))
            .is_ok()
    };
    survivors.len().min(dead.len()) >= STAYS_OF_EACH_OUTCOME
        && match feature.values {
            FeatureValues::Numbers(_) => {
                survivors.last() < dead.first() || dead.last() < survivors.first()
            }
            FeatureValues::Levels { .. } => !dead.iter().any(survives),
        }
}
