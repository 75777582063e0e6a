//! The summary of a fit.

mod assumptions;
mod benefit_risk;
mod effects;
mod finding;
mod follow_up;
mod intervals;
mod models;
mod patients;
mod policies;
mod propensity;
mod reading;
mod values;

use pwl_fqi::Analysis;

pub(crate) use assumptions::assignment;
pub(crate) use benefit_risk::headline_regimes;
pub(crate) use effects::effects;
pub(crate) use follow_up::{arm_name, follow_up, unadjusted};
pub(crate) use intervals::intervals;
pub(crate) use models::{coefficients, models};
pub(crate) use patients::{early_ends, flow, weights};
use policies::shares;
pub(crate) use propensity::propensity;
pub(crate) use reading::reading;
pub(crate) use values::{regime_name, shown, shown_policies, then, values};

use super::Summary;
use crate::wording::{Tradeoff, count, thousands};

const MOST_LISTED: usize = 8;

/// What `fit` prints.
pub fn fit(analysis: &Analysis) -> Summary {
    let mut summary = verdict(analysis);
    summary.append(reading(analysis, |exact| exact));
    for section in [
        flow,
        early_ends,
        follow_up,
        weights,
        assignment,
        propensity,
        models,
        shares,
        coefficients,
        effects,
        values,
        intervals,
    ] {
        summary.append(section(analysis));
    }
    summary
}

pub(crate) fn verdict(analysis: &Analysis) -> Summary {
    let Tradeoff { r0, r1 } = Tradeoff::of(&analysis.outcomes);
    let patients = match analysis.enrolled {
        all if all == analysis.patients => count(all, "patient"),
        all => format!(
            "{} of {}",
            thousands(analysis.patients),
            count(all, "patient")
        ),
    };
    let stages = count(analysis.stages.len(), "stage");
    let mut summary = benefit_risk::benefit_risk(analysis);
    let fitted = format!(
        "Fitted {stages} to {patients}, for every trade-off from {r0} at δ = 0 to {r1} at δ = 1."
    );
    let values = analysis.values.as_ref();
    match values.and_then(|values| finding::personalising(analysis, values)) {
        Some(finding) => summary.verdict(finding).paragraph(fitted),
        None if analysis.benefit_risk.is_empty() => summary.verdict(fitted),
        None => summary.paragraph(fitted),
    };
    if let Some(best) = values.and_then(|values| finding::best_fixed(analysis, values)) {
        summary.paragraph(best);
    }
    summary
}
