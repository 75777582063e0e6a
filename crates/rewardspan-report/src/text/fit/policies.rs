//! What the fitted policies choose along δ, and what they would achieve.

use mdp_core::Delta;
use pwl_fqi::{Analysis, Estimate, Values};

use crate::text::{Summary, Table};
use crate::wording::{Tradeoff, fixed, percent, significant, thousands};

/// The even steps of δ that tables show, beside those that balance the outcomes' sizes.
const SHOWN_STEPS: usize = 4;

fn is_shown(analysis: &Analysis) -> impl Fn(Delta) -> bool {
    let shown = analysis.model.grid(SHOWN_STEPS);
    move |delta| {
        shown
            .iter()
            .any(|shown| (shown.get() - delta.get()).abs() < 1e-14)
    }
}

/// δ and its exchange rate.
fn preference(delta: Delta) -> [String; 2] {
    let rate = significant(delta.exchange_rate().get(), 3);
    [fixed(delta.get(), 3), rate]
}

pub(super) fn shares(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let rate = Tradeoff::of(&analysis.outcomes).heading();
    summary
        .heading("Share of patients for whom each arm is best")
        .paragraph(format!("The rate is the {rate}."));
    let is_shown = is_shown(analysis);
    let shown: Vec<usize> = (0..analysis.grid.len())
        .filter(|&k| is_shown(analysis.grid[k]))
        .collect();
    let across = |part: usize| {
        shown
            .iter()
            .map(move |&k| preference(analysis.grid[k])[part].clone())
    };
    let mut table = Table::new(std::iter::once("δ".to_owned()).chain(across(0)));
    table.row(std::iter::once("rate".to_owned()).chain(across(1)));
    for stage in &analysis.stages {
        let tied = stage
            .tied
            .iter()
            .any(|&share| share > 0.0)
            .then_some(("(a tie)", &stage.tied));
        for (arm, shares) in stage
            .arms
            .iter()
            .map(|arm| (arm.action.as_str(), &arm.best))
            .chain(tied)
            .chain(stage.undecided.iter().map(|shares| ("(undecided)", shares)))
        {
            let label = format!("stage {}: {arm}", stage.stage);
            table.row(std::iter::once(label).chain(shown.iter().map(|&k| percent(shares[k], 0))));
        }
    }
    summary.table(table);
    if analysis.bootstrap.is_some() {
        summary.paragraph(format!("The undecided count for an arm too, but its {} interval against some other arm reaches 0.", analysis.level));
    }
    summary
}

/// A mean to the second digit of its standard error.
fn estimate(mean: Estimate) -> String {
    if mean.standard_error <= 1e-9 * mean.value.abs() {
        return significant(mean.value, 6);
    }
    let decimals = (1.0 - mean.standard_error.log10().floor()).clamp(0.0, 15.0) as usize;
    format!(
        "{} ± {}",
        fixed(mean.value, decimals),
        fixed(mean.standard_error, decimals)
    )
}

pub(crate) fn values(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let Some(Values {
        observed,
        policies,
        sequences,
    }) = &analysis.values
    else {
        return summary;
    };
    let Tradeoff { r0, r1 } = Tradeoff::of(&analysis.outcomes);
    let mut table = Table::new(["treatment".to_owned(), r0.to_string(), r1.to_string()]);
    let mut row = |label: String, outcomes: &[Estimate; 2]| {
        table.row(std::iter::once(label).chain(outcomes.map(estimate)));
    };
    row("as randomised".to_owned(), observed);
    let is_shown = is_shown(analysis);
    for policy in policies.iter().filter(|policy| is_shown(policy.delta)) {
        let [delta, rate] = preference(policy.delta);
        row(
            format!("fitted for δ = {delta} (rate {rate})"),
            &policy.outcomes,
        );
    }
    for sequence in sequences {
        row(
            format!(
                "{} ({} followed it)",
                sequence.actions.join(", then "),
                thousands(sequence.followers)
            ),
            &sequence.outcomes,
        );
    }
    summary
        .heading("Expected outcomes")
        .paragraph("Totals over all stages, ± one standard error, by cross-fitted, augmented inverse-probability weighting.")
        .table(table);
    summary
}
