//! Which arm is best for a patient at which rates, and where the data are clear about it.

use mdp_core::{Delta, Range};
use pwl_fqi::{Choice, Level, PatientAdvice};

use crate::text::Summary;
use crate::wording::{ArmNames, Tradeoff, list};

pub(super) fn ranges(
    answer: &PatientAdvice,
    names: ArmNames,
    tradeoff: Tradeoff,
    level: Level,
) -> Summary {
    let (mut summary, mut is_ever_clear) = (Summary::default(), false);
    for choice in &answer.ranges {
        let (arms, when) = (
            names.list(&choice.actions, "and"),
            tradeoff.condition(choice.range),
        );
        let clear = clear_parts(answer, choice);
        is_ever_clear |= !clear.is_empty();
        summary.bullet(match &clear[..] {
            _ if choice.actions.len() > 1 => {
                format!("The best estimates are {arms}, which tie, {when}.")
            }
            [] => format!("The best estimate is {arms} {when}."),
            [whole] if *whole == choice.range => format!("Choose {arms} {when}."),
            parts => format!(
                "The best estimate is {arms} {when}. The data are clear about this at rates {}.",
                list(parts.iter().map(|&part| rates(part)), "and")
            ),
        });
    }
    if answer
        .undecided
        .is_some_and(|undecided| !undecided.is_empty())
    {
        summary.bullet(match is_ever_clear {
            true => "At other rates, the data cannot tell the best arm from the others.",
            false => "The data cannot tell the best arm from the others at any exchange rate.",
        });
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
        Some(_) => "Never the best estimate, though the data cannot rule out being the best",
        None => "Never the best estimate, which may be chance",
    };
    let sure = format!("Clearly worse at every exchange rate, with {level} confidence");
    for (arms, label) in [(clear, sure.as_str()), (unclear, doubt)] {
        if !arms.is_empty() {
            summary.bullet(format!("{label}: {}.", names.list(&arms, "and")));
        }
    }
    summary
}

/// The parts of a choice's range on which its arm is clearly ahead of every other open arm.
pub(crate) fn clear_parts(answer: &PatientAdvice, choice: &Choice) -> Vec<Range> {
    let can_tell = choice.actions.len() == 1 && answer.not_estimable.is_empty();
    let Some(undecided) = answer.undecided.filter(|_| can_tell) else {
        return Vec::new();
    };
    let starts = [Delta::ZERO]
        .into_iter()
        .chain(undecided.iter().map(|range| range.to));
    let ends = undecided.iter().map(|range| range.from).chain([Delta::ONE]);
    let within = starts.zip(ends).map(|(from, to)| Range {
        from: Delta::clamped(from.get().max(choice.range.from.get())),
        to: Delta::clamped(to.get().min(choice.range.to.get())),
    });
    within
        .filter(|part| part.from.get() < part.to.get())
        .collect()
}

fn rates(range: Range) -> String {
    let is_inner = range.from != Delta::ZERO && range.to != Delta::ONE;
    format!(
        "{}{}",
        if is_inner { "from " } else { "" },
        Tradeoff::cell(range)
    )
}
