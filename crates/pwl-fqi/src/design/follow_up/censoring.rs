//! Inverse-probability-of-censoring weights.
//!
//! A patient whose outcome is known has the weight `1/G(t−)`, where `G` is the chance of not yet
//! being censored and `t` their time, or the horizon. `G` is estimated within each first arm, and
//! the weighted mean of the times is then that arm's Kaplan–Meier restricted mean.
//!
//! Each time to an event has its own `G`. But where censoring may have hidden a decision, a patient
//! with one time known might yet have been treated again. Those who stand in for them would then count
//! that outcome a second time, so all outcomes take the weights of the times together.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::cox::Hazard;
use super::kaplan_meier::{ArmFollowUp, FollowUpSummary, StatusCount};
use super::predictors::{Predictors, falls_short};
use super::{Status, Times};
use crate::design::assembly::Checked;
use crate::design::missing::SEPARATED;
use crate::design::trajectories::Cause;
use crate::engine::OutcomeSet;
use crate::error::in_order;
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
    /// By patient.
    is_censored: Vec<bool>,
    /// The outcomes that it weights.
    pub(crate) outcomes: OutcomeSet,
    pub(crate) summary: FollowUpSummary,
}

impl Checked<'_> {
    /// The models of censoring that weight some outcome, and the account of each time to an event.
    /// `arms` are those of the first stage.
    pub(in crate::design) fn censoring(
        &self,
        arms: &[String],
    ) -> Result<(Vec<Censoring>, Vec<FollowUpSummary>), Error> {
        let (all, everything) = (
            &self.finals.times,
            OutcomeSet::all(self.plan.outcomes.len()),
        );
        let shares = self.trajectories.censors_all;
        let own = |(place, times)| {
            let outcomes =
                everything.filter(|k| shares || self.finals.censored_by[k] == Some(place));
            Censoring::new(self, times, arms, outcomes)
        };
        let mut models = in_order(all.par_iter().enumerate().map(own).collect())?;
        let mut summaries = Vec::from_iter(models.iter().map(|model| model.summary.clone()));
        if let Some(times) = shares.then(|| Times::joint(all)).flatten() {
            let joint = Censoring::new(self, &times, arms, everything)?;
            for summary in &mut summaries {
                summary.given.clone_from(&joint.summary.given);
                (summary.cannot_reach, summary.shares_weights) = (joint.summary.cannot_reach, true);
            }
            models = vec![joint];
        }
        models.retain(|model| !model.outcomes.is_empty());
        Ok((models, summaries))
    }

    fn members(&self, times: &Times, arms: &[String]) -> Vec<Member> {
        let (first, arm_of_code) = (&self.cells[0], self.cells[0].action.places(arms));
        let member = |patient: usize| {
            let trajectory = self.trajectories.patients[patient];
            let cause = trajectory.loss().map(|(_, cause)| cause);
            let code = first
                .action
                .code(patient)
                .filter(|_| first.has_action(patient));
            let is_followed = trajectory.reaches(0) && times.status[patient] != Status::Unknown;
            (is_followed && cause.is_none_or(|cause| cause == Cause::Censoring)).then(|| Member {
                patient,
                first_arm: code.and_then(|code| arm_of_code[code]),
                is_dropout: cause.is_some(),
            })
        };
        (0..self.patients.ids().len()).filter_map(member).collect()
    }
}

impl Censoring {
    fn new(
        checked: &Checked,
        times: &Times,
        arms: &[String],
        outcomes: OutcomeSet,
    ) -> Result<Self, Error> {
        let members = &checked.members(times, arms);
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
            is_censored: Vec::from_iter(times.status.iter().map(|&it| it == Status::Censored)),
            outcomes,
            summary: FollowUpSummary {
                name: times.plan.name.clone(),
                shares_weights: false,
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

    /// Each patient's `1/G(t−)`, or 0 if they are censored, in a sample that holds them `counts` times.
    pub(crate) fn weights(&self, counts: &[f64]) -> Vec<f64> {
        let chances = self.hazard.uncensored(counts).into_iter();
        let weight =
            |(chance, is_censored): (f64, &bool)| f64::from(!is_censored) / chance.max(SEPARATED);
        chances.zip(&self.is_censored).map(weight).collect()
    }

    /// Takes each patient's influence on some estimates as if the weights were known, and allows for
    /// their being estimated, which makes the estimates more precise.
    pub(crate) fn add_influence(&self, estimates: &mut [Vec<f64>]) {
        self.hazard.add_influence(estimates);
    }
}
