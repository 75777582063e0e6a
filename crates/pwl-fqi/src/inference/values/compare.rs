//! Values and their differences, with standard errors from the covariance of all of them.

use std::ops::Range;

use mdp_core::Delta;
use rewardspan_estimate::{Estimate, Level};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::cross_fit::{Fit, ROUNDING};
use super::fixed::Fixed;
use super::regime::Support;
use super::results::{Comparison, Difference, PolicyValue, RuleValue, SequenceValue};
use crate::Trial;
use crate::limits::{CLUSTERS, FOLLOWERS, RARE_CHANCE, RARE_SHARE};

/// A regime, an outcome, and the factor by which that value enters a sum.
type Term = (usize, usize, f64);

/// A regime's name, and the patients who stand behind its value.
pub(super) struct Supported {
    pub(super) name: String,
    /// What a fixed regime does at each stage.
    pub(super) actions: Option<Vec<String>>,
    pub(super) support: Support,
    /// Usual care is what was seen, so it has a value however few the patients are.
    pub(super) is_usual_care: bool,
}

impl Supported {
    pub(super) fn new(name: String, support: Support) -> Self {
        Self {
            name,
            actions: None,
            support,
            is_usual_care: false,
        }
    }

    pub(super) fn fixed(regime: &Fixed, support: Support) -> Self {
        let actions = Some(regime.actions.clone());
        Self {
            actions,
            ..Self::new(regime.name(), support)
        }
    }

    /// The first fixed regime with the most of the `reference` arms, among those that have a value
    /// if any does.
    pub(super) fn reference(regimes: &[Self], reference: &[String]) -> Option<usize> {
        let rank = |(r, regime): (usize, &Self)| {
            let actions = regime.actions.as_ref()?.iter();
            let others = actions.filter(|arm| !reference.contains(arm)).count();
            Some((why_withheld(regime.support, &[0, 1]).is_some(), others, r))
        };
        regimes
            .iter()
            .enumerate()
            .filter_map(rank)
            .min()
            .map(|(.., r)| r)
    }
}

/// The estimates of some regimes. If usual care is among them, it is the last.
pub(super) struct Estimates<'a> {
    pub(super) trial: &'a Trial,
    pub(super) regimes: Vec<Supported>,
    pub(super) fit: Fit,
    /// Each outcome's standard deviation between patients, in scaled units.
    pub(super) deviations: [f64; 2],
    pub(super) level: Level,
    /// The standard errors to each side of an interval, by regime and outcome.
    quantiles: Vec<[f64; 2]>,
}

/// Student's quantile, with the degrees of freedom of a mean of so many independent followers.
pub(super) fn quantile(tail: f64, followers: usize) -> f64 {
    // Beyond this many degrees of freedom the quantile no longer changes in its third digit.
    let df = followers.clamp(2, 10_000) - 1;
    StudentsT::new(0.0, 1.0, df as f64).map_or(f64::NAN, |t| t.inverse_cdf(1.0 - tail))
}

impl<'a> Estimates<'a> {
    pub(super) fn new(
        trial: &'a Trial,
        regimes: Vec<Supported>,
        fit: Fit,
        deviations: [f64; 2],
        level: Level,
    ) -> Self {
        let counts = regimes.iter().map(|regime| regime.support.units);
        Self {
            quantiles: counts
                .map(|counts| counts.map(|count| quantile(level.tail(), count)))
                .collect(),
            trial,
            regimes,
            fit,
            deviations,
            level,
        }
    }

    pub(super) fn outcomes(&self, regime: usize) -> Vec<Estimate> {
        (0..2).map(|k| self.estimate(&[(regime, k, 1.0)])).collect()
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
            withheld: why_withheld(support, &[0, 1]),
            versus_best_fixed: self.versus_best(regime, delta, fixed),
        }
    }

    pub(super) fn sequence(&self, regime: usize) -> SequenceValue {
        let Supported {
            name,
            actions,
            support,
            ..
        } = &self.regimes[regime];
        SequenceValue {
            name: name.clone(),
            actions: actions.clone().unwrap_or_default(),
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: why_withheld(*support, &[0, 1]),
            outcomes: self.outcomes(regime),
        }
    }

    pub(super) fn rule(&self, regime: usize) -> RuleValue {
        let Supported { name, support, .. } = &self.regimes[regime];
        RuleValue {
            name: name.clone(),
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: why_withheld(*support, &[0, 1]),
            outcomes: self.outcomes(regime),
        }
    }

    /// Each regime minus each later one.
    pub(super) fn differences(&self) -> Vec<Difference> {
        let count = self.regimes.len();
        let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let describe = |(a, b): (usize, usize)| Difference {
            first: self.regimes[a].name.clone(),
            second: self.regimes[b].name.clone(),
            outcomes: self.difference(a, b),
        };
        pairs.map(describe).collect()
    }

    pub(super) fn difference(&self, first: usize, second: usize) -> Vec<Estimate> {
        (0..2)
            .map(|k| self.estimate(&[(first, k, 1.0), (second, k, -1.0)]))
            .collect()
    }

    /// The gain over the best regime is the least of the gains over each. So the least lower end
    /// bounds it from below, and the least of simultaneous upper ends from above.
    fn versus_best(&self, policy: usize, delta: Delta, fixed: Range<usize>) -> Option<Comparison> {
        let weights = [1.0 - delta.get(), delta.get()];
        let gain = |(sequence, other): (usize, usize)| {
            let counted = || (0..2).filter(|&k| weights[k] > 0.0);
            let terms = counted().flat_map(|k| [(policy, k, weights[k]), (other, k, -weights[k])]);
            let followers = |k: usize| [policy, other].map(|r| self.regimes[r].support.units[k]);
            let gain = self.estimate(&Vec::from_iter(terms));
            gain.interval()?;
            let figures = [gain.estimate?, gain.standard_error?];
            Some((sequence, figures, counted().flat_map(followers).min()?))
        };
        let gains: Vec<_> = fixed.enumerate().filter_map(gain).collect();
        let least = |side: f64, tail: f64| {
            let ends = gains.iter().map(|&(_, [gain, error], followers)| {
                gain + side * quantile(tail, followers) * error
            });
            ends.fold(f64::INFINITY, f64::min)
        };
        let &(sequence, [gain, error], _) =
            gains.iter().min_by(|a, b| a.1[0].total_cmp(&b.1[0]))?;
        let tail = self.level.tail();
        let interval = [least(-1.0, tail), least(1.0, tail / gains.len() as f64)];
        let gain = Estimate::new(gain, error, interval, self.level);
        Some(Comparison { sequence, gain })
    }

    /// A sum of values in the outcomes' own units, with the interval of its least followed regime.
    fn estimate(&self, terms: &[Term]) -> Estimate {
        let support = |regime: usize| self.regimes[regime].support;
        let mut designed = terms
            .iter()
            .filter(|(regime, ..)| !self.regimes[*regime].is_usual_care);
        if let Some(reason) = designed.find_map(|&(r, k, _)| why_withheld(support(r), &[k])) {
            return Estimate::withheld(reason, self.level);
        }
        let (value, mut variance) = self.moments(terms);
        for &(r, k, factor) in terms.iter().filter(|&&(r, k, _)| !support(r).varies[k]) {
            let unseen = self.trial.outcomes[k]
                .kind
                .unseen_variance(support(r).units[k]);
            variance += factor * factor * unseen.unwrap_or(0.0);
        }
        // Where an outcome does vary, no variance means that two regimes treat everybody alike.
        if variance == 0.0 && !terms.iter().any(|&(r, k, _)| support(r).varies[k]) {
            let reason = "the outcome is the same for all who followed a regime";
            let mut estimate = Estimate::without_interval(value, reason, self.level);
            estimate.standard_error = Some(0.0);
            return estimate;
        }
        let quantiles = terms.iter().map(|&(r, k, _)| self.quantiles[r][k]);
        Estimate::symmetric(
            value,
            variance.sqrt(),
            quantiles.fold(0.0, f64::max),
            self.level,
        )
    }

    /// The covariance of the two outcomes' differences between two regimes, in their own units.
    pub(super) fn covariance_of_differences(&self, first: usize, second: usize) -> f64 {
        let of = |a: usize, b: usize| {
            let (i, j) = (2 * a, 2 * b + 1);
            self.fit.covariance[i.max(j)][i.min(j)]
        };
        let scaled = of(first, first) + of(second, second) - of(first, second) - of(second, first);
        scaled * self.trial.mixture.size(0) * self.trial.mixture.size(1)
    }

    /// The sum and its variance, each of which is 0 where it is only rounding.
    fn moments(&self, terms: &[Term]) -> (f64, f64) {
        let scaled = |&(r, k, factor): &Term| (2 * r + k, factor * self.trial.mixture.size(k));
        let terms = || terms.iter().map(scaled);
        let value: f64 = terms().map(|(j, factor)| factor * self.fit.values[j]).sum();
        let covariances = terms().flat_map(|(i, a)| {
            terms().map(move |(j, b)| a * b * self.fit.covariance[i.max(j)][i.min(j)])
        });
        let (variance, size) =
            covariances.fold((0.0, 0.0), |(sum, size), x| (sum + x, size + x.abs()));
        let rounding = ROUNDING * terms().map(|(_, factor)| factor.abs()).sum::<f64>();
        let is_rounding = variance <= (ROUNDING * size).max(rounding * rounding);
        (
            if value.abs() <= rounding { 0.0 } else { value },
            if is_rounding { 0.0 } else { variance },
        )
    }
}

/// Why a regime has no value for some of these outcomes.
fn why_withheld(support: Support, outcomes: &[usize]) -> Option<String> {
    let fewest = outcomes.iter().map(|&k| support.with_outcome[k]).min()?;
    if fewest < FOLLOWERS {
        let whose = if fewest < support.followers {
            " and have that outcome"
        } else {
            ""
        };
        return Some(format!(
            "{FOLLOWERS} patients must have followed it{whose}, and {fewest} did"
        ));
    }
    let clusters = outcomes.iter().map(|&k| support.units[k]).min()?;
    if clusters < CLUSTERS {
        return Some(format!(
            "{CLUSTERS} clusters must have followed it, and {clusters} did"
        ));
    }
    (support.rare_share > RARE_SHARE).then(|| {
        let percent = 100.0 * support.rare_share;
        format!("it gives {percent:.0}% of patients an arm of which their chance was under {RARE_CHANCE}")
    })
}
