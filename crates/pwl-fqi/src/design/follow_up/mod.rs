//! Time to an event: each patient's follow-up, and the rewards that it gives.

pub(crate) mod censoring;
mod cox;
pub(crate) mod kaplan_meier;
mod predictors;

use super::eligibility::check_known;
use crate::{Error, FollowUp, Patients, limits};

/// What a patient's follow-up says about the time up to the horizon.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    /// Their time or their status is empty.
    Unknown,
    /// They were last seen before the horizon, with no event.
    Censored,
    /// They had an event by the horizon. This is its status's place in [`Times::statuses`].
    Event(u8),
    /// They were followed to the horizon with no event, and perhaps had one after it.
    EventFree { later_event: bool },
}

/// Every patient's follow-up.
pub(crate) struct Times<'a> {
    pub(crate) plan: &'a FollowUp,
    /// The time to the first event or to censoring, which may pass the horizon.
    pub(crate) times: Vec<f64>,
    pub(crate) status: Vec<Status>,
    /// Each patient's place in `statuses`, even where their time is empty.
    pub(super) codes: Vec<Option<u8>>,
    pub(super) statuses: Vec<String>,
}

impl<'a> Times<'a> {
    /// In a long table, a patient's last row that has a time gives their follow-up.
    pub(super) fn read(
        plan: &'a FollowUp,
        patients: &Patients,
        stages: usize,
    ) -> Result<Self, Error> {
        if !(plan.until > 0.0 && plan.until <= limits::MAGNITUDE) {
            return Err(Error::BadHorizon(plan.until));
        }
        let count = patients.ids().len();
        let labels = (0..stages).map(|stage| patients.labels(stage, &plan.status));
        let labels: Vec<_> = labels.collect::<Result<_, _>>()?;
        let mut statuses: Vec<String> = labels.iter().flat_map(|at| at.levels(0..count)).collect();
        statuses.sort();
        statuses.dedup();
        check_statuses(plan, &statuses)?;
        let (mut times, mut status) = (vec![f64::NAN; count], vec![Status::Unknown; count]);
        let mut codes = vec![None; count];
        for (stage, labels) in labels.iter().enumerate() {
            let places = labels.places(&statuses);
            for (patient, &time) in patients.numbers(stage, &plan.time)?.iter().enumerate() {
                let place = labels.code(patient).and_then(|code| places[code]);
                if !time.is_nan() || (times[patient].is_nan() && place.is_some()) {
                    codes[patient] = place.map(|place| place as u8);
                }
                if time < 0.0 || time < times[patient] {
                    return Err(Error::BadTime {
                        id: patients.id(patient),
                        stage: stage + 1,
                        column: plan.time.clone(),
                    });
                } else if time.is_nan() {
                    continue;
                }
                times[patient] = time;
                status[patient] = place.map_or(Status::Unknown, |place| {
                    match !plan.censored.contains(&statuses[place]) {
                        true if time <= plan.until => Status::Event(place as u8),
                        false if time < plan.until => Status::Censored,
                        later_event => Status::EventFree { later_event },
                    }
                });
            }
        }
        Ok(Self {
            plan,
            times,
            status,
            codes,
            statuses,
        })
    }

    /// Each patient's value of a reward that follow-up defines, with NaN where it is not known.
    pub(super) fn reward(&self, name: &str) -> Vec<f64> {
        let events = self.plan.events.iter().filter(|event| event.name == name);
        let named: Vec<&String> = events.flat_map(|event| &event.statuses).collect();
        let value = |(&status, &time): (&Status, &f64)| match (status, name) {
            (Status::Unknown | Status::Censored, _) => f64::NAN,
            (_, FollowUp::TIME_FREE) => time.min(self.plan.until),
            (Status::Event(place), _) => named.contains(&&self.statuses[usize::from(place)]).into(),
            (Status::EventFree { .. }, _) => (name == FollowUp::EVENT_FREE).into(),
        };
        self.status.iter().zip(&self.times).map(value).collect()
    }

    /// The column that leaves a patient's follow-up unknown.
    pub(super) fn empty_column(&self, patient: usize) -> &'a str {
        if self.times[patient].is_nan() {
            &self.plan.time
        } else {
            &self.plan.status
        }
    }
}

fn check_statuses(plan: &FollowUp, statuses: &[String]) -> Result<(), Error> {
    let what = || format!("values of `{}`", plan.status);
    Error::check_limit(
        statuses.len(),
        limits::LEVELS,
        what,
        "name a column of a few codes",
    )?;
    if let Some(value) = plan.censored.iter().find(|value| !statuses.contains(value)) {
        return Err(Error::UnknownCensoring {
            column: plan.status.clone(),
            value: value.clone(),
            known: statuses.to_vec(),
        });
    }
    for event in &plan.events {
        check_known(None, &plan.status, &event.statuses, statuses)?;
        let is_censoring = event
            .statuses
            .iter()
            .any(|code| plan.censored.contains(code));
        if is_censoring || [FollowUp::TIME_FREE, FollowUp::EVENT_FREE].contains(&&*event.name) {
            return Err(Error::BadEvent(event.name.clone()));
        }
    }
    Ok(())
}
