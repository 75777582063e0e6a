//! What every estimate of a regime's value rests on.

use rayon::prelude::*;

use super::chances::{Cells, Received};
use super::observed::Observed;
use super::regime::Availability;
use crate::Trial;
use crate::design::scale::Scale;
use crate::design::{Onward, PatientWeights};
use crate::engine::QFunctions;

/// A trial's patients: how much each counts, which arms they had a chance of, and how they fared.
pub(super) struct Evidence<'a> {
    pub(super) trial: &'a Trial,
    pub(super) weights: &'a PatientWeights,
    /// By patient, the way to their first decision.
    pub(super) entries: Vec<Onward<'a>>,
    /// By outcome.
    pub(super) observed: Vec<Observed>,
    pub(super) available: Availability,
    /// By stage.
    pub(super) chances: Vec<Received>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(trial: &'a Trial, weights: &'a PatientWeights) -> Self {
        let entries = Vec::from_iter(trial.entries());
        let of_stage = |t: usize| {
            let (stage, cells) = (&trial.stages[t], Cells::new(trial, t));
            let fitted = stage.propensities(&weights.future);
            let chances = match &fitted {
                Some(fitted) => Received::fitted(fitted),
                None => Received::randomised(stage, &cells, weights),
            };
            (Availability::at(stage, &cells, fitted.as_ref()), chances)
        };
        let of_outcome = |k| Observed::new(trial, &entries, weights, k);
        let (observed, (available, chances)) = rayon::join(
            || {
                (0..trial.outcomes.len())
                    .into_par_iter()
                    .map(of_outcome)
                    .collect()
            },
            || {
                (0..trial.stages.len())
                    .into_par_iter()
                    .map(of_stage)
                    .unzip()
            },
        );
        Self {
            trial,
            weights,
            entries,
            observed,
            available: Availability(available),
            chances,
        }
    }

    /// The same, with no arm available whose Q cannot be estimated.
    pub(super) fn only_estimable(mut self, fitted: &QFunctions) -> Self {
        self.available.keep_estimable(self.trial, fitted);
        self
    }

    pub(super) fn outcomes(&self) -> usize {
        self.observed.len()
    }

    /// The spread between patients of the reward at each end of δ, to a power of two.
    pub(super) fn spread(&self) -> Scale {
        let mixture = &self.trial.mixture;
        // The factor rounds to the nearest power, and keeps a deviation of just ½ off the boundary.
        let deviation = |(k, own): (usize, &Observed)| 1.4 * own.deviation * mixture.size(k);
        mixture.scale_of(&Vec::from_iter(
            self.observed.iter().enumerate().map(deviation),
        ))
    }
}
