//! A time that is censored by another time's event, as the time to relapse often is by death.
//!
//! Where several times share their weights, a patient who is censored on one is left out of all. Those
//! who had the event would then be stood in for by those who did not.

use super::Suspicion;
use crate::design::follow_up::{Status, Times};

/// Refuses times that cannot share their weights.
pub(in crate::design) fn check(all: &[Times]) -> Result<(), Suspicion> {
    for (place, censored) in all.iter().enumerate() {
        for (_, ended) in all.iter().enumerate().filter(|&(other, _)| other != place) {
            if let Some(patients) = censored_by_event(censored, ended) {
                return Err(Suspicion::CensoredAtEvent {
                    time: censored.plan.time.clone(),
                    status: censored.plan.status.clone(),
                    event: ended.plan.status.clone(),
                    patients,
                });
            }
        }
    }
    Ok(())
}

/// How many had the event of `ended` before the horizon and no earlier one of `censored`, if there are
/// some and every one of them is censored by then.
fn censored_by_event(censored: &Times, ended: &Times) -> Option<usize> {
    let mut patients = 0;
    for (patient, &end) in ended.times.iter().enumerate() {
        if !matches!(ended.status[patient], Status::Event(_)) || end >= censored.plan.until {
            continue;
        }
        let time = censored.times[patient];
        match censored.status[patient] {
            Status::Unknown => {}
            Status::Event(_) if time < end => {}
            Status::Censored if time <= end => patients += 1,
            _ => return None,
        }
    }
    (patients > 0).then_some(patients)
}
