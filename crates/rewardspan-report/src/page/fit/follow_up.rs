//! The Kaplan–Meier curves of a trial's first arms.

use pwl_fqi::FollowUpSummary;

use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::fit::arm_name;
use crate::wording::thousands;

pub(super) fn kaplan_meier(follow_up: &FollowUpSummary) -> Figure {
    let time = Axis::new(follow_up.time.clone()).between(0.0, follow_up.until);
    let mut chart = Chart::new(time, Axis::percent("free of events").between(0.0, 1.02));
    for (i, arm) in follow_up.arms.iter().enumerate() {
        let mut corners = vec![(0.0, 1.0)];
        for &(time, height) in arm.steps.iter().chain([&(follow_up.until, arm.event_free)]) {
            corners.extend([(time, corners[corners.len() - 1].1), (time, height)]);
        }
        chart.line(
            &format!("{} ({})", arm_name(arm), thousands(arm.patients)),
            Ink::nth(i),
            corners,
        );
    }
    chart.draw().captioned(
        "Kaplan–Meier curves by first arm",
        "Each line is the estimated share of the arm's patients who have had no event, whatever they received later. The key gives their number.",
    )
}
