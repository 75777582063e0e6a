//! A status against the usual codes of censoring.

use super::Suspicion;
use crate::Patients;
use crate::design::follow_up::{Status, Times};

/// The beginnings of words by which a status says that follow-up ended with no event.
const CENSORING: [&str; 20] = [
    "administrative",
    "alive",
    "censor",
    "completed",
    "dropout",
    "dropped out",
    "emigrat",
    "end of follow",
    "end of study",
    "event free",
    "living",
    "lost follow",
    "lost to",
    "ltfu",
    "moved",
    "no event",
    "ongoing",
    "study end",
    "transferred out",
    "withdr",
];
/// Words that mean censoring only as the whole status: "graft lost" and "unknown cause" are events.
const CENSORING_ALONE: [&str; 2] = ["lost", "unknown"];
/// The beginnings of words by which a status, or the name of a column of 0 and 1, names an event.
const DEATH: [&str; 3] = ["dead", "death", "died"];

/// Refuses a status that would count as an event, and that usually means censoring, until the plan
/// names it as one or the other.
pub(in crate::design) fn check(times: &Times, patients: &Patients) -> Result<(), Suspicion> {
    let (plan, column) = (times.plan, words(&times.plan.status));
    let code = |status: &str| {
        let codes = patients.synonyms(&plan.status).codes(status);
        codes
            .chain([status])
            .find_map(|code| code.parse::<f64>().ok())
    };
    let is_censoring = |status: &str| match column.trim() {
        // In the ADaM standard, 0 is the event and each positive code a reason for censoring.
        "cnsr" if code(status).is_some() => code(status) > Some(0.0),
        name if name == "event" || DEATH.contains(&name) => {
            ["0", "false", "no", "n"].contains(&words(status).trim()) || says_censored(status)
        }
        _ => says_censored(status),
    };
    let mut events = vec![0; times.statuses.len()];
    for status in &times.status {
        if let Status::Event(place) = status {
            events[usize::from(*place)] += 1;
        }
    }
    let is_named = |status: &String| plan.events.iter().any(|e| e.statuses.contains(status));
    let doubtful = (times.statuses.iter().zip(events))
        .filter(|&(status, count)| count > 0 && is_censoring(status) && !is_named(status));
    let (statuses, counts): (Vec<&String>, Vec<usize>) = doubtful.unzip();
    if statuses.is_empty() {
        return Ok(());
    }
    // Where every other status is doubtful, the plan has its codes the wrong way round.
    let is_other = |status: &String| !plan.censored.contains(status) && !is_censoring(status);
    let is_turned = !times.statuses.iter().any(is_other);
    let is_usual = |status: &&String| {
        let is_kept = !is_turned && plan.censored.contains(status);
        is_kept || (is_censoring(status) && !is_named(status))
    };
    Err(Suspicion::CensoringAsEvent {
        column: plan.status.clone(),
        statuses: statuses.into_iter().cloned().collect(),
        patients: counts.iter().sum(),
        usual: times.statuses.iter().filter(is_usual).cloned().collect(),
    })
}

fn says_censored(status: &str) -> bool {
    let status = words(status);
    let has = |start: &&str| status.contains(&format!(" {start}"));
    let names_event = DEATH.iter().any(has) || has(&"alive with ") || has(&"not alive");
    CENSORING_ALONE.contains(&status.trim()) || (CENSORING.iter().any(has) && !names_event)
}

/// In lower case, with one space before each word.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words
        .map(|word| format!(" {}", word.to_lowercase()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_for_censoring_is_told_from_an_event_that_shares_its_words() {
        for status in [
            "Lost to follow-up",
            "WITHDREW CONSENT",
            "alive",
            "Unknown",
            "Moved away",
        ] {
            assert!(says_censored(status), "{status}");
        }
        for status in [
            "dead - unknown cause",
            "Alive with relapse",
            "graft lost",
            "Removed",
            "2",
        ] {
            assert!(!says_censored(status), "{status}");
        }
    }
}
