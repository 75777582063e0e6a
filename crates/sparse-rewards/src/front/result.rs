//! A front, in the rewards' own names, signs and units.

use std::fmt;
use std::num::NonZeroUsize;

use mdp_core::{Discount, ExchangeRate};
use serde::{Serialize, Serializer};

use super::{Constrained, Strategies};
use crate::named_reward::NamedReward;
use crate::{Changes, Decision, Model, RewardSweep, Settings, StartSource};

/// One of the rewards of a front. As text and in JSON, it is its name after any minus.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RewardName {
    /// The name of its column, or of its design, or `steps`.
    pub name: String,
    /// Whether less of the column is better.
    pub is_negated: bool,
    /// Whether it is a design, which pays for survival and death.
    pub is_design: bool,
}

impl RewardName {
    pub(super) fn of(reward: &NamedReward) -> Self {
        Self {
            name: reward.name.clone(),
            is_negated: reward.is_negated,
            is_design: reward.is_design,
        }
    }

    /// Turns a total of the reward into one of its column, or back.
    pub fn signed(&self, total: f64) -> f64 {
        if self.is_negated { 0.0 - total } else { total }
    }
}

impl fmt::Display for RewardName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_negated { "-" } else { "" }, self.name)
    }
}

impl Serialize for RewardName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Each reward's name and its expected discounted total from the start, with its column's sign.
#[derive(Debug, Clone, PartialEq)]
pub struct Totals(pub Vec<(String, f64)>);

impl Totals {
    /// From the totals of the rewards as they are maximised.
    pub(super) fn new(rewards: &[RewardName], maximised: &[f64]) -> Self {
        let both = rewards.iter().zip(maximised);
        Self(
            both.map(|(it, &total)| (it.name.clone(), it.signed(total)))
                .collect(),
        )
    }

    /// The total of the reward at this position.
    pub fn of(&self, reward: usize) -> f64 {
        self.0[reward].1
    }

    /// The totals of the rewards as they are maximised.
    pub(super) fn maximised(&self, rewards: &[RewardName]) -> Vec<f64> {
        (rewards.iter().zip(&self.0))
            .map(|(it, total)| it.signed(total.1))
            .collect()
    }
}

impl Serialize for Totals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, total)| (name, total)))
    }
}

/// The rates at which a corner of two rewards is best: the units of the first that one of the second is
/// worth.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rates {
    /// The lowest.
    pub rate_from: f64,
    /// The highest, which is `None` for the last corner.
    pub rate_to: Option<f64>,
    /// The highest chance of survival among its policies, if the model has survival.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_survival: Option<f64>,
    /// How it differs from the corner before, in the states that patients reach under it.
    #[serde(flatten)]
    pub changes: Changes,
}

/// The totals of a policy that is the only best one for some weights.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Corner {
    /// What it gives.
    pub totals: Totals,
    /// With two rewards, where it is best.
    #[serde(flatten)]
    pub rates: Option<Rates>,
    /// With more, weights at which it is the best corner. They are those of the rewards in their own units,
    /// after any minus, and add up to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<Totals>,
    /// The weights at which the solver gives its policy.
    #[serde(skip)]
    pub(super) found_at: Vec<f64>,
}

/// The best policy at one rate.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AtRate {
    /// The rate.
    pub rate: ExchangeRate,
    /// The position of its corner.
    pub corner: usize,
    /// What it gives.
    pub totals: Totals,
    /// What it does in every live state.
    #[serde(skip)]
    pub policy: Vec<Decision>,
}

/// What was solved, and how accurately.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scope {
    /// The rewards.
    pub rewards: Vec<RewardName>,
    /// γ.
    pub gamma: Discount,
    /// The most transitions in a stay, if they are limited.
    pub horizon: Option<NonZeroUsize>,
    /// The number of live states.
    pub states: usize,
    /// The number of state-action pairs that the model has, but does not allow.
    pub forbidden_pairs: usize,
    /// Where patients start.
    pub start: StartSource,
    /// A bound on the error of the best corner's value, at any weights that add up to 1.
    pub error_bound: f64,
}

impl Scope {
    pub(super) fn new(model: &Model, rewards: Vec<RewardName>, settings: &Settings) -> Self {
        Self {
            rewards,
            gamma: settings.discount,
            horizon: settings.horizon,
            states: model.mdp.live_count(),
            forbidden_pairs: model.forbidden_pairs(),
            start: model.start_source.clone(),
            error_bound: 0.0,
        }
    }
}

/// The convex Pareto front from the start, and what was asked for on it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Front {
    /// What was solved.
    pub scope: Scope,
    /// From the best in the first reward to the worst.
    pub corners: Vec<Corner>,
    /// The most by which any policy could beat every corner, at weights that add up to 1 over the rewards
    /// divided by their `sizes`. It is 0 for a whole front.
    pub gap: f64,
    /// Why the front is not whole, if it is not.
    pub stopped_by: Option<mdp_parametric::Limit>,
    /// With three or more rewards, the size of each.
    pub sizes: Option<Totals>,
    /// With two, every state's actions at every rate.
    pub sweep: Option<RewardSweep>,
    /// Every policy, in a model that has only one decision.
    pub strategies: Option<Strategies>,
    /// The policy at [`Request::rate`](super::Request::rate).
    pub at_rate: Option<AtRate>,
    /// The best mixture within [`Request::limits`](super::Request::limits).
    pub constrained: Option<Constrained>,
}

impl Front {
    pub(super) fn empty(scope: Scope) -> Self {
        Self {
            scope,
            corners: Vec::new(),
            gap: 0.0,
            stopped_by: None,
            sizes: None,
            sweep: None,
            strategies: None,
            at_rate: None,
            constrained: None,
        }
    }

    /// Takes the result of a search.
    pub(super) fn adopt(&mut self, found: mdp_parametric::Front) {
        let (rewards, sizes) = (&self.scope.rewards, &found.sizes);
        let named = |numbers: &[f64]| {
            Totals(
                rewards
                    .iter()
                    .map(|it| it.name.clone())
                    .zip(numbers.iter().copied())
                    .collect(),
            )
        };
        let corner = |corner: mdp_parametric::Corner| Corner {
            totals: Totals::new(rewards, &corner.totals),
            rates: None,
            weights: Some(named(&corner.weights)),
            found_at: corner.found_at,
        };
        self.corners = found.corners.into_iter().map(corner).collect();
        self.sizes = Some(named(sizes));
        self.scope.error_bound = found.error * sizes.iter().copied().fold(0.0, f64::max);
        self.gap = found.stopped_by.map_or(0.0, |_| found.gap);
        self.stopped_by = found.stopped_by;
    }
}

/// The sweep's fields, or without one the scope's, and then the front's own.
impl Serialize for Front {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            sweep: Option<&'a RewardSweep>,
            #[serde(flatten)]
            scope: Option<&'a Scope>,
            front: &'a [Corner],
            front_gap: f64,
            #[serde(skip_serializing_if = "Option::is_none")]
            sizes: Option<&'a Totals>,
            #[serde(skip_serializing_if = "Option::is_none")]
            strategies: Option<&'a [super::Strategy]>,
            #[serde(skip_serializing_if = "Option::is_none")]
            at_rate: Option<&'a AtRate>,
            #[serde(skip_serializing_if = "Option::is_none")]
            limits: Option<&'a [super::Limit]>,
            /// It is null where no mixture meets the limits.
            #[serde(skip_serializing_if = "Option::is_none")]
            constrained: Option<Option<&'a Constrained>>,
        }
        let constrained = self.constrained.as_ref();
        View {
            sweep: self.sweep.as_ref(),
            scope: self.sweep.is_none().then_some(&self.scope),
            front: &self.corners,
            front_gap: self.gap,
            sizes: self.sizes.as_ref(),
            strategies: self.strategies.as_ref().map(|it| &it.list[..]),
            at_rate: self.at_rate.as_ref(),
            limits: constrained.map(|it| &it.limits[..]),
            constrained: constrained.map(|it| it.totals.is_some().then_some(it)),
        }
        .serialize(serializer)
    }
}
