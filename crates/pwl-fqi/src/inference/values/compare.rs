//! Values and their differences, with standard errors from the covariance of all of them.

use std::ops::Range;

use mdp_core::Delta;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::cross_fit::{Fit, ROUNDING};
use super::regime::Support;
use super::results::{
    Comparison, Difference, PolicyValue, RuleValue, SequenceValue, ValueEstimate,
};
use crate::design::scale::Scale;
use crate::limits::FOLLOWERS;

const WITHHELD: ValueEstimate = ValueEstimate {
    value: f64::NAN,
    standard_error: f64::NAN,
};

/// A regime's name, and the patients who stand behind its value.
pub(super) struct Supported {
    pub(super) name: String,
    pub(super) support: Support,
}

/// The estimates of all regimes, of which the last is usual care.
pub(super) struct Estimates<'a> {
    regimes: Vec<Supported>,
    fit: &'a Fit,
    scale: Scale,
    /// The chance that an interval leaves on each side.
    tail: f64,
    /// The standard errors to each side of an interval, by regime and outcome.
    quantiles: Vec<[f64; 2]>,
}

/// Student's quantile, with the degrees of freedom of a mean of so many followers.
fn quantile(tail: f64, followers: usize) -> f64 {
    // Beyond this many degrees of freedom the quantile no longer changes in its third digit.
    let df = followers.clamp(2, 10_000) - 1;
    StudentsT::new(0.0, 1.0, df as f64).map_or(f64::NAN, |t| t.inverse_cdf(1.0 - tail))
}

impl<'a> Estimates<'a> {
    pub(super) fn new(regimes: Vec<Supported>, fit: &'a Fit, scale: Scale, tail: f64) -> Self {
        let of = |regime: &Supported| {
            regime
                .support
                .with_outcome
                .map(|count| quantile(tail, count))
        };
        Self {
            quantiles: regimes.iter().map(of).collect(),
            regimes,
            fit,
            scale,
            tail,
        }
    }

    pub(super) fn outcomes(&self, regime: usize) -> [ValueEstimate; 2] {
        [0, 1].map(|k| self.combination(&[(regime, k, 1.0)]))
    }

    pub(super) fn policy(
        &self,
        regime: usize,
        delta: Delta,
        advice: usize,
        fixed: Range<usize>,
    ) -> PolicyValue {
        let support = self.regimes[regime].support;
        PolicyValue {
            delta,
            outcomes: self.outcomes(regime),
            gains: self.difference(regime, self.regimes.len() - 1),
            advice,
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: why_withheld(support),
            versus_best_fixed: self.versus_best(regime, delta, fixed),
        }
    }

    pub(super) fn sequence(&self, regime: usize, actions: Vec<String>) -> SequenceValue {
        let Supported { name, support } = &self.regimes[regime];
        SequenceValue {
            name: name.clone(),
            actions,
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: why_withheld(*support),
            outcomes: self.outcomes(regime),
        }
    }

    pub(super) fn rule(&self, regime: usize) -> RuleValue {
        let Supported { name, support } = &self.regimes[regime];
        RuleValue {
            name: name.clone(),
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: why_withheld(*support),
            outcomes: self.outcomes(regime),
        }
    }

    /// Each regime minus each later one.
    pub(super) fn differences(&self) -> Vec<Difference> {
        let count = self.regimes.len();
        let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let describe = |(a, b): (usize, usize)| {
            let outcomes = self.difference(a, b);
            let interval = |k: usize| {
                let reach =
                    self.quantiles[a][k].max(self.quantiles[b][k]) * outcomes[k].standard_error;
                [outcomes[k].value - reach, outcomes[k].value + reach]
            };
            Difference {
                first: self.regimes[a].name.clone(),
                second: self.regimes[b].name.clone(),
                outcomes,
                intervals: [0, 1].map(interval),
            }
        };
        pairs.map(describe).collect()
    }

    fn difference(&self, first: usize, second: usize) -> [ValueEstimate; 2] {
        [0, 1].map(|k| self.combination(&[(first, k, 1.0), (second, k, -1.0)]))
    }

    /// The gain over the best regime is the least of the gains over each. So the least lower end
    /// bounds it from below, and the least of simultaneous upper ends from above.
    fn versus_best(&self, policy: usize, delta: Delta, fixed: Range<usize>) -> Option<Comparison> {
        let weights = [1.0 - delta.get(), delta.get()];
        let gain = |(sequence, other): (usize, usize)| {
            let counted = || (0..2).filter(|&k| weights[k] > 0.0);
            let terms = counted().flat_map(|k| [(policy, k, weights[k]), (other, k, -weights[k])]);
            let followers =
                |k: usize| [policy, other].map(|r| self.regimes[r].support.with_outcome[k]);
            let gain = Some(self.combination(&Vec::from_iter(terms)))
                .filter(|gain| !gain.is_withheld())?;
            Some((sequence, gain, counted().flat_map(followers).min()?))
        };
        let gains: Vec<_> = fixed.enumerate().filter_map(gain).collect();
        let least = |side: f64, tail: f64| {
            let ends = gains.iter().map(|(_, gain, followers)| {
                gain.value + side * quantile(tail, *followers) * gain.standard_error
            });
            ends.fold(f64::INFINITY, f64::min)
        };
        let (sequence, best, _) = gains
            .iter()
            .min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        Some(Comparison {
            sequence: *sequence,
            estimate: best.value,
            low: least(-1.0, self.tail),
            high: least(1.0, self.tail / gains.len() as f64),
        })
    }

    /// A sum of values in the outcomes' own units. Each term is a regime, an outcome and a factor.
    fn combination(&self, terms: &[(usize, usize, f64)]) -> ValueEstimate {
        let is_withheld = |&(regime, k, _): &(usize, usize, f64)| {
            regime + 1 < self.regimes.len()
                && self.regimes[regime].support.with_outcome[k] < FOLLOWERS
        };
        if terms.iter().any(is_withheld) {
            return WITHHELD;
        }
        let terms = || {
            terms
                .iter()
                .map(|&(r, k, factor)| (2 * r + k, factor * self.scale.size(k)))
        };
        let value: f64 = terms().map(|(j, factor)| factor * self.fit.values[j]).sum();
        let covariances = terms().flat_map(|(i, a)| {
            terms().map(move |(j, b)| a * b * self.fit.covariance[i.max(j)][i.min(j)])
        });
        let (variance, size) =
            covariances.fold((0.0, 0.0), |(sum, size), x| (sum + x, size + x.abs()));
        // Regimes that treat everybody alike differ by rounding alone, which must not look certain.
        let rounding = ROUNDING * terms().map(|(_, factor)| factor.abs()).sum::<f64>();
        let is_rounding = variance <= (ROUNDING * size).max(rounding * rounding);
        ValueEstimate {
            value: if value.abs() <= rounding { 0.0 } else { value },
            standard_error: if is_rounding {
                0.0
            } else {
                f64::sqrt(variance)
            },
        }
    }
}

fn why_withheld(support: Support) -> Option<String> {
    let fewest = support.with_outcome[0].min(support.with_outcome[1]);
    let whose = if fewest < support.followers {
        " and have that outcome"
    } else {
        ""
    };
    (fewest < FOLLOWERS)
        .then(|| format!("{FOLLOWERS} patients must have followed it{whose}, and {fewest} did"))
}
