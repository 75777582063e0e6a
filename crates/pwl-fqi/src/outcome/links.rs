//! Which regression each outcome takes at the last stage.
//!
//! It is least squares, unless the plan asks for a logistic regression or least squares would give
//! some patient an impossible prediction. Events that exclude each other are then fitted together.

use super::bounds::{breaks_bounds, predictions};
use crate::engine::regression::{Regressions, linear_fit};
use crate::engine::{Link, OutcomeSet, Rows, Weights};
use crate::{Error, Kind, Period, Plan, RewardSource, Trial};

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

    /// The outcomes that have a column at the last stage, and that one of `names` stands for.
    pub(crate) fn named(&self, names: &[String]) -> OutcomeSet {
        OutcomeSet::all(self.outcomes.len()).filter(|k| {
            self.last_reward(k).is_some() && names.iter().any(|name| self.is_outcome(name, k))
        })
    }

    /// Refuses a name among the logistic or the linear outcomes that means nothing, or is in both.
    pub(crate) fn check_links(&self) -> Result<(), Error> {
        let column = |k| Some(self.last_reward(k)?.column()?.to_owned());
        let is_unknown = |name: &&String| self.named(std::slice::from_ref(name)).is_empty();
        if let Some(name) = self.logistic.iter().chain(&self.linear).find(is_unknown) {
            return Err(Error::NotALastReward {
                name: name.clone(),
                rewards: (0..self.outcomes.len()).filter_map(column).collect(),
            });
        }
        let both = self.named(&self.logistic) & self.named(&self.linear);
        (both.iter().find_map(column)).map_or(Ok(()), |column| Err(Error::TwoLinks(column)))
    }
}

impl Trial {
    /// Chooses the last stage's links.
    pub(crate) fn set_links(&mut self) -> Result<(), Error> {
        let (last, all) = (self.stages.len() - 1, OutcomeSet::all(self.outcomes.len()));
        let (rows, asked) = (
            &self.stages[last].rows,
            self.plan.named(&self.plan.logistic),
        );
        let mut links = vec![Link::Identity; all.len()];
        for k in (all - self.plan.named(&self.plan.linear)).iter() {
            match self.bounded_link(k) {
                Ok(link) => links[k] = link,
                Err(refusal) if asked.contains(k) => return Err(refusal),
                Err(_) => {}
            }
        }
        let groups = self.exclusive_groups(&links);
        let is_open = |group: &OutcomeSet| (*group & asked).is_empty();
        // An arm's mean in a group of patients is always possible.
        let may_break = rows.width > 1 && groups.iter().any(is_open);
        let is_reporting = self.plan.counted() < all.len();
        let mut linear = Vec::new();
        if may_break || is_reporting {
            let weights = self.stage_weights(last, &self.own_weights()?);
            self.check_reported(rows, &weights)?;
            linear.extend(may_break.then(|| linear_fit(rows, &weights)));
        }
        for (number, group) in (0..).zip(groups) {
            let bound = |k: usize| links[k].bound().unwrap_or(1.0);
            let breaks = |strata: &Vec<_>| {
                predictions(rows, strata).any(|(_, q, x, arm)| {
                    let shares = group.iter().map(|k| q.outcome(k, x, arm) / bound(k));
                    let mut with_total = shares.clone().chain([shares.sum()]);
                    with_total.any(|share| breaks_bounds(share, [0.0, 1.0]))
                })
            };
            let stays_linear = is_open(&group) && !linear.iter().any(breaks);
            for k in group.iter() {
                links[k] = match links[k] {
                    _ if stays_linear => Link::Identity,
                    Link::Logit(event) if group.len() > 1 => Link::Competing(event, number),
                    own => own,
                };
            }
        }
        self.stages[last].rows.links = links;
        Ok(())
    }

    /// The link that keeps an outcome within its bounds at the last stage, or why it has none.
    fn bounded_link(&self, k: usize) -> Result<Link, Error> {
        let Some(reward) = self.plan.last_reward(k) else {
            return Ok(Link::Identity);
        };
        let (last, outcome) = (self.stages.len() - 1, &self.outcomes[k]);
        let (rows, one) = (
            &self.stages[last].rows,
            reward.sign() / self.mixture.size(k),
        );
        if let (Kind::Time, Some([_, horizon])) = (outcome.kind, outcome.bounds) {
            return Ok(Link::Fraction(one * horizon));
        }
        let is_other = |reward: f64| reward != 0.0 && reward != one && !reward.is_nan();
        match (0..rows.visits.len()).find(|&row| is_other(rows.rewards(row)[k])) {
            None => Ok(Link::Logit(one)),
            Some(row) => Err(Error::NotYesOrNo {
                id: self.ids[rows.visits[row].patient as usize].to_owned(),
                stage: last + 1,
                column: reward.column().unwrap_or_default().to_owned(),
                value: rows.rewards(row)[k] / one,
            }),
        }
    }

    /// The outcomes that could have these bounded `links`, in the groups that would be fitted together.
    /// Events share a group if they end the same follow-up, and no patient has two of them.
    fn exclusive_groups(&self, links: &[Link]) -> Vec<OutcomeSet> {
        let rows = &self.stages[self.stages.len() - 1].rows;
        let is_event = |k: usize| {
            matches!(
                (links[k], &self.outcomes[k].period),
                (Link::Logit(_), Period::Horizon { .. })
            )
        };
        let compete = |j: usize, k: usize| {
            let has_both = |own: &[f64]| (own[j] * own[k]).abs() > 0.0;
            is_event(j)
                && is_event(k)
                && self.outcomes[j].period == self.outcomes[k].period
                && !rows.rewards.chunks_exact(links.len()).any(has_both)
        };
        let mut groups: Vec<OutcomeSet> = Vec::new();
        for k in (0..links.len()).filter(|&k| links[k] != Link::Identity) {
            match groups
                .iter_mut()
                .find(|group| group.iter().all(|j| compete(j, k)))
            {
                Some(group) => *group = *group | OutcomeSet::only(k),
                None => groups.push(OutcomeSet::only(k)),
            }
        }
        groups
    }

    /// An arm has a Q only where it has every outcome's, so one that is only reported must not be known
    /// for fewer kinds of patient than those that count.
    fn check_reported(&self, rows: &Rows, weights: &Weights) -> Result<(), Error> {
        let counted = OutcomeSet::all(self.plan.counted());
        if let Weights::Common(_) = weights {
            return Ok(());
        }
        let dropped = |outcomes| -> usize {
            let of = |members: &Vec<u32>| Regressions::new(rows, members, weights, outcomes);
            rows.by_stratum()
                .iter()
                .map(|members| of(members).redundancies.len())
                .sum()
        };
        let anyway = dropped(counted);
        let is_thin = |&k: &usize| dropped(counted | OutcomeSet::only(k)) > anyway;
        match (counted.len()..rows.outcomes()).find(is_thin) {
            Some(k) => Err(Error::ThinlyReported(self.outcomes[k].measure.clone())),
            None => Ok(()),
        }
    }
}
