//! The body of a model of format 1. These types are frozen: bincode writes a field by its place,
//! so that any change to them would make users' files unreadable.

use pwl_fqi::engine::{self, Link, OutcomeFit};
use pwl_fqi::{FittedModel, Method, Mixture, Outcome, Role};
use serde::{Deserialize, Serialize};

use crate::trial;

/// Why a body that could be decoded is no model.
pub(super) type Inconsistency = pwl_fqi::Error;

#[derive(Deserialize)]
pub(super) struct Body {
    layout: Layout,
    endpoints: [Endpoint; 2],
    stages: Vec<Stage>,
}

#[derive(Deserialize)]
struct Layout {
    shape: Shape,
    numbers: Vec<String>,
}

#[derive(Deserialize)]
enum Shape {
    /// With the columns of ids, stages and actions, and whether the first stage was numbered 0.
    Long([String; 3], bool),
    Wide(Option<String>),
}

#[derive(Deserialize)]
struct Endpoint {
    name: String,
    unit: Option<String>,
}

#[derive(Deserialize)]
struct Stage {
    arms: Vec<String>,
    eligibility: Eligibility,
    encoding: Encoding,
    outcome_sizes: [f64; 2],
    strata: Vec<Stratum>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Eligibility {
    pub(super) when: Vec<OneOf>,
    pub(super) open: Vec<OpenRule>,
    pub(super) tested: Vec<OneOf>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OneOf {
    pub(super) column: String,
    pub(super) values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OpenRule {
    pub(super) when: Vec<OneOf>,
    pub(super) arms: Vec<String>,
}

#[derive(Deserialize)]
struct Encoding {
    features: Vec<Feature>,
    regressors: Vec<Regressor>,
    resolution: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Feature {
    pub(super) name: String,
    pub(super) kind: FeatureKind,
}

#[derive(Serialize, Deserialize)]
pub(super) enum FeatureKind {
    Number([f64; 2]),
    Factor(Vec<String>),
    State(Vec<String>),
}

#[derive(Deserialize)]
struct Regressor {
    name: String,
    parts: Vec<Part>,
    shared: bool,
    centre: f64,
    scale: f64,
}

#[derive(Deserialize)]
struct Part {
    feature: usize,
    level: Option<usize>,
}

#[derive(Deserialize)]
struct Stratum {
    q: QFunction,
    /// Each is a whole fit, with knots of its own.
    replicates: Vec<QFunction>,
}

#[derive(Deserialize)]
struct QFunction {
    knots: Vec<f64>,
    coefficients: Vec<f64>,
    _stride: usize,
    redundancies: Vec<Redundancy>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Redundancy {
    pub(super) arm: Option<usize>,
    pub(super) regressor: usize,
    pub(super) direction: Vec<f64>,
}

/// Converts each item of a list.
pub(super) fn each<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

pub(super) fn two_outcomes(sizes: [f64; 2]) -> Result<Mixture, Inconsistency> {
    Mixture::of_two(sizes).ok_or(Inconsistency::InvalidModel("outcome sizes"))
}

/// A Q function of two outcomes. At the last stage, which has `links`, each of its two knots holds one
/// outcome's regression.
pub(super) fn q_of_two(
    knots: Vec<f64>,
    coefficients: Vec<f64>,
    links: Option<[Link; 2]>,
    redundancies: Vec<Redundancy>,
) -> Option<engine::QFunction> {
    let Some(links) = links else {
        return engine::QFunction::new(knots, coefficients, each(redundancies));
    };
    let (first, second) = coefficients.split_at(coefficients.len() / 2);
    let fit = |k: usize| OutcomeFit {
        link: links[k],
        ends: Role::at(k, 2).ends(),
        coefficients: [first, second][k].to_vec(),
    };
    engine::QFunction::from_outcomes(vec![fit(0), fit(1)], each(redundancies))
        .filter(|_| knots == [0.0, 1.0])
}

impl Body {
    /// Format 1 has least-squares fits by Q-learning only, with 95% intervals and no counts.
    pub(super) fn open(self) -> Result<(trial::Layout, FittedModel), Inconsistency> {
        let shape = match self.layout.shape {
            Shape::Long([id, stage, action], from_zero) => {
                let numbers = (u32::from(!from_zero)..).take(self.stages.len());
                trial::Shape::Long(trial::long::Keys {
                    id,
                    stage,
                    action,
                    stages: each(numbers),
                })
            }
            Shape::Wide(id) => trial::Shape::Wide(id),
        };
        let numbers = self.layout.numbers;
        let outcome =
            |(k, Endpoint { name, unit })| Outcome::amount(&name, unit, false, Role::at(k, 2));
        let endpoints = self
            .endpoints
            .into_iter()
            .enumerate()
            .map(outcome)
            .collect();
        let last = self.stages.len();
        let stages = (1..)
            .zip(self.stages)
            .map(|(number, stage)| stage.open(number == last));
        let stages = stages.collect::<Result<_, _>>()?;
        Ok((
            trial::Layout {
                shape,
                numbers,
                codebook: Vec::new(),
            },
            FittedModel::new(endpoints, stages, Method::default())?,
        ))
    }
}

impl Stage {
    fn open(self, is_last: bool) -> Result<pwl_fqi::StageModel, Inconsistency> {
        let strata: Option<_> = self.strata.into_iter().map(|it| it.open(is_last)).collect();
        let strata = strata.ok_or(Inconsistency::InvalidModel("coefficients"))?;
        pwl_fqi::StageModel::new(
            self.arms,
            self.eligibility.into(),
            self.encoding.into(),
            None,
            two_outcomes(self.outcome_sizes)?,
            strata,
        )
    }
}

impl Stratum {
    fn open(self, is_last: bool) -> Option<pwl_fqi::Stratum> {
        let links = is_last.then_some([Link::Identity; 2]);
        let open = |q: QFunction| q_of_two(q.knots, q.coefficients, links, q.redundancies);
        let replicates: Option<_> = self.replicates.into_iter().map(open).collect();
        pwl_fqi::Stratum::from_fits(open(self.q)?, replicates?)
    }
}

impl From<Eligibility> for pwl_fqi::Eligibility {
    fn from(Eligibility { when, open, tested }: Eligibility) -> Self {
        Self {
            when: pwl_fqi::Condition(each(when)),
            open: each(open),
            tested: each(tested),
        }
    }
}

impl From<OneOf> for pwl_fqi::OneOf {
    fn from(OneOf { column, values }: OneOf) -> Self {
        Self { column, values }
    }
}

impl From<OpenRule> for pwl_fqi::OpenRule {
    fn from(OpenRule { when, arms }: OpenRule) -> Self {
        Self {
            when: pwl_fqi::Condition(each(when)),
            arms,
        }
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

impl From<Feature> for pwl_fqi::Feature {
    fn from(Feature { name, kind }: Feature) -> Self {
        let kind = match kind {
            FeatureKind::Number(range) => pwl_fqi::FeatureKind::Number(range),
            FeatureKind::Factor(levels) => pwl_fqi::FeatureKind::Factor(levels),
            FeatureKind::State(states) => pwl_fqi::FeatureKind::State(states),
        };
        Self { name, kind }
    }
}

impl From<Regressor> for pwl_fqi::Regressor {
    fn from(old: Regressor) -> Self {
        Self {
            name: old.name,
            parts: each(old.parts),
            shared: old.shared,
            centre: old.centre,
            scale: old.scale,
        }
    }
}

impl From<Part> for pwl_fqi::Part {
    fn from(Part { feature, level }: Part) -> Self {
        Self {
            feature,
            level,
            transform: None,
        }
    }
}

impl From<Redundancy> for pwl_fqi::Redundancy {
    fn from(old: Redundancy) -> Self {
        Self {
            arm: old.arm,
            regressor: old.regressor,
            direction: old.direction,
        }
    }
}
