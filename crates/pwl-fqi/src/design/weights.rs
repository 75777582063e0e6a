//! How much each patient counts, and so each row of each regression.

use super::Trial;
use crate::Error;
use crate::engine::Weights;

impl Trial {
    /// The weight of each patient in the trial itself.
    pub(crate) fn own_weights(&self) -> Result<Vec<f64>, Error> {
        Ok(self.of_analysed(match &self.observation {
            Some(observation) => observation.weights(&self.ids)?,
            None => vec![1.0; self.ids.len()],
        }))
    }

    /// The weight of each patient in a resample that holds them `counts` times.
    pub(crate) fn resampled_weights(&self, counts: &[f64]) -> Vec<f64> {
        self.of_analysed(match &self.observation {
            Some(observation) => observation.resampled_weights(counts),
            None => counts.to_vec(),
        })
    }

    /// The weights of each stage's rows, given those of the patients.
    pub(crate) fn row_weights(&self, by_patient: &[f64]) -> Vec<Weights> {
        let stages = self.stages.iter().map(|stage| &stage.rows.visits);
        let weights = stages.map(|visits| {
            visits
                .iter()
                .map(|visit| by_patient[visit.patient as usize])
        });
        weights
            .map(|weights| Weights::Common(weights.collect()))
            .collect()
    }

    fn of_analysed(&self, mut weights: Vec<f64>) -> Vec<f64> {
        for (patient, weight) in weights.iter_mut().enumerate() {
            if !self.courses.is_analysed(patient) {
                *weight = 0.0;
            }
        }
        weights
    }
}
