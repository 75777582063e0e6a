//! The whole audit of a table as large as that of Komorowski et al. (2018), beside one fit of
//! scikit-learn's `KMeans`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use episode_logs::Cohort;
use mdp_core::Progress;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use rewardspan_io::log::{FurtherColumns, LogOptions, read_log};
use rewardspan_io::model::OutcomeOptions;
use rewardspan_io::{Source, TableOptions};
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, thousands};
use serde::Deserialize;
use serde_json::Value;

use super::process::Run;
use super::timing::duration;
use super::{Bench, Target};

const FILE: &str = "features.csv";
const FEATURES: usize = 47;
/// The hidden conditions that the features measure. The first is severity.
const CONDITIONS: usize = 8;

#[derive(Deserialize)]
struct Peer {
    seconds: f64,
    inertia: f64,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let (rows, clusters) = bench.size((280_000, 750), (2000, 5));
    let features: Vec<String> = (1..=FEATURES).map(|number| format!("x{number}")).collect();
    write_table(&bench.path(FILE), &features, rows)?;
    let line = format!(
        "audit {FILE} --features {} --clusters {clusters} --doses fluids,vaso --gamma 0.99 --json",
        features.join(",")
    );
    let ours = Run::median_of(1, &bench.rewardspan(&line))?;
    let found: Value = ours.json()?;
    ensure!(found["coverage"]["rows"] == rows, "the audit lost rows");
    let inertia = inertia(bench, features, clusters)?;
    if bench.smoke {
        return Ok(());
    }
    ensure!(
        found["stability"]["resamples"] == 40,
        "the audit drew no resamples, so it was not timed whole"
    );

    let peer = Run::median_of(
        1,
        bench
            .python("kmeans.py")?
            .args([FEATURES, clusters].map(|count| count.to_string())),
    )?;
    let fit: Peer = peer.json()?;
    let mut table = Table::new(["", "time", "inertia for each row", "peak MB"]);
    for (what, seconds, inertia, run) in [
        ("the whole audit", ours.seconds, inertia, &ours),
        ("one KMeans fit", fit.seconds, fit.inertia, &peer),
    ] {
        table.row([
            what,
            &duration(seconds),
            &fixed(inertia / rows as f64, 3),
            &fixed(run.megabytes(), 0),
        ]);
    }
    bench.show(
        &format!(
            "{} rows, {FEATURES} features and {clusters} states",
            thousands(rows)
        ),
        table,
    );
    bench.judge(
        "audit of features: time over one KMeans fit",
        ours.seconds / fit.seconds,
        Target::AtMost(3.0),
    );
    bench.judge(
        "audit of features: inertia over KMeans'",
        inertia / fit.inertia,
        Target::AtMost(1.05),
    );
    bench.judge(
        "audit of features: MB",
        ours.megabytes(),
        Target::AtMost(1000.0),
    );
    Ok(())
}

/// The inertia of the states that the audit reports. It leaves the scaled rows for the peer.
fn inertia(bench: &Bench, features: Vec<String>, clusters: usize) -> Result<f64> {
    let options = LogOptions {
        features,
        doses: vec!["fluids".into(), "vaso".into()],
        ..LogOptions::default()
    };
    let (source, progress) = (Source::open(&bench.path(FILE))?, Progress::default());
    let table = rewardspan_io::Table::open(
        &source,
        &TableOptions::default(),
        &options.expected_columns(),
    )?;
    let file = read_log(
        &table,
        &options,
        &OutcomeOptions::default(),
        FurtherColumns::default(),
        &progress,
    )?;
    let cohort = Cohort::new(file.log, file.features, file.doses, Some(clusters))?;
    let clustering = cohort
        .discretise(0, &progress)?
        .0
        .clustering
        .context("no clustering")?;
    let (points, states) = (
        clustering.coordinates(cohort.features()),
        clustering.states(cohort.features()),
    );
    std::fs::write(
        bench.path("points.f32"),
        Vec::from_iter(points.iter().flat_map(|x| x.to_ne_bytes())),
    )?;
    let square = |(place, &x): (usize, &f32)| {
        let centre = &clustering.centres[states[place % states.len()] as usize];
        f64::from(x - centre[place / states.len()]).powi(2)
    };
    Ok(points.iter().enumerate().map(square).sum())
}

/// Simulated stays of up to 20 steps. Each feature is a noisy mixture of slowly changing conditions.
/// Every third is skewed, and one cell in five is empty.
fn write_table(path: &Path, features: &[String], rows: usize) -> Result<()> {
    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), Pcg64::seed_from_u64(1));
    let normals = |rng: &mut Pcg64| [(); CONDITIONS].map(|()| rng.sample::<f64, _>(StandardNormal));
    let loadings: Vec<_> = features.iter().map(|_| normals(&mut rng)).collect();
    writeln!(file, "id,step,{},fluids,vaso,outcome", features.join(","))?;
    let (mut stay, mut step, mut conditions) = (1, 1, normals(&mut rng));
    for _ in 0..rows {
        write!(file, "{stay},{step}")?;
        for (feature, loadings) in loadings.iter().enumerate() {
            let signal: f64 = loadings
                .iter()
                .zip(conditions)
                .map(|(loading, condition)| loading * condition)
                .sum();
            let value = 0.3 * signal + 0.5 * rng.sample::<f64, _>(StandardNormal);
            match rng.random_bool(0.2) {
                true => write!(file, ",")?,
                false => write!(
                    file,
                    ",{:.3}",
                    if feature % 3 == 0 { value.exp() } else { value }
                )?,
            }
        }
        let severity = conditions[0];
        for threshold in [-0.8, 1.2] {
            write!(
                file,
                ",{:.3}",
                (severity + rng.sample::<f64, _>(StandardNormal) - threshold).max(0.0)
            )?;
        }
        if step == 20 || rng.random_bool(0.05) {
            let dies = rng.random_bool(1.0 / (1.0 + (1.5 - severity).exp()));
            writeln!(file, ",{}", if dies { "death" } else { "survival" })?;
            (stay, step, conditions) = (stay + 1, 1, normals(&mut rng));
        } else {
            writeln!(file, ",")?;
            let change = normals(&mut rng);
            (step, conditions) = (
                step + 1,
                std::array::from_fn(|i| 0.9 * conditions[i] + 0.436 * change[i]),
            );
        }
    }
    Ok(file.flush()?)
}
