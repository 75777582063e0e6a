//! Cross-fitting: patients are dealt into folds, and each is scored by the policies of the others.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::adjusted::Regressions;
use super::deal::{FOLDS, Fold, deals};
use super::score::Scorer;
use super::scores::{Scores, StayScore};
use crate::Error;
use crate::features::Discretisation;
use crate::rule::Rule;
use crate::sample::{Sample, Sampler};
use crate::target::TargetPolicy;

/// Under a horizon, the most steps times states that a policy's values may take up.
const MOST_CELLS: usize = 10_000_000;

/// A result, or why it is withheld.
pub(super) type OrWithheld<T> = Result<T, String>;

type Learn<'a> = dyn Fn(&Sample) -> Result<Vec<(String, Rule)>, Error> + Sync + 'a;

/// A way to learn some policies from the training folds.
pub(crate) struct Learner<'a> {
    /// The policies that it should give.
    pub names: Vec<String>,
    pub learn: Box<Learn<'a>>,
}

/// The policies to evaluate: each learner's, then the target, then the clinicians'.
pub(crate) struct Candidates<'a> {
    pub learners: Vec<Learner<'a>>,
    pub target: Option<&'a TargetPolicy>,
}

impl Candidates<'_> {
    pub(super) fn count(&self) -> usize {
        let learned: usize = self
            .learners
            .iter()
            .map(|learner| learner.names.len())
            .sum();
        learned + usize::from(self.target.is_some()) + 1
    }
}

pub(super) struct CrossFit {
    /// By policy and repeat.
    pub scores: Vec<OrWithheld<Vec<Scores>>>,
    /// What each fold of each repeat learned, in the order of [`Scores::actions`].
    pub discretisations: Vec<Discretisation>,
    /// The feature and the spread of each coordinate that is adjusted for.
    pub coordinates: Vec<(String, f64)>,
}

/// Scores every stay under every candidate, within `horizon` if there is one. A policy that some fold
/// cannot learn or follow is withheld, and is no error.
pub(super) fn cross_fit(
    sampler: &Sampler,
    candidates: &Candidates,
    horizon: Option<usize>,
    seed: u64,
) -> Result<CrossFit, Error> {
    let (log, deals) = (sampler.log(), deals(sampler, seed));
    let (repeats, done) = (deals.len(), AtomicUsize::new(0));
    let observed = Scores::observed(log, horizon).filter(|_| !sampler.has_given_start());
    let regressions = Regressions::new(sampler, horizon, seed)?;
    let mut found = CrossFit {
        scores: vec![Ok(Vec::new()); candidates.count()],
        discretisations: Vec::new(),
        coordinates: regressions
            .as_ref()
            .map(|found| found.history.coordinates.clone())
            .unwrap_or_default(),
    };
    for folds in deals {
        let score = |fold: &Fold| {
            let scoring = Scoring {
                fold,
                regressions: regressions.as_ref(),
                sampler,
                candidates,
                horizon,
                observes_clinicians: observed.is_some(),
            };
            let scored = scoring.score()?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            sampler
                .progress
                .advance("scoring held-out stays", done, repeats * FOLDS)?;
            Ok((scored.0, scored.1.into_iter()))
        };
        let scored = folds
            .par_iter()
            .map(score)
            .collect::<Result<Vec<_>, Error>>()?;
        let (learned, mut by_fold): (Vec<_>, Vec<_>) = scored.into_iter().unzip();
        found.discretisations.extend(learned);
        for repeats in &mut found.scores {
            let by_fold: Vec<_> = by_fold.iter_mut().flat_map(Iterator::next).collect();
            match (join(&folds, by_fold, log.stay_count()), &mut *repeats) {
                (Ok(joined), Ok(repeats)) => repeats.push(joined),
                (Err(reason), Ok(_)) => *repeats = Err(reason),
                (_, Err(_)) => {}
            }
        }
    }
    if let Some(observed) = observed {
        found.scores[candidates.count() - 1] = Ok(vec![observed; repeats]);
    }
    if let Some((clinicians, policies)) = found
        .scores
        .split_last_mut()
        .filter(|_| regressions.is_some())
    {
        for policy in policies {
            match (&mut *policy, &*clinicians) {
                (Ok(gains), Ok(usual)) => gains
                    .iter_mut()
                    .zip(usual)
                    .for_each(|(gains, usual)| gains.add_clinicians(usual)),
                (Ok(_), Err(reason)) => *policy = Err(reason.clone()),
                (Err(_), _) => {}
            }
        }
    }
    Ok(found)
}

fn join(folds: &[Fold], by_fold: Vec<OrWithheld<Scores>>, stays: usize) -> OrWithheld<Scores> {
    let mut joined = Scores {
        by_stay: vec![StayScore::default(); stays],
        ..Scores::default()
    };
    for (fold, scores) in folds.iter().zip(by_fold) {
        joined.add_fold(scores?, fold.stays.iter().map(|&(stay, _)| stay));
    }
    Ok(joined)
}

/// One fold, and what it is to score.
struct Scoring<'a> {
    fold: &'a Fold,
    regressions: Option<&'a Regressions>,
    sampler: &'a Sampler<'a>,
    candidates: &'a Candidates<'a>,
    horizon: Option<usize>,
    /// Whether the clinicians' survival is known without an estimate.
    observes_clinicians: bool,
}

impl Scoring<'_> {
    fn score(&self) -> Result<(Discretisation, Vec<OrWithheld<Scores>>), Error> {
        let work =
            |training: &Sample| Ok((training.learned.clone(), self.score_candidates(training)?));
        let scored = or_withheld(self.sampler.with(&self.fold.copies, self.fold.seed, work))?;
        Ok(scored.unwrap_or_else(|reason| {
            (
                Discretisation::default(),
                vec![Err(reason); self.candidates.count()],
            )
        }))
    }

    fn score_candidates(&self, training: &Sample) -> Result<Vec<OrWithheld<Scores>>, Error> {
        let (progress, states) = (self.sampler.progress, training.fit.model.mdp.live_count());
        if let Some(horizon) = self
            .horizon
            .filter(|horizon| horizon.saturating_mul(states) > MOST_CELLS)
        {
            return Err(Error::HorizonTooLong(horizon));
        }
        let rules = self.learn(training)?;
        let clinicians =
            (!self.observes_clinicians).then(|| Rule::Stationary(training.fit.logged_policy()));
        let scorer = Scorer::new(
            training,
            &self.fold.stays,
            rules.iter().flatten().chain(&clinicians),
            self.regressions,
            self.horizon,
            progress,
        )?;
        let mut scores: Vec<OrWithheld<Scores>> = Vec::new();
        for rule in &rules {
            // Designs often give one policy.
            let earlier = rules
                .iter()
                .position(|other| other == rule)
                .and_then(|first| scores.get(first));
            scores.push(match (earlier, rule) {
                (Some(earlier), _) => earlier.clone(),
                (None, Ok(rule)) => or_withheld(scorer.score(rule, None))?,
                (None, Err(reason)) => Err(reason.clone()),
            });
        }
        scores.push(match &clinicians {
            Some(rule) => or_withheld(scorer.by_states(rule, None))?.map(|(scores, _)| scores),
            None => Ok(Scores::default()),
        });
        if let Some(target) = self.candidates.target {
            let scored = training.with_target(target, progress, |training, followed| {
                let rule = Rule::Stationary(followed.policy.clone());
                let scorer = Scorer::new(
                    training,
                    &self.fold.stays,
                    std::iter::once(&rule),
                    self.regressions,
                    self.horizon,
                    progress,
                )?;
                scorer.score(&rule, Some(&followed))
            });
            scores.insert(scores.len() - 1, or_withheld(scored)?);
        }
        Ok(scores)
    }

    fn learn(&self, training: &Sample) -> Result<Vec<OrWithheld<Rule>>, Error> {
        let mut rules = Vec::new();
        for learner in &self.candidates.learners {
            let learned = or_withheld((learner.learn)(training))?;
            rules.extend(learner.names.iter().map(|name| {
                let found = learned.as_ref()?.iter().find(|(found, _)| found == name);
                let absent =
                    || "without one fold of the patients, the model has no such design".to_owned();
                found.map(|(_, rule)| rule.clone()).ok_or_else(absent)
            }));
        }
        Ok(rules)
    }
}

pub(super) fn or_withheld<T>(result: Result<T, Error>) -> Result<OrWithheld<T>, Error> {
    match result {
        Ok(found) => Ok(Ok(found)),
        Err(error) if error.is_stopped() => Err(error),
        Err(error @ Error::HorizonTooLong(_)) => Ok(Err(error.to_string())),
        Err(error) => Ok(Err(format!("without one fold of the patients, {error}"))),
    }
}
