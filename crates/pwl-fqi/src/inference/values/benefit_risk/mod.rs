//! Each fixed regime against the reference: its effect on each outcome, and the rate at which its
//! benefit and its harm cancel.

mod e_value;
mod fieller;

use rewardspan_estimate::{Estimate, Level};
use serde::Serialize;

pub use self::e_value::EValue;
pub use self::fieller::BreakEven;
use self::fieller::Pair;
use super::compare::{Estimates, Supported, quantile};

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
    /// The rates at which the two may tie, unless the data rule out a tie at every rate.
    pub break_even: Option<BreakEven>,
    /// The effects on the two rewards, unless either is withheld.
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

    /// Points around the joint confidence region of the two [effects](Self::effects), with the
    /// first one again at the end.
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
        let Some(base) = Supported::reference(&self.regimes, reference) else {
            return Vec::new();
        };
        let others =
            (0..self.regimes.len()).filter(|&r| r != base && self.regimes[r].actions.is_some());
        others.map(|r| self.against(r, base)).collect()
    }

    fn against(&self, regime: usize, base: usize) -> BenefitRisk {
        let (outcomes, both) = (
            &self.trial.outcomes,
            [regime, base].map(|r| &self.regimes[r]),
        );
        let (differences, signs) = (
            self.difference(regime, base),
            [0, 1].map(|k| outcomes[k].direction.sign()),
        );
        let counts = both.into_iter().flat_map(|regime| regime.support.units);
        let followers = counts.min().unwrap_or_default();
        // An effect with no interval is known if it is a constant, such as a price. One of 0 may
        // only mean that nothing happened to anybody.
        let moments = |k: usize| {
            let own = &differences[k];
            let figures = own.estimate.zip(own.standard_error);
            figures.filter(|&(effect, _)| effect != 0.0 || own.interval().is_some())
        };
        let rewards = moments(0).zip(moments(1)).map(|(first, second)| {
            let covariance = self.covariance_of_differences(regime, base);
            Pair::new(
                [first.0, second.0],
                [first.1, second.1],
                covariance,
                followers,
            )
        });
        let effect = |(k, difference): (usize, &Estimate)| {
            let difference = difference.times(signs[k]);
            let in_units = |scaled: f64| scaled * self.trial.mixture.size(k);
            let (reference, deviation) = (
                signs[k] * in_units(self.fit.values[2 * base + k]),
                in_units(self.deviations[k]),
            );
            let e_value = EValue::of(&difference, outcomes[k].kind, reference, deviation);
            OutcomeEffect {
                outcome: outcomes[k].measure.clone(),
                e_value: e_value.filter(|_| self.trial.plan.is_observational()),
                difference,
            }
        };
        BenefitRisk {
            action: both[0].name.clone(),
            versus: both[1].name.clone(),
            actions: both.map(|regime| regime.actions.clone().unwrap_or_default()),
            effects: differences.iter().enumerate().map(effect).collect(),
            break_even: rewards.map_or(Some(BreakEven::UNKNOWN), |pair| {
                pair.break_even(quantile(self.level.tail(), followers))
            }),
            rewards,
            signs,
            level: self.level,
        }
    }
}
