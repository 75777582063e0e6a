//! The part that each outcome plays in the reward, `(1 − δ)·(r0 + Σ worth·r) + δ·r1`.

use mdp_core::Delta;
use serde::Serialize;

use super::Outcome;
use crate::{Error, Plan, limits};

/// How an outcome counts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "role")]
pub enum Role {
    /// It alone counts, so nothing depends on δ.
    Only,
    /// The first of several, in whose units every rate is.
    Base,
    /// The second, whose weight is δ.
    Traded,
    /// A later one, which joins the first at a fixed rate.
    Further {
        /// What one unit of it is worth in units of the first.
        worth: f64,
    },
    /// It is reported, and does not count.
    Reported,
}

impl Role {
    /// The role of outcome `k` where so many count, before any has been given a worth.
    pub fn at(k: usize, counted: usize) -> Self {
        match k {
            _ if k >= counted => Self::Reported,
            0 if counted == 1 => Self::Only,
            0 => Self::Base,
            1 => Self::Traded,
            _ => Self::Further { worth: 0.0 },
        }
    }

    /// Its weight in the reward at δ = 0 and at δ = 1.
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::Only => [1.0, 1.0],
            Self::Base => [1.0, 0.0],
            Self::Traded => [0.0, 1.0],
            Self::Further { worth } => [worth, 0.0],
            Self::Reported => [0.0, 0.0],
        }
    }

    /// The δ that stands for all, where this outcome alone counts.
    pub(crate) fn only_delta(self) -> Option<Delta> {
        (self == Self::Only).then_some(Delta::ZERO)
    }

    /// Whether it is part of the reward, if only at a worth of 0.
    pub fn counts(self) -> bool {
        self != Self::Reported
    }
}

/// Gives each of `outcomes` the last of `worths` that names it, as `is_named` tells.
pub(crate) fn set_worths(
    outcomes: &mut [Outcome],
    worths: &[(String, f64)],
    is_named: impl Fn(&Outcome, usize, &str) -> bool,
) -> Result<(), Error> {
    let is_further = |outcome: &Outcome| matches!(outcome.role, Role::Further { .. });
    for (name, worth) in worths {
        let is_it = |&k: &usize| is_further(&outcomes[k]) && is_named(&outcomes[k], k, name);
        let Some(k) = (0..outcomes.len()).find(is_it) else {
            let further = outcomes.iter().filter(|it| is_further(it));
            return Err(Error::NoWorth {
                name: name.clone(),
                further: further.map(|it| it.measure.clone()).collect(),
            });
        };
        if !(0.0..=limits::WORTH).contains(worth) {
            return Err(Error::BadWorth {
                name: name.clone(),
                worth: *worth,
            });
        }
        outcomes[k].role = Role::Further { worth: worth + 0.0 };
    }
    Ok(())
}

impl Plan {
    /// Refuses too few or too many outcomes, and a stage that has rewards for other outcomes.
    pub(crate) fn check_outcomes(&self) -> Result<(), Error> {
        let (counted, all) = (self.counted(), self.outcomes.len());
        if counted == 0 || self.outcomes[counted..].iter().any(|it| it.counts) {
            return Err(Error::NoOutcomes);
        }
        let what = || "outcomes that count".into();
        Error::check_limit(
            counted,
            limits::OUTCOMES,
            what,
            "add up some in one column, or only report them",
        )?;
        let what = || "outcomes that are only reported".into();
        Error::check_limit(
            all - counted,
            limits::REPORTED,
            what,
            "report fewer at a time",
        )?;
        for (stage, decision) in (1..).zip(&self.stages) {
            if let Some(rewards) = decision.reward_lists().find(|rewards| rewards.len() != all) {
                let found = (rewards.len() + counted).saturating_sub(all);
                return Err(Error::RewardCount {
                    stage,
                    found,
                    outcomes: counted,
                });
            }
        }
        let is_repeat =
            |&k: &usize| (0..k).any(|other| self.is_outcome(&self.outcomes[k].name, other));
        match (2.min(counted)..all).find(is_repeat) {
            Some(k) => Err(Error::OutcomeTwice(self.measure(k))),
            None => Ok(()),
        }
    }
}
