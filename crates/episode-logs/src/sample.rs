//! The model of some of the patients, in states that were learned from them alone.

use mdp_core::{NameIndex, Progress, RowSums, Start};
use sparse_rewards::{Model, StartSource};

use crate::Error;
use crate::estimate::{Estimator, Fit};
use crate::features::{Cohort, Discretisation};
use crate::log::Log;
use crate::tally::Tally;
use crate::target::{Followed, TargetPolicy};

/// Makes the models of folds and of resamples.
pub(crate) struct Sampler<'a> {
    tally: Tally<'a>,
    pub cohort: Option<&'a Cohort>,
    estimator: Estimator,
    /// By the log's state: the start that the user chose in place of the log's own.
    given_start: Option<Vec<f64>>,
    pub progress: &'a Progress,
}

/// What some patients teach.
pub(crate) struct Sample<'a> {
    /// All the stays, and not only theirs.
    pub log: &'a Log,
    pub learned: &'a Discretisation,
    /// Its start is that of their stays.
    pub fit: &'a Fit,
    /// By patient: how many times they count.
    pub copies: &'a [u32],
    given_start: Option<&'a [f64]>,
}

impl<'a> Sampler<'a> {
    /// `model` was estimated from all of `log`, which `cohort`, if any, was discretised into.
    pub fn new(
        log: &'a Log,
        model: &Model,
        cohort: Option<&'a Cohort>,
        estimator: Estimator,
        progress: &'a Progress,
    ) -> Self {
        let by_logged_state = || {
            let known: NameIndex = model.mdp.state_names().iter().collect();
            let chance = |name| {
                known
                    .find(name)
                    .map_or(0.0, |state| model.start.chances()[state as usize])
            };
            log.states().iter().map(chance).collect()
        };
        Self {
            tally: Tally::new(log),
            cohort,
            estimator,
            given_start: (model.start_source != StartSource::Model).then(by_logged_state),
            progress,
        }
    }

    pub fn log(&self) -> &'a Log {
        self.tally.log
    }

    /// Whether each sample has states of its own.
    pub fn learns_states(&self) -> bool {
        self.cohort.is_some_and(Cohort::learns_states)
    }

    pub fn has_given_start(&self) -> bool {
        self.given_start.is_some()
    }

    /// Does `work` on the sample that holds each patient as many times as `copies` says.
    pub fn with<T>(
        &self,
        copies: &[u32],
        seed: u64,
        work: impl FnOnce(&Sample) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match self.cohort {
            Some(cohort) if !cohort.learns_states() => {
                self.run(&self.tally, &cohort.without_states(), copies, work)
            }
            Some(cohort) => {
                let (learned, log) = cohort.learn(copies, seed, self.progress)?;
                self.run(&Tally::new(&log), &learned, copies, work)
            }
            None => self.run(&self.tally, &Discretisation::default(), copies, work),
        }
    }

    /// Does `work` on the sample of all patients, from whom the log's own states were `learned`.
    pub fn with_everybody<T>(
        &self,
        learned: &Discretisation,
        work: impl FnOnce(&Sample) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.run(
            &self.tally,
            learned,
            &vec![1; self.log().patient_count()],
            work,
        )
    }

    fn run<T>(
        &self,
        tally: &Tally,
        learned: &Discretisation,
        copies: &[u32],
        work: impl FnOnce(&Sample) -> Result<T, Error>,
    ) -> Result<T, Error> {
        work(&Sample {
            log: tally.log,
            learned,
            fit: &Fit::new(tally, copies, self.estimator, self.progress)?,
            copies,
            given_start: self.given_start.as_deref(),
        })
    }
}

impl Sample<'_> {
    /// The start that the user chose, if any, on this sample's states.
    pub fn given_start(&self) -> Result<Option<Start>, Error> {
        let Some(chances) = self.given_start else {
            return Ok(None);
        };
        let starts = chances
            .iter()
            .enumerate()
            .filter(|&(_, &chance)| chance > 0.0);
        let starts = starts.map(|(state, &chance)| {
            let unseen = || Error::UnseenStart(self.log.states()[state].to_owned());
            Ok((self.fit.ids[state].ok_or_else(unseen)?, chance))
        });
        let starts = starts.collect::<Result<Vec<_>, Error>>()?;
        Ok(Some(Start::new(
            &self.fit.model.mdp,
            starts,
            RowSums::Normalize,
        )?))
    }

    /// The sample's model, with the start that the user chose, if any.
    pub fn model(&self) -> Result<Model, Error> {
        let mut model = self.fit.model.clone();
        if let Some(start) = self.given_start()? {
            (model.start, model.start_source) = (start, StartSource::Given);
        }
        Ok(model)
    }

    /// Does `work` on a target policy, and on this sample in states that decide what it does.
    pub fn with_target<T>(
        &self,
        target: &TargetPolicy,
        progress: &Progress,
        work: impl FnOnce(&Sample, Followed) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let requests = target.requests(self.log, self.learned);
        let Some((log, origins)) = &requests.split else {
            return work(self, requests.follow(self.log, self.fit)?);
        };
        let fit = &Fit::new(
            &Tally::new(log),
            self.copies,
            self.fit.coverage.estimator,
            progress,
        )?;
        // A state's chance of being the start is shared among its parts as its rows are.
        self.given_start()?;
        let rows = |fit: &Fit, state: usize| {
            fit.ids[state].map(|id| fit.rows_per_stay[fit.logged_pair(id).index()])
        };
        let shared = |chances: &[f64]| -> Vec<f64> {
            let share = |(part, &origin): (usize, &u32)| {
                let rows = rows(fit, part).zip(rows(self.fit, origin as usize));
                rows.map_or(0.0, |(own, all)| chances[origin as usize] * own / all)
            };
            origins.iter().enumerate().map(share).collect()
        };
        let given_start = self.given_start.map(shared);
        let split = Sample {
            log,
            fit,
            given_start: given_start.as_deref(),
            ..*self
        };
        work(&split, requests.follow(log, fit)?)
    }
}
