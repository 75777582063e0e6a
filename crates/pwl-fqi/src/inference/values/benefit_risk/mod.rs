//! Each fixed regime against the reference: its effect on each outcome, and the rate at which its
//! benefit and its harm cancel.

mod e_value;
mod fieller;

use mdp_core::Delta;
use rewardspan_estimate::{Estimate, Level};
use serde::Serialize;

pub use self::e_value::EValue;
pub use self::fieller::BreakEven;
use self::fieller::Pair;
use super::compare::{Estimates, Supported, Term, quantile};
use crate::Role;

/// One fixed regime against the reference.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BenefitRisk {
    /// The regime, by its name in [`Values::differences`](crate::Values::differences).
    pub action: String,
    /// The reference regime.
    pub versus: String,
    /// What each of the two does at each stage.
    #[serde(skip)]
    pub actions: [Vec<String>; 2],
    /// The regime's mean minus the reference's, for each outcome.
    pub effects: Vec<OutcomeEffect>,
    /// The rates at which the two may tie, unless the data rule out a tie at every rate or only
    /// one outcome counts. It is between `r0 + Σ worth·r` and `r1`.
    pub break_even: Option<BreakEven>,
    /// The effects on those two rewards, unless either is withheld.
    #[serde(skip)]
    rewards: Option<Pair>,
    #[serde(skip)]
    signs: [f64; 2],
    #[serde(skip)]
    level: Level,
}

/// A regime's effect on one outcome's measure, whichever way is better.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OutcomeEffect {
    /// The measure.
    pub outcome: String,
    /// The difference in its mean.
    #[serde(flatten)]
    pub difference: Estimate,
    /// For observational data, how strong a confounder would have to be to explain it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub e_value: Option<EValue>,
}

impl BenefitRisk {
    /// The regime's advantage in units of the first reward, where one unit of the second is worth
    /// `rate` of those. The intervals hold at all rates at once, by Scheffé's method.
    pub fn net_benefit(&self, rate: f64) -> Option<Estimate> {
        let pair = self.rewards?;
        let (benefit, variance) = pair.at(rate);
        Some(Estimate::symmetric(
            benefit,
            variance.sqrt(),
            pair.scheffe(self.level),
            self.level,
        ))
    }

    /// Points around the joint confidence region of the first two [effects](Self::effects), with the
    /// first point again at the end. The first effect takes in any further outcomes at their worths.
    pub fn region(&self, points: usize) -> Option<Vec<[f64; 2]>> {
        let pair = self.rewards?;
        let point = |step: usize| {
            let angle = std::f64::consts::TAU * step as f64 / points as f64;
            let rewards = pair.on_ellipse(pair.scheffe(self.level), angle);
            [0, 1].map(|k| self.signs[k] * rewards[k])
        };
        Some((0..=points).map(point).collect())
    }
}

impl Estimates<'_> {
    /// Every fixed regime against that of the `reference` arms.
    pub(super) fn benefit_risk(&self, reference: &[String]) -> Vec<BenefitRisk> {
        let Some(base) = Supported::reference(self.evidence.trial, &self.regimes, reference) else {
            return Vec::new();
        };
        let others =
            (0..self.regimes.len()).filter(|&r| r != base && self.regimes[r].actions.is_some());
        others.map(|r| self.against(r, base)).collect()
    }

    fn against(&self, regime: usize, base: usize) -> BenefitRisk {
        let (outcomes, both) = (
            &self.evidence.trial.outcomes,
            [regime, base].map(|r| &self.regimes[r]),
        );
        let effect = |(k, difference): (usize, Estimate)| self.effect(k, &difference, base);
        let mut found = BenefitRisk {
            action: both[0].name.clone(),
            versus: both[1].name.clone(),
            actions: both.map(|regime| regime.actions.clone().unwrap_or_default()),
            effects: self
                .difference(regime, base)
                .into_iter()
                .enumerate()
                .map(effect)
                .collect(),
            break_even: None,
            rewards: None,
            signs: [1.0; 2],
            level: self.level,
        };
        if outcomes[0].role != Role::Only {
            let ends = [Delta::ZERO, Delta::ONE].map(|end| self.gain_at(end, regime, base));
            let followers = self.fewest_units(&ends.concat());
            found.signs = [0, 1].map(|k| outcomes[k].direction.sign());
            found.rewards = self.pair(&ends, followers);
            found.break_even = found.rewards.map_or(Some(BreakEven::UNKNOWN), |pair| {
                pair.break_even(quantile(self.level, followers))
            });
        }
        found
    }

    /// The gains in the reward at each end of δ, unless either is not known.
    fn pair(&self, ends: &[Vec<Term>; 2], followers: usize) -> Option<Pair> {
        // An effect with no interval is known if it is a constant, such as a price. One of 0 may
        // only mean that nothing happened to anybody.
        let moments = |terms: &[Term]| {
            let own = self.estimate(terms);
            let figures = own.estimate.zip(own.standard_error);
            figures.filter(|&(effect, _)| effect != 0.0 || own.interval().is_some())
        };
        let (first, second) = (moments(&ends[0])?, moments(&ends[1])?);
        let covariance = self.covariances(&ends[0], &ends[1]).sum();
        Some(Pair::new(
            [first.0, second.0],
            [first.1, second.1],
            covariance,
            followers,
        ))
    }

    /// A `difference` from regime `base` in the reward of outcome `k`, as one in its measure.
    fn effect(&self, k: usize, difference: &Estimate, base: usize) -> OutcomeEffect {
        let trial = self.evidence.trial;
        let (outcome, size) = (&trial.outcomes[k], trial.mixture.size(k));
        let difference = difference.times(outcome.direction.sign());
        let reference = outcome.direction.sign() * size * self.moments.value((base, k));
        let deviation = size * self.evidence.observed[k].deviation;
        let e_value = EValue::of(&difference, outcome.kind, reference, deviation);
        OutcomeEffect {
            outcome: outcome.measure.clone(),
            e_value: e_value.filter(|_| trial.plan.is_observational()),
            difference,
        }
    }
}
