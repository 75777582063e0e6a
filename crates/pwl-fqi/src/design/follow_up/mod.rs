//! Time to an event: each patient's follow-up, and the rewards that it gives.

pub(crate) mod censoring;
mod cox;
pub(crate) mod kaplan_meier;
mod predictors;

use super::checks::status_codes;
use super::eligibility::check_known;
use crate::plan::distinct;
use crate::{Error, FollowUp, Patients, Plan, limits};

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

/// Every patient's follow-up for one kind of event.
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
    /// Each of a plan's times to an event.
    pub(super) fn read_all(plan: &'a Plan, patients: &Patients) -> Result<Vec<Self>, Error> {
        let read = |follow_up| Self::read(follow_up, patients, plan.stages.len());
        let all: Vec<Self> = plan.follow_ups.iter().map(read).collect::<Result<_, _>>()?;
        check_censored(&all)?;
        for times in &all {
            check_events(times.plan, &times.statuses)?;
            status_codes::check(times, patients)?;
        }
        Ok(all)
    }

    /// A patient's status and time on `all` their times together: censored when the first of them
    /// is, and otherwise complete when the last ends.
    pub(super) fn together(all: &[Self], patient: usize) -> (Status, f64) {
        let known = all
            .iter()
            .filter(|it| it.status[patient] != Status::Unknown);
        let ends = known.map(|it| (it.status[patient], it.times[patient].min(it.plan.until)));
        let join = |(a, s): (Status, f64), (b, t): (Status, f64)| match (a, b) {
            (Status::Censored, Status::Censored) => (a, s.min(t)),
            (Status::Censored, _) => (a, s),
            (_, Status::Censored) => (b, t),
            (Status::EventFree { later_event: false }, _) => (b, s.max(t)),
            _ => (a, s.max(t)),
        };
        ends.reduce(join).unwrap_or((Status::Unknown, f64::NAN))
    }

    /// The same for every patient, as a follow-up with no codes, if there are several to join.
    pub(super) fn joint(all: &[Self]) -> Option<Self> {
        let longest = all
            .iter()
            .max_by(|a, b| a.plan.until.total_cmp(&b.plan.until));
        let longest = longest.filter(|_| all.len() > 1)?;
        let each = (0..longest.times.len()).map(|patient| Self::together(all, patient));
        let (status, times) = each.unzip();
        Some(Self {
            plan: longest.plan,
            times,
            status,
            codes: Vec::new(),
            statuses: Vec::new(),
        })
    }

    /// In a long table, a patient's last row that has a time gives their follow-up.
    fn read(plan: &'a FollowUp, patients: &Patients, stages: usize) -> Result<Self, Error> {
        if !(plan.until > 0.0 && plan.until <= limits::MAGNITUDE) {
            return Err(Error::BadHorizon(plan.until));
        }
        let count = patients.ids().len();
        let labels = (0..stages).map(|stage| patients.labels(stage, &plan.status));
        let labels: Vec<_> = labels.collect::<Result<_, _>>()?;
        let mut statuses: Vec<String> = labels.iter().flat_map(|at| at.levels(0..count)).collect();
        statuses.sort();
        statuses.dedup();
        let what = || format!("values of `{}`", plan.status);
        let way_out = "name a column of a few codes";
        Error::check_limit(statuses.len(), limits::LEVELS, what, way_out)?;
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
        let (is_time, is_freedom) = (
            name == self.plan.time_free(),
            name == self.plan.event_free(),
        );
        let value = |(&status, &time): (&Status, &f64)| match status {
            Status::Unknown | Status::Censored => f64::NAN,
            _ if is_time => time.min(self.plan.until),
            Status::Event(place) => named.contains(&&self.statuses[usize::from(place)]).into(),
            Status::EventFree { .. } => is_freedom.into(),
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

/// Refuses a code of censoring that no patient has. Where several times share their codes, each need
/// not have them all, but a status that has none or only those is coded in some other way.
fn check_censored(all: &[Times]) -> Result<(), Error> {
    // Each column spells a shared code in its own way, and keeps its place in the list.
    let is_used = |place: usize| {
        let has_it = |it: &Times| {
            (it.plan.censored.get(place)).is_some_and(|code| it.statuses.contains(code))
        };
        all.iter().any(has_it)
    };
    for Times { plan, statuses, .. } in all {
        if let Some(place) = (0..plan.censored.len()).find(|&place| !is_used(place)) {
            let columns = distinct(all.iter().map(|it| &it.plan.status));
            let known = distinct(all.iter().flat_map(|it| &it.statuses));
            return Err(Error::UnknownCensoring {
                column: columns.join("` or `"),
                value: plan.censored[place].clone(),
                known: known.into_iter().map(str::to_owned).collect(),
            });
        }
        let censored = statuses.iter().filter(|it| plan.censored.contains(it));
        let (count, is_shared) = (censored.count(), all.len() > 1 && !plan.censored.is_empty());
        if is_shared && statuses.len() > 1 && [0, statuses.len()].contains(&count) {
            return Err(Error::StatusesDiffer {
                column: plan.status.clone(),
                known: statuses.clone(),
                is_all: count > 0,
            });
        }
    }
    Ok(())
}

fn check_events(plan: &FollowUp, statuses: &[String]) -> Result<(), Error> {
    for event in &plan.events {
        check_known(None, &plan.status, &event.statuses, statuses)?;
        let is_censoring = event
            .statuses
            .iter()
            .any(|code| plan.censored.contains(code));
        if is_censoring || [plan.time_free(), plan.event_free()].contains(&event.name) {
            return Err(Error::BadEvent(event.name.clone()));
        }
    }
    Ok(())
}
