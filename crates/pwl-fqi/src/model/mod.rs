//! A fitted model: every stage's Q for every δ, and no patient's row.

mod validate;

use mdp_core::{Delta, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::balance::Balance;
use crate::plan::distinct;
use crate::regression::QFunctions;
use crate::regression::q_function::QFunction;
use crate::regression::switch_points::Envelope;
use crate::{Eligibility, Encoding, Error, Outcome, Redundancy, Trial, limits, regression};

/// The result of a fit. Deserialising checks it, so that no model can cause a panic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "validate::Unchecked")]
pub struct Model {
    pub(crate) outcomes: [Outcome; 2],
    pub(crate) stages: Vec<StageModel>,
}

/// One stage of a [`Model`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StageModel {
    pub(crate) arms: Vec<String>,
    pub(crate) eligibility: Eligibility,
    pub(crate) encoding: Encoding,
    pub(crate) balance: Balance,
    pub(crate) strata: Vec<Stratum>,
}

/// The patients of one discrete state, or all patients of a regression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stratum {
    pub(crate) q: QFunction,
    pub(crate) replicates: Vec<QFunction>,
}

/// Coefficients along δ, for a program that evaluates a model by itself.
///
/// `Q(x, a, δ) = x·β_a(δ)`, where `x` holds a patient's [regressors](crate::Regressor). It is
/// estimable unless, for some redundancy with direction `d`,
/// `|x·d_a| > 1000·resolution·(1 + Σ_j |x_j·d_aj|)`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Curve {
    /// Ascending values of δ.
    pub deltas: Vec<Delta>,
    /// `β` by δ, then arm, then regressor.
    pub coefficients: Vec<f64>,
    /// The columns that were dropped.
    pub redundancies: Vec<Redundancy>,
}

impl Trial {
    /// Fits every stage's Q for every δ.
    ///
    /// # Errors
    /// When the model of being observed separates, the fit passes a [limit](limits), or
    /// `progress` stops it.
    pub fn fit(&self, progress: &Progress) -> Result<Model, Error> {
        self.fit_with(&self.own_weights()?, progress)
    }

    pub(crate) fn fit_with(&self, weights: &[f64], progress: &Progress) -> Result<Model, Error> {
        let _span = tracing::info_span!("fit", stages = self.stages.len()).entered();
        Ok(self.model(regression::iterate(self, weights, 0, progress)?))
    }

    pub(crate) fn model(&self, fitted: QFunctions) -> Model {
        let stages = self
            .stages
            .iter()
            .zip(fitted)
            .map(|(stage, strata)| StageModel {
                arms: stage.arms.clone(),
                eligibility: stage.eligibility.clone(),
                encoding: stage.encoding.clone(),
                balance: self.balance,
                strata: strata
                    .into_iter()
                    .map(|q| Stratum {
                        q,
                        replicates: Vec::new(),
                    })
                    .collect(),
            });
        Model {
            outcomes: self.plan.outcomes.clone(),
            stages: stages.collect(),
        }
    }
}

impl Model {
    /// The two outcomes.
    pub fn outcomes(&self) -> &[Outcome; 2] {
        &self.outcomes
    }

    /// The stages, in order. There is at least one.
    pub fn stages(&self) -> &[StageModel] {
        &self.stages
    }

    /// How many bootstrap replicates were drawn: 0 for a model without intervals.
    pub fn replicates(&self) -> usize {
        self.stages[0].strata[0].replicates.len()
    }

    /// Values of δ for a table or a plot: `steps` even steps, and as many again that are even
    /// once both outcomes are brought to the same size.
    pub fn grid(&self, steps: usize) -> Vec<Delta> {
        self.stages[0].balance.grid(steps)
    }

    /// The sizes `s0` and `s1` of the outcomes. Tolerances apply to Q over `(1 − δ)·s0 + δ·s1`.
    pub fn outcome_sizes(&self) -> [f64; 2] {
        [0, 1].map(|outcome| self.stages[0].balance.size(outcome))
    }
}

/// A `stratum` is the place of a discrete state in [`Encoding::states`], or 0 in a regression.
/// The methods that take one panic if it is not below [`StageModel::strata`].
impl StageModel {
    /// The arms: numbers in order, and then words.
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

    /// The columns that advice reads: the features, and those that the stage's rules test.
    pub fn columns(&self) -> Vec<&str> {
        let features = self.encoding.features.iter().map(|feature| &feature.name);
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
        let mut deltas: Vec<Delta> = knots.map(|&knot| self.balance.delta(knot)).collect();
        deltas.dedup();
        deltas
    }

    /// The coefficients at `delta` in the features' own units, by arm and then regressor.
    /// A column that was dropped has none.
    pub fn coefficients(&self, stratum: usize, delta: Delta) -> Vec<Option<f64>> {
        let (q, regressors) = (&self.strata[stratum].q, &self.encoding.regressors);
        let mut values = self.curve_of(q, vec![delta]).coefficients;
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
        self.curve_of(&self.strata[stratum].q, self.knots(stratum))
    }

    /// The same at `deltas` alone.
    pub fn curve_at(&self, stratum: usize, deltas: &[Delta]) -> Curve {
        self.curve_of(&self.strata[stratum].q, deltas.to_vec())
    }

    /// The same at `deltas`, for each bootstrap replicate.
    pub fn replicate_curves(&self, stratum: usize, deltas: &[Delta]) -> Vec<Curve> {
        let replicates = self.strata[stratum].replicates.iter();
        replicates
            .map(|q| self.curve_of(q, deltas.to_vec()))
            .collect()
    }

    /// Each stratum's Q, ready to be searched.
    pub(crate) fn envelopes(&self) -> Vec<Envelope<'_>> {
        let strata = self.strata.par_iter().map(|stratum| &stratum.q);
        Envelope::of_each(strata, self.arms.len())
    }

    fn curve_of(&self, q: &QFunction, deltas: Vec<Delta>) -> Curve {
        let at = |&delta: &Delta| {
            let unit = self.balance.unit(delta);
            q.at(self.balance.point(delta))
                .into_iter()
                .map(move |coefficient| coefficient * unit)
        };
        let coefficients = deltas.iter().flat_map(at).collect();
        Curve {
            deltas,
            coefficients,
            redundancies: q.redundancies.clone(),
        }
    }
}
