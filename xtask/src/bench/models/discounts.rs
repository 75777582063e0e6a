//! Every γ from 0.5 to 1, beside the fastest correct peer at 1,001 of them.

use anyhow::{Context, Result, ensure};
use envs::Dag;
use mdp_core::{Chain, Discount, Policy, Progress, Reward, Solver};
use rewardspan_report::text::Table;
use rewardspan_report::wording::{significant, thousands};
use sparse_rewards::{EveryGamma, Model, Settings};

use super::peers::Finisher;
use super::solve::set_task;
use super::{DESIGNS, exchange, peers};
use crate::bench::timing::{self, duration};
use crate::bench::{Bench, Target, sepsis};

const LOWEST: f64 = 0.5;

/// It stands for 1, which the fastest peers refuse.
const HIGHEST: f64 = 0.9999;

/// The peers are ranked at this γ, and those within twice the best time then solve the whole grid.
const CONTEST: f64 = 0.9;

pub fn run(bench: &mut Bench) -> Result<()> {
    let model = match bench.smoke {
        true => Model::new(Dag::PAPER.generate(1)?),
        false => sepsis::read(&bench.icu_sepsis()?)?,
    };
    let range = [Discount::new(LOWEST)?, Discount::NONE];
    let solve = || {
        Ok(EveryGamma::new(
            &model,
            &Settings::default(),
            range,
            &Progress::default(),
        )?)
    };
    let (seconds, found) = timing::time(1, solve)?;
    let steps = bench.size(1000, 10);
    let at =
        |step: u32| (LOWEST + (1.0 - LOWEST) * f64::from(step) / f64::from(steps)).min(HIGHEST);
    let (grid, mut reference) = (Vec::from_iter((0..=steps).map(at)), Vec::new());
    for &gamma in &grid {
        reference.extend(checked_values(&model, &found, gamma)?);
    }
    if bench.smoke {
        return Ok(());
    }

    exchange::write_model(bench, &model.mdp)?;
    set_task(
        bench,
        &model.mdp,
        CONTEST,
        &DESIGNS,
        &checked_values(&model, &found, CONTEST)?,
    )?;
    let finishers = peers::contest(bench, CONTEST)?;
    for (file, numbers) in [("gammas.f64", grid), ("reference.f64", reference)] {
        exchange::write_numbers(&bench.path(file), numbers.into_iter().map(f64::to_le_bytes))?;
    }
    let mut table = Table::new(["method", "time", "over ours"]);
    let knots: usize = found.designs[..DESIGNS.len()]
        .iter()
        .map(|(_, it)| it.len() - 1)
        .sum();
    table.row([
        format!("ours, with {} knots", thousands(knots)),
        duration(seconds),
    ]);
    let mut fastest = f64::NAN;
    let is_close = |peer: &&Finisher| peer.answer.seconds <= 2.0 * finishers[0].answer.seconds;
    for peer in finishers.iter().take_while(is_close) {
        if let Some(peer_seconds) = peer.at_every_gamma(bench)? {
            table.row([
                peer.name(),
                duration(peer_seconds),
                significant(peer_seconds / seconds, 3),
            ]);
            fastest = fastest.min(peer_seconds);
        }
    }
    bench.show(
        "Every γ on ICU-Sepsis, beside the peers at 1,001 values",
        table,
    );
    bench.judge(
        "Every γ: times faster than a grid",
        fastest / seconds,
        Target::AtLeast(5.0),
    );
    Ok(())
}

/// Each design's values at one γ, once their policies are seen to save as many as the piece there says.
fn checked_values(model: &Model, found: &EveryGamma, gamma: f64) -> Result<Vec<f64>> {
    let (mdp, progress, mut values) = (&model.mdp, Progress::default(), Vec::new());
    let solver = Solver::new(mdp, Discount::new(gamma)?, &progress);
    for ((survival, death), (name, pieces)) in DESIGNS.into_iter().zip(&found.designs) {
        let optimum = solver.optimum(&Reward::terminal(mdp, survival, death))?;
        let policy = Policy::deterministic(mdp, |state| optimum.actions[state.index()]);
        let chances = Chain::new(mdp, &policy, &progress)
            .evaluate(&Reward::terminal(mdp, 1.0, 0.0), Discount::NONE)?;
        let piece = pieces
            .iter()
            .find(|piece| gamma < piece.to)
            .context("no piece")?;
        let error = (piece.p_survival - model.start.mean(&chances.values)).abs();
        ensure!(
            error <= 1e-9,
            "{name} at γ = {gamma}: survival is off by {error}"
        );
        values.extend(optimum.values);
    }
    Ok(values)
}
