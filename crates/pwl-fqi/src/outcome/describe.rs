//! From a plan and its patients' values to what each outcome is.

use super::{Direction, Kind, Outcome, Period};
use crate::{Endpoint, FollowUp, Plan, RewardSource};

impl Outcome {
    /// The plan's outcome `k`. `totals` holds each analysed patient's reward, or NaN.
    pub(crate) fn describe(plan: &Plan, k: usize, totals: impl Iterator<Item = f64>) -> Self {
        let Endpoint { name, unit } = &plan.outcomes[k];
        let rewards = Vec::from_iter(plan.rewards_of(k).filter(|r| r.column().is_some()));
        let only = rewards
            .first()
            .filter(|first| rewards.iter().all(|r| r == *first));
        let is_negated = rewards.iter().all(|reward| reward.sign() < 0.0);
        let mut outcome = Self::amount(name, unit.clone(), is_negated);
        if let Some(RewardSource::Negated(column)) = only {
            (outcome.measure, outcome.direction) = (column.clone(), Direction::Lower);
        }
        let columns = || rewards.iter().filter_map(|reward| reward.column());
        outcome.period = match &plan.follow_up {
            Some(FollowUp { time, until, .. })
                if columns().all(|column| plan.follow_up_defines(column)) =>
            {
                let (time, until) = (time.clone(), *until);
                Period::Horizon { time, until }
            }
            _ if columns().all(|column| plan.is_final(column)) => Period::Final,
            _ => Period::EachStage,
        };
        outcome.kind = match only.and_then(|reward| reward.column()) {
            Some(FollowUp::TIME_FREE) if plan.follow_up.is_some() => Kind::Time,
            _ => Kind::of(totals.map(|total| outcome.direction.sign() * total)),
        };
        outcome.bounds = outcome.kind.bounds(&outcome.period);
        let label = plan.labels.iter().rfind(|(of, _)| plan.is_outcome(of, k));
        outcome.label = label.map(|(_, label)| label.clone());
        outcome
    }
}

impl Plan {
    /// Whether `name` is that of outcome `k` or of one of its columns, in any letter case and with
    /// or without a minus.
    pub fn is_outcome(&self, name: &str, k: usize) -> bool {
        let (name, own) = (RewardSource::from(name), self.outcomes[k].name.as_str());
        let columns = self.rewards_of(k).filter_map(RewardSource::column);
        let mut names = columns.chain([own]).chain(own.strip_prefix("less "));
        let name = name.column().unwrap_or_default().to_lowercase();
        names.any(|known| known.to_lowercase() == name)
    }
}
