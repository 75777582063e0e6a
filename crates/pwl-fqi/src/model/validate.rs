//! The invariants of a model, checked whenever one is deserialised.

use std::collections::HashSet;

use serde::Deserialize;

use super::{Model, StageModel};
use crate::eligibility::tests_of;
use crate::regression::q_function::QFunction;
use crate::{
    Eligibility, Encoding, Error, FeatureKind, OneOf, Outcome, Part, Redundancy, Regressor, limits,
};

/// No fit comes near this, in balanced units. Below it, no Q can overflow.
const LARGEST_COEFFICIENT: f64 = 1e80;

/// The fields of a [`Model`], in its order.
#[derive(Deserialize)]
pub(super) struct Unchecked {
    outcomes: [Outcome; 2],
    stages: Vec<StageModel>,
}

impl TryFrom<Unchecked> for Model {
    type Error = Error;

    fn try_from(Unchecked { outcomes, stages }: Unchecked) -> Result<Self, Error> {
        require((1..=limits::STAGES).contains(&stages.len()), "stages")?;
        for stage in &stages {
            require(
                stage.balance.is_valid() && stage.balance == stages[0].balance,
                "outcome sizes",
            )?;
            check_stage(stage)?;
        }
        let model = Self { outcomes, stages };
        let (count, mut strata) = (
            model.replicates(),
            model.stages.iter().flat_map(|stage| &stage.strata),
        );
        let is_allowed = count == 0 || limits::REPLICATES.contains(&count);
        require(
            is_allowed && strata.all(|stratum| stratum.replicates.len() == count),
            "replicates",
        )?;
        Ok(model)
    }
}

fn require(holds: bool, what: &'static str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::InvalidModel(what))
    }
}

fn are_distinct(names: &[String], most: usize) -> bool {
    (1..=most).contains(&names.len()) && names.iter().collect::<HashSet<_>>().len() == names.len()
}

fn check_stage(stage: &StageModel) -> Result<(), Error> {
    require(are_distinct(&stage.arms, limits::ARMS), "arms")?;
    check_eligibility(&stage.eligibility)?;
    check_encoding(&stage.encoding)?;
    let (arms, width) = (stage.arms.len(), stage.encoding.width());
    require(arms * width <= limits::COEFFICIENTS, "regressors")?;
    require(stage.strata.len() == stage.encoding.strata(), "states")?;
    for stratum in &stage.strata {
        stratum
            .replicates
            .iter()
            .chain([&stratum.q])
            .try_for_each(|q| check_q(q, arms, width))?;
    }
    Ok(())
}

fn check_eligibility(Eligibility { when, open, tested }: &Eligibility) -> Result<(), Error> {
    let is_listed = |test: &OneOf| tested.iter().any(|known| known.column == test.column);
    let is_sound = |known: &OneOf| are_distinct(&known.values, limits::LEVELS);
    require(
        tests_of(when, open).all(is_listed) && tested.iter().all(is_sound),
        "conditions",
    )
}

fn check_encoding(encoding: &Encoding) -> Result<(), Error> {
    let Encoding {
        features,
        regressors,
        resolution,
    } = encoding;
    let is_sound = |kind: &FeatureKind| match kind {
        FeatureKind::Number([least, most]) => least <= most,
        FeatureKind::Factor(levels) => are_distinct(levels, limits::LEVELS),
        FeatureKind::State(states) => {
            features.len() == 1 && regressors.len() == 1 && are_distinct(states, limits::STATES)
        }
    };
    require(
        features.iter().all(|feature| is_sound(&feature.kind)),
        "features",
    )?;
    let names_a_cell = |part: &Part| {
        features
            .get(part.feature)
            .is_some_and(|feature| match (feature.levels(), part.level) {
                (Some(levels), Some(level)) => level < levels.len(),
                (levels, level) => levels.is_none() && level.is_none(),
            })
    };
    let is_sound = |regressor: &Regressor| {
        let Regressor {
            parts,
            centre,
            scale,
            ..
        } = regressor;
        parts.iter().all(names_a_cell) && centre.is_finite() && scale.is_finite() && *scale > 0.0
    };
    require(
        regressors
            .first()
            .is_some_and(|intercept| intercept.parts.is_empty()),
        "regressors",
    )?;
    require(
        regressors.iter().all(is_sound) && (0.0..1.0).contains(resolution),
        "regressors",
    )
}

fn check_q(q: &QFunction, arms: usize, width: usize) -> Result<(), Error> {
    let apart = |pair: &[f64]| pair[1] - pair[0] > limits::KNOT;
    require(
        matches!(q.knots[..], [0.0, .., 1.0]) && q.knots.windows(2).all(apart),
        "knots",
    )?;
    let are_sound = |values: &[f64]| {
        values
            .iter()
            .all(|value| value.abs() <= LARGEST_COEFFICIENT)
    };
    let fills_knots = q.stride == arms * width && q.coefficients.len() == q.knots.len() * q.stride;
    require(fills_knots && are_sound(&q.coefficients), "coefficients")?;
    let is_sound = |dropped: &Redundancy| {
        dropped.arm.is_none_or(|arm| arm < arms)
            && dropped.regressor < width
            && dropped.direction.len() == q.stride
            && are_sound(&dropped.direction)
    };
    require(
        q.redundancies.len() <= q.stride && q.redundancies.iter().all(is_sound),
        "dropped columns",
    )
}
