//! A fit together with the account of it that a trial's report needs.

mod shares;
mod stage;

use mdp_core::{Delta, Progress};
use serde::Serialize;

use self::shares::Shares;
pub use self::stage::{ArmSummary, Coefficient, DroppedColumn, FeatureSummary, StageSummary};
use crate::inference::bootstrap;
use crate::{
    EarlyEnd, EmptyCells, Endpoint, Error, FittedModel, LossModel, Missing, Resampling, Trial,
    Values,
};

const GRID_STEPS: usize = 100;

/// What to do beside the fit itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extras {
    /// Draw this many bootstrap replicates.
    pub bootstrap: Option<usize>,
    /// Estimate each outcome under each δ's policy.
    pub values: bool,
    /// List the coefficients at this δ.
    pub delta: Option<Delta>,
    /// The seed of the resamples and the folds.
    pub seed: u64,
}

/// A fitted model and the account of its fit. Only the account is serialised.
#[derive(Debug, Clone, Serialize)]
pub struct Analysis {
    /// The model.
    #[serde(skip)]
    pub model: FittedModel,
    /// Patients who were analysed.
    pub patients: usize,
    /// Patients in the trial.
    pub enrolled: usize,
    /// The two outcomes.
    pub outcomes: [Endpoint; 2],
    /// What an early end meant, unless a column said otherwise.
    pub early_end: Option<EarlyEnd>,
    /// What was done about dropouts and empty cells.
    pub missing: Option<Missing>,
    /// The empty cells.
    pub empty_cells: Vec<EmptyCells>,
    /// The weights, with [`Missing::Weight`].
    pub weights: Option<Weights>,
    /// The bootstrap, if there was one.
    pub bootstrap: Option<Resampling>,
    /// The δ of the stages' coefficients, if they were asked for.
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
pub struct Weights {
    /// The smallest.
    pub min: f64,
    /// The largest.
    pub max: f64,
    /// `(Σ w)² / Σ w²`: as many patients of equal weight would be as precise.
    pub effective_patients: f64,
    /// The logistic models behind them.
    pub models: Vec<LossModel>,
}

impl Trial {
    /// Fits the trial, and reports who was analysed, what could be estimated and which arms are best.
    /// It takes the trial, to free each stage's rows as the model grows.
    ///
    /// # Errors
    /// As [`Trial::fit`] and [`Trial::bootstrap`].
    pub fn analyse(mut self, extras: Extras, progress: &Progress) -> Result<Analysis, Error> {
        extras.bootstrap.map_or(Ok(()), bootstrap::check_count)?;
        // The folds' fits come first, so that they are gone before the model takes its memory.
        let values = extras
            .values
            .then(|| self.values(extras.seed, progress))
            .transpose()?;
        let (weights, grid) = (self.own_weights()?, self.scale.grid(GRID_STEPS));
        let (row_weights, mut shares) = (self.row_weights(&weights), Vec::new());
        let problem = match extras.bootstrap {
            None => self.take_problem(),
            Some(_) => self.problem(),
        };
        let mut model =
            self.fit_inspecting(problem, &row_weights, progress, |_, rows, strata| {
                shares.push(Shares::count(
                    &self, rows, strata, &weights, &grid, progress,
                )?);
                Ok(())
            })?;
        let resample =
            |replicates| self.resample(&mut model, &row_weights, replicates, extras.seed, progress);
        let bootstrap = extras.bootstrap.map(resample).transpose()?;
        let summarise =
            |(t, shares)| StageSummary::new(&self, t, &model.stages[t], shares, extras.delta);
        let stages = shares.iter().rev().enumerate().map(summarise).collect();
        let used = || weights.iter().copied().filter(|&weight| weight > 0.0);
        Ok(Analysis {
            model,
            patients: used().count(),
            enrolled: self.ids.len(),
            outcomes: self.plan.outcomes.clone(),
            early_end: self.plan.early_end,
            missing: self.plan.missing,
            empty_cells: self.courses.empty_cells.clone(),
            weights: self.observation.as_ref().map(|observation| Weights {
                min: used().fold(f64::INFINITY, f64::min),
                max: used().fold(0.0, f64::max),
                effective_patients: used().sum::<f64>().powi(2)
                    / used().map(|weight| weight * weight).sum::<f64>(),
                models: observation.models(),
            }),
            bootstrap,
            delta: extras.delta,
            stages,
            grid,
            values,
        })
    }
}
