//! What a fit's views call its study, its arms and its regimes.

use pwl_fqi::Analysis;

use crate::wording::{ArmNames, Shown};

pub(crate) fn shown(analysis: &Analysis) -> Vec<Shown<'_>> {
    analysis.outcomes.iter().map(Shown::new).collect()
}

/// `trial` or `cohort`.
pub(crate) fn study(analysis: &Analysis) -> &'static str {
    if analysis.data.is_observational() {
        "cohort"
    } else {
        "trial"
    }
}

/// The arms that the patients in fact received. In a trial, that mixture is nobody's usual care.
pub(crate) fn as_received(analysis: &Analysis) -> &'static str {
    if analysis.data.is_observational() {
        "usual care"
    } else {
        "as randomised"
    }
}

/// An arm of stage `t`.
pub(crate) fn arm(analysis: &Analysis, t: usize, action: &str) -> String {
    ArmNames::in_model(&analysis.model, t).of(action)
}

/// A regime, from what it does at each stage: `drug, then augment`.
pub(crate) fn regime(analysis: &Analysis, actions: &[String]) -> String {
    let faced = actions
        .iter()
        .enumerate()
        .filter(|(_, action)| !action.is_empty());
    Vec::from_iter(faced.map(|(t, action)| arm(analysis, t, action))).join(", then ")
}
