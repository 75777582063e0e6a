//! Limits on the expected totals of outcomes, which choose a policy in place of a rate.

use serde::Serialize;

use super::Outcome;
use crate::Plan;

/// A limit on the expected total of an outcome's measure, whichever way is better.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Limit {
    /// The [measure](Outcome::measure), in any letter case.
    pub outcome: String,
    /// Which side it must stay on.
    pub side: Side,
    /// The limit.
    pub value: f64,
}

/// The side of a [`Limit`] that an outcome must stay on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// It or less.
    AtMost,
    /// It or more.
    AtLeast,
}

/// Why some limits cannot choose a policy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum BadLimit {
    #[error("a limit names `{name}`, which is no outcome: write {}", .outcomes.join(", "))]
    Unknown { name: String, outcomes: Vec<String> },
    #[error(
        "the limit on `{outcome}` is {value}, but its mean can only be from {least} to {most}, so that limit decides nothing. Write a chance as a share, such as 0.01 for 1%"
    )]
    OutOfBounds {
        outcome: String,
        value: f64,
        least: f64,
        most: f64,
    },
    #[error("the limit on `{0}` must be a finite number")]
    NotFinite(String),
    #[error("`{0}` has two limits on one side, or two that nothing lies between")]
    Contradictory(String),
    #[error(
        "every reward has a limit, so none is left to make as good as it can be. Take the limit off one"
    )]
    NoObjective,
    #[error("all rewards but one must have a limit, and {} have none. Limit the others too, or only report them", .0.join(", "))]
    SeveralObjectives(Vec<String>),
}

/// Checked limits, and the outcome that they leave free.
#[derive(Debug, Clone)]
pub(crate) struct Goal {
    pub(crate) objective: usize,
    /// Each with the place of its outcome, whose own spelling it has.
    pub(crate) limits: Vec<(usize, Limit)>,
}

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::AtMost => "at most",
            Self::AtLeast => "at least",
        })
    }
}

impl Plan {
    /// Sets a limit on one side of each of some outcomes, in place of any that it had there.
    pub fn set_limits(&mut self, side: Side, limits: Vec<(String, f64)>) {
        let is_named = |old: &Limit| limits.iter().any(|(name, _)| *name == old.outcome);
        self.limits.retain(|old| old.side != side || !is_named(old));
        let limit = |(outcome, value)| Limit {
            outcome,
            side,
            value,
        };
        self.limits.extend(limits.into_iter().map(limit));
    }
}

impl Limit {
    /// How far a total lies on the wrong side. It is negative for one on the right side.
    pub fn excess(&self, total: f64) -> f64 {
        match self.side {
            Side::AtMost => total - self.value,
            Side::AtLeast => self.value - total,
        }
    }

    fn checked(&self, outcomes: &[Outcome]) -> Result<(usize, Self), BadLimit> {
        let names = || outcomes.iter().map(|outcome| &outcome.measure);
        let found = (names().position(|name| *name == self.outcome)).or_else(|| {
            names().position(|name| name.to_lowercase() == self.outcome.to_lowercase())
        });
        let k = found.ok_or_else(|| BadLimit::Unknown {
            name: self.outcome.clone(),
            outcomes: names().cloned().collect(),
        })?;
        let (outcome, value) = (outcomes[k].measure.clone(), self.value);
        if !value.is_finite() {
            return Err(BadLimit::NotFinite(outcome));
        }
        match outcomes[k].bounds {
            Some([least, most]) if (self.excess(least) > 0.0) == (self.excess(most) > 0.0) => {
                Err(BadLimit::OutOfBounds {
                    outcome,
                    value,
                    least,
                    most,
                })
            }
            _ => Ok((k, Self { outcome, ..*self })),
        }
    }
}

impl Goal {
    /// There is none without limits.
    pub(crate) fn new(limits: &[Limit], outcomes: &[Outcome]) -> Result<Option<Self>, BadLimit> {
        let mut checked: Vec<(usize, Limit)> = Vec::new();
        for limit in limits {
            let (k, limit) = limit.checked(outcomes)?;
            let mut others = checked.iter().filter(|(own, _)| *own == k);
            if others.any(|(_, other)| other.side == limit.side || other.excess(limit.value) >= 0.0)
            {
                return Err(BadLimit::Contradictory(limit.outcome));
            }
            checked.push((k, limit));
        }
        let is_free =
            |&k: &usize| outcomes[k].role.counts() && checked.iter().all(|(own, _)| *own != k);
        match Vec::from_iter((0..outcomes.len()).filter(is_free))[..] {
            _ if limits.is_empty() => Ok(None),
            [objective] => Ok(Some(Self {
                objective,
                limits: checked,
            })),
            [] => Err(BadLimit::NoObjective),
            ref free => Err(BadLimit::SeveralObjectives(
                free.iter().map(|&k| outcomes[k].measure.clone()).collect(),
            )),
        }
    }

    /// The outcomes that the choice depends on.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = usize> + Clone {
        self.limits.iter().map(|&(k, _)| k).chain([self.objective])
    }
}
