//! The summary of a fit.

mod assumptions;
mod benefit_risk;
mod effects;
mod finding;
mod follow_up;
mod intervals;
mod limits;
mod models;
pub(crate) mod names;
mod patients;
mod policies;
mod propensity;
mod reading;
mod values;

use pwl_fqi::Analysis;

pub(crate) use assumptions::assignment;
pub(crate) use benefit_risk::headline_regimes;
pub(crate) use effects::effects;
pub(crate) use follow_up::{arm_name, follow_up, of_name, weighted_for};
pub(crate) use intervals::intervals;
pub(crate) use limits::place_of;
pub(crate) use models::{coefficients, models};
pub(crate) use patients::{early_ends, flow, weights};
pub(crate) use policies::{rate_scale, scale_of_shares, shares};
pub(crate) use propensity::propensity;
pub(crate) use reading::reading;
pub(crate) use values::{shown_policies, values};

use super::Summary;

const MOST_LISTED: usize = 8;

/// What `fit` prints: the finding, what was read, and the warnings. The rest is detail.
pub fn fit(analysis: &Analysis) -> Summary {
    let mut summary = verdict(analysis);
    summary.append(reading(analysis, |exact| exact));
    for section in [
        flow, early_ends, follow_up, weights, assignment, propensity, models,
    ] {
        summary.detail_but_cautions(section(analysis));
    }
    for section in [shares, coefficients, effects] {
        summary.detail(section(analysis));
    }
    for section in [values, intervals] {
        summary.detail_but_cautions(section(analysis));
    }
    summary
}

/// The best policy within any limits, each regime against the reference, and then whether the best choice depends on the patient.
pub(crate) fn verdict(analysis: &Analysis) -> Summary {
    let mut summary = limits::limits(analysis);
    summary.append(benefit_risk::benefit_risk(analysis));
    summary.append(finding::personalising(analysis));
    summary.detail(finding::best_fixed(analysis));
    summary
}
