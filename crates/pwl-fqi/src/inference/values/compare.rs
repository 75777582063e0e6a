//! Values and their differences, with standard errors from the covariance of all of them.

use std::ops::Range;

use mdp_core::Delta;
use rewardspan_estimate::{Estimate, Level};

use super::evidence::Evidence;
use super::fixed::Fixed;
use super::moments::{Moments, ROUNDING};
use super::regime::{Known, Support};
use super::results::{Comparison, Difference, PolicyValue, RuleValue, SequenceValue};
use crate::Trial;
use crate::limits::{CLUSTERS, FOLLOWERS, RARE_CHANCE, RARE_SHARE};

/// A regime, an outcome, and the factor by which that value enters a sum.
pub(super) type Term = (usize, usize, f64);

/// A regime's name, and the patients who stand behind its value.
pub(super) struct Supported {
    pub(super) name: String,
    /// What a fixed regime does at each stage.
    pub(super) actions: Option<Vec<String>>,
    pub(super) support: Support,
    pub(super) standing: Standing,
}

/// Whether a regime has a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// If enough patients followed it.
    IfFollowed,
    /// However few the patients are, since usual care is what was seen.
    Always,
    /// Not at all, for this reason.
    Never(&'static str),
}

impl Supported {
    pub(super) fn new(name: String, support: Support) -> Self {
        Self {
            name,
            actions: None,
            support,
            standing: Standing::IfFollowed,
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
    pub(super) fn reference(
        trial: &Trial,
        regimes: &[Self],
        reference: &[String],
    ) -> Option<usize> {
        let rank = |(r, regime): (usize, &Self)| {
            let actions = regime.actions.as_ref()?.iter();
            let others = actions.filter(|arm| !reference.contains(arm)).count();
            Some((regime.why_withheld(weighted(trial)).is_some(), others, r))
        };
        let ranks = regimes.iter().enumerate().filter_map(rank);
        ranks.min().map(|(.., r)| r)
    }

    /// Why it has no value for some of these outcomes.
    pub(super) fn why_withheld(
        &self,
        outcomes: impl Iterator<Item = usize> + Clone,
    ) -> Option<String> {
        let support = match self.standing {
            Standing::IfFollowed => &self.support,
            Standing::Always => return None,
            Standing::Never(reason) => return Some(reason.to_owned()),
        };
        let known = outcomes.map(|k| support.outcomes[k]);
        let fewest = known.clone().map(|known| known.patients).min()?;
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
        let clusters = known.map(|known| known.units).min()?;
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
}

/// The outcomes that have any weight in the reward.
pub(super) fn weighted(trial: &Trial) -> impl Iterator<Item = usize> + Clone {
    trial.stages[0].rows.weighted().iter()
}

/// The estimates of some regimes. If usual care is among them, it is the last.
pub(super) struct Estimates<'a> {
    pub(super) evidence: &'a Evidence<'a>,
    pub(super) regimes: Vec<Supported>,
    pub(super) moments: Moments,
    pub(super) level: Level,
    /// The standard errors to each side of an interval, by regime and outcome.
    quantiles: Vec<Vec<f64>>,
}

/// Student's quantile, with the degrees of freedom of a mean of so many independent followers.
pub(super) fn quantile(level: Level, followers: usize) -> f64 {
    // Beyond this many degrees of freedom the quantile no longer changes in its third digit.
    let freedom = followers.clamp(2, 10_000) - 1;
    level.student_quantile(freedom as f64).unwrap_or(f64::NAN)
}

impl<'a> Estimates<'a> {
    pub(super) fn new(
        evidence: &'a Evidence<'a>,
        regimes: Vec<Supported>,
        moments: Moments,
        level: Level,
    ) -> Self {
        let of_regime = |regime: &Supported| {
            let known = regime.support.outcomes.iter();
            known.map(|known| quantile(level, known.units)).collect()
        };
        Self {
            quantiles: regimes.iter().map(of_regime).collect(),
            evidence,
            regimes,
            moments,
            level,
        }
    }

    pub(super) fn known(&self, regime: usize, outcome: usize) -> Known {
        self.regimes[regime].support.outcomes[outcome]
    }

    fn why_withheld(&self, regime: usize) -> Option<String> {
        self.regimes[regime].why_withheld(weighted(self.evidence.trial))
    }

    pub(super) fn outcomes(&self, regime: usize) -> Vec<Estimate> {
        let of_outcome = |k| self.estimate(&[(regime, k, 1.0)]);
        (0..self.evidence.outcomes()).map(of_outcome).collect()
    }

    pub(super) fn policy(
        &self,
        regime: usize,
        delta: Delta,
        advice: usize,
        fixed: Range<usize>,
    ) -> PolicyValue {
        let support = &self.regimes[regime].support;
        PolicyValue {
            delta,
            outcomes: self.outcomes(regime),
            gains: self.difference(regime, self.regimes.len() - 1),
            advice,
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: self.why_withheld(regime),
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
            withheld: self.why_withheld(regime),
            outcomes: self.outcomes(regime),
        }
    }

    pub(super) fn rule(&self, regime: usize) -> RuleValue {
        let Supported { name, support, .. } = &self.regimes[regime];
        RuleValue {
            name: name.clone(),
            followers: support.followers,
            usual_care: support.usual_care,
            withheld: self.why_withheld(regime),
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
        (0..self.evidence.outcomes())
            .map(|k| self.estimate(&[(first, k, 1.0), (second, k, -1.0)]))
            .collect()
    }

    /// The terms of one regime's reward at `delta`, less another's.
    pub(super) fn gain_at(&self, delta: Delta, first: usize, second: usize) -> Vec<Term> {
        let weights = self.evidence.trial.outcomes.iter().map(|outcome| {
            let [start, end] = outcome.role.ends();
            delta.mix(start, end)
        });
        let counted = weights.enumerate().filter(|&(_, weight)| weight > 0.0);
        (counted.flat_map(|(k, weight)| [(first, k, weight), (second, k, -weight)])).collect()
    }

    /// The fewest independent followers behind any of the terms.
    pub(super) fn fewest_units(&self, terms: &[Term]) -> usize {
        let units = terms.iter().map(|&(r, k, _)| self.known(r, k).units);
        units.min().unwrap_or_default()
    }

    /// The gain over the best regime is the least of the gains over each. So the least lower end
    /// bounds it from below, and the least of simultaneous upper ends from above.
    fn versus_best(&self, policy: usize, delta: Delta, fixed: Range<usize>) -> Option<Comparison> {
        let gain = |(sequence, other): (usize, usize)| {
            let terms = self.gain_at(delta, policy, other);
            let gain = self.estimate(&terms);
            let figures = [gain.estimate?, gain.standard_error?, gain.low?];
            Some((sequence, figures, self.fewest_units(&terms)))
        };
        let gains: Vec<_> = fixed.enumerate().filter_map(gain).collect();
        let &(sequence, [gain, error, _], _) =
            gains.iter().min_by(|a, b| a.1[0].total_cmp(&b.1[0]))?;
        let each = self.level.for_each_of(gains.len());
        let ends = gains
            .iter()
            .map(|&(_, [gain, error, low], units)| [low, gain + quantile(each, units) * error]);
        let interval = ends.fold([f64::INFINITY; 2], |least, own| {
            [0, 1].map(|j| least[j].min(own[j]))
        });
        let gain = Estimate::new(gain, error, interval, self.level);
        Some(Comparison { sequence, gain })
    }

    /// A sum of values in the outcomes' own units, with the interval of its least followed regime.
    pub(super) fn estimate(&self, terms: &[Term]) -> Estimate {
        let why_withheld = |&(r, k, _): &Term| self.regimes[r].why_withheld([k].into_iter());
        if let Some(reason) = terms.iter().find_map(why_withheld) {
            return Estimate::withheld(reason, self.level);
        }
        let (value, mut variance) = self.sum(terms);
        let varies = |&(r, k, _): &Term| self.known(r, k).varies;
        for &(r, k, factor) in terms.iter().filter(|term| !varies(term)) {
            let kind = self.evidence.trial.outcomes[k].kind;
            variance +=
                factor * factor * kind.unseen_variance(self.known(r, k).units).unwrap_or(0.0);
        }
        // Where an outcome does vary, no variance means that two regimes treat everybody alike.
        if variance == 0.0 && !terms.iter().any(varies) {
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

    /// The parts of the covariance of two sums, in the outcomes' own units.
    pub(super) fn covariances(&self, first: &[Term], second: &[Term]) -> impl Iterator<Item = f64> {
        let size = |k: usize| self.evidence.trial.mixture.size(k);
        first.iter().flat_map(move |&(r, k, a)| {
            let with = move |&(s, l, b): &Term| {
                a * size(k) * b * size(l) * self.moments.covariance((r, k), (s, l))
            };
            second.iter().map(with)
        })
    }

    /// The sum and its variance, each of which is 0 where it is only rounding.
    fn sum(&self, terms: &[Term]) -> (f64, f64) {
        let mixture = &self.evidence.trial.mixture;
        let scaled = || {
            terms
                .iter()
                .map(|&(r, k, factor)| ((r, k), factor * mixture.size(k)))
        };
        let value: f64 = scaled()
            .map(|(entry, factor)| factor * self.moments.value(entry))
            .sum();
        let parts = self.covariances(terms, terms);
        let (variance, size) = parts.fold((0.0, 0.0), |(sum, size), x| (sum + x, size + x.abs()));
        let rounding = ROUNDING * scaled().map(|(_, factor)| factor.abs()).sum::<f64>();
        let is_rounding = variance <= (ROUNDING * size).max(rounding * rounding);
        (
            if value.abs() <= rounding { 0.0 } else { value },
            if is_rounding { 0.0 } else { variance },
        )
    }
}
