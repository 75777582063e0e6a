//! Advice in sentences.

use std::collections::BTreeMap;

use mdp_core::Range;
use pwl_fqi::{Advice, Contrast, Level, PatientAdvice, StageId};
use rewardspan_message::{Remedy, message};

use super::Summary;
use crate::wording::{Tradeoff, count, list, list_some, significant, thousands};

/// Answers past this many are for a program to read.
const MOST_SPELT_OUT: usize = 2000;
const MOST_REASONS: usize = 10;

/// What `advise` prints: the overview, and then each answer.
pub fn advise(advice: &Advice) -> Summary {
    let mut summary = advice_overview(advice);
    for answer in advice.patients().take(MOST_SPELT_OUT) {
        summary.append(spell_out(
            &answer,
            Tradeoff::of(&advice.outcomes),
            advice.level,
        ));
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
    let (mut summary, tradeoff) = (Summary::default(), Tradeoff::of(&advice.outcomes));
    let Tradeoff { r0, r1 } = tradeoff;
    summary.verdict(format!(
        "Advice on {}, from {r0} at δ = 0 to {r1} at δ = 1.",
        count(advice.answer_count(), "decision")
    ));
    match advice.replicates {
        0 => summary.caution(message!("The ranges are point estimates. Fit with {} to see where the data cannot tell the arms apart.", Remedy::word("bootstrap", 200))),
        replicates => summary.paragraph(format!("Intervals are {}, from {}.", advice.level, count(replicates, "bootstrap replicate"))),
    };
    if advice.observational {
        summary.caution("The model comes from observational data. Its advice holds only if every confounder was recorded and modelled.");
    }
    if let Some(delta) = advice.delta {
        summary.paragraph(format!(
            "Q is given at δ = {}, where {}.",
            delta.get(),
            tradeoff.worth(delta)
        ));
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

fn spell_out(answer: &PatientAdvice, tradeoff: Tradeoff, level: Level) -> Summary {
    let mut summary = Summary::default();
    summary.heading(format!("Patient {}, stage {}", answer.id, answer.stage));
    let undecided = answer.undecided.unwrap_or_default();
    for choice in &answer.ranges {
        let tie = if choice.actions.len() > 1 {
            ", which tie,"
        } else {
            ""
        };
        let (arms, when) = (
            list(&choice.actions, "or"),
            condition(choice.range, tradeoff),
        );
        let covers =
            |range: &Range| range.contains(choice.range.from) && range.contains(choice.range.to);
        summary.bullet(
            if choice.actions.len() == 1 && undecided.iter().any(covers) {
                format!("The best estimate is {arms} {when}.")
            } else {
                format!("Choose {arms}{tie} {when}.")
            },
        );
    }
    for &range in undecided {
        summary.bullet(format!(
            "The data cannot tell the best arm from the others {}.",
            condition(range, tradeoff)
        ));
    }
    let is_clear = |arm: &&str| {
        answer
            .clearly_dominated
            .iter()
            .flatten()
            .any(|clear| clear == arm)
    };
    let (clear, unclear): (Vec<&str>, Vec<&str>) =
        answer.dominated.iter().copied().partition(is_clear);
    let doubt = match answer.undecided {
        Some(_) => "Dominated in the estimates, though the data cannot rule out being the best",
        None => "Dominated in the point estimates, which may be chance",
    };
    for (arms, label) in [
        (
            &clear,
            &*format!("Dominated, with {level} confidence at every exchange rate"),
        ),
        (&unclear, doubt),
        (&answer.closed, "Closed to this patient"),
    ] {
        if !arms.is_empty() {
            summary.bullet(format!("{label}: {}.", list(arms, "and")));
        }
    }
    for (arm, reason) in &answer.why_not_estimable {
        summary.bullet(format!("{arm} cannot be estimated: {reason}."));
    }
    let values = answer
        .q
        .iter()
        .flatten()
        .filter_map(|(arm, q)| Some(format!("{} for {arm}", significant((*q)?, 4))));
    let values: Vec<String> = values.collect();
    if !values.is_empty() {
        summary.bullet(format!("Q is {}.", list(values, "and")));
    }
    for contrast in answer.contrasts.iter().flatten() {
        summary.bullet(difference(contrast));
    }
    if !answer.outside_trial.is_empty() {
        summary.bullet(format!(
            "Take care: this patient is outside the trial's range of {}.",
            list(answer.outside_trial, "and")
        ));
    }
    summary
}

fn condition(range: Range, tradeoff: Tradeoff) -> String {
    if range == Range::WHOLE {
        return tradeoff.condition(range);
    }
    let [from, to] = [range.from, range.to].map(|delta| {
        // Near 1, the digits that matter are those of 1 − δ.
        let nines = -(1.0 - delta.get()).max(1e-12).log10();
        significant(delta.get(), 3 + nines as usize)
    });
    format!("{} (δ from {from} to {to})", tradeoff.condition(range))
}

fn difference(contrast: &Contrast) -> String {
    let ([a, b], figure) = (contrast.actions, |figure| significant(figure, 3));
    let estimate = contrast.estimate.map(figure).unwrap_or_default();
    match contrast.interval().map(|ends| ends.map(figure)) {
        Some([low, high]) => {
            format!("{a} minus {b}: {estimate}, with an interval from {low} to {high}.")
        }
        None => format!(
            "{a} minus {b}: {estimate}. Its interval is withheld, because {}.",
            contrast.withheld.as_deref().unwrap_or_default()
        ),
    }
}
