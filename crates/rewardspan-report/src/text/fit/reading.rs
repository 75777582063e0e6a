//! What the fit took the table to say, so that a misreading shows.

use pwl_fqi::{Analysis, DeathSummary, FilledFeature, FollowUpSummary, StatusCount};

use crate::text::Summary;
use crate::wording::{Shown, count, list, significant, thousands};

/// Each outcome, each status, the dead, and the ranges of the other columns, where a code for
/// "missing" that was read as a number shows. An extreme is one patient's value, so a page that is
/// meant to be shared passes each range through `show`.
pub(crate) fn reading(analysis: &Analysis, show: fn([f64; 2]) -> [f64; 2]) -> Summary {
    let (mut summary, data) = (Summary::default(), &analysis.data);
    summary.heading("What was read").bullet(patients(analysis));
    for (outcome, range) in analysis.outcomes.iter().zip(&data.outcome_ranges) {
        let range = show([range.min, range.max]);
        summary.bullet(Shown::new(outcome).description(range, analysis.stages.len()));
    }
    for follow_up in &data.follow_ups {
        summary.bullet(statuses(follow_up));
    }
    if let Some(dead) = &data.deaths {
        summary.bullet(deaths(dead));
    }
    for feature in &data.filled {
        summary.bullet(filled(feature));
    }
    if let Some(own) = &data.clusters {
        let [smallest, largest] = [own.smallest, own.largest].map(thousands);
        let (clusters, column) = (count(own.clusters, "cluster"), &own.column);
        summary.bullet(format!("The patients are in {clusters} by {column}, of {smallest} to {largest} each. Every interval allows for that."));
    }
    let ranges = data.ranges.iter().map(|range| {
        let [least, most] = show([range.min, range.max]).map(|end| significant(end, 6));
        format!("{} {least} to {most}", range.column)
    });
    let ranges = Vec::from_iter(ranges).join("; ");
    if !ranges.is_empty() {
        summary.bullet(format!("Ranges of the columns: {ranges}."));
    }
    summary
}

/// How many were analysed, how the rest are allowed for, and what is assumed of the arms.
fn patients(analysis: &Analysis) -> String {
    let (stages, all) = (
        count(analysis.stages.len(), "stage"),
        count(analysis.enrolled, "patient"),
    );
    let mut text = match analysis.patients == analysis.enrolled {
        true => format!("Fitted {stages} to {all}."),
        false => format!(
            "Fitted {stages} to {} of {all}.",
            thousands(analysis.patients)
        ),
    };
    if analysis
        .weights
        .as_ref()
        .is_some_and(|weights| weights.max > 1.0)
    {
        text += " Weights make up for those whose outcome is not known.";
    }
    if !analysis.data.is_observational() {
        text += " The arms are taken to be randomised.";
    }
    text
}

fn filled(FilledFeature { fill, patients, .. }: &FilledFeature) -> String {
    let how = match fill.is_marked() {
        true => "as a group of their own".to_owned(),
        false => format!("with it taken as {}, whatever their arm", fill.value),
    };
    format!(
        "{} is not known for {}. They are kept, {how}.",
        fill.column,
        count(*patients, "patient")
    )
}

fn statuses(follow_up: &FollowUpSummary) -> String {
    let those = |is_censoring: bool| {
        let statuses = follow_up
            .statuses
            .iter()
            .filter(|own| own.is_censoring == is_censoring);
        let counted =
            |own: &StatusCount| format!("{} ({})", own.status, count(own.patients, "patient"));
        Some(list(statuses.map(counted), "and")).filter(|list| !list.is_empty())
    };
    let [events, censored] =
        [false, true].map(|is_censoring| those(is_censoring).unwrap_or("nothing".to_owned()));
    format!(
        "In {}, an event is {events}, and censoring is {censored}.",
        follow_up.status
    )
}

fn deaths(dead: &DeathSummary) -> String {
    let mut text = format!(
        "{} died, as {} is {}.",
        count(dead.patients, "patient"),
        dead.column,
        list(&dead.codes, "or")
    );
    for outcome in &dead.outcomes {
        text += &format!(
            " {} counts as {} for the {} of them with an empty cell, and {} a value of their own.",
            outcome.outcome,
            significant(outcome.value, 6),
            thousands(outcome.filled),
            match outcome.own_value {
                0 => "none has".to_owned(),
                1 => "1 has".to_owned(),
                own => format!("{} have", thousands(own)),
            }
        );
        if outcome.is_censored {
            text += " It is unknown for the censored, and takes the same weights as survival.";
        }
    }
    if !dead.outcomes.is_empty() {
        text += " This is the composite strategy of ICH E9(R1): death is part of the outcome.";
    }
    text
}
