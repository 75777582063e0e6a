//! What each δ's policy would achieve, by cross-fitted, augmented inverse-probability weighting.
//!
//! The mean of the fitted best Q flatters a policy, since it takes a maximum over noise. Here the
//! policy is learned from four fifths of the patients and scored on the other fifth, five times.

mod mean;
mod policies;
mod score;

use mdp_core::{Delta, Progress};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;

use self::mean::Mean;
use self::policies::{Policy, fixed_sequences};
use crate::engine::Component;
use crate::engine::regression::smoother::Smoother;
use crate::{Error, Trial};

const FOLDS: usize = 5;
const GRID_STEPS: usize = 20;

/// A mean and its standard error.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ValueEstimate {
    /// The mean.
    pub value: f64,
    /// Its standard error.
    pub standard_error: f64,
}

/// The expected total of each outcome under several ways to treat.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Values {
    /// Under the trial's own randomisation.
    pub observed: [ValueEstimate; 2],
    /// Under the fitted policy, along δ.
    pub policies: Vec<PolicyValue>,
    /// Under each fixed sequence of arms.
    pub sequences: Vec<SequenceValue>,
}

/// The value of the policy that is fitted for one δ.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PolicyValue {
    /// The δ.
    pub delta: Delta,
    /// Each outcome.
    pub outcomes: [ValueEstimate; 2],
    /// Each outcome's gain over the trial's own randomisation.
    pub gains: [ValueEstimate; 2],
}

/// The value of giving everybody the same arms.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SequenceValue {
    /// The arm at each stage.
    pub actions: Vec<String>,
    /// The patients whose treatment agrees with it at every stage that they face.
    pub followers: usize,
    /// Each outcome.
    pub outcomes: [ValueEstimate; 2],
}

impl Trial {
    /// Estimates each outcome under each δ's policy and under each fixed sequence of arms.
    /// `seed` deals the patients into folds.
    ///
    /// # Errors
    /// As [`Trial::fit`].
    pub fn values(&self, seed: u64, progress: &Progress) -> Result<Values, Error> {
        let _span = tracing::info_span!("evaluate policies").entered();
        let weights = self.own_weights()?;
        let deltas = self.scale.grid(GRID_STEPS);
        let fitted = deltas
            .iter()
            .map(|&delta| Policy::Fitted(self.scale.point(delta)));
        let policies: Vec<Policy> = fitted.chain(fixed_sequences(self)).collect();
        let observed = score::observed(self);
        let tallies = self.cross_fit(&policies, &weights, &observed, seed, progress)?;
        let in_units = |means: [Mean; 2]| [0, 1].map(|k| means[k].estimate(self.scale.size(k)));
        let mut own = [Mean::default(); 2];
        for (&weight, outcomes) in weights.iter().zip(&observed) {
            (0..2).for_each(|k| own[k].add(weight, outcomes[k]));
        }
        let mut values = Values {
            observed: in_units(own),
            policies: Vec::new(),
            sequences: Vec::new(),
        };
        for (k, (policy, tally)) in policies.iter().zip(tallies).enumerate() {
            let (mut outcomes, mut gains) = (in_units(tally.outcomes), in_units(tally.gains));
            if let Policy::Fixed(arms, followers) = policy {
                let actions = self
                    .stages
                    .iter()
                    .zip(arms)
                    .map(|(stage, &arm)| stage.arms[arm].clone())
                    .collect();
                values.sequences.push(SequenceValue {
                    actions,
                    followers: *followers,
                    outcomes,
                });
                continue;
            }
            // Each fold helps to choose the others' policies. Where arms nearly tie, that adds
            // up to the gain's own variance again.
            for (outcome, gain) in outcomes.iter_mut().zip(&mut gains) {
                outcome.standard_error = outcome.standard_error.hypot(gain.standard_error);
                gain.standard_error *= std::f64::consts::SQRT_2;
            }
            values.policies.push(PolicyValue {
                delta: deltas[k],
                outcomes,
                gains,
            });
        }
        Ok(values)
    }

    fn cross_fit(
        &self,
        policies: &[Policy],
        weights: &[f64],
        observed: &[[f64; 2]],
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<Tally>, Error> {
        let chances: Vec<_> = self
            .stages
            .iter()
            .map(|stage| score::randomisation_chances(stage, weights))
            .collect();
        // Dealing from the order of ids makes the folds the same in any order of rows.
        let mut dealt: Vec<usize> = (0..weights.len())
            .filter(|&patient| weights[patient] > 0.0)
            .collect();
        dealt.sort_by_key(|&patient| &self.ids[patient]);
        dealt.shuffle(&mut Pcg64::seed_from_u64(seed));
        let mut tallies = vec![Tally::default(); policies.len()];
        for fold in 0..FOLDS {
            let held_out = || dealt.iter().copied().skip(fold).step_by(FOLDS);
            let mut training = weights.to_vec();
            held_out().for_each(|patient| training[patient] = 0.0);
            let training = self.row_weights(&training);
            let fitted = self.problem().fit(&training, progress)?;
            let stages = self.stages.iter().zip(&training);
            let smoothers: Vec<_> = stages
                .map(|(stage, weights)| {
                    Smoother::of_strata(&stage.rows, weights.of(Component::Future))
                })
                .collect();
            policies
                .par_iter()
                .zip(&mut tallies)
                .try_for_each(|(policy, tally)| {
                    let scores =
                        score::scores(self, &smoothers, &chances, &policy.choices(self, &fitted));
                    for (i, k) in held_out().flat_map(|patient| [(patient, 0), (patient, 1)]) {
                        tally.outcomes[k].add(weights[i], scores[i][k]);
                        tally.gains[k].add(weights[i], scores[i][k] - observed[i][k]);
                    }
                    progress.advance("evaluating policies", fold, FOLDS)
                })?;
        }
        Ok(tallies)
    }
}

#[derive(Clone, Default)]
struct Tally {
    outcomes: [Mean; 2],
    gains: [Mean; 2],
}
