//! Each first arm's follow-up, counted and summarised by its unweighted Kaplan–Meier curve.

use std::sync::Arc;

use serde::Serialize;

use super::{Status, Times};

/// One of the trial's times to an event.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FollowUpSummary {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Whether its rewards rest only on the patients for whom every time is known, with one set of
    /// weights, because censoring may have hidden a decision.
    pub shares_weights: bool,
    /// The column of times.
    pub time: String,
    /// The horizon.
    pub until: f64,
    /// The columns that the chance of being censored depends on, beside the first arm.
    pub given: Vec<String>,
    /// The patients whose chance of being followed to the horizon is under
    /// [`RARE_CHANCE`](crate::limits::RARE_CHANCE), so that hardly anybody can stand in for them.
    pub cannot_reach: usize,
    /// The column that says how follow-up ended.
    pub status: String,
    /// Each of its values.
    pub statuses: Vec<StatusCount>,
    /// Each first arm.
    pub arms: Vec<ArmFollowUp>,
}

/// One way in which follow-up ended, before or after the horizon.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StatusCount {
    /// The status.
    pub status: String,
    /// Whether it counts as censoring. Otherwise it is an event.
    pub is_censoring: bool,
    /// The patients who have it.
    pub patients: usize,
}

impl StatusCount {
    pub(super) fn all(times: &Times) -> Vec<Self> {
        let mut counts = vec![0; times.statuses.len()];
        for &code in times.codes.iter().flatten() {
            counts[usize::from(code)] += 1;
        }
        let count = |(status, patients): (&String, usize)| Self {
            status: status.clone(),
            is_censoring: times.plan.censored.contains(status),
            patients,
        };
        times.statuses.iter().zip(counts).map(count).collect()
    }
}

/// The follow-up of the patients who began on one arm, whatever they received later.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ArmFollowUp {
    /// The arm, or none for those who skipped the first decision.
    pub action: Option<String>,
    /// Its patients, but for those who were left out for another reason than censoring.
    pub patients: usize,
    /// Those with an event by the horizon.
    pub events: usize,
    /// Those who were censored before it.
    pub censored: usize,
    /// The area under the curve: the restricted mean time free of events.
    pub time_free: f64,
    /// Its standard error, unless the patients are in clusters.
    pub time_free_error: Option<f64>,
    /// The curve's height at the horizon.
    pub event_free: f64,
    /// Its standard error, by Greenwood's formula, on the same condition.
    pub event_free_error: Option<f64>,
    /// How each patient's follow-up ended, in the order of time.
    #[serde(skip)]
    pub(crate) exits: Arc<[Exit]>,
}

/// The end of one patient's follow-up, which may be past the horizon.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Exit {
    pub(crate) patient: usize,
    pub(crate) time: f64,
    /// Whether it was an event by the horizon.
    pub(crate) has_event: bool,
}

impl ArmFollowUp {
    pub(super) fn new(action: Option<String>, members: &[usize], times: &Times) -> Self {
        let until = times.plan.until;
        let has_event = |i: usize| matches!(times.status[i], Status::Event(_));
        let mut exits = Vec::from_iter(members.iter().map(|&patient| Exit {
            patient,
            time: times.times[patient],
            has_event: has_event(patient),
        }));
        exits.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (mut at_risk, mut height) = (members.len() as f64, 1.0);
        let (mut steps, mut greenwood) = (Vec::new(), Vec::new());
        for tied in exits.chunk_by(|a, b| a.time == b.time) {
            let events = tied.iter().filter(|exit| exit.has_event).count() as f64;
            if events > 0.0 {
                height *= 1.0 - events / at_risk;
                steps.push((tied[0].time, height));
                // Where nobody is left the curve is 0, which cancels this term.
                greenwood.push(events / (at_risk * (at_risk - events).max(1.0)));
            }
            at_risk -= tied.len() as f64;
        }
        let (mut end, mut area, mut variance) = (until, 0.0, 0.0);
        for (&(time, height), term) in steps.iter().zip(&greenwood).rev() {
            area += height * (end - time);
            variance += area * area * term;
            end = time;
        }
        let count = |is: &dyn Fn(usize) -> bool| members.iter().filter(|&&i| is(i)).count();
        Self {
            action,
            patients: members.len(),
            events: count(&has_event),
            censored: count(&|i| times.status[i] == Status::Censored),
            time_free: area + end,
            time_free_error: Some(f64::sqrt(variance)),
            event_free: height,
            event_free_error: Some(height * greenwood.iter().sum::<f64>().abs().sqrt()),
            exits: exits.into(),
        }
    }
}
