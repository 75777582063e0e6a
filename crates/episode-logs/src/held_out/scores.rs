//! What the held-out stays say about one policy.

use mdp_core::Outcome;

use super::adjusted::Sums;
use super::sensitivity::Exposure;
use crate::log::Log;

/// One held-out stay under one policy.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct StayScore {
    /// Its doubly robust score. The mean over stays is the estimate of survival.
    pub score: f64,
    /// The same from the states alone. Without features it is `score`.
    pub(super) unadjusted: f64,
    /// The sum of its rows' marginalised importance weights.
    pub weight: f64,
    /// The product of its rows' ratios `π(a | s) / b(a | s)`, which weighted importance sampling uses.
    pub importance_ratio: f64,
    /// The weight of the row that led to its outcome, if it has one.
    pub(super) outcome_weight: f64,
}

/// The scores of some stays, and sums over them.
#[derive(Debug, Clone, Default)]
pub(super) struct Scores {
    pub by_stay: Vec<StayScore>,
    /// The sum of the doubly robust scores for death.
    pub death: f64,
    /// The sum of survival times the importance ratio.
    pub weighted_survival: f64,
    /// The sum of the first states' values under fitted-Q evaluation.
    pub fitted_q: f64,
    /// For a target policy, the share of its steps with an action that is not offered, times the stays.
    pub unsupported: f64,
    /// The same for the steps at which it is silent.
    pub silent: f64,
    /// Whether survival rests on stays far longer than any in the log.
    pub extrapolates: bool,
    /// The parked patients who might yet leave their trap, by an exit too rare for the log to show.
    pub escapes: f64,
    /// What a hidden advantage would act on.
    pub exposure: Exposure,
    /// What shows the adjustment for features, if there are any.
    pub adjusted: Option<Sums>,
    /// Whether the scores are the stays' own outcomes, which no fold has a part in.
    pub is_observed: bool,
    /// For each fold, the first action in each of its log's states, or `None` for `logged`.
    pub actions: Vec<Vec<Option<u32>>>,
}

impl Scores {
    /// Each stay's own outcome, if all are known within `horizon`.
    pub fn observed(log: &Log, horizon: Option<usize>) -> Option<Self> {
        let mut scores = Self {
            is_observed: true,
            ..Self::default()
        };
        for stay in 0..log.stay_count() {
            let length = log.decisions(stay).len();
            let outcome = match (log.outcome(stay), horizon) {
                (Some(outcome), _) => horizon
                    .is_none_or(|horizon| length <= horizon)
                    .then_some(outcome),
                (None, Some(horizon)) if length >= horizon => None,
                (None, _) => return None,
            };
            let score = f64::from(outcome == Some(Outcome::Survival));
            scores.death += f64::from(outcome == Some(Outcome::Death));
            scores.weighted_survival += score;
            scores.by_stay.push(StayScore {
                score,
                unadjusted: score,
                weight: 1.0,
                importance_ratio: 1.0,
                outcome_weight: 1.0,
            });
        }
        scores.fitted_q = scores.weighted_survival;
        Some(scores)
    }

    /// Adds a fold, whose scores are those of `stays`.
    pub fn add_fold(&mut self, fold: Self, stays: impl Iterator<Item = usize>) {
        stays
            .zip(fold.by_stay)
            .for_each(|(stay, score)| self.by_stay[stay] = score);
        self.death += fold.death;
        self.weighted_survival += fold.weighted_survival;
        self.fitted_q += fold.fitted_q;
        self.unsupported += fold.unsupported;
        self.silent += fold.silent;
        self.escapes += fold.escapes;
        self.extrapolates |= fold.extrapolates;
        self.actions.extend(fold.actions);
        self.exposure.merge(&fold.exposure);
        if let Some(sums) = &fold.adjusted {
            self.adjusted.get_or_insert_default().merge(sums);
        }
    }

    /// Turns gains over the clinicians into scores of their own.
    pub fn add_clinicians(&mut self, clinicians: &Self) {
        for (own, usual) in self.by_stay.iter_mut().zip(&clinicians.by_stay) {
            own.score += usual.score;
        }
        self.death += clinicians.death;
    }
}
