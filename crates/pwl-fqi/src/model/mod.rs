//! A fitted model: every stage's Q for every δ, and no patient's row.

mod disclosure;
mod fit;
mod glossary;
mod predict;
mod spread;
mod subspace;
mod validate;
mod worth;

use mdp_core::Delta;
use rayon::prelude::*;
pub use rewardspan_estimate::{Estimate, Level};
use serde::Serialize;

pub(crate) use self::disclosure::Functions;
pub use self::disclosure::{Published, SmallGroup, rounded_outward};
pub use self::glossary::Glossary;
pub use self::predict::Predictor;
pub use self::spread::{Over, Spread};
use crate::design::scale::Scale;
use crate::engine::envelope::Envelope;
use crate::engine::q_function::into_knots;
use crate::engine::{Link, QFunction, Target};
use crate::plan::distinct;
use crate::{
    ArmCounts, Eligibility, Encoding, Error, Mixture, Outcome, Redundancy, StageId, limits,
};

/// The result of a fit. One that is built from parts is checked, so that none can cause a panic.
#[derive(Debug, Clone, PartialEq)]
pub struct FittedModel {
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) stages: Vec<StageModel>,
    pub(crate) method: Method,
    pub(crate) replicates: usize,
    pub(crate) glossary: Glossary,
}

/// What a reader of a model's advice should know about how it was fitted.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Method {
    /// Q-learning, or dynamic weighted least squares for observational data.
    pub target: Target,
    /// Whether some patients finished before the last stage, and so had no further reward.
    pub finished_early: bool,
    /// The level of the intervals.
    pub level: Level,
}

/// One stage of a [`FittedModel`].
#[derive(Debug, Clone, PartialEq)]
pub struct StageModel {
    pub(crate) arms: Vec<String>,
    pub(crate) eligibility: Eligibility,
    pub(crate) encoding: Encoding,
    pub(crate) counts: Option<ArmCounts>,
    pub(crate) mixture: Mixture,
    /// That of the mixture.
    pub(crate) scale: Scale,
    pub(crate) strata: Vec<Stratum>,
    /// By stratum, once its replicates have been summed up.
    pub(crate) spreads: Option<Vec<Vec<Spread>>>,
    /// Whether the replicates that it still holds drew clusters.
    pub(crate) drew_clusters: bool,
}

/// The fit to the patients of one discrete state, or to all patients of a regression. It is in
/// scaled units: each outcome over its [size](Mixture::sizes).
#[derive(Debug, Clone, PartialEq)]
pub struct Stratum {
    /// The fitted Q.
    pub q: QFunction,
    /// Each bootstrap replicate's coefficients minus the fit's, and the columns that it dropped.
    /// They can be solved for the patients, so a finished fit has only their [`Spread`]s. A model
    /// from a file of format 1 or 2 still has them.
    pub replicates: Vec<QFunction>,
}

impl Stratum {
    /// A stratum from its fit and its replicates' own fits, unless they differ in shape. None of
    /// them has competing events.
    pub fn from_fits(q: QFunction, replicates: Vec<QFunction>) -> Option<Self> {
        let errors = |replicate: QFunction| {
            let knots = into_knots([&q.knots[..], &replicate.knots].concat());
            let shape = |q: &QFunction| (q.stride, q.outcomes.len());
            (shape(&replicate) == shape(&q)).then(|| match q.outcomes.len() {
                0 => replicate.minus(&q, knots),
                _ => replicate.errors_from(&q, 1),
            })
        };
        let replicates = replicates.into_iter().map(errors).collect::<Option<_>>()?;
        Some(Self { q, replicates })
    }
}

/// Coefficients along δ, for a program that evaluates a model by itself.
///
/// `Q(x, a, δ) = x·β_a(δ)`, where `x` holds a patient's [regressors](crate::Regressor). It is
/// estimable unless, for some redundancy with direction `d`,
/// `|x·d_a| > 1000·resolution·(1 + Σ_j |x_j·d_aj|)`.
///
/// The last stage also has each outcome's own coefficients. Where one that counts has a bounded
/// [link](StageModel::links), it has only those: Q mixes the outcomes' means, and not their coefficients.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Curve {
    /// Ascending values of δ.
    pub deltas: Vec<Delta>,
    /// `β` by δ, then arm, then regressor.
    pub coefficients: Vec<f64>,
    /// At the last stage, by outcome and then arm and regressor: those of its reward in its own units,
    /// or those of its link's predictor.
    pub outcomes: Vec<Vec<f64>>,
    /// The columns that were dropped.
    pub redundancies: Vec<Redundancy>,
}

impl FittedModel {
    /// The outcomes that count, and then those that are only reported.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// How the model was fitted.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The same model, with intervals at another level.
    #[must_use]
    pub fn with_level(mut self, level: Level) -> Self {
        self.method.level = level;
        self
    }

    /// The stages, in order. There is at least one.
    pub fn stages(&self) -> &[StageModel] {
        &self.stages
    }

    /// One stage.
    ///
    /// # Errors
    /// When the model has no such stage.
    pub fn stage(&self, stage: StageId) -> Result<&StageModel, Error> {
        let (number, stages) = (stage.number(), self.stages.len());
        self.stages.get(stage.index()).ok_or(Error::NoSuchStage {
            stage: number,
            stages,
        })
    }

    /// How many bootstrap replicates were drawn: 0 for a model without intervals.
    pub fn replicates(&self) -> usize {
        self.replicates
    }

    /// The same model once its replicates, whose spreads it has, are no longer needed.
    pub(crate) fn without_replicates(mut self) -> Self {
        for stage in &mut self.stages {
            (stage.strata.iter_mut()).for_each(|stratum| stratum.replicates = Vec::new());
            stage.drew_clusters = false;
        }
        self
    }

    /// Values of δ for a table or a plot: `steps` even steps, and as many again that are even
    /// once both outcomes are brought to the same size.
    pub fn grid(&self, steps: usize) -> Vec<Delta> {
        self.stages[0].scale.grid(steps)
    }

    /// The sizes `s0` and `s1` of the reward at δ = 0 and 1. Tolerances apply to Q over `(1 − δ)·s0 + δ·s1`.
    pub fn outcome_sizes(&self) -> [f64; 2] {
        self.stages[0].scale.0
    }
}

/// A `stratum` is the place of a discrete state in [`Encoding::states`], or 0 in a regression.
/// The methods that take one panic if it is not below [`StageModel::strata`].
impl StageModel {
    /// The arms, in their declared order or else sorted.
    pub fn arms(&self) -> &[String] {
        &self.arms
    }

    /// Who faces the decision, and which arms are open to them.
    pub fn eligibility(&self) -> &Eligibility {
        &self.eligibility
    }

    /// The features, and the regressors that are made from them.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The analysed patients by arm. A model that was stored in format 1 has no counts.
    pub fn counts(&self) -> Option<&ArmCounts> {
        self.counts.as_ref()
    }

    /// How many regressors each arm has a coefficient of its own for.
    pub fn own_terms(&self) -> usize {
        self.encoding
            .regressors
            .iter()
            .filter(|term| !term.shared)
            .count()
    }

    /// Whether the feature at this place is a number that was always 0 or 1.
    pub fn is_binary(&self, feature: usize) -> bool {
        let has_levels = |counts: &ArmCounts| !counts.features[feature].is_empty();
        self.encoding.features[feature].levels().is_none() && self.counts().is_some_and(has_levels)
    }

    /// The outcomes' roles and sizes.
    pub fn mixture(&self) -> &Mixture {
        &self.mixture
    }

    /// How each outcome was regressed, with a bound in the outcome's own units. Before the last stage
    /// there are none, since the outcomes are mixed there.
    pub fn links(&self) -> Vec<Link> {
        let outcomes = self.strata[0].q.outcomes.iter().zip(self.mixture.sizes());
        outcomes.map(|(own, &size)| own.link.times(size)).collect()
    }

    /// Whether Q is linear in the regressors, as it is unless it has a bounded outcome in it.
    pub fn is_linear(&self) -> bool {
        self.strata[0].q.is_linear()
    }

    /// One stratum's fit, as the engine gave it.
    pub fn stratum(&self, stratum: usize) -> &Stratum {
        &self.strata[stratum]
    }

    /// The columns that advice reads: the features, and those that the stage's rules test.
    pub fn columns(&self) -> Vec<&str> {
        let features = self.encoding.features.iter().map(|feature| &feature.name);
        let features = features.filter(|name| !self.encoding.is_indicator(name));
        distinct(features.chain(self.eligibility.tested.iter().map(|known| &known.column)))
    }

    /// The number of discrete states, or 1 for a regression.
    pub fn strata(&self) -> usize {
        self.strata.len()
    }

    /// How many δ inside (0, 1) some Q of this stage bends at.
    pub fn knot_count(&self) -> usize {
        if let [only] = &self.strata[..] {
            return only.q.knots.len() - 2;
        }
        let mut knots: Vec<f64> = self
            .strata
            .iter()
            .flat_map(|stratum| &stratum.q.knots)
            .copied()
            .collect();
        knots.sort_unstable_by(f64::total_cmp);
        knots.dedup_by(|knot, before| *knot - *before <= limits::KNOT);
        knots.len() - 2
    }

    /// The δ between which a stratum's coefficients are linear, from 0 to 1.
    pub fn knots(&self, stratum: usize) -> Vec<Delta> {
        let knots = self.strata[stratum].q.knots.iter();
        let mut deltas: Vec<Delta> = knots.map(|&knot| self.scale.delta(knot)).collect();
        deltas.dedup();
        deltas
    }

    /// The coefficients at `delta` in the features' own units, by arm and then regressor.
    /// A column that was dropped has none.
    ///
    /// A stage that is not [linear](Self::is_linear) has them only at an end of δ where one outcome alone
    /// counts. They are then [that outcome's](Self::outcome_coefficients).
    pub fn coefficients(&self, stratum: usize, delta: Delta) -> Vec<Option<f64>> {
        let q = &self.strata[stratum].q;
        if q.is_linear() {
            return self.per_unit(q, self.linear_at(q, delta).collect());
        }
        let counts = |&k: &usize| delta.mix(q.outcomes[k].ends[0], q.outcomes[k].ends[1]) != 0.0;
        match Vec::from_iter((0..q.outcomes.len()).filter(counts))[..] {
            [k] => self.outcome_coefficients(stratum, k),
            _ => vec![None; q.stride],
        }
    }

    /// The same for one outcome's own regression at the last stage. With a bounded link, they give its
    /// predictor, such as the log odds of its event.
    ///
    /// # Panics
    /// Before the last stage, or when there is no such outcome.
    pub fn outcome_coefficients(&self, stratum: usize, k: usize) -> Vec<Option<f64>> {
        let q = &self.strata[stratum].q;
        self.per_unit(q, self.of_outcome(q, k))
    }

    /// From coefficients of the standardised regressors to those of the features' own units.
    fn per_unit(&self, q: &QFunction, mut values: Vec<f64>) -> Vec<Option<f64>> {
        let regressors = &self.encoding.regressors;
        for arm in values.chunks_exact_mut(regressors.len()) {
            for (j, regressor) in regressors.iter().enumerate().skip(1) {
                arm[j] /= regressor.scale;
                arm[0] -= arm[j] * regressor.centre;
            }
        }
        let mut values: Vec<Option<f64>> = values.into_iter().map(Some).collect();
        for dropped in &q.redundancies {
            for arm in dropped.arm.map_or(0..self.arms.len(), |arm| arm..arm + 1) {
                values[arm * regressors.len() + dropped.regressor] = None;
            }
        }
        values
    }

    /// A stratum's Q, exactly: its coefficients are linear between the curve's δ.
    pub fn curve(&self, stratum: usize) -> Curve {
        let q = &self.strata[stratum].q;
        let deltas = Vec::from_iter(self.knots(stratum).into_iter().filter(|_| q.is_linear()));
        Curve {
            coefficients: deltas
                .iter()
                .flat_map(|&delta| self.linear_at(q, delta))
                .collect(),
            deltas,
            outcomes: (0..q.outcomes.len())
                .map(|k| self.of_outcome(q, k))
                .collect(),
            redundancies: q.redundancies.clone(),
        }
    }

    /// Each stratum's Q, ready to be searched.
    pub(crate) fn envelopes(&self) -> Vec<Envelope<'_>> {
        let strata = self.strata.par_iter().map(|stratum| &stratum.q);
        Envelope::of_each(strata, self.arms.len())
    }

    fn linear_at(&self, q: &QFunction, delta: Delta) -> impl Iterator<Item = f64> + use<> {
        let (unit, scaled) = (
            self.scale.unit(delta),
            q.coefficients_at(self.scale.point(delta)),
        );
        scaled
            .into_iter()
            .map(move |coefficient| coefficient * unit)
    }

    fn of_outcome(&self, q: &QFunction, k: usize) -> Vec<f64> {
        let unit = self.predictor_unit(q, k);
        q.outcomes[k]
            .coefficients
            .iter()
            .map(|beta| beta * unit)
            .collect()
    }

    /// What turns outcome `k`'s scaled predictor into the one that is reported.
    pub(crate) fn predictor_unit(&self, q: &QFunction, k: usize) -> f64 {
        match q.outcomes[k].link {
            Link::Identity => self.mixture.size(k),
            _ => 1.0,
        }
    }
}
