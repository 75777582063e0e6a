//! Inverse-probability-of-censoring weights.
//!
//! A patient whose outcome is known has the weight `1/G(t−)`, where `G` is the chance of not yet
//! being censored and `t` their time, or the horizon. `G` is estimated within each first arm, and
//! the weighted mean of the times is then that arm's Kaplan–Meier restricted mean.

use std::collections::BTreeMap;

use super::Times;
use super::cox::Hazard;
use super::kaplan_meier::{ArmFollowUp, FollowUpSummary, StatusCount};
use super::predictors::{Predictors, falls_short};
use crate::design::assembly::Checked;
use crate::{Error, limits};

/// A patient whose follow-up bears on the chance of being censored.
pub(crate) struct Member {
    pub(crate) patient: usize,
    /// Their arm at the first decision, if they faced it.
    pub(crate) first_arm: Option<usize>,
    /// They were censored at a decision that they faced. The model of dropout accounts for that,
    /// so here they only stop being at risk.
    pub(crate) is_dropout: bool,
}

/// The model of censoring, kept so that a resample can refit it.
pub(crate) struct Censoring {
    hazard: Hazard,
    pub(crate) summary: FollowUpSummary,
}

impl Censoring {
    pub(in crate::design) fn new(
        checked: &Checked,
        times: &Times,
        arms: &[String],
        members: &[Member],
    ) -> Result<Self, Error> {
        let predictors = match &checked.plan.weight_on {
            Some(names) => Predictors::named(names, checked, members)?,
            None => Predictors::usual(checked, times, members)?,
        };
        let (strata, until) = (predictors.strata(times, members), times.plan.until);
        let short = strata.iter().filter_map(|((arm, _), subjects)| {
            Some((falls_short(subjects, until)?, *arm, subjects[0].patient))
        });
        if let Some((reach, arm, patient)) = short.min_by(|a, b| a.0.total_cmp(&b.0)) {
            return Err(Error::HorizonNotReached {
                until,
                reach,
                arm: arm.map(|arm| arms[arm].clone()),
                levels: predictors.levels(patient),
            });
        }
        let mut by_arm: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for member in members {
            by_arm
                .entry(member.first_arm)
                .or_default()
                .push(member.patient);
        }
        let describe = |(arm, members): (Option<usize>, Vec<usize>)| {
            let mut own = ArmFollowUp::new(arm.map(|arm| arms[arm].clone()), &members, times);
            if checked.clusters.is_some() {
                (own.time_free_error, own.event_free_error) = (None, None);
            }
            own
        };
        let hazard = Hazard::new(strata.into_values().collect(), times.times.len())
            .given(&predictors.numbers);
        let is_rare = |chance: &f64| *chance < limits::RARE_CHANCE;
        Ok(Self {
            summary: FollowUpSummary {
                time: times.plan.time.clone(),
                until,
                given: predictors.names,
                cannot_reach: hazard.uncensored_throughout().filter(is_rare).count(),
                status: times.plan.status.clone(),
                statuses: StatusCount::all(times),
                arms: by_arm.into_iter().map(describe).collect(),
            },
            hazard,
        })
    }

    /// Each patient's `G(t−)`, in a sample that holds them `counts` times.
    pub(crate) fn uncensored(&self, counts: &[f64]) -> Vec<f64> {
        self.hazard.uncensored(counts)
    }

    /// Takes each patient's influence on some estimates as if the weights were known, and allows for
    /// their being estimated, which makes the estimates more precise.
    pub(crate) fn add_influence(&self, estimates: &mut [Vec<f64>]) {
        self.hazard.add_influence(estimates);
    }
}
