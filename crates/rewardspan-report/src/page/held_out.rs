//! The part of a log's page that should hold on new patients.

use episode_logs::{CLINICIANS, DoseMaps, HeldOut, Validation};
use sparse_rewards::{Audit, MOST_CONFLICTS, RewardSweep};

use super::shell::Page;
use crate::plot::{Axis, Bars, Cell, Figure, Ink, Levels, heat_map};
use crate::text::held_out::{self as text, IN_SAMPLE, both, label, name, within};
use crate::text::log::{basis, what_was_read};

/// Opens the page of a log's audit. All that is added after this is marked as in-sample.
pub(super) fn open_audit(page: &mut Page, audit: &Audit, found: &Validation) {
    let horizon = audit.horizon.map(usize::from);
    page.verdict(text::verdict(found, audit.gamma, horizon))
        .add(text::silence(found))
        .caveat(caveat(found))
        .paragraph(what_was_read(
            &found.coverage.census,
            found.reading.as_ref(),
        ))
        .paragraph(crate::text::audit::key(audit))
        .add(text::audit_survival(audit, found))
        .figures(figures(&found.held_out, horizon))
        .add(text::differences(found, horizon))
        .add(text::adjustment(
            &found.held_out,
            found.held_out.adjusted_for.len(),
        ))
        .figures(before_and_after(&found.held_out))
        .add(text::other_figures(found, horizon))
        .add(text::discounts(found, horizon))
        .add(text::stability(&found.stability, MOST_CONFLICTS))
        .add(basis(&found.coverage, found.discretisation.as_ref()))
        .add(text::states(found))
        .add(text::estimated_audit(audit, found))
        .mark(IN_SAMPLE);
    if let Some(maps) = &found.dose_maps {
        page.heading("The doses that each policy gives")
            .figures(dose_figures(maps));
    }
    page.summary(text::actions(audit, found));
}

/// What a figure must say once it has left the page.
fn caveat(found: &Validation) -> String {
    let failure = match (found.markov_test.fails(), &found.held_out.adjusted_for[..]) {
        (false, _) => "",
        (true, []) => {
            " Its states fail the test of the Markov property, so this supports no claim of benefit."
        }
        (true, _) => {
            " Its states fail the test of the Markov property, and only held-out estimates are adjusted for that."
        }
    };
    format!("The log is observational, and this assumes no unrecorded confounding.{failure}")
}

/// The same for a log's sweep.
pub(super) fn open_sweep(page: &mut Page, sweep: &RewardSweep, found: &Validation) {
    page.verdict(text::verdict(found, sweep.gamma, None))
        .add(text::silence(found))
        .caveat(caveat(found))
        .paragraph(what_was_read(
            &found.coverage.census,
            found.reading.as_ref(),
        ))
        .add(text::sweep_survival(sweep, found))
        .figures(figures(&found.held_out, None))
        .add(text::differences(found, None))
        .add(
            found
                .held_out_front
                .as_ref()
                .map(|front| text::front(sweep, front))
                .unwrap_or_default(),
        )
        .add(text::adjustment(
            &found.held_out,
            found.held_out.adjusted_for.len(),
        ))
        .figures(before_and_after(&found.held_out))
        .add(text::other_figures(found, None))
        .add(basis(&found.coverage, found.discretisation.as_ref()))
        .add(text::states(found))
        .add(text::estimated_sweep(sweep, found))
        .mark(IN_SAMPLE);
}

/// Each estimate that is not withheld, and each difference between two of them.
fn figures(held_out: &HeldOut, horizon: Option<usize>) -> Vec<Figure> {
    let Some(first) = held_out.differences.first() else {
        return Vec::new();
    };
    let mut survival = Bars::new(Axis::percent("patients who survive"), "policy");
    for (place, (policy, found)) in held_out.survivals().enumerate() {
        if let Some((chance, interval)) = found.estimate.estimate.zip(found.estimate.interval()) {
            let ink = if policy == CLINICIANS {
                Ink::REFERENCE
            } else {
                Ink::nth(place)
            };
            survival.interval(
                &label(name(policy), found.within, horizon),
                ink,
                chance,
                interval,
            );
        }
    }
    let mut differences = Bars::new(Axis::new("points of survival"), "difference");
    differences.rule_at(0.0);
    for found in &held_out.differences {
        let points = found.estimate.times(100.0);
        let row = label(both(&found.policies, " − "), found.within, horizon);
        if let Some((estimate, ends)) = points.estimate.zip(points.interval()) {
            differences.interval(&row, Ink::MAIN, estimate, ends);
        }
    }
    let [caveat, reading] = match first.distinguishable {
        Some(_) => [
            "",
            "Where one crosses 0, the data cannot tell the two apart.",
        ],
        None => [
            ", in states that fail the Markov test",
            "They support no claim of benefit.",
        ],
    };
    let level = first.estimate.level;
    vec![
        (survival.draw()).captioned(
            format!("Survival{} on held-out stays{caveat}", within(horizon)),
            format!("Each line is a {level} interval."),
        ),
        differences.draw().captioned(
            format!("Paired differences on held-out stays{caveat}"),
            format!(
                "Each line is a {level} interval that allows for several comparisons. {reading}"
            ),
        ),
    ]
}

/// Each policy's gain over the clinicians, by the states alone and adjusted for the features.
fn before_and_after(held_out: &HeldOut) -> Option<Figure> {
    let level = held_out.adjustments.first()?.after.level;
    let mut gains = Bars::new(Axis::new("points of survival"), "gain");
    gains.rule_at(0.0);
    for found in &held_out.adjustments {
        for (gain, how, ink) in [
            (&found.before, "by states alone", Ink::REFERENCE),
            (&found.after, "adjusted", Ink::MAIN),
        ] {
            let points = gain.times(100.0);
            if let Some((estimate, ends)) = points.estimate.zip(points.interval()) {
                gains.interval(
                    &format!("{}, {how}", name(&found.policy)),
                    ink,
                    estimate,
                    ends,
                );
            }
        }
    }
    Some(gains.draw().captioned(
        "The gain over the clinicians, before and after adjusting",
        format!("Each line is a {level} interval that allows for several comparisons. A gain that the adjustment removes came from who was treated."),
    ))
}

/// For each two doses in turn, a map for each policy. A last dose on its own has a map of one column.
fn dose_figures(maps: &DoseMaps) -> Vec<Figure> {
    let level = |action: usize, dose: usize| {
        let Some((_, labels)) = maps.doses.get(dose) else {
            return 0;
        };
        let faster: usize = maps.doses[dose + 1..]
            .iter()
            .map(|(_, labels)| labels.len())
            .product();
        action / faster % labels.len()
    };
    let only_column = [String::new()];
    let side = |dose: usize| match maps.doses.get(dose) {
        Some((title, labels)) => Levels { title, labels },
        None => Levels {
            title: "",
            labels: &only_column,
        },
    };
    let mut figures = Vec::new();
    for first in (0..maps.doses.len()).step_by(2) {
        let (rows, columns) = (side(first), side(first + 1));
        let cells = |shares: &[f64]| {
            let mut cells = vec![vec![0.0; columns.labels.len()]; rows.labels.len()];
            for (action, share) in shares.iter().enumerate() {
                cells[level(action, first)][level(action, first + 1)] += share;
            }
            cells
        };
        let grids: Vec<_> = maps
            .shares
            .iter()
            .map(|(_, shares)| cells(shares))
            .collect();
        let darkest = grids
            .iter()
            .flatten()
            .flatten()
            .copied()
            .fold(0.0, f64::max);
        let offers = cells(&Vec::from_iter(
            maps.offered.iter().map(|&is| f64::from(is)),
        ));
        for ((policy, _), grid) in maps.shares.iter().zip(&grids) {
            let reading = match policy.as_str() {
                CLINICIANS => "Each cell is the share of the log's rows with those doses.",
                _ => {
                    "Each cell is the share of the log's rows at which it gives those doses. No state offers the hatched doses, so it could not choose them, and the log is silent on them. A share in brackets comes from rows at which it follows the clinicians."
                }
            };
            let drawing = heat_map(rows, columns, darkest, |row, column| Cell {
                share: grid[row][column],
                is_closed: policy != CLINICIANS && offers[row][column] == 0.0,
            });
            figures.push(drawing.captioned(format!("Doses: {}", name(policy)), reading));
        }
    }
    figures
}
