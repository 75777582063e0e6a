//! Inverse-probability-of-censoring weights.
//!
//! A patient whose outcome is known has the weight `1/G(t−)`, where `G` is the chance of not yet
//! being censored and `t` their time, or the horizon. `G` is estimated within each first arm, and
//! the weighted mean of the times is then that arm's Kaplan–Meier restricted mean.

use std::collections::BTreeMap;

use super::cox::{Hazard, Subject};
use super::kaplan_meier::{ArmFollowUp, FollowUpSummary};
use super::{Status, Times};
use crate::{Column, Error, Labels, Patients, Plan, limits};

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

/// The columns that predict censoring. A factor, or a number that takes only two values, splits the
/// arms into strata. Any other number multiplies the hazard.
#[derive(Default)]
struct Predictors<'a> {
    names: Vec<String>,
    factors: Vec<(&'a str, Labels)>,
    numbers: Vec<Vec<f64>>,
}

impl Censoring {
    pub(crate) fn new(
        plan: &Plan,
        patients: &Patients,
        times: &Times,
        arms: &[String],
        members: &[Member],
    ) -> Result<Self, Error> {
        let predictors = Predictors::of(plan, patients, members)?;
        let (mut by_arm, mut strata) = (BTreeMap::new(), BTreeMap::new());
        for member in members {
            let patient = member.patient;
            let levels = predictors
                .factors
                .iter()
                .map(|(_, labels)| labels.code(patient));
            let subject = Subject {
                patient,
                time: times.times[patient].min(times.plan.until),
                is_censored: times.status[patient] == Status::Censored && !member.is_dropout,
            };
            let key = (member.first_arm, Vec::from_iter(levels));
            strata.entry(key).or_insert_with(Vec::new).push(subject);
            by_arm
                .entry(member.first_arm)
                .or_insert_with(Vec::new)
                .push(patient);
        }
        let short = strata.iter().filter_map(|((arm, _), subjects)| {
            let reach = subjects.iter().fold(0.0, |most, s| s.time.max(most));
            let falls_short = reach < times.plan.until && subjects.iter().any(|s| s.is_censored);
            falls_short.then_some((reach, *arm, subjects[0].patient))
        });
        if let Some((reach, arm, patient)) = short.min_by(|a, b| a.0.total_cmp(&b.0)) {
            return Err(Error::HorizonNotReached {
                until: times.plan.until,
                reach,
                arm: arm.map(|arm| arms[arm].clone()),
                levels: predictors.levels(patient),
            });
        }
        let describe = |(arm, members): (Option<usize>, Vec<usize>)| {
            ArmFollowUp::new(arm.map(|arm| arms[arm].clone()), &members, times)
        };
        let row = |patient: usize| predictors.numbers.iter().map(move |column| column[patient]);
        let x = (0..patients.ids().len()).flat_map(row).collect();
        Ok(Self {
            hazard: Hazard::new(strata.into_values().collect(), x, predictors.numbers.len()),
            summary: FollowUpSummary {
                time: times.plan.time.clone(),
                until: times.plan.until,
                given: predictors.names,
                arms: by_arm.into_iter().map(describe).collect(),
            },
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

impl<'a> Predictors<'a> {
    /// Those of the plan's columns that every member has at the first stage.
    fn of(plan: &'a Plan, patients: &Patients, members: &[Member]) -> Result<Self, Error> {
        let (mut predictors, members) = (Self::default(), || members.iter().map(|m| m.patient));
        for name in plan.weight_on.iter().flatten() {
            let column = patients.column_at(0, name)?;
            if members().any(|patient| column.is_empty_at(patient)) {
                continue;
            }
            predictors.names.push(name.clone());
            match column {
                Column::Numbers(numbers)
                    if !plan.is_coded(0, name) && !is_two_valued(members().map(|i| numbers[i])) =>
                {
                    if let Some(patient) = members().find(|&i| numbers[i].abs() > limits::MAGNITUDE)
                    {
                        let (id, column) = (patients.id(patient), name.clone());
                        return Err(Error::TooLarge {
                            id,
                            stage: 1,
                            column,
                        });
                    }
                    let count = members().count() as f64;
                    let centre = members().map(|i| numbers[i]).sum::<f64>() / count;
                    let spread =
                        members().map(|i| (numbers[i] - centre).abs()).sum::<f64>() / count;
                    let standardised = numbers.iter().map(|x| (x - centre) / spread);
                    predictors.numbers.push(standardised.collect());
                }
                _ => predictors
                    .factors
                    .push((name, patients.labels(0, name)?.into_owned())),
            }
        }
        Ok(predictors)
    }

    /// The patient's value of each factor.
    fn levels(&self, patient: usize) -> Vec<(String, String)> {
        let level = |(name, labels): &(&str, Labels)| {
            Some((name.to_string(), labels.get(patient)?.to_owned()))
        };
        self.factors.iter().filter_map(level).collect()
    }
}

fn is_two_valued(mut numbers: impl Iterator<Item = f64>) -> bool {
    let first = numbers.next();
    let second = numbers.find(|&x| Some(x) != first);
    numbers.all(|x| [first, second].contains(&Some(x)))
}
