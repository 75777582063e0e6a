//! What the fitted policies choose, from one rate to another.

use mdp_core::Delta;
use pwl_fqi::{Analysis, StageSummary};

use super::names::arm;
use crate::plot::RateScale;
use crate::text::{Summary, Table};
use crate::wording::{Tradeoff, percent, significant};

/// The places on the scale of rates that the table shows.
const SHOWN: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// The scale on which the advice at `stages` changes.
pub(crate) fn rate_scale(analysis: &Analysis, stages: &[StageSummary]) -> RateScale {
    let arms = stages.iter().flat_map(|stage| &stage.arms);
    scale_of_shares(analysis, arms.map(|arm| &arm.best))
}

/// A scale whose middle is the rate by which some shares along the grid have made half of all their
/// changes. If there are none, it is the rate at which the outcomes are of one size.
pub(crate) fn scale_of_shares<'a>(
    analysis: &Analysis,
    shares: impl Iterator<Item = &'a Vec<f64>>,
) -> RateScale {
    let steps = shares.flat_map(|shares| analysis.grid.windows(2).zip(shares.windows(2)));
    let changes = steps.map(|(deltas, shares)| {
        let middle = Delta::clamped(deltas[0].get().midpoint(deltas[1].get()));
        (middle.exchange_rate().get(), (shares[1] - shares[0]).abs())
    });
    let [first, second] = analysis.model.outcome_sizes();
    RateScale::around_median(changes).unwrap_or(RateScale::around(first / second))
}

/// The places in the grid of the rates that the table shows.
fn shown_rates(analysis: &Analysis) -> Vec<usize> {
    let (scale, grid) = (rate_scale(analysis, &analysis.stages), &analysis.grid);
    let nearest = |place: f64| {
        let distance = |k: &usize| (scale.place(grid[*k]) - place).abs();
        (0..grid.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let mut shown = Vec::from_iter(SHOWN.into_iter().filter_map(nearest));
    shown.dedup();
    shown
}

pub(crate) fn shares(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    summary.heading("Share of patients for whom each arm is best");
    let (shown, mut table) = match Tradeoff::of(&analysis.outcomes) {
        Some(tradeoff) => {
            summary.paragraph(format!(
                "The rate is the {}. {}",
                tradeoff.heading(),
                tradeoff.ends()
            ));
            let shown = shown_rates(analysis);
            let rates = shown
                .iter()
                .map(|&k| significant(analysis.grid[k].exchange_rate().get(), 3));
            let table = Table::new(["rate".to_owned()].into_iter().chain(rates));
            (shown, table)
        }
        None => (vec![0], Table::new(["arm", "share"])),
    };
    for (t, stage) in analysis.stages.iter().enumerate() {
        let has_ties = stage.tied.iter().any(|&share| share > 0.0);
        let arms = stage
            .arms
            .iter()
            .map(|own| (arm(analysis, t, &own.action), &own.best));
        let tied = has_ties.then(|| ("(a tie)".to_owned(), &stage.tied));
        let undecided = stage
            .undecided
            .iter()
            .map(|shares| ("(undecided)".to_owned(), shares));
        for (name, shares) in arms.chain(tied).chain(undecided) {
            let label = format!("stage {}: {name}", stage.stage);
            table.row(
                [label]
                    .into_iter()
                    .chain(shown.iter().map(|&k| percent(shares[k], 0))),
            );
        }
    }
    summary.table(table);
    if analysis.bootstrap.is_some() {
        summary.paragraph(format!("The undecided count for an arm too, but its {} interval against some other arm reaches 0.", analysis.level));
    }
    summary
}
