//! Beyond the paper: every reward between survival-only and death-only.

use anyhow::Result;
use envs::LifeGate;
use mdp_core::{Delta, Progress, Reward, Solver};
use rewardspan_report::page::sweep_figures;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{count, fixed, list, percent};
use sparse_rewards::{Model, RewardSweep, survival};

use super::study::{discounted, paper_dag, row, starting_in};
use super::{dag, lifegate};
use crate::reproduce::{Finding, Standing};

pub fn of_the_dag() -> Result<Finding> {
    let mut finding = Finding::new(
        "sweep-dag",
        "Every mixture on the DAG, γ = 0.7",
        "The paper compares three points on the line from survival-only (δ = 0) to death-only \
         (δ = 1), and finds the mixed design's place between them unclear.",
    );
    let sweep = examine(&mut finding, &starting_in(paper_dag()?, "s0")?, 0.7)?;
    let [survival, death, mixed] = dag::VALUES_AT_0_7;
    for (delta, expected) in [(0.0, survival), (0.5, mixed / 2.0), (1.0, death)] {
        let at = Delta::clamped(delta);
        let piece = sweep
            .sweep
            .pieces
            .iter()
            .find(|piece| piece.range.contains(at));
        let value = piece.map_or(f64::NAN, |piece| piece.value_at(at));
        finding.near(format!("value at δ = {delta}"), value, expected);
    }
    Ok(finding.conclude(Standing::Beyond, describe(&sweep)))
}

pub fn of_lifegate() -> Result<Finding> {
    let mut finding = Finding::new(
        "sweep-lifegate",
        "Every mixture on the original LifeGate, γ = 0.9",
        "The paper finds that adding a penalty for death to survival-only changes nothing in its \
         LifeGate. It does not try the original, with its drift.",
    );
    let gate = LifeGate::ORIGINAL;
    let model = starting_in(gate.build()?, &gate.start().to_string())?;
    let sweep = examine(&mut finding, &model, lifegate::GAMMA)?;
    Ok(finding.conclude(Standing::Beyond, describe(&sweep)))
}

/// Sweeps, and checks the middle of each piece against a solve at that δ alone.
fn examine(finding: &mut Finding, model: &Model, gamma: f64) -> Result<RewardSweep> {
    let (settings, progress) = (discounted(gamma)?, Progress::default());
    let sweep = sparse_rewards::sweep(model, ["survival", "death"], &settings, &progress)?;
    let solver = Solver::new(&model.mdp, settings.discount, &progress);
    let mut table = Table::new([
        "piece",
        "from δ",
        "to δ",
        "value from",
        "value to",
        "survival",
    ]);
    let mut errors = [0.0_f64; 2];
    for (number, piece) in (1..).zip(&sweep.sweep.pieces) {
        let (range, delta) = (piece.range, piece.range.middle());
        let alone = solver.solve(&Reward::terminal(
            &model.mdp,
            1.0 - delta.get(),
            -delta.get(),
        ))?;
        errors[0] = errors[0].max((model.start.mean(&alone.values) - piece.value_at(delta)).abs());
        errors[1] = errors[1].max((model.start.mean(&alone.fate.survival) - survival(piece)).abs());
        table.row(row(
            number,
            [
                range.from.get(),
                range.to.get(),
                piece.value_from,
                piece.value_to,
                survival(piece),
            ],
        ));
    }
    finding.near(
        "largest distance from a separate solve: value",
        errors[0],
        0.0,
    );
    finding.near(
        "largest distance from a separate solve: survival",
        errors[1],
        0.0,
    );
    finding.table(
        "The ranges of δ over which no optimal action changes:",
        table,
    );
    finding.figures = sweep_figures(&sweep, &model.mdp);
    Ok(sweep)
}

fn describe(sweep: &RewardSweep) -> String {
    let most = sweep.best.as_ref().expect("the designs have a survival");
    let best = most.ranges.iter().map(|range| {
        format!(
            "from {} to {}",
            fixed(range.from.get(), 3),
            fixed(range.to.get(), 3)
        )
    });
    let designs = sweep.designs.iter().filter_map(|design| {
        Some(format!(
            "{} for {}",
            percent(design.p_survival?, 1),
            design.name
        ))
    });
    format!(
        "The optimal actions change at {}, in {}. The most survival, {}, comes with δ {}. The \
         designs' own figures are {}.",
        count(sweep.sweep.knots.len(), "knot"),
        count(sweep.states_that_change, "state"),
        percent(most.p_survival, 1),
        list(best, "and"),
        list(designs, "and"),
    )
}
