//! Models from their parts, as a stored one is read. Each part's invariants are checked.

use std::collections::HashSet;

use super::{FittedModel, Method, SmallGroup, Spread, StageModel, Stratum};
use crate::design::eligibility::tests_of;
use crate::engine::{Link, QFunction};
use crate::{
    ArmCounts, Eligibility, Encoding, Error, FeatureKind, Fill, Mixture, OneOf, Outcome, Part,
    Redundancy, Regressor, Transform, limits,
};

impl FittedModel {
    /// A model from its parts.
    ///
    /// # Errors
    /// When they contradict each other, or pass a [limit](limits).
    pub fn new(
        outcomes: Vec<Outcome>,
        stages: Vec<StageModel>,
        method: Method,
    ) -> Result<Self, Error> {
        require((1..=limits::STAGES).contains(&stages.len()), "stages")?;
        require(
            stages
                .iter()
                .all(|stage| stage.mixture == stages[0].mixture),
            "outcome sizes",
        )?;
        let roles = outcomes.iter().map(|outcome| &outcome.role);
        require(roles.eq(stages[0].mixture.roles()), "outcomes")?;
        let has_its_outcomes = |(number, stage): (usize, &StageModel)| {
            stage.links().len()
                == if number == stages.len() {
                    outcomes.len()
                } else {
                    0
                }
        };
        require((1..).zip(&stages).all(has_its_outcomes), "links")?;
        let count = stages[0].strata[0].replicates.len();
        let mut strata = stages.iter().flat_map(|stage| &stage.strata);
        let is_allowed = count == 0 || limits::REPLICATES.contains(&count);
        require(
            is_allowed && strata.all(|stratum| stratum.replicates.len() == count),
            "replicates",
        )?;
        Ok(Self {
            outcomes,
            stages,
            method,
            replicates: count,
            glossary: super::Glossary::default(),
        })
    }

    /// The same model with the spreads of so many `replicates`, by stage and then stratum.
    ///
    /// # Errors
    /// When they do not fit its stages.
    pub fn with_spreads(
        mut self,
        replicates: usize,
        spreads: Vec<Vec<Vec<Spread>>>,
    ) -> Result<Self, Error> {
        require(limits::REPLICATES.contains(&replicates), "replicates")?;
        require(spreads.len() == self.stages.len(), "intervals")?;
        for (stage, spreads) in self.stages.iter_mut().zip(spreads) {
            let is_valid = |spread: &Spread| spread.is_valid(stage);
            let fits =
                |own: &Vec<Spread>| own.iter().all(is_valid) && own.is_sorted_by_key(|it| it.arms);
            require(
                spreads.len() == stage.strata.len() && spreads.iter().all(fits),
                "intervals",
            )?;
            stage.spreads = Some(spreads);
        }
        Ok(Self {
            replicates,
            ..self.without_replicates()
        })
    }

    /// The same model with each stage's [rare groups](ArmCounts::rare).
    ///
    /// # Errors
    /// When they do not fit its stages.
    pub fn with_rare_groups(mut self, groups: Vec<Vec<SmallGroup>>) -> Result<Self, Error> {
        require(groups.len() == self.stages.len(), "counts")?;
        for (stage, rare) in self.stages.iter_mut().zip(groups) {
            if let Some(counts) = &mut stage.counts {
                counts.rare = rare;
                require(counts.fit(&stage.encoding, stage.arms.len()), "counts")?;
            }
        }
        Ok(self)
    }

    /// The same model with each stage's [fills](Encoding::fills).
    ///
    /// # Errors
    /// When they do not fit its stages.
    pub fn with_fills(mut self, fills: Vec<Vec<Fill>>) -> Result<Self, Error> {
        require(fills.len() == self.stages.len(), "fills")?;
        for (stage, fills) in self.stages.iter_mut().zip(fills) {
            stage.encoding.fills = fills;
            check_encoding(&stage.encoding)?;
        }
        Ok(self)
    }
}

impl StageModel {
    /// A stage from its parts.
    ///
    /// # Errors
    /// When they contradict each other, or pass a [limit](limits).
    pub fn new(
        arms: Vec<String>,
        eligibility: Eligibility,
        encoding: Encoding,
        counts: Option<ArmCounts>,
        mixture: Mixture,
        strata: Vec<Stratum>,
    ) -> Result<Self, Error> {
        let stage = Self {
            arms,
            eligibility,
            encoding,
            counts,
            scale: mixture.scale(),
            mixture,
            strata,
            spreads: None,
            drew_clusters: false,
        };
        check_stage(&stage).map(|()| stage)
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
    let counts_fit = |counts: &ArmCounts| counts.fit(&stage.encoding, arms);
    require(stage.counts.as_ref().is_none_or(counts_fit), "counts")?;
    for Stratum { q, replicates } in &stage.strata {
        let is_like = |own: &QFunction, link: &dyn Fn(Link) -> Link| {
            let first = stage.strata[0].q.outcomes.iter().zip(stage.mixture.ends());
            (own.outcomes.iter().map(|it| (it.link, it.ends)))
                .eq(first.map(|(it, ends)| (link(it.link), ends)))
        };
        let is_plain = |errors| is_like(errors, &|_| Link::Identity);
        require(
            is_like(q, &|link| link) && replicates.iter().all(is_plain),
            "links",
        )?;
        replicates
            .iter()
            .chain([q])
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
        ..
    } = encoding;
    require(encoding.fills_fit(), "fills")?;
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
        let is_sound = |transform: &Transform| match transform {
            Transform::Spline(spline) => spline.is_valid(),
            _ => true,
        };
        part.transform.iter().all(is_sound)
            && features.get(part.feature).is_some_and(|feature| {
                match (feature.levels(), part.level) {
                    (Some(levels), Some(level)) => level < levels.len(),
                    (levels, level) => levels.is_none() && level.is_none(),
                }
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
    require(q.stride == arms * width, "coefficients")?;
    let is_sound = |dropped: &Redundancy| {
        dropped.arm.is_none_or(|arm| arm < arms) && dropped.regressor < width
    };
    require(q.redundancies.iter().all(is_sound), "dropped columns")
}
