//! What fitting the propensity does to an estimate that divides by it.
//!
//! Let `ψ_i` be a patient's influence as if the chances were known, `s_i` the derivative of the log
//! of their chance, and `I` the information. The estimate moves with the coefficients by `−Σ ψ_j·s_j`,
//! and they move with the patient by `I⁻¹·w_i·s_i`. So the influence loses its projection on the
//! scores (Lunceford and Davidian, 2004). As in a jackknife, a unit's own patients are left out of
//! that sum, or else a heavy weight would cancel its own error.
//!
//! Where the chances of several stages multiply, the weights have so heavy a tail that most samples
//! understate the error. The projection would then claim effects that are not there, and is left out.

use crate::Trial;
use crate::engine::Rows;
use crate::engine::vector::{add_scaled, dot};

/// The scores of one stage's propensity model.
pub(crate) struct Scores<'a> {
    pub(crate) stage: usize,
    trial: &'a Trial,
    rows: &'a Rows,
    /// By patient.
    weights: &'a [f64],
    /// By row, in coordinates in which the information is the identity.
    by_row: Vec<f64>,
}

impl Trial {
    /// Those of the only stage that has a propensity model, fitted with these patients' `weights`.
    pub(crate) fn propensity_scores<'a>(&'a self, weights: &'a [f64]) -> Option<Scores<'a>> {
        let mut modelled =
            (self.stages.iter().enumerate()).filter(|(_, stage)| stage.propensity.is_some());
        let (t, stage) = modelled.next().filter(|_| modelled.next().is_none())?;
        let by_row = stage.with_propensity(weights, |cases, fit| cases.standardised_scores(fit))?;
        let rows = &stage.rows;
        (!by_row.is_empty()).then_some(Scores {
            stage: t,
            trial: self,
            rows,
            weights,
            by_row,
        })
    }
}

impl Scores<'_> {
    /// Adds to each patient's influence on an estimate. `divided` has each row whose chance the
    /// estimate divides by, with its `ψ`.
    pub(crate) fn add_influence(
        &self,
        divided: impl Iterator<Item = (usize, f64)>,
        by_patient: &mut [f64],
    ) {
        let (visits, size) = (
            &self.rows.visits,
            self.by_row.len() / self.rows.visits.len(),
        );
        let score = |row: usize| &self.by_row[row * size..][..size];
        let clusters = self.trial.clusters.as_ref();
        let (mut slope, mut of_clusters) = (
            vec![0.0; size],
            vec![0.0; size * clusters.map_or(0, |all| all.count())],
        );
        for (row, influence) in divided {
            let patient = visits[row].patient as usize;
            add_scaled(&mut slope, influence, score(row));
            match clusters {
                Some(all) => add_scaled(
                    &mut of_clusters[all.of(patient) * size..],
                    influence,
                    score(row),
                ),
                None => {
                    by_patient[patient] +=
                        self.weights[patient] * influence * dot(score(row), score(row))
                }
            }
        }
        for (row, visit) in visits.iter().enumerate() {
            let patient = visit.patient as usize;
            let own = clusters.map_or(0.0, |all| {
                dot(&of_clusters[all.of(patient) * size..], score(row))
            });
            by_patient[patient] -= self.weights[patient] * (dot(&slope, score(row)) - own);
        }
    }
}
