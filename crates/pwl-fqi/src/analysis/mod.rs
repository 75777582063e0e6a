//! A fit together with the account of it that a trial's report needs.

mod average;
mod shares;
mod stage;
mod undecided;

use mdp_core::{Delta, Progress};
use serde::Serialize;

use self::average::Average;
use self::shares::Shares;
pub use self::stage::{ArmSummary, Coefficient, DroppedColumn, FeatureSummary, StageSummary};
use crate::design::{PatientWeights, Stage};
use crate::inference::bootstrap;
use crate::plan::distinct;
use crate::{
    BenefitRisk, DataSummary, EarlyEnd, EmptyCells, Error, FittedModel, Level, LossModel, Missing,
    Outcome, Resampling, SurvivalCurves, Trial, ValueOptions, Values,
};

const GRID_STEPS: usize = 100;

/// What to do beside the fit itself.
#[derive(Debug, Clone, Default)]
pub struct Extras {
    /// Draw this many bootstrap replicates, which may be 0. The default is
    /// [`Extras::USUAL_REPLICATES`], up to [`Extras::MOST_PATIENTS`].
    pub bootstrap: Option<usize>,
    /// Estimate each outcome under each regime, as is done anyway if the plan has rules or limits.
    pub values: bool,
    /// List the coefficients and the effects at this δ.
    pub delta: Option<Delta>,
    /// Give those effects their [correlations](crate::Effect::correlations).
    pub correlations: bool,
    /// Each stage's effects are against the first of these arms that it has, or else its first arm.
    pub reference: Vec<String>,
    /// The level of every interval.
    pub level: Level,
    /// The seed of the resamples and the folds.
    pub seed: u64,
}

impl Extras {
    /// The bootstrap replicates that are drawn unasked.
    pub const USUAL_REPLICATES: usize = 200;
    /// A trial with more patients than this gets none unasked.
    pub const MOST_PATIENTS: usize = 20_000;
}

/// Why a fit has no bootstrap replicates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoReplicates {
    /// The caller asked for none.
    Declined,
    /// The trial has more than [`Extras::MOST_PATIENTS`].
    ManyPatients,
    /// The usual number would pass [`REPLICATE_NUMBERS`](crate::limits::REPLICATE_NUMBERS).
    LargeModel,
}

/// A fitted model and the account of its fit. Only the account is serialised.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The model.
    #[serde(skip)]
    pub model: FittedModel,
    /// Patients who were analysed.
    pub patients: usize,
    /// Patients in the trial.
    pub enrolled: usize,
    /// The outcomes. δ is the weight of the second against the first.
    pub outcomes: Vec<Outcome>,
    /// Each fixed regime against the reference.
    pub benefit_risk: Vec<BenefitRisk>,
    /// What an early end meant, unless a column said otherwise.
    pub early_end: Option<EarlyEnd>,
    /// What was done about dropouts and empty cells.
    pub missing: Option<Missing>,
    /// The empty cells.
    pub empty_cells: Vec<EmptyCells>,
    /// How the arms were assigned, the flow of patients by arm, the columns' ranges and the follow-up.
    #[serde(flatten)]
    pub data: DataSummary,
    /// The Kaplan–Meier curves of each follow-up, weighted as the fit is.
    #[serde(skip)]
    pub curves: Vec<SurvivalCurves>,
    /// The weights, with [`Missing::Weight`] or follow-up.
    pub weights: Option<WeightSummary>,
    /// The bootstrap, if there was one.
    pub bootstrap: Option<Resampling>,
    /// Why there was none.
    pub no_replicates: Option<NoReplicates>,
    /// The level of every interval.
    pub level: Level,
    /// The arms that others were asked to be measured against.
    #[serde(skip)]
    pub reference: Vec<String>,
    /// The δ of the stages' coefficients and effects, if they were asked for.
    pub delta: Option<Delta>,
    /// The stages.
    pub stages: Vec<StageSummary>,
    /// The δ at which the arms' shares are given.
    pub grid: Vec<Delta>,
    /// The outcomes under each policy, if they were asked for.
    pub values: Option<Values>,
}

/// The analysed patients' inverse chances of being observed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WeightSummary {
    /// The smallest.
    pub min: f64,
    /// The largest.
    pub max: f64,
    /// `(Σ w)² / Σ w²`: as many patients of equal weight would be as precise. It is the least
    /// of the outcomes'.
    pub effective_patients: f64,
    /// The logistic models behind them.
    pub models: Vec<LossModel>,
}

impl WeightSummary {
    fn of(trial: &Trial, weights: &PatientWeights) -> Self {
        let used = |outcome| {
            weights
                .of(outcome)
                .iter()
                .copied()
                .filter(|&weight| weight > 0.0)
        };
        let outcomes = || 0..trial.outcomes.len();
        let effective = |k| used(k).sum::<f64>().powi(2) / used(k).map(|w| w * w).sum::<f64>();
        Self {
            min: outcomes().flat_map(used).fold(f64::INFINITY, f64::min),
            max: outcomes().flat_map(used).fold(0.0, f64::max),
            effective_patients: outcomes().map(effective).fold(f64::INFINITY, f64::min),
            models: trial
                .observations
                .iter()
                .map(|known| known.model.clone())
                .collect(),
        }
    }
}

impl Trial {
    /// Fits the trial, and reports who was analysed, what could be estimated and which arms are best.
    /// It takes the trial, to free each stage's rows as the model grows.
    ///
    /// # Errors
    /// As [`Trial::fit`] and [`Trial::bootstrap`], and when no stage has a reference arm.
    pub fn analyse(mut self, mut extras: Extras, progress: &Progress) -> Result<Analysis, Error> {
        extras.delta = extras.delta.or(self.outcomes[0].role.only_delta());
        let replicates = self.replicates(extras.bootstrap)?;
        let reference = self.reference_arms(&extras.reference)?;
        // The folds' fits come first, so that they are gone before the model takes its memory.
        let options = ValueOptions {
            seed: extras.seed,
            delta: extras.delta,
            level: extras.level,
            ..ValueOptions::default()
        };
        let is_implied = !self.plan.rules.is_empty() || !self.plan.limits.is_empty();
        let options = (extras.values || is_implied).then_some(options);
        let (weights, grid) = (self.own_weights()?, self.scale.grid(GRID_STEPS));
        let (benefit_risk, values) =
            self.compare_regimes(options, &weights, &reference, extras.level, progress)?;
        let curves = self.survival_curves(&weights, extras.level, values.is_some());
        let (row_weights, mut shares) = (self.row_weights(&weights), Vec::new());
        let points = Vec::from_iter(grid.iter().map(|&delta| self.scale.point(delta)));
        let problem = match (replicates, extras.delta) {
            (Err(_), None) => self.take_problem(),
            _ => self.problem(),
        };
        let mut model =
            self.fit_inspecting(problem, &row_weights, progress, |_, rows, strata| {
                shares.push((
                    Shares::count(&self, rows, strata, &weights.future, &points, progress)?,
                    Average::new(rows, strata, &weights.future, &points),
                ));
                Ok(())
            })?;
        model.method.level = extras.level;
        let replicates = match replicates {
            Ok(usual)
                if extras.bootstrap.is_none() && usual > bootstrap::most_replicates(&model) =>
            {
                Err(NoReplicates::LargeModel)
            }
            other => other,
        };
        let resample =
            |count| self.resample(&mut model, &row_weights, count, extras.seed, progress);
        let bootstrap = replicates.ok().map(resample).transpose()?;
        let summarise = |(t, (shares, average)): (usize, &(Shares, Average))| {
            let (stage, own) = (&self.stages[t], &model.stages[t]);
            let mut summary = StageSummary::new(&self, t, own, shares, average, extras.delta);
            if bootstrap.is_some() {
                summary.undecided = Some(undecided::shares(
                    own,
                    &stage.rows,
                    &weights.future,
                    extras.level,
                    &grid,
                    progress,
                )?);
            }
            if let Some(delta) = extras.delta {
                let mut named = reference.iter();
                let reference =
                    named.find_map(|name| stage.arms.iter().position(|arm| arm == name));
                let effects = self.effects(
                    &model,
                    t,
                    &row_weights[t],
                    reference.unwrap_or(0),
                    delta,
                    extras.correlations,
                );
                (summary.effects, summary.heterogeneity) = (effects.table, effects.heterogeneity);
            }
            Ok(summary)
        };
        let stages = shares
            .iter()
            .rev()
            .enumerate()
            .map(summarise)
            .collect::<Result<_, Error>>()?;
        let is_weighted =
            self.plan.missing == Some(Missing::Weight) || !self.plan.follow_ups.is_empty();
        Ok(Analysis {
            model: model.without_replicates(),
            patients: weights
                .future
                .iter()
                .filter(|&&weight| weight > 0.0)
                .count(),
            enrolled: self.ids.len(),
            outcomes: self.outcomes.to_vec(),
            benefit_risk,
            early_end: self.plan.early_end,
            missing: self.plan.missing,
            empty_cells: self.trajectories.empty_cells.clone(),
            data: self.summary.clone(),
            curves,
            weights: is_weighted.then(|| WeightSummary::of(&self, &weights)),
            bootstrap,
            no_replicates: replicates.err(),
            level: extras.level,
            reference,
            delta: extras.delta,
            stages,
            grid,
            values,
        })
    }

    /// How many replicates to draw, given how many were asked for.
    fn replicates(&self, asked: Option<usize>) -> Result<Result<usize, NoReplicates>, Error> {
        let analysed =
            (0..self.ids.len()).filter(|&patient| self.trajectories.is_analysed(patient));
        Ok(match asked {
            None if analysed.count() > Extras::MOST_PATIENTS => Err(NoReplicates::ManyPatients),
            None => Ok(Extras::USUAL_REPLICATES),
            Some(0) => Err(NoReplicates::Declined),
            Some(count) => Ok(bootstrap::check_count(count).map(|()| count)?),
        })
    }

    /// The arms that these names or codes stand for.
    fn reference_arms(&self, named: &[String]) -> Result<Vec<String>, Error> {
        let mut arms = Vec::new();
        for name in named {
            let own = |stage: &Stage| {
                let arm = stage.synonyms.value(name);
                stage.arms.iter().find(|known| *known == arm).cloned()
            };
            let count = arms.len();
            arms.extend(self.stages.iter().filter_map(own));
            if arms.len() == count {
                let known = distinct(self.stages.iter().flat_map(|stage| &stage.arms));
                return Err(Error::UnknownValue {
                    stage: Some(1),
                    column: self.plan.stages[0].action.clone(),
                    value: name.clone(),
                    known: known.into_iter().map(str::to_owned).collect(),
                });
            }
        }
        Ok(arms)
    }
}
