//! The audit's solve of all three designs, and the sweep, beside the fastest correct peer.

use anyhow::{Result, ensure};
use mdp_core::{Delta, Discount, Mdp, Progress, Reward, Solver, Start};
use rewardspan_report::text::Table;
use rewardspan_report::wording::significant;

use super::peers::{self, Attempt, Contest, Winner};
use super::workload::{Family, Workload};
use super::{DESIGNS, Design, GAMMAS, commands, exchange, ours, reference};
use crate::bench::timing::{self, duration};
use crate::bench::{Bench, Target, accuracy};

/// The steps of δ at which a peer stands in for a sweep.
const STEPS: u32 = 100;

pub fn run(bench: &mut Bench) -> Result<()> {
    let header = |ours: &'static [&'static str]| {
        let timed = ours.iter().flat_map(|&name| [name, "times faster"]);
        Table::new(
            ["model", "γ", "fastest correct peer", "its time"]
                .into_iter()
                .chain(timed),
        )
    };
    let (mut solves, mut sweeps) = (
        header(&["values", "with ties and outcomes"]),
        header(&["sweep"]),
    );
    let mut ratios = Vec::new();
    for workload in Workload::all(bench) {
        let mdp = workload.build(&workload.archive(bench)?)?;
        exchange::write_model(bench, &mdp)?;
        for gamma in GAMMAS {
            let (ours, Contest { winner, scipy }) = solve(bench, workload, &mdp, gamma)?;
            let row = |peer: Option<f64>, ours: &[f64]| {
                let name = winner.as_ref().map_or("none in time".into(), Winner::name);
                let mut cells = vec![
                    workload.title(),
                    gamma.to_string(),
                    name,
                    peer.map(duration).unwrap_or_default(),
                ];
                for &seconds in ours {
                    let ratio = peer.map(|peer| significant(peer / seconds, 3));
                    cells.extend([duration(seconds), ratio.unwrap_or_default()]);
                }
                eprintln!("{}", cells.join(" | "));
                cells
            };
            let fastest = winner.as_ref().map(|winner| winner.answer.seconds);
            solves.row(row(fastest, &ours));
            ratios.extend(fastest.map(|peer| ours.map(|seconds| peer / seconds)));
            if let Some(scipy) = scipy.filter(|_| workload.family == Family::Cube && gamma < 1.0) {
                let audit = commands::process(bench, workload, "audit", gamma)?.seconds;
                let title = "A whole audit of the cube, over SciPy's three solves";
                bench.judge(title, audit / scipy, Target::AtMost(6.0));
            }
            if gamma < 1.0 && workload.is_swept() {
                let (seconds, peer) = sweep(bench, &mdp, gamma, winner.as_ref())?;
                sweeps.row(row(peer, &[seconds]));
                let title = format!("{}: a sweep, times faster than a grid", workload.title());
                bench.judge(
                    title,
                    peer.unwrap_or(f64::NAN) / seconds,
                    Target::AtLeast(1.0),
                );
            }
        }
    }
    bench.show("Three designs", solves);
    bench.show("Every δ, beside the peer at 101 values of it", sweeps);
    for (part, name) in ["Values", "With ties and outcomes"].into_iter().enumerate() {
        let ratios = ratios.iter().map(|ratios| ratios[part]);
        let mean = (ratios.clone().map(f64::ln).sum::<f64>() / ratios.len() as f64).exp();
        let worst = ratios.fold(f64::INFINITY, f64::min);
        bench.judge(
            format!("{name}: times faster, at worst"),
            worst,
            Target::AtLeast(1.0),
        );
        bench.judge(
            format!("{name}: times faster, geometric mean"),
            mean,
            Target::AtLeast(10.0),
        );
    }
    Ok(())
}

/// Our times for the three designs' values and for their whole solve, and the peers' times.
fn solve(bench: &Bench, workload: Workload, mdp: &Mdp, gamma: f64) -> Result<([f64; 2], Contest)> {
    let (ours, _) = ours::time(bench, workload, gamma)?;
    let values = exchange::read_numbers(&bench.path(ours::VALUES))?;
    let error = accuracy::error(&values, &set_task(bench, mdp, gamma, &DESIGNS, &values)?);
    ensure!(
        error <= 1e-9 && ours.error_bound <= 1e-9,
        "{}, γ = {gamma}: off by {error}, with a bound of {}",
        workload.title(),
        ours.error_bound
    );
    let contest = if bench.smoke {
        Contest::default()
    } else {
        peers::contest(bench, gamma)?
    };
    Ok(([ours.values_seconds, ours.seconds], contest))
}

/// Our time for every δ from survival-only to death-only, and the `peer`'s for a grid of them.
fn sweep(
    bench: &Bench,
    mdp: &Mdp,
    gamma: f64,
    peer: Option<&Winner>,
) -> Result<(f64, Option<f64>)> {
    let (discount, start, progress) = (
        Discount::new(gamma)?,
        Start::uniform(mdp),
        Progress::default(),
    );
    let reward = |(survival, death): Design| Reward::terminal(mdp, survival, death);
    let ends = [DESIGNS[0], DESIGNS[1]].map(reward);
    let (seconds, swept) = timing::time(1, || {
        Ok(mdp_core::sweep(
            mdp,
            ends.each_ref(),
            discount,
            &start,
            &progress,
        )?)
    })?;

    let grid = (0..=STEPS).map(|step| Delta::clamped(f64::from(step) / f64::from(STEPS)));
    let designs: Vec<Design> = grid
        .clone()
        .map(|delta| (1.0 - delta.get(), -delta.get()))
        .collect();
    let (solver, mut values) = (Solver::new(mdp, discount, &progress), Vec::new());
    for &design in &designs {
        values.extend(solver.optimum(&reward(design))?.values);
    }
    let reference = set_task(bench, mdp, gamma, &designs, &values)?;
    let means: Vec<f64> = reference
        .chunks(mdp.live_count())
        .map(|it| start.mean(it))
        .collect();
    let piece = |delta| {
        swept
            .pieces
            .iter()
            .find(|piece| piece.range.contains(delta))
    };
    let found: Vec<f64> = grid
        .filter_map(|delta| Some(piece(delta)?.value_at(delta)))
        .collect();
    let error = accuracy::error(&found, &means);
    ensure!(error <= 1e-9, "a sweep's values are off by {error}");

    let again = peer.map(|peer| peer.again(bench, gamma)).transpose()?;
    Ok((seconds, again.and_then(Attempt::seconds)))
}

/// Writes out the designs that the peers are to solve, and returns their reference values.
fn set_task(
    bench: &Bench,
    mdp: &Mdp,
    gamma: f64,
    designs: &[Design],
    ours: &[f64],
) -> Result<Vec<f64>> {
    let reference = reference::values(mdp, gamma, designs, ours);
    let rewards = designs
        .iter()
        .flat_map(|&(survival, death)| [survival, death]);
    exchange::write_numbers(&bench.path("designs.f64"), rewards.map(f64::to_le_bytes))?;
    exchange::write_numbers(
        &bench.path("reference.f64"),
        reference.iter().map(|x| x.to_le_bytes()),
    )?;
    Ok(reference)
}
