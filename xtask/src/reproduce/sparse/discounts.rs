//! Beyond the paper: its DAG at every γ.

use anyhow::Result;
use mdp_core::{Discount, Progress};
use rewardspan_report::page::every_gamma_figure;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, list};
use sparse_rewards::{EveryGamma, Settings, solve_designs};

use super::study::{discounted, paper_dag, row, starting_in};
use crate::reproduce::{Finding, Standing};

/// Each knot is checked by solves this far to either side of it.
const ACCURACY: f64 = 1e-9;

pub fn of_the_dag() -> Result<Finding> {
    let mut finding = Finding::new(
        "every-gamma",
        "Every γ on the DAG",
        "Figure 6 solves γ = 0.99, 0.9, 0.8 and 0.7, and finds that the designs part as γ falls. It \
         does not say where they first do.",
    );
    let (model, progress) = (starting_in(paper_dag()?, "s0")?, Progress::default());
    let range = [Discount::new(0.1)?, Discount::NONE];
    let found = EveryGamma::new(&model, &Settings::default(), range, &progress)?;
    let solve = |gamma: f64| anyhow::Ok(solve_designs(&model, &discounted(gamma)?, &progress)?);
    let mut table = Table::new(["design", "from γ", "to γ", "survival"]);
    let (mut error, mut are_whole, mut are_knots) = (0.0_f64, true, true);
    for (design, (name, pieces)) in found.designs.iter().enumerate() {
        let mut before = Vec::new();
        for piece in pieces {
            let middle = solve(f64::midpoint(piece.from, piece.to))?
                .swap_remove(design)
                .1;
            error = error.max((model.start.mean(&middle.fate.survival) - piece.p_survival).abs());
            for gamma in [piece.from + ACCURACY, piece.to - ACCURACY] {
                let near_the_end = solve(gamma)?.swap_remove(design).1.optimal;
                are_whole &=
                    (middle.optimal.iter().zip(near_the_end)).all(|(&is, stays)| stays || !is);
            }
            are_knots &= before != middle.optimal;
            before = middle.optimal;
            table.row(row(name, [piece.from, piece.to, piece.p_survival]));
        }
    }
    finding.near(
        "largest distance from a separate solve: survival",
        error,
        0.0,
    );
    finding.holds(
        "each piece's actions are optimal to within 1e-9 of its ends",
        are_whole,
    );
    finding.holds("the optimal actions change at each knot", are_knots);
    finding.table(
        "The ranges of γ over which a design's optimal actions stay the same:",
        table,
    );
    finding.figures.push(every_gamma_figure(&found));

    let counts = found
        .designs
        .iter()
        .map(|(name, it)| format!("{} times for {name}", it.len() - 1));
    let shown = |gamma: Option<f64>| gamma.map_or("none".into(), |gamma| fixed(gamma, 6));
    let actions = match found.range.agree_from {
        Some(gamma) => format!("are the same from γ = {} on", fixed(gamma, 6)),
        None => "still differ just below 1".into(),
    };
    let result = format!(
        "From γ = 0.1 to 1, the optimal actions change {}, and never above γ = {}. The designs give \
         the same survival from γ = {} on, and their optimal actions {actions}.",
        list(counts, "and"),
        shown(found.range.last_change),
        shown(found.range.same_survival_from),
    );
    Ok(finding.conclude(Standing::Beyond, result))
}
