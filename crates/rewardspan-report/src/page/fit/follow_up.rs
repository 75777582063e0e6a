//! The Kaplan–Meier curves of a trial's first arms.

use pwl_fqi::{Analysis, Estimate, FollowUpSummary, SurvivalCurves};

use crate::plot::{Axis, Chart, Figure, Ink, Palette};
use crate::text::fit::{arm_name, of_name, weighted_for};
use crate::wording::{list, significant, thousands, time_unit};

const STEPS: usize = SurvivalCurves::STEPS;

pub(super) fn kaplan_meier(analysis: &Analysis, follow_up: &FollowUpSummary) -> Option<Figure> {
    let curves = analysis
        .curves
        .iter()
        .find(|own| own.name == follow_up.name)?;
    let (column, until) = (&follow_up.time, follow_up.until);
    let time = match time_unit(&analysis.outcomes, analysis.model.glossary(), column) {
        Some(unit) if unit != column => format!("{column} ({unit})"),
        _ => column.clone(),
    };
    // The numbers at risk stand under the ticks, so those must be among the curves' times.
    let digits = |parts: &usize| {
        significant(until / *parts as f64, 12)
            .trim_matches(['0', '.'])
            .len()
    };
    let parts = [5, 4, 6, 3].into_iter().min_by_key(digits).unwrap_or(4);
    let mut chart = Chart::new(
        Axis::new(time)
            .between(0.0, until)
            .in_steps(until / parts as f64),
        Axis::percent("patients with no event").between(0.0, 1.02),
    );
    for (arm, curve) in follow_up.arms.iter().zip(&curves.arms) {
        let ink = (arm.action.as_ref()).map_or(Ink::REFERENCE, |arm| {
            Palette::of_arms(&analysis.model).of(arm)
        });
        let stairs = Vec::from_iter(stairs(&curves.times, &curve.event_free));
        let ends = |own: &Estimate| own.interval().or(own.estimate.map(|height| [height; 2]));
        if curve.event_free.iter().any(|own| own.low.is_some()) {
            chart.band(
                ink,
                &Vec::from_iter(
                    stairs
                        .iter()
                        .filter_map(|&(time, own)| Some((time, ends(own)?))),
                ),
            );
        }
        let line = stairs
            .iter()
            .filter_map(|&(time, own)| Some((time, own.estimate?)));
        chart.line(&arm_name(analysis, arm), ink, line);
        let at_risk = curves
            .times
            .iter()
            .zip(&curve.at_risk)
            .step_by(STEPS / parts);
        chart.tally(
            "patients at risk",
            ink,
            at_risk
                .map(|(&time, &count)| (time, thousands(count)))
                .collect(),
        );
    }
    let events = follow_up.statuses.iter().filter(|own| !own.is_censoring);
    let events = list(events.map(|own| format!("\"{}\"", own.status)), "or");
    let bands = analysis
        .values
        .as_ref()
        .map(|values| format!(" A band is the {} interval at each time.", values.level));
    let weighted = match list(weighted_for(analysis, follow_up), "and") {
        reasons if reasons.is_empty() => reasons,
        reasons => format!(
            " The curves are weighted as the fit is, for {reasons}. The numbers at risk are not."
        ),
    };
    let event = match events.is_empty() {
        true => format!("Nobody has an event in {}.", follow_up.status),
        false => format!(
            "A patient has an event if {} is {events}.",
            follow_up.status
        ),
    };
    Some(chart.draw().captioned(
        format!("Kaplan–Meier curves{} by first arm", of_name(follow_up)),
        format!("{event} Each line is drawn at {STEPS} even times, whatever its patients received later.{}{weighted}", bands.unwrap_or_default()),
    ))
}

/// The corners of a curve that keeps each height until the next time.
fn stairs<'a>(times: &[f64], heights: &'a [Estimate]) -> impl Iterator<Item = (f64, &'a Estimate)> {
    let next = times.iter().skip(1).chain(times.last());
    let treads = times.iter().zip(next).zip(heights);
    treads.flat_map(|((&from, &to), height)| [(from, height), (to, height)])
}
