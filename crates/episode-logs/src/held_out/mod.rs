//! Off-policy evaluation on stays that a policy was not learned from.
//!
//! Patients are dealt into five folds. The other four give a policy `π` and a marginalised importance
//! weight `w(s, a)`: expected visits under `π` over logged visits. A held-out stay's doubly robust score is
//!
//! ```text
//! V(s₁) + Σ_t w(s_t, a_t)·(V(s_t+1) − V(s_t))
//! ```
//!
//! where `V` is the chance of survival under `π`. The bias is the product of the errors in `V` and `w`.
//! The counts that `π` was maximised on would make those errors line up, so `V` comes from other stays
//! of the held-out fold.
//!
//! That adjusts for the states alone. With features, a stay scores what it does under the clinicians
//! plus the policy's gain, which `gain.rs` scores from its history.

mod adjusted;
mod deal;
mod folds;
mod gain;
mod inference;
mod paths;
mod results;
mod score;
mod scores;
mod sensitivity;
mod simultaneous;
mod totals;
mod weights;

use rewardspan_estimate::Estimate;

pub use self::adjusted::RARE;
pub use self::deal::{FOLDS, REPEATS};
pub(crate) use self::folds::{Candidates, Learner};
use self::folds::{CrossFit, cross_fit};
pub use self::inference::LEAST_FOLLOWED;
use self::inference::{Patients, Repeats};
pub use self::results::{
    Adjusted, Balance, CLINICIANS, Difference, FittedQEvaluation, HeldOut, HeldOutPolicy,
    ImportanceSampling, OtherEstimates, Support, Survival,
};
pub use self::scores::StayScore;
pub(crate) use self::totals::held_out_front;
pub use self::totals::{Corner, HeldOutFront, Totals};
use crate::features::Discretisation;
use crate::sample::Sampler;
use crate::{Error, Resampling};

/// Evaluates the candidates. There is one result for each learner, and the first has the target
/// policy. Also returns the states that each fold learned.
pub(crate) fn held_out(
    sampler: &Sampler,
    candidates: &Candidates,
    horizon: Option<usize>,
    is_markov: bool,
    Resampling { seed, level, .. }: Resampling,
) -> Result<(Vec<HeldOut>, Vec<Discretisation>), Error> {
    let _span = tracing::info_span!("held_out").entered();
    let log = sampler.log();
    let features = sampler.cohort.iter().flat_map(|cohort| cohort.features());
    let features = Vec::from_iter(features.map(|feature| feature.name.clone()));
    let mut found = Findings {
        patients: Patients::of(log, level),
        asked: (cross_fit(sampler, candidates, horizon, seed)?, horizon),
        shortened: None,
        is_judged: is_markov || !features.is_empty(),
        features,
    };
    if (0..candidates.count()).any(|policy| found.extrapolates(policy)) {
        let longest = Some(log.longest_stay());
        found.shortened = Some((cross_fit(sampler, candidates, longest, seed)?, longest));
    }

    let clinicians = (candidates.count() - 1, CLINICIANS);
    let mut target = candidates
        .target
        .map(|target| (clinicians.0 - 1, target.name.as_str()));
    let mut numbers = 0..;
    let compare = |learner: &Learner| {
        let designs = learner.names.iter().zip(&mut numbers);
        let designs: Vec<Candidate> = designs
            .map(|(name, number)| (number, name.as_str()))
            .collect();
        found.compare(&designs, target.take(), clinicians)
    };
    let results = candidates.learners.iter().map(compare).collect();
    Ok((results, found.asked.0.discretisations))
}

/// A policy's number among the candidates, and its name.
type Candidate<'a> = (usize, &'a str);

struct Findings<'a> {
    patients: Patients<'a>,
    /// The scores within the horizon that was asked for, if any.
    asked: (CrossFit, Option<usize>),
    /// The scores within the log's longest stay, if some policy needs them.
    shortened: Option<(CrossFit, Option<usize>)>,
    /// Whether differences may be told apart. Scores from the history do not need Markov states.
    is_judged: bool,
    /// The features that are adjusted for.
    features: Vec<String>,
}

impl Findings<'_> {
    fn extrapolates(&self, policy: usize) -> bool {
        self.asked.0.scores[policy]
            .iter()
            .flatten()
            .any(|scores| scores.extrapolates)
    }

    fn repeats<'a>(
        &'a self,
        (number, name): Candidate<'a>,
        is_shortened: bool,
    ) -> Result<Repeats<'a>, &'a String> {
        let (found, within) = self
            .shortened
            .as_ref()
            .filter(|_| is_shortened)
            .unwrap_or(&self.asked);
        Ok(Repeats {
            name,
            scores: found.scores[number].as_ref()?,
            within: *within,
        })
    }

    /// Two policies' scores, within the same number of steps.
    fn paired<'a>(&'a self, pair: [Candidate<'a>; 2]) -> Option<[Repeats<'a>; 2]> {
        let is_shortened = pair.iter().any(|policy| self.extrapolates(policy.0));
        let [a, b] = pair.map(|policy| self.repeats(policy, is_shortened).ok());
        Some([a?, b?])
    }

    fn evaluate(&self, policy: Candidate, is_target: bool) -> HeldOutPolicy {
        let repeats = self.repeats(policy, self.extrapolates(policy.0));
        let scores = repeats.iter().flat_map(|repeats| repeats.scores);
        HeldOutPolicy {
            name: policy.1.to_owned(),
            survival: match repeats {
                Ok(repeats) => self.patients.survival(repeats),
                Err(reason) => Survival::only(Estimate::withheld(reason, self.patients.level)),
            },
            support: repeats
                .ok()
                .filter(|_| is_target)
                .map(|repeats| repeats.support()),
            fold_policies: scores.flat_map(|scores| scores.actions.clone()).collect(),
        }
    }

    fn compare(
        &self,
        designs: &[Candidate],
        target: Option<Candidate>,
        clinicians: Candidate,
    ) -> HeldOut {
        let mut held_out = HeldOut {
            designs: designs
                .iter()
                .map(|&design| self.evaluate(design, false))
                .collect(),
            target: target.map(|target| self.evaluate(target, true)),
            clinicians: self.evaluate(clinicians, false).survival,
            differences: Vec::new(),
            adjusted_for: self.features.clone(),
            adjustments: Vec::new(),
        };
        let given = designs.iter().chain(&target).zip(held_out.policies());
        let given: Vec<Candidate> = given
            .filter(|(_, found)| found.survival.is_given())
            .map(|(&policy, _)| policy)
            .collect();
        let against_clinicians = given.iter().filter(|_| held_out.clinicians.is_given());
        let against_clinicians: Vec<_> = against_clinicians
            .map(|&policy| [policy, clinicians])
            .collect();
        let among_policies = given
            .iter()
            .enumerate()
            .flat_map(|(i, &a)| given[i + 1..].iter().map(move |&b| [a, b]));
        for family in [against_clinicians, among_policies.collect()] {
            let pairs = Vec::from_iter(family.into_iter().filter_map(|pair| self.paired(pair)));
            let z = self.patients.quantile(&pairs);
            for pair @ [policy, other] in pairs {
                let mut found = self.patients.difference(pair, z, self.is_judged);
                if other.name == CLINICIANS {
                    found.tipping_odds = policy.tipping_odds(&found.estimate);
                    held_out.adjustments.extend(self.patients.adjusted(
                        pair,
                        z,
                        &self.asked.0.coordinates,
                    ));
                }
                held_out.differences.push(found);
            }
        }
        held_out
    }
}
