//! The best policy within limits on some outcomes.
//!
//! It is the fitted policy of the δ that has the best estimate of the remaining outcome, among those
//! whose estimates meet every limit. Those estimates chose it, and so flatter it. Its value comes
//! instead from making the same choice within each set of training folds.
//!
//! Each policy has two estimates, and the worse one counts. The apparent one, on the patients that it
//! was fitted to, flatters a policy that follows noise. The cross-fitted one is a blend at a δ where
//! the folds' policies differ, and could meet a limit that the policy itself passes.

use mdp_core::Delta;
use rewardspan_estimate::Estimate;
use serde::Serialize;

use super::compare::Estimates;
use super::evidence::Evidence;
use super::moments::{Moments, ROUNDING};
use crate::Outcome;
use crate::outcome::limit::{Goal, Limit};

/// The policy that is best in one outcome, within limits on the others.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Constrained {
    /// The limits.
    pub limits: Vec<Limit>,
    /// The measure that is made as good as it can be.
    pub objective: String,
    /// The δ of the policy, unless no fitted policy's estimates meet the limits.
    pub delta: Option<Delta>,
    /// Each outcome's measure under it, whichever way is better.
    pub outcomes: Vec<OutcomeTotal>,
    /// If there is none, the δ whose estimates come nearest, unless no policy has a value.
    pub nearest: Option<Delta>,
    /// The names of the fixed regimes whose estimates meet the limits.
    pub fixed_within: Vec<String>,
}

/// The expected total of one outcome's measure.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OutcomeTotal {
    /// The measure.
    pub outcome: String,
    /// Its total.
    #[serde(flatten)]
    pub total: Estimate,
}

/// The rule that chooses among the fitted policies.
pub(super) struct Chooser<'a> {
    evidence: &'a Evidence<'a>,
    goal: &'a Goal,
    /// The policies that have values.
    candidates: Vec<usize>,
}

pub(super) struct Choice {
    pub(super) policy: usize,
    /// Whether it meets the limits. If none does, the policy is the one that comes nearest.
    pub(super) is_within: bool,
    /// Its apparent value in each outcome.
    apparent: Vec<f64>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, goal: &'a Goal, candidates: Vec<usize>) -> Self {
        Self {
            evidence,
            goal,
            candidates,
        }
    }

    /// The most by which a regime's scaled `value` of an outcome passes a limit, in standard
    /// deviations between patients.
    fn excess(&self, value: impl Fn(usize) -> f64) -> f64 {
        let trial = self.evidence.trial;
        let of_limit = |(k, limit): &(usize, Limit)| {
            let size = trial.mixture.size(*k);
            let excess =
                limit.excess(trial.outcomes[*k].direction.sign() * size * value(*k)) / size;
            match excess <= ROUNDING {
                true => 0.0,
                false => excess / self.evidence.observed[*k].deviation.max(ROUNDING),
            }
        };
        self.goal.limits.iter().map(of_limit).fold(0.0, f64::max)
    }

    /// Chooses by the `cross_fitted` value of each policy and outcome, and the `apparent` ones by outcome
    /// and policy. Neighbours whose estimates are the same give the same advice, and the middle one is
    /// the furthest from giving other advice.
    pub(super) fn choose(
        &self,
        cross_fitted: impl Fn(usize, usize) -> f64,
        apparent: &[Vec<f64>],
    ) -> Choice {
        let objective = self.goal.objective;
        let rank = |&policy: &usize| {
            let excess = f64::max(
                self.excess(|k| cross_fitted(policy, k)),
                self.excess(|k| apparent[k][policy]),
            );
            (
                excess,
                -cross_fitted(policy, objective).min(apparent[objective][policy]),
            )
        };
        let ranks = Vec::from_iter(self.candidates.iter().map(rank));
        let best = ranks
            .iter()
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let is_level = |&i: &usize| {
            best.is_some_and(|best| {
                ranks[i].0 - best.0 <= ROUNDING && ranks[i].1 - best.1 <= ROUNDING
            })
        };
        let level = Vec::from_iter((0..ranks.len()).filter(is_level));
        let policy = level
            .get(level.len() / 2)
            .map_or(0, |&i| self.candidates[i]);
        Choice {
            policy,
            apparent: apparent.iter().map(|own| own[policy]).collect(),
            is_within: best.is_some_and(|best| best.0 == 0.0),
        }
    }

    /// The result, where `limited` is the regime that the folds chose.
    pub(super) fn describe(
        &self,
        estimates: &Estimates,
        limited: usize,
        choice: &Choice,
        deltas: &[Delta],
    ) -> Constrained {
        let outcomes = &self.evidence.trial.outcomes;
        let total = |(outcome, reward): (&Outcome, Estimate)| OutcomeTotal {
            outcome: outcome.measure.clone(),
            total: reward.times(outcome.direction.sign()),
        };
        let is_within = |&r: &usize| {
            let regime = &estimates.regimes[r];
            regime.actions.is_some()
                && regime.why_withheld(self.goal.outcomes()).is_none()
                && self.excess(|k| estimates.moments.value((r, k))) == 0.0
        };
        let within = (0..estimates.regimes.len()).filter(is_within);
        let delta = (!self.candidates.is_empty()).then(|| deltas[choice.policy]);
        Constrained {
            limits: Vec::from_iter(self.goal.limits.iter().map(|(_, limit)| limit.clone())),
            objective: outcomes[self.goal.objective].measure.clone(),
            delta: delta.filter(|_| choice.is_within),
            outcomes: outcomes
                .iter()
                .zip(estimates.outcomes(limited))
                .map(total)
                .collect(),
            nearest: delta.filter(|_| !choice.is_within),
            fixed_within: within.map(|r| estimates.regimes[r].name.clone()).collect(),
        }
    }
}

impl Choice {
    /// Where an estimate lies close to a limit, the folds' `picks` can be policies far from this one.
    /// The `limited` regime then has the mean of their values and not this policy's, so the square of
    /// that bias is added to its variance.
    pub(super) fn allow_for(&self, picks: &[Self], limited: usize, moments: &mut Moments) {
        for (k, own) in self.apparent.iter().enumerate() {
            let distance =
                picks.iter().map(|pick| pick.apparent[k] - own).sum::<f64>() / picks.len() as f64;
            *moments.covariance_mut((limited, k), (limited, k)) += distance * distance;
        }
    }
}
