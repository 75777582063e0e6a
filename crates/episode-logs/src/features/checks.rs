//! Columns that cannot serve as features or doses.

use mdp_core::Outcome;

use super::columns::{Dose, Feature, FeatureValues};
use crate::Error;
use crate::log::Log;

/// A factor with more levels than this is more likely an identifier.
const MOST_LEVELS: usize = 100;
/// The most actions that the doses may make.
const MOST_ACTIONS: usize = 4096;
/// A feature that separates this many stays of each outcome without a fault is the outcome.
const STAYS_OF_EACH_OUTCOME: usize = 20;

fn refuse(name: &str, fault: impl Into<String>) -> Result<(), Error> {
    Err(Error::Measurement {
        name: name.to_owned(),
        fault: fault.into(),
    })
}

pub(super) fn check_feature(feature: &Feature, log: &Log) -> Result<(), Error> {
    match &feature.values {
        _ if feature.missing() == feature.rows() => refuse(
            &feature.name,
            "is empty in every row. Leave it out of the features",
        ),
        FeatureValues::Levels { names, .. } if names.len() > MOST_LEVELS => {
            let fault = format!(
                "has {} different words, and a factor may have {MOST_LEVELS}. Group them, or leave it out of the features",
                names.len()
            );
            refuse(&feature.name, fault)
        }
        _ if foretells_the_outcome(feature, log) => refuse(
            &feature.name,
            "tells from each stay's first row whether the patient dies, so it is the outcome under another name. Leave it out of the features",
        ),
        _ => Ok(()),
    }
}

/// Whether no level is seen first in stays of both outcomes, or a threshold parts their numbers.
fn foretells_the_outcome(feature: &Feature, log: &Log) -> bool {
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

pub(super) fn check_doses(doses: &[Dose]) -> Result<(), Error> {
    let mut actions: usize = 1;
    for dose in doses {
        let cuts = dose.cut_points.as_deref();
        let is_usable = |cuts: &[f64]| {
            cuts.is_sorted_by(|a, b| a < b) && cuts.iter().all(|&cut| cut > 0.0 && cut.is_finite())
        };
        if !cuts.is_none_or(is_usable) {
            return refuse(
                &dose.name,
                "needs cut points that are positive and ascend. No dose at all is a level already",
            );
        } else if dose.amounts.iter().any(|&amount| amount < 0.0) {
            return refuse(&dose.name, "has a negative dose");
        }
        actions = actions.saturating_mul(cuts.map_or(3, <[f64]>::len) + 2);
    }
    if actions > MOST_ACTIONS {
        return Err(Error::TooManyActions(MOST_ACTIONS));
    }
    Ok(())
}
