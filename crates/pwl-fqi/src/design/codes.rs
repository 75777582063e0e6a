//! The values that a plan names, spelt as their columns spell them.
//!
//! In a labelled file a value answers to its label and to its code, and a number means the code.

use crate::{Patients, Plan, RewardSource};

pub(super) fn settle(plan: &mut Plan, patients: &Patients) {
    let spell = |column: &str, word: &mut String| {
        *word = patients.synonyms(column).value(word).to_owned();
    };
    for follow_up in &mut plan.follow_ups {
        let events = follow_up.events.iter_mut().flat_map(|e| &mut e.statuses);
        for status in follow_up.censored.iter_mut().chain(events) {
            spell(&follow_up.status, status);
        }
    }
    if let Some(mut death) = plan.death.take() {
        for code in &mut death.when.values {
            spell(&death.when.column, code);
        }
        for (outcome, value) in &mut death.values {
            let k = (0..plan.outcomes.len()).find(|&k| plan.is_outcome(outcome, k));
            let column = k.and_then(|k| plan.rewards_of(k).find_map(RewardSource::column));
            spell(column.unwrap_or_default(), value);
        }
        plan.death = Some(death);
    }
}
