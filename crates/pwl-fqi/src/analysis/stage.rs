//! The account of one stage's fit.

use mdp_core::Delta;
use serde::Serialize;

use super::average::Average;
use super::shares::Shares;
use crate::engine::Link;
use crate::{Effect, Feature, FeatureKind, Heterogeneity, LeftOut, StageId, StageModel, Trial};

/// Who was analysed at one stage, on which features, and which arms are best.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StageSummary {
    /// The stage.
    pub stage: StageId,
    /// Patients in its regression.
    pub patients: usize,
    /// How many δ inside (0, 1) its Q bends at.
    pub knots: usize,
    /// The trial's other patients.
    pub left_out: LeftOut,
    /// Its features.
    pub features: Vec<FeatureSummary>,
    /// The reward columns that it fits by a logistic regression, which keeps them within their bounds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logistic: Vec<String>,
    /// Those of them that are competing events, and are fitted together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub competing: Vec<String>,
    /// Patients for whom least squares predicts, in some open arm, what cannot happen: a chance outside
    /// 0 to 1, or a time outside the horizon.
    pub impossible: usize,
    /// Columns that the data could not tell from the ones before them.
    pub dropped: Vec<DroppedColumn>,
    /// Patients for whom some open arm cannot be estimated, and is left out of their maximum.
    pub not_estimable: usize,
    /// Patients to whom every arm is open and estimable. The arms' means are over them.
    pub compared: usize,
    /// Its arms.
    pub arms: Vec<ArmSummary>,
    /// The share of patients whose best arms tie, at each δ of the grid.
    pub tied: Vec<f64>,
    /// With replicates, the share at each δ for whom the data cannot tell the best arm from all
    /// others. They count among an arm's share too.
    pub undecided: Option<Vec<f64>>,
    /// The coefficients at the δ that was asked for, by state, then arm, then term.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coefficients: Vec<Coefficient>,
    /// Each arm against the reference arm at that δ, in the same order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
    /// The test of whether those effects vary with the features, if there can be one.
    pub heterogeneity: Option<Heterogeneity>,
}

/// A feature and its kind.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeatureSummary {
    /// The column.
    pub name: String,
    /// `number`, `factor` or `state`.
    pub kind: &'static str,
    /// A number's least and greatest value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The levels of a factor, or the states.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
}

/// A column that has no coefficient.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DroppedColumn {
    /// The regressor. It is the intercept where nobody received the arm.
    pub term: String,
    /// The arm, or none for a shared effect.
    pub action: Option<String>,
    /// The discrete state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

/// One arm of one stage.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ArmSummary {
    /// The arm.
    pub action: String,
    /// Analysed patients who received it.
    pub patients: usize,
    /// Those of them for whom it was the last treatment, because they finished early.
    pub finished_early: usize,
    /// Patients to whom it is open, and for whom it cannot be estimated.
    pub not_estimable: usize,
    /// The share of patients for whom it alone is best, at each δ of the grid.
    pub best: Vec<f64>,
    /// The share of replicates in which its mean Q over the [compared](StageSummary::compared)
    /// patients is the highest, at each δ of the grid. Arms that tie share a replicate.
    pub best_in_replicates: Option<Vec<f64>>,
    /// At the last stage, its mean prediction of each outcome's reward for those patients.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub means: Option<Vec<f64>>,
}

/// One coefficient, in the units of its feature.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// The discrete state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The outcome, where a logistic regression makes each outcome's coefficients stand apart.
    /// For log odds, it is the column whose 1 they are the odds of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// The arm.
    pub action: String,
    /// The regressor.
    pub term: String,
    /// Its value, or none if the column was dropped.
    pub value: Option<f64>,
}

impl StageSummary {
    pub(super) fn new(
        trial: &Trial,
        t: usize,
        model: &StageModel,
        shares: &Shares,
        average: &Average,
        delta: Option<Delta>,
    ) -> Self {
        let arms = model.arms.len();
        let links = model.links();
        let column = |k: usize| trial.plan.last_reward(k)?.column().map(str::to_owned);
        let columns = |is_it: &dyn Fn(Link) -> bool| {
            Vec::from_iter(
                (0..links.len())
                    .filter(|&k| is_it(links[k]))
                    .filter_map(column),
            )
        };
        let in_replicates = average.best_in_replicates(model);
        let describe = |(arm, action): (usize, &String)| ArmSummary {
            action: action.clone(),
            patients: trial.stages[t].counts.arms[arm],
            finished_early: shares.finished_early[arm],
            not_estimable: shares.not_estimable[arm],
            best: shares.shares[arm].clone(),
            best_in_replicates: in_replicates.as_ref().map(|shares| shares[arm].clone()),
            means: average.outcomes(arm, &trial.mixture),
        };
        Self {
            stage: StageId::at(t),
            patients: trial.stages[t].counts.arms.iter().sum(),
            knots: model.knot_count(),
            left_out: trial.trajectories.left_out(t),
            features: model
                .encoding
                .features
                .iter()
                .map(FeatureSummary::of)
                .collect(),
            dropped: dropped_columns(model),
            not_estimable: shares.not_estimable[arms],
            compared: average.patients,
            arms: model.arms.iter().enumerate().map(describe).collect(),
            tied: shares.shares[arms].clone(),
            undecided: None,
            coefficients: match delta {
                None => Vec::new(),
                Some(delta) if model.is_linear() => {
                    coefficients(model, None, |stratum| model.coefficients(stratum, delta))
                }
                Some(_) => {
                    let alone = |k: usize| {
                        let name = column(k).filter(|_| links[k] != Link::Identity);
                        let name = name.unwrap_or_else(|| trial.plan.outcomes[k].name.clone());
                        coefficients(model, Some(&name), |stratum| {
                            model.outcome_coefficients(stratum, k)
                        })
                    };
                    (0..trial.mixture.counted()).flat_map(alone).collect()
                }
            },
            logistic: columns(&|link| link != Link::Identity),
            competing: columns(&|link| matches!(link, Link::Competing(..))),
            impossible: shares.impossible,
            effects: Vec::new(),
            heterogeneity: None,
        }
    }
}

impl FeatureSummary {
    fn of(feature: &Feature) -> Self {
        let (kind, range) = match feature.kind {
            FeatureKind::Number(range) => ("number", Some(range)),
            FeatureKind::Factor(_) => ("factor", None),
            FeatureKind::State(_) => ("state", None),
        };
        Self {
            name: feature.name.clone(),
            kind,
            range,
            levels: feature.levels().unwrap_or_default().to_vec(),
        }
    }
}

fn state_name(model: &StageModel, stratum: usize) -> Option<String> {
    model
        .encoding
        .states()
        .map(|states| states[stratum].clone())
}

fn dropped_columns(model: &StageModel) -> Vec<DroppedColumn> {
    let in_stratum = |stratum: usize| {
        model.strata[stratum]
            .q
            .redundancies
            .iter()
            .map(move |dropped| DroppedColumn {
                term: model.encoding.regressors[dropped.regressor].name.clone(),
                action: dropped.arm.map(|arm| model.arms[arm].clone()),
                state: state_name(model, stratum),
            })
    };
    (0..model.strata()).flat_map(in_stratum).collect()
}

fn coefficients(
    model: &StageModel,
    outcome: Option<&String>,
    values: impl Fn(usize) -> Vec<Option<f64>>,
) -> Vec<Coefficient> {
    let in_stratum = |stratum: usize| {
        let names = model.arms.iter().flat_map(|arm| {
            model
                .encoding
                .regressors
                .iter()
                .map(move |term| (arm, term))
        });
        names
            .zip(values(stratum))
            .map(move |((arm, term), value)| Coefficient {
                state: state_name(model, stratum),
                outcome: outcome.cloned(),
                action: arm.clone(),
                term: term.name.clone(),
                value,
            })
    };
    (0..model.strata()).flat_map(in_stratum).collect()
}
