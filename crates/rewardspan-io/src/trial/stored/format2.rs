//! The body of a model of format 2. It borrows those types of [format 1](super::format1) that have not
//! changed, and lends its own to [format 3](super::format3).
//!
//! bincode writes a field by its place, so any change to these types needs a new format.

use pwl_fqi::engine::{Link, Target};
use pwl_fqi::{
    ArmCounts, FittedModel, Kind, Level, Method, Mixture, Outcome, Role, Spline, StageModel,
};
use serde::{Deserialize, Serialize};

use super::format1::{
    Eligibility, Feature, FeatureKind, Inconsistency, OneOf, OpenRule, Redundancy, each, q_of_two,
    two_outcomes,
};
use crate::trial::long::Keys;
use crate::trial::{self, Layout};

#[derive(Deserialize)]
pub(super) struct Body {
    table: Table,
    endpoints: [Endpoint; 2],
    outcome_sizes: [f64; 2],
    /// Whether the fit was by dynamic weighted least squares, and not by Q-learning.
    regrets: bool,
    finished_early: bool,
    negated: [bool; 2],
    level: f64,
    stages: Vec<Stage>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    shape: Shape,
    /// The columns that held numbers.
    numbers: Vec<String>,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    /// With the columns of ids, stages and actions, and the number by which each stage was called.
    Long([String; 3], Vec<f64>),
    Wide(Option<String>),
}

#[derive(Deserialize)]
struct Endpoint {
    name: String,
    unit: Option<String>,
}

/// All of a stage but its fit.
#[derive(Serialize, Deserialize)]
pub(super) struct Frame {
    arms: Vec<String>,
    eligibility: Eligibility,
    encoding: Encoding,
    counts: Option<Counts>,
}

#[derive(Deserialize)]
struct Stage {
    frame: Frame,
    /// For an outcome with a logit link, the scaled reward of its event.
    events: [Option<f64>; 2],
    strata: Vec<Stratum>,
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

#[derive(Deserialize)]
struct Stratum {
    q: QFunction,
    /// Each replicate's coefficients minus the fit's.
    replicates: Vec<QFunction>,
}

#[derive(Deserialize)]
struct QFunction {
    knots: Vec<f64>,
    coefficients: Vec<f64>,
    redundancies: Vec<Redundancy>,
}

impl Body {
    /// The format holds no kinds, but an outcome that is paid once and has a logit link is yes or no.
    fn outcome(&self, k: usize) -> Outcome {
        let Endpoint { name, unit } = &self.endpoints[k];
        let mut outcome = Outcome::amount(name, unit.clone(), self.negated[k], Role::at(k, 2));
        let is_a_yes = |event: f64| event.signum() == outcome.direction.sign();
        if matches!(&self.stages[..], [only] if only.events[k].is_some_and(is_a_yes)) {
            (outcome.kind, outcome.bounds) = (Kind::YesOrNo, Some([0.0, 1.0]));
        }
        outcome
    }

    pub(super) fn open(self) -> Result<(Layout, FittedModel), Inconsistency> {
        let (outcomes, last) = (vec![self.outcome(0), self.outcome(1)], self.stages.len());
        let mixture = two_outcomes(self.outcome_sizes)?;
        let stages = (1..)
            .zip(self.stages)
            .map(|(number, stage)| stage.open(&mixture, number == last));
        let method = method(self.regrets, self.finished_early, self.level)?;
        let model = FittedModel::new(outcomes, stages.collect::<Result<_, _>>()?, method)?;
        Ok((self.table.into(), model))
    }
}

pub(super) fn method(
    regrets: bool,
    finished_early: bool,
    level: f64,
) -> Result<Method, Inconsistency> {
    Ok(Method {
        target: if regrets {
            Target::Regret
        } else {
            Target::Maximum
        },
        finished_early,
        level: Level::new(level).map_err(|_| Inconsistency::InvalidModel("level"))?,
    })
}

impl From<&Layout> for Table {
    fn from(layout: &Layout) -> Self {
        let shape = match layout.shape.clone() {
            trial::Shape::Long(Keys {
                id,
                stage,
                action,
                stages,
            }) => Shape::Long([id, stage, action], stages),
            trial::Shape::Wide(id) => Shape::Wide(id),
        };
        let numbers = layout.numbers.clone();
        Self { shape, numbers }
    }
}

impl From<Table> for Layout {
    fn from(Table { shape, numbers }: Table) -> Self {
        let shape = match shape {
            Shape::Long([id, stage, action], stages) => trial::Shape::Long(Keys {
                id,
                stage,
                action,
                stages,
            }),
            Shape::Wide(id) => trial::Shape::Wide(id),
        };
        Self {
            shape,
            numbers,
            codebook: Vec::new(),
        }
    }
}

impl Stage {
    fn open(self, mixture: &Mixture, is_last: bool) -> Result<StageModel, Inconsistency> {
        let links = self
            .events
            .map(|event| event.map_or(Link::Identity, Link::Logit));
        if !is_last && links != [Link::Identity; 2] {
            return Err(Inconsistency::InvalidModel("links"));
        }
        let function = |q: QFunction, links| {
            q_of_two(
                q.knots,
                q.coefficients,
                is_last.then_some(links),
                q.redundancies,
            )
        };
        let open = |Stratum { q, replicates }| {
            let replicates = replicates
                .into_iter()
                .map(|errors| function(errors, [Link::Identity; 2]));
            Some(pwl_fqi::Stratum {
                q: function(q, links)?,
                replicates: replicates.collect::<Option<_>>()?,
            })
        };
        self.frame
            .open(mixture, self.strata.into_iter().map(open).collect())
    }
}

impl Frame {
    /// The stage with these strata. There are none if their coefficients were not consistent.
    pub(super) fn open(
        self,
        mixture: &Mixture,
        strata: Option<Vec<pwl_fqi::Stratum>>,
    ) -> Result<StageModel, Inconsistency> {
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
            mixture.clone(),
            strata,
        )
    }
}

impl From<Encoding> for pwl_fqi::Encoding {
    fn from(encoding: Encoding) -> Self {
        Self {
            features: each(encoding.features),
            regressors: each(encoding.regressors),
            resolution: encoding.resolution,
            fills: Vec::new(),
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

impl From<&StageModel> for Frame {
    fn from(stage: &StageModel) -> Self {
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
