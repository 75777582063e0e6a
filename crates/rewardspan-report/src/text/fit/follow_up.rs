//! Events and censorings in each first arm.

use pwl_fqi::{Analysis, ArmFollowUp, FollowUpSummary, Kind};
use rewardspan_message::{Remedy, message};

use crate::text::{Summary, Table};
use crate::wording::{count, list, significant, thousands, with_error};

/// A few patients in the tail of a predictor always have a small chance, and are no group.
const NEGLIGIBLE: f64 = 0.01;

pub(crate) fn arm_name(analysis: &Analysis, arm: &ArmFollowUp) -> String {
    let named = arm
        .action
        .as_ref()
        .map(|action| super::names::arm(analysis, 0, action));
    named.unwrap_or("(no first decision)".to_owned())
}

/// What the fit allows for, and a plain Kaplan–Meier estimate does not.
pub(crate) fn weighted_for(analysis: &Analysis, follow_up: &FollowUpSummary) -> Vec<&'static str> {
    let first = &analysis.data.assignment[0];
    let has_losses = (analysis.weights.iter())
        .any(|weights| weights.models.iter().any(|own| own.outcome.is_none()));
    let reasons = [
        (
            first.propensity.is_some() || first.chance.is_some(),
            "how the first arms were assigned",
        ),
        (!follow_up.given.is_empty(), "what predicts censoring"),
        (has_losses, "patients who were lost"),
    ];
    reasons
        .into_iter()
        .filter_map(|(holds, reason)| holds.then_some(reason))
        .collect()
}

/// A further sentence for plain Kaplan–Meier estimates, where the fit allows for more than they do.
fn unadjusted(analysis: &Analysis, follow_up: &FollowUpSummary) -> String {
    match list(weighted_for(analysis, follow_up), "or") {
        reasons if reasons.is_empty() => reasons,
        reasons => format!(
            " They are not adjusted for {reasons}, as the finding is, and so need not show what an arm does."
        ),
    }
}

/// ` of relapse`, for one of several times to an event.
pub(crate) fn of_name(follow_up: &FollowUpSummary) -> String {
    (follow_up.name.as_ref())
        .map(|name| format!(" of {name}"))
        .unwrap_or_default()
}

pub(crate) fn follow_up(analysis: &Analysis) -> Summary {
    let (mut summary, all) = (Summary::default(), &analysis.data.follow_ups);
    for follow_up in all {
        summary.append(by_arm(analysis, follow_up));
    }
    if all.iter().any(|own| own.shares_weights) {
        summary.paragraph("A patient who is censored on any of the times counts for no outcome, since that may have hidden a decision.");
    }
    if let [first, second, ..] = &analysis.outcomes[..]
        && [first, second]
            .iter()
            .all(|own| own.kind == Kind::Time && own.role.counts())
        && first.period != second.period
    {
        summary.paragraph(format!(
            "If {} is the time to relapse or death, and {} the time to death, their mixture is the Q-TWiST. Time after relapse then has the utility rate/(1 + rate).",
            first.title(),
            second.title()
        ));
    }
    summary
}

fn by_arm(analysis: &Analysis, follow_up: &FollowUpSummary) -> Summary {
    let mut summary = Summary::default();
    let mut table = Table::new([
        "first arm",
        "patients",
        "events",
        "censored",
        "time free",
        "event-free",
    ]);
    let shown = |value: f64, error: Option<f64>, factor: f64, sign: &str| match error {
        Some(error) => with_error(factor * value, factor * error, sign),
        None => format!("{}{sign}", significant(factor * value, 3)),
    };
    let errors = if analysis.data.clusters.is_some() {
        ""
    } else {
        " ± one standard error"
    };
    for arm in &follow_up.arms {
        let counts = [arm.patients, arm.events, arm.censored].map(thousands);
        let estimates = [
            shown(arm.time_free, arm.time_free_error, 1.0, ""),
            shown(arm.event_free, arm.event_free_error, 100.0, "%"),
        ];
        table.row(
            std::iter::once(arm_name(analysis, arm))
                .chain(counts)
                .chain(estimates),
        );
    }
    let given = std::iter::once("the first arm").chain(follow_up.given.iter().map(String::as_str));
    summary
        .heading(format!("Follow-up{} until {} = {}", of_name(follow_up), follow_up.time, significant(follow_up.until, 6)))
        .table(table)
        .paragraph(format!(
            "The last two columns are Kaplan–Meier estimates{errors}: the restricted mean time, and the chance of no event.{} The fit weights by the inverse chance of not being censored, which it takes to depend only on {}.",
            unadjusted(analysis, follow_up),
            list(given, "and")
        ));
    if follow_up.cannot_reach as f64 > NEGLIGIBLE * analysis.enrolled as f64 {
        summary.caution(message!(
            "Some patients cannot reach the horizon: {} had hardly any chance of being followed that long. Nobody can stand in for those of them who were censored, so the estimates lean towards early events. Give {} an earlier horizon, or keep to the patients who could be followed to this one.",
            count(follow_up.cannot_reach, "patient"),
            Remedy::option("until")
        ));
    }
    summary
}
