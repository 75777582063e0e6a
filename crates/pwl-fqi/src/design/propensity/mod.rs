//! The propensity score: each patient's chance of each arm, where the arms were not randomised.
//!
//! Dynamic weighted least squares (Wallace and Moodie, 2015) weights a row by `(1/p_a) / Σ_k (1/p_k)`,
//! over the patient's open arms. Every arm then stands for the same patients. So the differences
//! between arms are right if either these chances are, or the part of Q that the arms share is.

mod diagnostics;
mod scores;

pub use self::diagnostics::{ArmOverlap, PropensitySummary, TermBalance};
pub(crate) use self::scores::Scores;
use super::Trial;
use super::assembly::Checked;
use super::encoding::check_coefficients;
use super::stage::{Propensity, Stage};
use crate::engine::regression::logistic::{Cases, Logistic};
use crate::engine::{ArmSet, Rows};
use crate::{Encoding, Error, QModel, limits};

/// Keeps the inverse of a chance finite where a resample's arms are separated.
const LEAST_CHANCE: f64 = 1e-12;

/// Each row's chance of each arm.
pub(crate) struct Chances<'a> {
    rows: &'a Rows,
    by_row: Vec<f64>,
    converged: bool,
}

impl Checked<'_> {
    /// The model of a stage whose analysed patients are `rows`, if the plan has one.
    pub(super) fn propensity(
        &self,
        stage: usize,
        rows: &[u32],
        arms: usize,
    ) -> Result<Option<Propensity>, Error> {
        let Some(terms) = &self.plan.stages[stage].propensity else {
            return Ok(None);
        };
        let model = QModel::Regression {
            main: Vec::new(),
            contrast: terms.clone(),
        };
        let mut encoding = Encoding::learn(self.plan, &model, self.patients, stage, rows)?;
        check_coefficients(arms * encoding.width(), stage)?;
        let what = || {
            format!(
                "patients times columns of the propensity at stage {}",
                stage + 1
            )
        };
        Error::check_limit(
            rows.len() * encoding.width(),
            limits::DESIGN_CELLS,
            what,
            "use fewer terms, or merge levels",
        )?;
        let mut x = self.regressors(&encoding, stage, rows)?;
        encoding.standardise(&mut x);
        Ok(Some(Propensity {
            encoding,
            x,
            own: None,
        }))
    }
}

impl Stage {
    /// Shows `work` the cases of the stage's propensity model, if it has one, and their fit with
    /// these patients' weights.
    fn with_propensity<T>(
        &self,
        by_patient: &[f64],
        work: impl FnOnce(&Cases, &Logistic) -> T,
    ) -> Option<T> {
        let Propensity { encoding, x, own } = self.propensity.as_ref()?;
        let visits = || self.rows.visits.iter();
        let cases = Cases {
            x,
            width: encoding.width(),
            classes: self.rows.arms,
            observed: &Vec::from_iter(visits().map(|visit| visit.arm)),
            open: Some(&Vec::from_iter(visits().map(|visit| visit.open))),
            weights: &Vec::from_iter(visits().map(|visit| by_patient[visit.patient as usize])),
        };
        Some(match own {
            Some((weights, fit)) if weights == cases.weights => work(&cases, fit),
            _ => work(&cases, &cases.fit()),
        })
    }

    /// The chances by that model.
    pub(crate) fn propensities(&self, by_patient: &[f64]) -> Option<Chances<'_>> {
        let rows = &self.rows;
        self.with_propensity(by_patient, |cases, fit| {
            let mut by_row = vec![0.0; rows.visits.len() * rows.arms];
            let each_row = cases.x.chunks_exact(cases.width).zip(&rows.visits);
            for ((x, visit), chances) in each_row.zip(by_row.chunks_exact_mut(rows.arms)) {
                fit.chances(x, visit.open, chances);
            }
            Chances {
                rows,
                by_row,
                converged: fit.converged,
            }
        })
    }
}

impl Chances<'_> {
    pub(super) fn of(&self, row: usize, arm: usize) -> f64 {
        self.by_row[row * self.rows.arms + arm].max(LEAST_CHANCE)
    }

    /// What a weighted mean divides by: each row's chance of the arm received, raised to
    /// [`limits::RARE_CHANCE`] so that one unlikely treatment cannot swamp the mean.
    pub(crate) fn floored(&self) -> Vec<f64> {
        let floored = self.received().map(|own| own.max(limits::RARE_CHANCE));
        floored.collect()
    }

    /// Each row's chance of the arm received.
    pub(super) fn received(&self) -> impl Iterator<Item = f64> {
        let visits = self.rows.visits.iter().enumerate();
        visits.map(|(row, visit)| self.of(row, visit.arm.into()))
    }

    /// Each row's overlap weight, which for two arms is the chance of the other one.
    pub(super) fn overlap_weights(&self) -> Vec<f64> {
        let weight = |(row, own): (usize, f64)| {
            let open = self.rows.visits[row].open.iter();
            own.recip() / open.map(|arm| self.of(row, arm).recip()).sum::<f64>()
        };
        self.received().enumerate().map(weight).collect()
    }

    /// The open arms of which a row's chance is under [`limits::RARE_CHANCE`].
    pub(crate) fn rare(&self, row: usize) -> ArmSet {
        let open = self.rows.visits[row].open;
        open.filter(|arm| self.of(row, arm) < limits::RARE_CHANCE)
    }
}

impl Trial {
    /// Fits each propensity model to the whole trial, checks it, and adds its account to the summary.
    pub(super) fn check_propensities(&mut self) -> Result<(), Error> {
        if !self.plan.is_observational() {
            return Ok(());
        }
        let weights = self.own_weights()?.future;
        for (t, stage) in self.stages.iter_mut().enumerate() {
            let own =
                stage.with_propensity(&weights, |cases, fit| (cases.weights.to_vec(), fit.clone()));
            if let Some(model) = &mut stage.propensity {
                model.own = own;
            }
            let Some((model, chances)) =
                stage.propensity.as_ref().zip(stage.propensities(&weights))
            else {
                continue;
            };
            chances.check_positivity(t, &stage.rows, &stage.arms)?;
            if !chances.converged {
                return Err(Error::NotConverged {
                    of: "the arm received".into(),
                    stage: t + 1,
                });
            }
            self.summary.assignment[t].propensity =
                Some(PropensitySummary::new(stage, model, &chances, &weights));
        }
        Ok(())
    }
}
