//! The body of a model of format 2, which is also the core of [format 3](super::format3). It
//! borrows those types of [format 1](super::format1) that have not changed.
//!
//! bincode writes a field by its place, so any change to these types needs a new format.

use std::borrow::Cow;

use pwl_fqi::engine::{Link, Target};
use pwl_fqi::{
    ArmCounts, Direction, FittedModel, Kind, Level, Method, Outcome, Spline, StageModel,
};
use serde::{Deserialize, Serialize};

use super::format1::{
    Eligibility, Feature, FeatureKind, Inconsistency, OneOf, OpenRule, Redundancy, each,
};
use crate::trial::long::Keys;
use crate::trial::{self, Layout};

/// It borrows the coefficients of a model that is being written, which can take a gigabyte.
#[derive(Serialize, Deserialize)]
pub(super) struct Body<'a> {
    shape: Shape,
    /// The columns that held numbers.
    numbers: Vec<String>,
    endpoints: [Endpoint; 2],
    outcome_sizes: [f64; 2],
    /// Whether the fit was by dynamic weighted least squares, and not by Q-learning.
    regrets: bool,
    finished_early: bool,
    negated: [bool; 2],
    level: f64,
    stages: Vec<Stage<'a>>,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    /// With the columns of ids, stages and actions, and the number by which each stage was called.
    Long([String; 3], Vec<f64>),
    Wide(Option<String>),
}

#[derive(Serialize, Deserialize)]
struct Endpoint {
    name: String,
    unit: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stage<'a> {
    arms: Vec<String>,
    eligibility: Eligibility,
    encoding: Encoding,
    counts: Option<Counts>,
    /// For an outcome with a logit link, the scaled reward of its event.
    events: [Option<f64>; 2],
    strata: Vec<Stratum<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Counts {
    arms: Vec<usize>,
    features: Vec<Vec<usize>>,
    interactions: Vec<(Group, Vec<usize>)>,
}

/// The places of some features, each with that of one level.
pub(super) type Group = Vec<(usize, usize)>;

#[derive(Serialize, Deserialize)]
struct Encoding {
    features: Vec<Feature>,
    regressors: Vec<Regressor>,
    resolution: f64,
}

#[derive(Serialize, Deserialize)]
struct Regressor {
    name: String,
    parts: Vec<Part>,
    shared: bool,
    centre: f64,
    scale: f64,
}

#[derive(Serialize, Deserialize)]
struct Part {
    feature: usize,
    level: Option<usize>,
    transform: Option<Transform>,
}

#[derive(Serialize, Deserialize)]
enum Transform {
    Log,
    Sqrt,
    /// With its knots, and its values and second derivatives there.
    Spline([Vec<f64>; 3]),
}

#[derive(Serialize, Deserialize)]
struct Stratum<'a> {
    q: QFunction<'a>,
    /// Each replicate's coefficients minus the fit's. Format 3 has none.
    replicates: Vec<QFunction<'a>>,
}

#[derive(Serialize, Deserialize)]
struct QFunction<'a> {
    knots: Cow<'a, [f64]>,
    coefficients: Cow<'a, [f64]>,
    redundancies: Vec<Redundancy>,
}

impl<'a> Body<'a> {
    pub(super) fn of(layout: &Layout, model: &'a FittedModel) -> Self {
        let Method {
            target,
            finished_early,
            level,
        } = model.method();
        Self {
            shape: match layout.shape.clone() {
                trial::Shape::Long(Keys {
                    id,
                    stage,
                    action,
                    stages,
                }) => Shape::Long([id, stage, action], stages),
                trial::Shape::Wide(id) => Shape::Wide(id),
            },
            numbers: layout.numbers.clone(),
            endpoints: [0, 1].map(|k| {
                let Outcome { name, unit, .. } = model.outcomes()[k].clone();
                Endpoint { name, unit }
            }),
            outcome_sizes: model.outcome_sizes(),
            regrets: target == Target::Regret,
            finished_early,
            negated: [0, 1].map(|k| model.outcomes()[k].direction == Direction::Lower),
            level: level.get(),
            stages: each(model.stages()),
        }
    }

    /// The format holds no kinds, but an outcome that is paid once and has a logit link is yes or no.
    fn outcome(&self, k: usize) -> Outcome {
        let Endpoint { name, unit } = &self.endpoints[k];
        let mut outcome = Outcome::amount(name, unit.clone(), self.negated[k]);
        let is_a_yes = |event: f64| event.signum() == outcome.direction.sign();
        if matches!(&self.stages[..], [only] if only.events[k].is_some_and(is_a_yes)) {
            (outcome.kind, outcome.bounds) = (Kind::YesOrNo, Some([0.0, 1.0]));
        }
        outcome
    }

    pub(super) fn open(self) -> Result<(Layout, FittedModel), Inconsistency> {
        let endpoints = [0, 1].map(|k| self.outcome(k));
        let stages = self
            .stages
            .into_iter()
            .map(|stage| stage.open(self.outcome_sizes));
        let method = Method {
            target: if self.regrets {
                Target::Regret
            } else {
                Target::Maximum
            },
            finished_early: self.finished_early,
            level: Level::new(self.level).map_err(|_| Inconsistency::InvalidModel("level"))?,
        };
        let model = FittedModel::new(endpoints, stages.collect::<Result<_, _>>()?, method)?;
        let shape = match self.shape {
            Shape::Long([id, stage, action], stages) => trial::Shape::Long(Keys {
                id,
                stage,
                action,
                stages,
            }),
            Shape::Wide(id) => trial::Shape::Wide(id),
        };
        let numbers = self.numbers;
        Ok((
            Layout {
                shape,
                numbers,
                codebook: Vec::new(),
            },
            model,
        ))
    }
}

impl Stage<'_> {
    fn open(self, outcome_sizes: [f64; 2]) -> Result<StageModel, Inconsistency> {
        let links = self
            .events
            .map(|event| event.map_or(Link::Identity, Link::Logit));
        let open = |Stratum { q, replicates }| {
            let replicates = replicates
                .into_iter()
                .map(|errors| errors.open([Link::Identity; 2]));
            Some(pwl_fqi::Stratum {
                q: q.open(links)?,
                replicates: replicates.collect::<Option<_>>()?,
            })
        };
        let strata: Option<_> = self.strata.into_iter().map(open).collect();
        let strata = strata.ok_or(Inconsistency::InvalidModel("coefficients"))?;
        let counts = self.counts.map(
            |Counts {
                 arms,
                 features,
                 interactions,
             }| ArmCounts {
                rare: Vec::new(),
                arms,
                features,
                interactions,
            },
        );
        StageModel::new(
            self.arms,
            self.eligibility.into(),
            self.encoding.into(),
            counts,
            outcome_sizes,
            strata,
        )
    }
}

impl QFunction<'_> {
    fn open(self, links: [Link; 2]) -> Option<pwl_fqi::engine::QFunction> {
        pwl_fqi::engine::QFunction::new(
            self.knots.into(),
            self.coefficients.into(),
            links,
            each(self.redundancies),
        )
    }
}

impl From<Encoding> for pwl_fqi::Encoding {
    fn from(encoding: Encoding) -> Self {
        Self {
            features: each(encoding.features),
            regressors: each(encoding.regressors),
            resolution: encoding.resolution,
        }
    }
}

impl From<Regressor> for pwl_fqi::Regressor {
    fn from(stored: Regressor) -> Self {
        Self {
            name: stored.name,
            parts: each(stored.parts),
            shared: stored.shared,
            centre: stored.centre,
            scale: stored.scale,
        }
    }
}

impl From<Part> for pwl_fqi::Part {
    fn from(
        Part {
            feature,
            level,
            transform,
        }: Part,
    ) -> Self {
        let transform = transform.map(|transform| match transform {
            Transform::Log => pwl_fqi::Transform::Log,
            Transform::Sqrt => pwl_fqi::Transform::Sqrt,
            Transform::Spline([knots, values, curvatures]) => pwl_fqi::Transform::Spline(Spline {
                knots,
                values,
                curvatures,
            }),
        });
        Self {
            feature,
            level,
            transform,
        }
    }
}

impl<'a> From<&'a StageModel> for Stage<'a> {
    fn from(stage: &'a StageModel) -> Self {
        let event = |link| match link {
            Link::Identity => None,
            Link::Logit(event) => Some(event),
        };
        let stratum = |pwl_fqi::Stratum { q, .. }: &'a pwl_fqi::Stratum| Stratum {
            q: q.into(),
            replicates: Vec::new(),
        };
        Self {
            arms: stage.arms().to_vec(),
            eligibility: stage.eligibility().clone().into(),
            encoding: stage.encoding().clone().into(),
            counts: stage.counts().cloned().map(
                |ArmCounts {
                     arms,
                     features,
                     interactions,
                     ..
                 }| Counts {
                    arms,
                    features,
                    interactions,
                },
            ),
            events: stage.stratum(0).q.links().map(event),
            strata: (0..stage.strata())
                .map(|i| stratum(stage.stratum(i)))
                .collect(),
        }
    }
}

impl<'a> From<&'a pwl_fqi::engine::QFunction> for QFunction<'a> {
    fn from(q: &'a pwl_fqi::engine::QFunction) -> Self {
        let stored = |dropped: &pwl_fqi::Redundancy| Redundancy {
            arm: dropped.arm,
            regressor: dropped.regressor,
            direction: dropped.direction.clone(),
        };
        Self {
            knots: q.knots().into(),
            coefficients: q.coefficients().into(),
            redundancies: q.redundancies().iter().map(stored).collect(),
        }
    }
}

impl From<pwl_fqi::Eligibility> for Eligibility {
    fn from(pwl_fqi::Eligibility { when, open, tested }: pwl_fqi::Eligibility) -> Self {
        let rule = |pwl_fqi::OpenRule { when, arms }| OpenRule {
            when: each(when.0),
            arms,
        };
        Self {
            when: each(when.0),
            open: open.into_iter().map(rule).collect(),
            tested: each(tested),
        }
    }
}

impl From<pwl_fqi::OneOf> for OneOf {
    fn from(pwl_fqi::OneOf { column, values }: pwl_fqi::OneOf) -> Self {
        Self { column, values }
    }
}

impl From<pwl_fqi::Encoding> for Encoding {
    fn from(encoding: pwl_fqi::Encoding) -> Self {
        Self {
            features: each(encoding.features),
            regressors: each(encoding.regressors),
            resolution: encoding.resolution,
        }
    }
}

impl From<pwl_fqi::Feature> for Feature {
    fn from(pwl_fqi::Feature { name, kind }: pwl_fqi::Feature) -> Self {
        let kind = match kind {
            pwl_fqi::FeatureKind::Number(range) => FeatureKind::Number(range),
            pwl_fqi::FeatureKind::Factor(levels) => FeatureKind::Factor(levels),
            pwl_fqi::FeatureKind::State(states) => FeatureKind::State(states),
        };
        Self { name, kind }
    }
}

impl From<pwl_fqi::Regressor> for Regressor {
    fn from(own: pwl_fqi::Regressor) -> Self {
        Self {
            name: own.name,
            parts: each(own.parts),
            shared: own.shared,
            centre: own.centre,
            scale: own.scale,
        }
    }
}

impl From<pwl_fqi::Part> for Part {
    fn from(
        pwl_fqi::Part {
            feature,
            level,
            transform,
        }: pwl_fqi::Part,
    ) -> Self {
        let transform = transform.map(|transform| match transform {
            pwl_fqi::Transform::Log => Transform::Log,
            pwl_fqi::Transform::Sqrt => Transform::Sqrt,
            pwl_fqi::Transform::Spline(Spline {
                knots,
                values,
                curvatures,
            }) => Transform::Spline([knots, values, curvatures]),
        });
        Self {
            feature,
            level,
            transform,
        }
    }
}
