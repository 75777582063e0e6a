//! The Kaplan–Meier curves of a trial's first arms.

use pwl_fqi::{Analysis, FollowUpSummary};

use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::fit::{arm_name, unadjusted};
use crate::wording::thousands;

/// The curves step at this many even times, since a step at each event would give its time away.
const STEPS: usize = 50;

pub(super) fn kaplan_meier(analysis: &Analysis, follow_up: &FollowUpSummary) -> Figure {
    let time = Axis::new(follow_up.time.clone()).between(0.0, follow_up.until);
    let mut chart = Chart::new(time, Axis::percent("free of events").between(0.0, 1.02));
    for (i, arm) in follow_up.arms.iter().enumerate() {
        let mut corners = vec![(0.0, 1.0)];
        for step in 1..=STEPS {
            let time = follow_up.until * (step as f64 / STEPS as f64);
            let passed = &arm.steps[..arm.steps.partition_point(|&(at, _)| at <= time)];
            let height = passed.last().map_or(1.0, |&(_, height)| height);
            corners.extend([(time, corners[corners.len() - 1].1), (time, height)]);
        }
        let name = format!("{} ({})", arm_name(arm), thousands(arm.patients));
        chart.line(&name, Ink::nth(i), corners);
    }
    chart.draw().captioned(
        "Kaplan–Meier curves by first arm",
        format!("The lines are the estimated shares of each arm's patients who have had no event, whatever they received later, at {STEPS} even times.{} The key gives the number of patients.", unadjusted(analysis)),
    )
}
