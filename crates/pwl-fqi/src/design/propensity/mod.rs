//! The propensity score: each patient's chance of each arm, where the arms were not randomised.
//!
//! Dynamic weighted least squares (Wallace and Moodie, 2015) weights a row by `(1/p_a) / Σ_k (1/p_k)`,
//! over the patient's open arms. Every arm then stands for the same patients. So the differences
//! between arms are right if either these chances are, or the part of Q that the arms share is.

mod diagnostics;

pub use self::diagnostics::{ArmOverlap, PropensitySummary, TermBalance};
use super::Trial;
use super::assembly::Checked;
use super::encoding::check_coefficients;
use super::stage::{Propensity, Stage};
use crate::engine::regression::logistic::Cases;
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
        Ok(Some(Propensity { encoding, x }))
    }
}

impl Stage {
    /// The chances by the stage's propensity model, if it has one, fitted with these patients' weights.
    pub(crate) fn propensities(&self, by_patient: &[f64]) -> Option<Chances<'_>> {
        let (Propensity { encoding, x }, rows) = (self.propensity.as_ref()?, &self.rows);
        let visits = || rows.visits.iter();
        let open: Vec<ArmSet> = visits().map(|visit| visit.open).collect();
        let cases = Cases {
            x,
            width: encoding.width(),
            classes: rows.arms,
            observed: &Vec::from_iter(visits().map(|visit| visit.arm)),
            open: Some(&open),
            weights: &Vec::from_iter(visits().map(|visit| by_patient[visit.patient as usize])),
        };
        let (fit, mut by_row) = (cases.fit(), vec![0.0; open.len() * rows.arms]);
        for ((x, &open), chances) in x
            .chunks_exact(cases.width)
            .zip(&open)
            .zip(by_row.chunks_exact_mut(rows.arms))
        {
            fit.chances(x, open, chances);
        }
        Some(Chances {
            rows,
            by_row,
            converged: fit.converged,
        })
    }
}

impl Chances<'_> {
    pub(super) fn of(&self, row: usize, arm: usize) -> f64 {
        self.by_row[row * self.rows.arms + arm].max(LEAST_CHANCE)
    }

    /// Each row's chance of the arm received.
    pub(crate) fn received(&self) -> impl Iterator<Item = f64> {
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
        for (t, stage) in self.stages.iter().enumerate() {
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
