//! How much each patient counts, and so each row of each regression.

use std::convert::Infallible;

use super::Trial;
use super::follow_up::censoring::Censoring;
use super::missing::{Observation, SEPARATED, is_weighted};
use super::stage::Stage;
use crate::Error;
use crate::engine::Weights;

/// The weight of each patient in each regression.
#[derive(Debug, Clone)]
pub(crate) struct PatientWeights {
    /// For the regression of the future. Every analysed patient of the sample has some.
    pub(crate) future: Vec<f64>,
    /// For each outcome's own regression, where those differ. A patient who lacks it has none.
    pub(crate) outcomes: Option<[Vec<f64>; 2]>,
}

impl PatientWeights {
    pub(crate) fn of(&self, outcome: usize) -> &[f64] {
        self.outcomes
            .as_ref()
            .map_or(&self.future, |outcomes| &outcomes[outcome])
    }

    /// The same, with no weight for some patients.
    pub(crate) fn without(&self, patients: &[usize]) -> Self {
        let mut rest = self.clone();
        for weights in rest.concerning(None) {
            patients.iter().for_each(|&patient| weights[patient] = 0.0);
        }
        rest
    }

    /// The weights of one outcome, or of every regression.
    fn concerning(&mut self, outcome: Option<usize>) -> Vec<&mut Vec<f64>> {
        let Self { future, outcomes } = self;
        match outcome {
            Some(k) => vec![&mut outcomes.get_or_insert_with(|| [0, 1].map(|_| future.clone()))[k]],
            None => [future]
                .into_iter()
                .chain(outcomes.iter_mut().flatten())
                .collect(),
        }
    }
}

impl Trial {
    /// The patients that the weights stand for: the analysed, and those whom weights make up for.
    pub(crate) fn population(&self) -> Vec<usize> {
        let belongs = |&patient: &usize| {
            let trajectory = self.trajectories.patients[patient];
            let loss = trajectory.loss();
            loss.map_or(trajectory.reaches(0), |(_, cause)| {
                is_weighted(&self.plan, cause)
            })
        };
        (0..self.ids.len()).filter(belongs).collect()
    }

    /// The model of censoring, if it weights this outcome.
    pub(crate) fn censoring_of(&self, outcome: usize) -> Option<&Censoring> {
        self.censoring
            .as_ref()
            .filter(|_| self.trajectories.censors[outcome])
    }

    /// Refuses a column that the plan names for the weights, and that none of their models can use.
    pub(super) fn check_predictors(&self) -> Result<(), Error> {
        let of_censoring = self
            .censoring
            .iter()
            .map(|censoring| &censoring.summary.given);
        let given = self
            .observations
            .iter()
            .map(|observation| &observation.model.given);
        let given = Vec::from_iter(given.chain(of_censoring));
        let is_useless =
            |name: &&String| !given.is_empty() && !given.iter().any(|names| names.contains(name));
        match self.plan.weight_on.iter().flatten().find(is_useless) {
            Some(column) => Err(Error::UselessPredictor {
                column: column.clone(),
            }),
            None => Ok(()),
        }
    }

    /// The weight of each patient in the trial itself.
    ///
    /// A group in which nobody is lost has a chance of 1, which is harmless. A group in which
    /// everybody is lost has nobody to stand in for it, and is refused.
    pub(crate) fn own_weights(&self) -> Result<PatientWeights, Error> {
        self.weights(
            &vec![1.0; self.ids.len()],
            |observation, chances, converged| {
                let stage = observation.model.stage.number();
                if !converged {
                    return Err(Error::NotConverged {
                        of: "being observed",
                        stage,
                    });
                }
                let Some(row) = chances.iter().position(|&chance| chance < SEPARATED) else {
                    return Ok(());
                };
                Err(Error::Separation {
                    id: self.ids[observation.patients[row]].to_owned(),
                    stage,
                    given: observation.model.given.clone(),
                })
            },
        )
    }

    /// The weight of each patient in a resample that holds them `counts` times.
    ///
    /// With few losses, resamples often separate by chance. Their weights still have a limit, and
    /// discarding them would keep only a select set of replicates.
    pub(crate) fn resampled_weights(&self, counts: &[f64]) -> PatientWeights {
        let Ok(weights) = self.weights(counts, |_, _, _| Ok::<(), Infallible>(()));
        weights
    }

    /// The weights of each stage's rows, given those of the patients.
    pub(crate) fn row_weights(&self, by_patient: &PatientWeights) -> Vec<Weights> {
        let of_stage = |stage: &Stage| {
            let balancing = stage.balancing_weights(&by_patient.future);
            let weigh = |by_patient: &[f64]| -> Vec<f64> {
                let own = stage
                    .rows
                    .visits
                    .iter()
                    .map(|visit| by_patient[visit.patient as usize]);
                match &balancing {
                    None => own.collect(),
                    Some(balancing) => own.zip(balancing).map(|(a, b)| a * b).collect(),
                }
            };
            let future = weigh(&by_patient.future);
            match &by_patient.outcomes {
                None => Weights::Common(future),
                Some(outcomes) => Weights::Separate {
                    rewards: outcomes.each_ref().map(|weights| weigh(weights)),
                    future,
                },
            }
        };
        self.stages.iter().map(of_stage).collect()
    }

    /// Each patient's count, over their chance of being observed in a sample with those counts.
    /// `check` sees each model of being observed, its chances, and whether it converged.
    fn weights<E>(
        &self,
        counts: &[f64],
        check: impl Fn(&Observation, &[f64], bool) -> Result<(), E>,
    ) -> Result<PatientWeights, E> {
        let trajectories = &self.trajectories;
        let if_analysed = |(i, &count)| {
            if trajectories.is_analysed(i) {
                count
            } else {
                0.0
            }
        };
        let mut weights = PatientWeights {
            future: counts.iter().enumerate().map(if_analysed).collect(),
            outcomes: None,
        };
        for observation in &self.observations {
            let (chances, converged) = observation.chances(counts);
            check(observation, &chances, converged)?;
            for weights in weights.concerning(observation.outcome) {
                for (&patient, chance) in observation.patients.iter().zip(&chances) {
                    let lacks = trajectories.patients[patient]
                        .lacks
                        .map(|(k, _)| usize::from(k));
                    weights[patient] /= chance.max(SEPARATED);
                    if lacks.is_some() && lacks == observation.outcome {
                        weights[patient] = 0.0;
                    }
                }
            }
        }
        if let Some(censoring) = &self.censoring {
            let (chances, censors) = (censoring.uncensored(counts), trajectories.censors);
            for weights in weights.concerning((censors != [true; 2]).then_some(censors[1].into())) {
                let patients = trajectories.patients.iter().zip(&chances);
                for (weight, (trajectory, chance)) in weights.iter_mut().zip(patients) {
                    *weight *= f64::from(!trajectory.is_censored) / chance.max(SEPARATED);
                }
            }
        }
        Ok(weights)
    }
}

impl Stage {
    /// What makes every arm stand for the same patients, where their chances differed: each row's
    /// inverse chance, or its overlap weight. The mean is 1, as Firth's penalty needs.
    fn balancing_weights(&self, by_patient: &[f64]) -> Option<Vec<f64>> {
        let mut weights = match &self.chances {
            Some(chances) => chances.iter().map(|chance| chance.recip()).collect(),
            None => self.propensities(by_patient)?.overlap_weights(),
        };
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        Some(weights)
    }
}
