//! Advice in sentences.

mod at_rate;
mod ranges;

use std::collections::BTreeMap;

use pwl_fqi::{Advice, PatientAdvice, StageId};
use rewardspan_message::{Message, Remedy, message};

use self::at_rate::at_rate;
pub(crate) use self::at_rate::key;
pub(crate) use self::ranges::clear_parts;
use self::ranges::ranges;
use super::Summary;
use crate::wording::{ArmNames, Tradeoff, count, list, list_some, terms_of_outcomes, thousands};

/// Answers past this many are for a program to read.
const MOST_SPELT_OUT: usize = 2000;
const MOST_REASONS: usize = 10;

/// What `advise` prints: the overview, and then each answer.
pub fn advise(advice: &Advice) -> Summary {
    let mut summary = advice_overview(advice);
    summary.append(key(advice));
    for answer in advice.patients().take(MOST_SPELT_OUT) {
        summary.append(spell_out(advice, &answer));
    }
    if let Some(more @ 1..) = advice.answer_count().checked_sub(MOST_SPELT_OUT) {
        summary.caution(message!(
            "Not shown: {} more. Get them all with {} or {}.",
            thousands(more),
            Remedy::word("out", "FILE"),
            Remedy::switch("json")
        ));
    }
    summary
}

/// How many answers there are, how far to trust them, and who was skipped.
pub fn advice_overview(advice: &Advice) -> Summary {
    let mut summary = Summary::default();
    let aim = match Tradeoff::of(&advice.outcomes) {
        Some(tradeoff) => format!("weighing {} against {}", tradeoff.r0.name, tradeoff.r1.name),
        None => format!("by {} alone", advice.outcomes[0].title()),
    };
    summary.verdict(format!(
        "Advice on {}, {aim}.",
        count(advice.answer_count(), "decision")
    ));
    let mut terms: Message = match advice.replicates {
        0 => message!(
            "These are point estimates. Fit with {} to see where the data cannot tell the arms apart.",
            Remedy::word("bootstrap", 200)
        ),
        replicates => format!(
            "Intervals are {}, from {}.",
            advice.level,
            count(replicates, "bootstrap replicate")
        )
        .into(),
    };
    terms.push(terms_of_outcomes(&advice.outcomes, &advice.glossary));
    match advice.replicates {
        0 => summary.caution(terms),
        _ => summary.paragraph(terms),
    };
    if advice.observational {
        summary.caution("The model comes from observational data. Its advice holds only if every confounder was recorded and modelled.");
    }
    let mut skipped: BTreeMap<(StageId, &str), Vec<&str>> = BTreeMap::new();
    for skip in advice.skipped() {
        skipped
            .entry((skip.stage, skip.reason))
            .or_default()
            .push(skip.id);
    }
    for ((stage, reason), ids) in skipped.iter().take(MOST_REASONS) {
        summary.bullet(format!(
            "Skipped at stage {stage}, because {reason}: {} ({}).",
            count(ids.len(), "patient"),
            list_some(ids, 5)
        ));
    }
    if skipped.len() > MOST_REASONS {
        summary.bullet(message!(
            "Others were skipped too. {} and {} list them all.",
            Remedy::word("out", "FILE"),
            Remedy::switch("json")
        ));
    }
    summary
}

/// One patient's answer at one stage.
pub(crate) fn spell_out(advice: &Advice, answer: &PatientAdvice) -> Summary {
    let mut summary = Summary::default();
    let names = ArmNames::in_advice(advice, answer.stage);
    summary.heading(format!("Patient {}, stage {}", answer.id, answer.stage));
    if let Some(tradeoff) = Tradeoff::of(&advice.outcomes) {
        summary.append(ranges(answer, names, tradeoff, advice.level));
    }
    if !answer.closed.is_empty() {
        summary.bullet(format!(
            "Closed to this patient: {}.",
            names.list(&answer.closed, "and")
        ));
    }
    for (arm, reason) in &answer.why_not_estimable {
        summary.bullet(format!("{} cannot be estimated: {reason}.", names.of(arm)));
    }
    if !answer.filled.is_empty() {
        summary.bullet(format!(
            "Not known, and filled as in the trial: {}.",
            list(answer.filled, "and")
        ));
    }
    if !answer.outside_trial.is_empty() {
        summary.bullet(format!(
            "Take care: this patient is outside the {}'s range of {}.",
            if advice.observational {
                "cohort"
            } else {
                "trial"
            },
            list(answer.outside_trial, "and")
        ));
    }
    summary.append(at_rate(advice, answer));
    summary
}
