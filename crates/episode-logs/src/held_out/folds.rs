//! Patients dealt into folds, each scored by the policies of the other four.

use mdp_core::{NameIndex, Progress, RowSums, Start, StateId};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use sparse_rewards::{Model, Settings, StartSource, solve_designs};

use super::score::Scorer;
use super::totals::Totals;
use super::{FOLDS, OrWithheld};
use crate::estimate::Fit;
use crate::tally::Tally;
use crate::{Error, Estimate};

/// One policy of one fold, and the scores of that fold's patients, in the order of their numbers.
#[derive(Clone)]
pub(super) struct Scored {
    pub actions: Vec<Option<u32>>,
    totals: Vec<Totals>,
}

pub(super) struct Folds<'a> {
    tally: &'a Tally<'a>,
    estimate: &'a Estimate,
    settings: &'a Settings,
    /// By patient.
    fold_of: Vec<usize>,
    progress: &'a Progress,
}

impl<'a> Folds<'a> {
    pub fn deal(
        tally: &'a Tally,
        estimate: &'a Estimate,
        settings: &'a Settings,
        seed: u64,
        progress: &'a Progress,
    ) -> Self {
        let patients = 0..tally.log.patient_count();
        let mut fold_of: Vec<usize> = patients.map(|patient| patient % FOLDS).collect();
        fold_of.shuffle(&mut Pcg64::seed_from_u64(seed));
        Self {
            tally,
            estimate,
            settings,
            fold_of,
            progress,
        }
    }

    /// By fold and policy. A fold that cannot be solved withholds the estimates, but not the audit.
    pub fn score_all(&self, policies: usize) -> Result<Vec<Vec<OrWithheld<Scored>>>, Error> {
        let withhold = |reason: String| vec![Err(reason); policies];
        if self.settings.horizon.is_some() {
            return Ok(vec![withhold(
                "under a horizon the policy depends on time, which the weights do not".to_owned(),
            )]);
        }
        let score = |fold| match self.score(fold) {
            Err(error) if !error.is_stopped() => Ok(withhold(format!(
                "without one fold of the patients, {error}"
            ))),
            scored => scored,
        };
        (0..FOLDS).into_par_iter().map(score).collect()
    }

    /// Each design's policy, then the clinicians'.
    fn score(&self, fold: usize) -> Result<Vec<OrWithheld<Scored>>, Error> {
        let (log, progress) = (self.tally.log, self.progress);
        let copies = |patient| u32::from(self.fold_of[patient] != fold);
        let fit = Fit::new(
            self.tally,
            &copies,
            self.estimate.coverage.estimator,
            progress,
        )?;
        let start = self.given_start(&fit)?;
        let solved = solve_designs(&fit.model, self.settings, progress)?;
        let logged = Fit::logged_pairs(&fit.model.mdp);
        let score = |actions| {
            let scorer = match Scorer::new(&fit, actions, start.as_ref(), progress)? {
                Ok(scorer) => scorer,
                Err(reason) => return Ok(Err(reason)),
            };
            let mut totals = vec![Totals::default(); self.fold_of.len()];
            for (stay, &patient) in log.patient_of.iter().enumerate() {
                if self.fold_of[patient as usize] == fold {
                    totals[patient as usize] += scorer.score(log, stay);
                }
            }
            let held = totals
                .into_iter()
                .zip(&self.fold_of)
                .filter(|&(_, &of)| of == fold);
            Ok(Ok(Scored {
                actions: scorer.actions(),
                totals: held.map(|(totals, _)| totals).collect(),
            }))
        };
        solved
            .iter()
            .map(|(_, solution)| &solution.actions[..])
            .chain([&logged[..]])
            .map(score)
            .collect()
    }

    /// The start that the user chose in place of the log's own, on a fold's states.
    fn given_start(&self, fit: &Fit) -> Result<Option<Start>, Error> {
        let Model {
            mdp,
            start,
            start_source,
            ..
        } = &self.estimate.model;
        if *start_source == StartSource::Model {
            return Ok(None);
        }
        let known: NameIndex = fit.model.mdp.state_names().iter().collect();
        let chances = mdp
            .live_states()
            .zip(start.chances())
            .filter(|&(_, &chance)| chance > 0.0)
            .map(|(state, &chance)| {
                let name = mdp.name(state);
                let found = known
                    .find(name)
                    .ok_or_else(|| Error::UnseenStart(name.to_owned()))?;
                Ok((StateId::new(found as usize), chance))
            });
        let chances = chances.collect::<Result<Vec<_>, Error>>()?;
        Ok(Some(Start::new(
            &fit.model.mdp,
            chances,
            RowSums::Normalize,
        )?))
    }

    /// One policy's totals for every patient, each from the fold that held them out.
    pub fn join(
        &self,
        scored: &[Vec<OrWithheld<Scored>>],
        policy: usize,
    ) -> OrWithheld<Vec<Totals>> {
        let folds = scored.iter().map(|fold| {
            fold[policy]
                .as_ref()
                .map(|scored| scored.totals.iter().copied())
        });
        let mut folds = folds.collect::<Result<Vec<_>, _>>()?;
        Ok(self
            .fold_of
            .iter()
            .flat_map(|&fold| folds[fold].next())
            .collect())
    }
}
