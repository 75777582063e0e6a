//! Events and censorings in each first arm.

use pwl_fqi::{Analysis, ArmFollowUp};

use crate::text::{Summary, Table};
use crate::wording::{list, significant, thousands, with_error};

pub(crate) fn arm_name(arm: &ArmFollowUp) -> &str {
    arm.action.as_deref().unwrap_or("(no first decision)")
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
    for arm in &follow_up.arms {
        let counts = [arm.patients, arm.events, arm.censored].map(thousands);
        let estimates = [
            with_error(arm.time_free, arm.time_free_error, ""),
            with_error(100.0 * arm.event_free, 100.0 * arm.event_free_error, "%"),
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
            "The last two columns are Kaplan–Meier estimates ± one standard error: the restricted mean time, and the chance of no event. The fit weights by the inverse chance of not being censored, which it takes to depend only on {}.",
            list(given, "and")
        ));
    summary
}
