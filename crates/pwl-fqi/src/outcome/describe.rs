//! From a plan and its patients' values to what each outcome is.

use super::{Direction, Kind, Outcome, Period, Role};
use crate::plan::distinct;
use crate::{Endpoint, FollowUp, Plan, RewardSource};

impl Outcome {
    /// The plan's outcome `k`. `totals` holds each analysed patient's reward, or NaN.
    /// It has no worth yet.
    pub(crate) fn describe(plan: &Plan, k: usize, totals: impl Iterator<Item = f64>) -> Self {
        let Endpoint { name, unit, .. } = &plan.outcomes[k];
        let rewards = Vec::from_iter(plan.rewards_of(k).filter(|r| r.column().is_some()));
        let only = rewards
            .first()
            .filter(|first| rewards.iter().all(|r| r == *first));
        let is_negated = rewards.iter().all(|reward| reward.sign() < 0.0);
        let mut outcome = Self::amount(name, unit.clone(), is_negated, Role::at(k, plan.counted()));
        let columns = || rewards.iter().filter_map(|reward| reward.column());
        if is_negated
            && (only.is_some() || (outcome.direction == Direction::Higher && !rewards.is_empty()))
        {
            (outcome.measure, outcome.direction) =
                (distinct(columns()).join(" + "), Direction::Lower);
        }
        let follow_up = columns().find_map(|column| plan.follow_up_of(column));
        let follow_up = follow_up.map(|place| &plan.follow_ups[place]);
        outcome.period = match follow_up.cloned() {
            Some(FollowUp {
                time,
                status,
                until,
                ..
            }) if columns().all(|column| plan.follow_up_defines(column)) => Period::Horizon {
                time,
                status,
                until,
            },
            _ if columns().all(|column| plan.is_final(column)) => Period::Final,
            _ => Period::EachStage,
        };
        outcome.kind = match only.and_then(|reward| reward.column()) {
            Some(column) if follow_up.is_some_and(|it| it.time_free() == column) => Kind::Time,
            _ => Kind::of(totals.map(|total| outcome.direction.sign() * total)),
        };
        outcome.bounds = outcome.kind.bounds(&outcome.period);
        let is_its = |name: &str| plan.describes(name, k, &outcome);
        let label = plan.labels.iter().rfind(|(name, _)| is_its(name));
        let time = follow_up.filter(|_| outcome.kind == Kind::Time && unit.is_none());
        let units = || plan.units.iter().rev();
        let given = (units().find(|(name, _)| is_its(name)))
            .or(time.and_then(|it| units().find(|(name, _)| *name == it.time)));
        outcome.label = label.map(|(_, label)| label.clone());
        outcome.unit = given.map(|(_, [_, many])| many).or(unit.as_ref()).cloned();
        outcome
    }
}

impl Plan {
    /// Whether `name` is that of outcome `k` or of one of its columns, in any letter case and with
    /// or without a minus.
    pub fn is_outcome(&self, name: &str, k: usize) -> bool {
        let own = self.outcomes[k].name.as_str();
        let columns = self.rewards_of(k).filter_map(RewardSource::column);
        is_one_of(name, columns.chain([own]).chain(own.strip_prefix("less ")))
    }

    /// The name of what outcome `k` measures.
    pub(crate) fn measure(&self, k: usize) -> String {
        Outcome::describe(self, k, std::iter::empty()).measure
    }
}

pub(super) fn is_one_of<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> bool {
    let name = RewardSource::from(name)
        .column()
        .unwrap_or_default()
        .to_lowercase();
    known.into_iter().any(|known| known.to_lowercase() == name)
}
