//! What the fitted policies choose along δ.

use mdp_core::Delta;
use pwl_fqi::Analysis;

use crate::text::{Summary, Table};
use crate::wording::{Tradeoff, fixed, percent, significant};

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
