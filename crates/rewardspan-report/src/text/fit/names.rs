//! What a fit's views call its study, its arms and its regimes.

use pwl_fqi::Analysis;

use crate::wording::Shown;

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

/// An arm of stage `t`. A code says nothing by itself, and so follows its column: `qsmk = 1`.
pub(crate) fn arm(analysis: &Analysis, t: usize, action: &str) -> String {
    let is_code = |arm: &str| {
        let answers = ["y", "n", "yes", "no", "true", "false"];
        arm.parse::<f64>().is_ok() || answers.iter().any(|word| arm.eq_ignore_ascii_case(word))
    };
    match analysis.stages[t]
        .arms
        .iter()
        .all(|arm| is_code(&arm.action))
    {
        true => format!("{} = {action}", analysis.data.assignment[t].column),
        false => action.to_owned(),
    }
}

/// A regime, from what it does at each stage: `drug, then augment`.
pub(crate) fn regime(analysis: &Analysis, actions: &[String]) -> String {
    let faced = actions
        .iter()
        .enumerate()
        .filter(|(_, action)| !action.is_empty());
    Vec::from_iter(faced.map(|(t, action)| arm(analysis, t, action))).join(", then ")
}
