//! Columns that cannot serve as features or doses.

use super::columns::{Dose, Feature, FeatureValues};
use crate::Error;

/// A factor with more levels than this is more likely an identifier.
const MOST_LEVELS: usize = 100;
/// The most actions that the doses may make.
const MOST_ACTIONS: usize = 4096;

fn refuse(name: &str, fault: impl Into<String>) -> Result<(), Error> {
    Err(Error::Measurement {
        name: name.to_owned(),
        fault: fault.into(),
    })
}

pub(super) fn check_feature(feature: &Feature) -> Result<(), Error> {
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
        _ => Ok(()),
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
