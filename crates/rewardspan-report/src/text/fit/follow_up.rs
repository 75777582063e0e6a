//! Events and censorings in each first arm.

use pwl_fqi::{Analysis, ArmFollowUp, FollowUpSummary};
use rewardspan_message::{Remedy, message};

use crate::text::{Summary, Table};
use crate::wording::{count, list, significant, thousands, with_error};

/// A few patients in the tail of a predictor always have a small chance, and are no group.
const NEGLIGIBLE: f64 = 0.01;

pub(crate) fn arm_name(arm: &ArmFollowUp) -> &str {
    arm.action.as_deref().unwrap_or("(no first decision)")
}

/// A further sentence for Kaplan–Meier estimates, where the fit allows for more than they do.
pub(crate) fn unadjusted(analysis: &Analysis) -> &'static str {
    let first = &analysis.data.assignment[0];
    let is_given = |follow_up: &FollowUpSummary| !follow_up.given.is_empty();
    if first.propensity.is_some() || first.chance.is_some() {
        " They are not adjusted for how the arms were assigned, so they do not show what an arm does, and may point the other way from the fit."
    } else if analysis.data.follow_up.as_ref().is_some_and(is_given) {
        " They are not adjusted for what predicts censoring, and may differ from the fit."
    } else {
        ""
    }
}

pub(crate) fn follow_up(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let Some(follow_up) = &analysis.data.follow_up else {
        return summary;
    };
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
            std::iter::once(arm_name(arm).to_owned())
                .chain(counts)
                .chain(estimates),
        );
    }
    let given = std::iter::once("the first arm").chain(follow_up.given.iter().map(String::as_str));
    summary
        .heading(format!("Follow-up until {} = {}", follow_up.time, significant(follow_up.until, 6)))
        .table(table)
        .paragraph(format!(
            "The last two columns are Kaplan–Meier estimates{errors}: the restricted mean time, and the chance of no event.{} The fit weights by the inverse chance of not being censored, which it takes to depend only on {}.",
            unadjusted(analysis),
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
