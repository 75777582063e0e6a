//! Outcomes that are yes or no at the last stage: which of them have a logistic regression, and the
//! refusal of a least-squares fit whose chances are far outside 0 to 1.

use crate::engine::{Link, QFunction, Rows, Visit};
use crate::{Error, Plan, RewardSource, Trial};

/// How far outside 0 to 1 least squares may put a chance, unless the plan asks for least squares.
const SLACK: f64 = 0.05;

impl Plan {
    /// What the last stage adds to an outcome: its own reward, or else one that is paid once.
    pub(crate) fn last_reward(&self, outcome: usize) -> Option<&RewardSource> {
        let own = &self.stages.last()?.rewards[outcome];
        let is_final =
            |reward: &&RewardSource| reward.column().is_some_and(|name| self.is_final(name));
        own.column()
            .map(|_| own)
            .or_else(|| self.rewards_of(outcome).find(is_final))
    }

    /// Whether one of `names` is an outcome's column at the last stage, or the outcome's own name.
    fn names_outcome(&self, names: &[String], outcome: usize) -> bool {
        let column = self.last_reward(outcome).and_then(RewardSource::column);
        column.is_some_and(|column| {
            names
                .iter()
                .any(|name| name == column || *name == self.outcomes[outcome].name)
        })
    }

    /// Refuses a name among the logistic or the linear outcomes that means nothing, or is in both.
    pub(crate) fn check_links(&self) -> Result<(), Error> {
        let column = |k| {
            self.last_reward(k)
                .and_then(RewardSource::column)
                .map(str::to_owned)
        };
        let is_known =
            |name: &&String| (0..2).any(|k| self.names_outcome(std::slice::from_ref(name), k));
        if let Some(name) = self
            .logistic
            .iter()
            .chain(&self.linear)
            .find(|name| !is_known(name))
        {
            return Err(Error::NotALastReward {
                name: name.clone(),
                rewards: (0..2).filter_map(column).collect(),
            });
        }
        let has_both = |&k: &usize| {
            self.names_outcome(&self.logistic, k) && self.names_outcome(&self.linear, k)
        };
        (0..2)
            .find(has_both)
            .and_then(column)
            .map_or(Ok(()), |column| Err(Error::TwoLinks(column)))
    }
}

impl Trial {
    /// An outcome's column at the last stage, and the scaled reward of a yes in it.
    fn event(&self, outcome: usize) -> Option<(&str, f64)> {
        let reward = self.plan.last_reward(outcome)?;
        Some((reward.column()?, reward.sign() / self.scale.size(outcome)))
    }

    /// Gives the last stage a logit link for each outcome that the plan calls logistic.
    pub(crate) fn set_links(&mut self) -> Result<(), Error> {
        let last = self.stages.len() - 1;
        for k in (0..2).filter(|&k| self.plan.names_outcome(&self.plan.logistic, k)) {
            let Some((column, event)) = self.event(k) else {
                continue;
            };
            if let Some(visit) = neither_yes_nor_no(&self.stages[last].rows, k, event) {
                return Err(Error::NotYesOrNo {
                    id: self.ids[visit.patient as usize].to_owned(),
                    stage: last + 1,
                    column: column.to_owned(),
                    value: visit.rewards[k] / event,
                });
            }
            self.stages[last].rows.links[k] = Link::Logit(event);
        }
        Ok(())
    }

    /// Checks the last stage's fit, whose Q at each end of δ is one outcome's own regression.
    pub(crate) fn check_chances(&self, rows: &Rows, strata: &[QFunction]) -> Result<(), Error> {
        let (mut columns, mut worst) = (Vec::new(), None);
        for k in (0..2).filter(|&k| {
            rows.links[k] == Link::Identity && !self.plan.names_outcome(&self.plan.linear, k)
        }) {
            let Some((column, event)) = self
                .event(k)
                .filter(|&(_, event)| neither_yes_nor_no(rows, k, event).is_none())
            else {
                continue;
            };
            let further = |a: f64, b: f64| {
                if (a - 0.5).abs() >= (b - 0.5).abs() {
                    a
                } else {
                    b
                }
            };
            let furthest_chance = |(row, visit): (usize, &Visit)| {
                let (q, x) = (&strata[usize::from(visit.stratum)], rows.x(row));
                let arms = q.estimable(x, visit.open, rows.resolution).iter();
                arms.map(|arm| q.value(k, x, arm) / event)
                    .fold(0.5, further)
            };
            let chances = rows.visits.iter().enumerate().map(furthest_chance);
            let outside =
                Vec::from_iter(chances.filter(|chance| !(-SLACK..=1.0 + SLACK).contains(chance)));
            if let Some(chance) = outside.iter().copied().reduce(further) {
                columns.push(column.to_owned());
                worst = worst.or(Some((outside.len(), chance)));
            }
        }
        worst.map_or(Ok(()), |(patients, chance)| {
            Err(Error::ImpossibleChances {
                columns,
                patients,
                of: rows.visits.len(),
                chance,
            })
        })
    }
}

/// The first visit whose reward is known, and is neither 0 nor `event`.
fn neither_yes_nor_no(rows: &Rows, outcome: usize, event: f64) -> Option<&Visit> {
    let is_other = |reward: f64| reward != 0.0 && reward != event && !reward.is_nan();
    rows.visits
        .iter()
        .find(|visit| is_other(visit.rewards[outcome]))
}
