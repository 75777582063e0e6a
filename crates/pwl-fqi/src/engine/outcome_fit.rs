//! The last stage's Q, which is a mix of each outcome's own regression:
//! `Q(x, a, u) = Σ_k c_k(u)·μ_k(x, a)`.
//!
//! The outcomes are mixed after their regressions, so this Q can be had at any other weights.

use super::link::Link;
use super::q_function::{QFunction, Redundancy, q_value};
use super::vector::add_scaled;

/// One outcome's regression at the last stage.
#[derive(Debug, Clone, PartialEq)]
pub struct OutcomeFit {
    /// How its mean depends on `x·β`.
    pub link: Link,
    /// Its weight in the reward at `u = 0` and at `u = 1`.
    pub ends: [f64; 2],
    /// `β` by arm, then regressor.
    pub coefficients: Vec<f64>,
}

impl OutcomeFit {
    /// Whether it makes Q other than linear in the regressors.
    #[inline]
    pub(super) fn bends(&self) -> bool {
        self.link != Link::Identity && self.ends != [0.0; 2]
    }
}

impl QFunction {
    /// The Q that mixes these outcomes, unless they contradict each other or a number is too large.
    pub fn from_outcomes(outcomes: Vec<OutcomeFit>, redundancies: Vec<Redundancy>) -> Option<Self> {
        let stride = outcomes.first()?.coefficients.len();
        let are_alike = outcomes.iter().all(|it| it.coefficients.len() == stride);
        are_alike
            .then(|| Self::mix(outcomes, redundancies))?
            .checked()
    }

    /// Its two knots hold the mix of the outcomes that are linear.
    pub(crate) fn mix(outcomes: Vec<OutcomeFit>, redundancies: Vec<Redundancy>) -> Self {
        let stride = outcomes[0].coefficients.len();
        let mut coefficients = vec![0.0; 2 * stride];
        for own in outcomes.iter().filter(|own| own.link == Link::Identity) {
            for (end, weight) in own.ends.into_iter().enumerate() {
                add_scaled(&mut coefficients[end * stride..], weight, &own.coefficients);
            }
        }
        Self {
            knots: vec![0.0, 1.0],
            coefficients,
            stride,
            outcomes,
            redundancies,
        }
    }

    /// The same regressions with other weights.
    pub(crate) fn remixed(&self, ends: &[[f64; 2]]) -> Self {
        let reweigh = |(own, &ends): (&OutcomeFit, _)| OutcomeFit {
            ends,
            ..own.clone()
        };
        let outcomes = self.outcomes.iter().zip(ends).map(reweigh);
        Self::mix(outcomes.collect(), self.redundancies.clone())
    }

    /// Each outcome's own regression. There are none before the last stage.
    pub fn outcomes(&self) -> &[OutcomeFit] {
        &self.outcomes
    }

    /// Outcome `k`'s mean reward.
    #[inline]
    pub(crate) fn outcome(&self, k: usize, x: &[f64], arm: usize) -> f64 {
        self.outcomes[k].link.mean(self.marginal(k, x, arm))
    }

    /// `x·β_arm` of outcome `k`.
    #[inline]
    pub(crate) fn predictor(&self, k: usize, x: &[f64], arm: usize) -> f64 {
        q_value(&self.outcomes[k].coefficients, x, arm)
    }

    /// The number of which outcome `k`'s mean is a function: `x·β`, or for a competing event its log
    /// odds against everything else, `x·β_k − log(1 + Σ_j exp(x·β_j))` over its rivals `j`.
    ///
    /// # Panics
    /// When there is no such outcome or arm.
    #[inline]
    pub fn marginal(&self, k: usize, x: &[f64], arm: usize) -> f64 {
        let log_sum = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
        let rivals = self.rivals(k).map(|j| self.predictor(j, x, arm));
        self.predictor(k, x, arm) - rivals.fold(0.0, log_sum)
    }

    /// The other events of outcome `k`'s multinomial regression.
    pub(crate) fn rivals(&self, k: usize) -> impl Iterator<Item = usize> {
        let link = self.outcomes[k].link;
        (0..self.outcomes.len())
            .filter(move |&j| j != k && link.competes_with(self.outcomes[j].link))
    }

    /// What the outcomes that are not linear add to Q at one of its two knots.
    #[inline]
    pub(super) fn bent_part(&self, knot: usize, x: &[f64], arm: usize) -> f64 {
        let bent = self
            .outcomes
            .iter()
            .enumerate()
            .filter(|(_, own)| own.bends() && own.ends[knot] != 0.0);
        bent.map(|(k, own)| own.ends[knot] * self.outcome(k, x, arm))
            .sum()
    }

    /// The errors of a replicate of the last stage, whose `fit` has `arms` arms: for each outcome, the
    /// coefficients of the change in its [marginal predictor](Self::marginal).
    ///
    /// For a competing event that change is not linear in the regressors. Its rivals count by their
    /// chances at `x = (1, 0, …)`, which is the average patient.
    pub(crate) fn errors_from(self, fit: &Self, arms: usize) -> Self {
        let (mut changes, width) = (self.outcomes, self.stride / arms);
        for (change, own) in changes.iter_mut().zip(&fit.outcomes) {
            add_scaled(&mut change.coefficients, -1.0, &own.coefficients);
            change.link = Link::Identity;
        }
        let mut errors = changes.clone();
        for (k, error) in errors.iter_mut().enumerate() {
            for first in (0..fit.stride).step_by(width) {
                let odds = |j: usize| fit.outcomes[j].coefficients[first].exp();
                let rest = 1.0 + fit.rivals(k).map(odds).sum::<f64>();
                for j in fit.rivals(k) {
                    let own = &mut error.coefficients[first..][..width];
                    add_scaled(own, -odds(j) / rest, &changes[j].coefficients[first..]);
                }
            }
        }
        Self::mix(errors, self.redundancies)
    }
}
