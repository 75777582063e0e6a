//! The tables of advice.

use std::io;

use mdp_core::Range;
use pwl_fqi::{Advice, PatientAdvice};
use rewardspan_io::Cell;

use super::table::{EMPTY, ResultTable, Sink};

/// A row for each range of each arm, for each other arm, and for each skipped stage.
pub fn advice_table(advice: &Advice) -> ResultTable<'_> {
    let header = &[
        "id",
        "stage",
        "action",
        "status",
        "from",
        "to",
        "rate_from",
        "rate_to",
        "q",
        "outside_trial",
        "reason",
    ];
    ResultTable::streamed("advice", header, |sink| {
        advice
            .patients()
            .try_for_each(|answer| answer_rows(sink, &answer))?;
        advice.skipped().try_for_each(|skip| {
            let start = [
                skip.id.into(),
                skip.stage.number().into(),
                EMPTY,
                "skipped".into(),
            ];
            sink(&[&start[..], &[EMPTY; 6], &[skip.reason.into()]].concat())
        })
    })
}

fn answer_rows(sink: Sink, answer: &PatientAdvice) -> io::Result<()> {
    let outside = answer.outside_trial.join(", ");
    let mut row = |arm: &str, status: &str, range: Option<Range>| {
        let [from, to] = [range.map(|range| range.from), range.map(|range| range.to)];
        let rate = |end: Option<mdp_core::Delta>| end.map(|end| end.exchange_rate().get()).into();
        let q = answer.q.as_ref().and_then(|q| *q.get(arm)?);
        sink(&[
            answer.id.into(),
            answer.stage.number().into(),
            arm.into(),
            status.into(),
            from.map(f64::from).into(),
            to.map(f64::from).into(),
            rate(from),
            rate(to),
            q.into(),
            (&outside).into(),
            reason(answer, arm).into(),
        ])
    };
    for choice in &answer.ranges {
        let status = if choice.actions.len() == 1 {
            "best"
        } else {
            "tied"
        };
        choice
            .actions
            .iter()
            .try_for_each(|arm| row(arm, status, Some(choice.range)))?;
    }
    for (arms, status) in [
        (&answer.dominated, "dominated"),
        (&answer.not_estimable, "not_estimable"),
        (&answer.closed, "closed"),
    ] {
        arms.iter().try_for_each(|arm| row(arm, status, None))?;
    }
    answer
        .undecided
        .unwrap_or_default()
        .iter()
        .try_for_each(|&range| row("", "undecided", Some(range)))
}

/// Why an arm cannot be estimated, or how sure it is that it is dominated.
fn reason<'a>(answer: &PatientAdvice<'a>, arm: &str) -> Option<&'a str> {
    if !answer.dominated.contains(&arm) {
        return answer.why_not_estimable.get(arm).copied();
    }
    Some(match &answer.clearly_dominated {
        Some(clear) if clear.contains(&arm) => "its intervals put it behind at every δ",
        Some(_) => "the data cannot rule it out at every δ",
        None => "on point estimates alone",
    })
}

/// Each contrast with its interval.
pub fn contrast_table(advice: &Advice) -> ResultTable<'_> {
    ResultTable::streamed(
        "contrasts",
        &[
            "id", "stage", "delta", "action", "versus", "estimate", "low", "high",
        ],
        |sink| {
            for answer in advice.patients() {
                for contrast in answer.contrasts.iter().flatten() {
                    let ([a, b], delta) = (
                        contrast.actions.map(Cell::from),
                        advice.delta.map(f64::from),
                    );
                    let [estimate, low, high] =
                        [contrast.estimate, contrast.low, contrast.high].map(Cell::from);
                    sink(&[
                        answer.id.into(),
                        answer.stage.number().into(),
                        delta.into(),
                        a,
                        b,
                        estimate,
                        low,
                        high,
                    ])?;
                }
            }
            Ok(())
        },
    )
}

/// What each arm is expected to give of each outcome at the last stage, in the measure's own sign.
pub fn prediction_table(advice: &Advice) -> ResultTable<'_> {
    let header = &["id", "stage", "action", "outcome", "value"];
    ResultTable::streamed("predictions", header, |sink| {
        for answer in advice.patients() {
            for (&arm, values) in answer.predictions.iter().flatten() {
                for (outcome, &value) in advice.outcomes.iter().zip(values) {
                    let (stage, measure) = (answer.stage.number(), &outcome.measure);
                    sink(&[
                        answer.id.into(),
                        stage.into(),
                        arm.into(),
                        measure.into(),
                        value.into(),
                    ])?;
                }
            }
        }
        Ok(())
    })
}
