//! From a trial, through the engine, to a model.

use mdp_core::Progress;

use super::{FittedModel, Level, Method, StageModel, Stratum};
use crate::Error;
use crate::design::trajectories::{Ending, Trajectory};
use crate::design::{Stage, Trial};
use crate::engine::{Problem, QFunction, Rows, Weights};

impl Trial {
    /// Fits every stage's Q for every δ.
    ///
    /// # Errors
    /// When a logistic regression separates or does not converge, the fit passes a
    /// [limit](crate::limits), or `progress` stops it.
    pub fn fit(&self, progress: &Progress) -> Result<FittedModel, Error> {
        let weights = self.row_weights(&self.own_weights()?);
        self.fit_inspecting(self.problem(), &weights, progress, |_, _, _| Ok(()))
    }

    /// Fits this trial's `problem`, and shows `inspect` each stage's rows and Q, from the last back.
    pub(crate) fn fit_inspecting(
        &self,
        problem: Problem,
        weights: &[Weights],
        progress: &Progress,
        mut inspect: impl FnMut(usize, &Rows, &[QFunction]) -> Result<(), Error>,
    ) -> Result<FittedModel, Error> {
        let _span = tracing::info_span!("fit", stages = self.stages.len()).entered();
        let mut counts = Vec::from_iter(self.stages.iter().map(|stage| stage.counts.clone()));
        let fitted = problem.fit_inspecting(weights, progress, |t, rows, strata| {
            counts[t].add_thin(
                &self.stages[t].encoding,
                rows,
                &weights[t],
                self.clusters.as_ref(),
            );
            self.check_estimable(t, rows, strata)?;
            inspect(t, rows, strata)
        })?;
        let stage_model = |((stage, strata), counts): ((&Stage, Vec<QFunction>), _)| StageModel {
            arms: stage.arms.clone(),
            eligibility: stage.eligibility.clone(),
            encoding: stage.encoding.clone(),
            counts: Some(counts),
            spreads: None,
            drew_clusters: false,
            scale: self.scale,
            mixture: self.mixture.clone(),
            strata: strata
                .into_iter()
                .map(|q| Stratum {
                    q,
                    replicates: Vec::new(),
                })
                .collect(),
        };
        let is_finished = |patient: &Trajectory| matches!(patient.ending, Ending::Finished(1..));
        Ok(FittedModel {
            outcomes: self.outcomes.clone(),
            stages: self
                .stages
                .iter()
                .zip(fitted)
                .zip(counts)
                .map(stage_model)
                .collect(),
            replicates: 0,
            glossary: self.glossary.clone(),
            method: Method {
                target: self.target(),
                finished_early: self.summary.pays_by_stage
                    && self.trajectories.patients.iter().any(is_finished),
                level: Level::default(),
            },
        })
    }

    /// An earlier stage's target needs each patient's best Q here.
    fn check_estimable(&self, t: usize, rows: &Rows, strata: &[QFunction]) -> Result<(), Error> {
        if t == 0 || strata.iter().all(|q| q.redundancies.is_empty()) {
            return Ok(());
        }
        for (row, visit) in rows.visits.iter().enumerate() {
            let q = &strata[usize::from(visit.stratum)];
            if q.estimable(rows.x(row), visit.open, rows.resolution)
                .is_empty()
            {
                let id = self.ids[visit.patient as usize].to_owned();
                return Err(Error::NoArmLeft { id, stage: t + 1 });
            }
        }
        Ok(())
    }
}
