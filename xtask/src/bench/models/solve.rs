//! The audit's solve of all three designs, and the sweep, beside the fastest correct peer.

use anyhow::{Result, ensure};
use mdp_core::{Delta, Discount, Mdp, Progress, Reward, Solver, Start, Total};
use rewardspan_report::text::Table;
use rewardspan_report::wording::significant;

use super::peers::{self, Finisher};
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
    let (mut ratios, mut published) = (Vec::new(), Vec::new());
    for workload in Workload::all(bench) {
        let mdp = workload.build(&workload.archive(bench)?)?;
        exchange::write_model(bench, &mdp)?;
        for gamma in GAMMAS {
            let (ours, finishers) = solve(bench, workload, &mdp, gamma)?;
            let row = |peer: Option<(&Finisher, f64)>, ours: &[f64]| {
                let name = peer.map_or("none in time".into(), |(peer, _)| peer.name());
                let peer = peer.map(|(_, seconds)| seconds);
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
            let fastest = finishers.first().map(|first| (first, first.answer.seconds));
            let scipy = finishers.iter().find(|peer| peer.is_scipy());
            solves.row(row(fastest, &ours));
            let ratio = fastest.map(|(_, peer)| ours.map(|seconds| peer / seconds));
            ratios.extend(ratio);
            published.extend(ratio.filter(|_| workload.is_published()));
            if let Some(scipy) = scipy.filter(|_| workload.family == Family::Cube && gamma < 1.0) {
                let audit = commands::process(bench, workload, "audit", gamma)?.seconds;
                let title = "A whole audit of the cube, over SciPy's three solves";
                bench.judge(title, audit / scipy.answer.seconds, Target::AtMost(6.0));
            }
            if gamma < 1.0 && workload.is_swept() {
                let seconds = sweep(bench, &mdp, gamma)?;
                let peer = on_the_grid(bench, gamma, &finishers)?;
                sweeps.row(row(peer, &[seconds]));
                let title = format!("{}: a sweep, times faster than a grid", workload.title());
                bench.judge(
                    title,
                    peer.map_or(f64::NAN, |(_, peer)| peer / seconds),
                    Target::AtLeast(1.0),
                );
            }
        }
    }
    bench.show("Three designs", solves);
    bench.show("Every δ, beside the peer at 101 values of it", sweeps);
    let least = |ratios: &[[f64; 2]], part: usize| {
        (ratios.iter().map(|it| it[part])).fold(f64::INFINITY, f64::min)
    };
    let mean = |part: usize| {
        (ratios.iter().map(|it| it[part].ln()).sum::<f64>() / ratios.len() as f64).exp()
    };
    for (what, figure, target) in [
        ("Values: times faster, at worst", least(&ratios, 0), 1.0),
        ("Values: times faster, geometric mean", mean(0), 6.0),
        (
            "Whole: times faster, at worst on a published model",
            least(&published, 1),
            1.0,
        ),
        ("Whole: times faster, geometric mean", mean(1), 3.0),
    ] {
        bench.judge(what, figure, Target::AtLeast(target));
    }
    Ok(())
}

/// Our times for the three designs' values and for their whole solve, and the peers' times.
fn solve(
    bench: &Bench,
    workload: Workload,
    mdp: &Mdp,
    gamma: f64,
) -> Result<([f64; 2], Vec<Finisher>)> {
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
        Vec::new()
    } else {
        peers::contest(bench, gamma)?
    };
    Ok(([ours.values_seconds, ours.seconds], contest))
}

/// Our time for every δ from survival-only to death-only. It sets a grid of δ as the peers' task.
fn sweep(bench: &Bench, mdp: &Mdp, gamma: f64) -> Result<f64> {
    let (discount, start, progress) = (
        Discount::new(gamma)?,
        Start::uniform(mdp),
        Progress::default(),
    );
    let reward = |(survival, death): Design| Reward::terminal(mdp, survival, death);
    let ends = [DESIGNS[0], DESIGNS[1]].map(reward);
    let totals = [Total {
        name: "survival".into(),
        reward: reward((1.0, 0.0)),
        discount: Discount::NONE,
    }];
    let (seconds, swept) = timing::time(1, || {
        Ok(Solver::new(mdp, discount, &progress).sweep(ends.each_ref(), &totals, &start)?)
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
    Ok(seconds)
}

/// The first of the `finishers` that is right at every δ of the grid too, and its time for them.
fn on_the_grid<'a>(
    bench: &Bench,
    gamma: f64,
    finishers: &'a [Finisher],
) -> Result<Option<(&'a Finisher, f64)>> {
    let times = f64::from(STEPS + 1) / DESIGNS.len() as f64;
    for peer in finishers {
        if let Some(seconds) = peer.again(bench, gamma, times)?.seconds() {
            return Ok(Some((peer, seconds)));
        }
    }
    Ok(None)
}

/// Writes out the designs that the peers are to solve, and returns their reference values.
pub(super) fn set_task(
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
