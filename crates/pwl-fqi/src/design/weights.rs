//! How much each patient counts, and so each row of each regression.

use std::collections::BTreeMap;
use std::convert::Infallible;

use super::Trial;
use super::follow_up::censoring::Censoring;
use super::missing::{Observation, SEPARATED, is_weighted};
use super::stage::Stage;
use crate::Error;
use crate::engine::{OutcomeSet, Weights};

/// The weight of each patient in each regression.
#[derive(Debug, Clone)]
pub(crate) struct PatientWeights {
    /// For the regression of the future. Every analysed patient of the sample has some.
    pub(crate) future: Vec<f64>,
    /// For each outcome's own regression, where those differ. A patient who lacks it has none.
    pub(crate) outcomes: Option<Vec<Vec<f64>>>,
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
        for weights in rest.each() {
            patients.iter().for_each(|&patient| weights[patient] = 0.0);
        }
        rest
    }

    /// The weights of every regression.
    fn each(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        [&mut self.future]
            .into_iter()
            .chain(self.outcomes.iter_mut().flatten())
    }

    /// The weights of each of so many outcomes, which from now on may differ.
    fn apart(&mut self, count: usize) -> &mut [Vec<f64>] {
        let Self { future, outcomes } = self;
        outcomes.get_or_insert_with(|| vec![future.clone(); count])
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

    /// The model of censoring that weights this outcome, if any does.
    pub(crate) fn censoring_of(&self, outcome: usize) -> Option<&Censoring> {
        (self.censoring.iter()).find(|model| model.outcomes.contains(outcome))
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
                        of: "being observed".into(),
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
        let stages = 0..self.stages.len();
        stages.map(|t| self.stage_weights(t, by_patient)).collect()
    }

    /// The same for one stage.
    pub(crate) fn stage_weights(&self, t: usize, by_patient: &PatientWeights) -> Weights {
        let stage = &self.stages[t];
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
                rewards: outcomes.iter().map(|weights| weigh(weights)).collect(),
                future,
            },
        }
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
        let count = self.outcomes.len();
        // By pattern and patient, how many they stand for: themselves, and some with that pattern.
        let mut stand_ins: BTreeMap<OutcomeSet, Vec<f64>> = BTreeMap::new();
        for observation in &self.observations {
            let (chances, converged) = observation.chances(counts);
            check(observation, &chances, converged)?;
            let own = match observation.pattern {
                None => &mut weights.future,
                Some(pattern) => {
                    (stand_ins.entry(pattern)).or_insert_with(|| vec![1.0; counts.len()])
                }
            };
            for (&patient, chance) in observation.patients.iter().zip(&chances) {
                own[patient] /= chance.max(SEPARATED);
            }
        }
        for k in 0..count {
            let patterns = stand_ins.iter().filter(|(pattern, _)| pattern.contains(k));
            let patterns = Vec::from_iter(patterns.map(|(_, factors)| factors));
            if !patterns.is_empty() {
                for (i, weight) in weights.apart(count)[k].iter_mut().enumerate() {
                    *weight *= 1.0 + patterns.iter().map(|factors| factors[i] - 1.0).sum::<f64>();
                }
            }
        }
        for (&patient, (pattern, _)) in trajectories.gaps.iter().flat_map(|it| &it.lacking) {
            pattern
                .iter()
                .for_each(|k| weights.apart(count)[k][patient] = 0.0);
        }
        for censoring in &self.censoring {
            let factors = censoring.weights(counts);
            let censor = |weights: &mut Vec<f64>| {
                (weights.iter_mut().zip(&factors)).for_each(|(weight, factor)| *weight *= factor);
            };
            match trajectories.censors_all {
                true => weights.each().for_each(censor),
                false => {
                    (censoring.outcomes.iter()).for_each(|k| censor(&mut weights.apart(count)[k]))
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
