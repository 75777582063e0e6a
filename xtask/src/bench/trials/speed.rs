//! Fits on arrays in memory.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use envs::trials::LongTrial;
use pwl_fqi::{Delta, FittedModel, Patients, Progress, Question, Trial};
use rayon::ThreadPoolBuilder;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{significant, thousands};
use serde::Deserialize;

use super::{StageArrays, quadratic};
use crate::bench::models::exchange::write_numbers;
use crate::bench::process::Run;
use crate::bench::timing::{duration, median, time};
use crate::bench::{Bench, Target, accuracy};

/// The δ of the baseline, at which the answers are compared.
const DELTA: f64 = 0.4;
const ACCURACY: f64 = 1e-9;
const REPLICATES: usize = 200;

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.smoke {
        beside_numpy(bench)?;
    }
    beside_quadratic(bench)?;
    advice_and_bootstrap(bench)
}

fn sized(patients: usize) -> LongTrial {
    LongTrial {
        patients,
        ..LongTrial::POSTER
    }
}

/// Enough runs for a steady median, and few enough for the largest trial.
fn runs(design: &LongTrial) -> usize {
    (3_000_000 / (design.patients * design.stages)).clamp(3, 101)
}

/// The median seconds to check the columns, lay them out and fit them, and the model.
fn time_fit(design: &LongTrial, patients: &Patients) -> Result<(f64, FittedModel)> {
    let mut seconds = Vec::new();
    loop {
        let (plan, patients) = (design.plan(), patients.clone());
        let start = Instant::now();
        let model = Trial::new(plan, patients)?.fit(&Progress::default())?;
        seconds.push(start.elapsed().as_secs_f64());
        if seconds.len() == runs(design) {
            return Ok((median(seconds), model));
        }
    }
}

/// The largest distance of the first stage's coefficients from another method's.
fn check(model: &FittedModel, expected: &[f64]) -> Result<f64> {
    let ours = model.stages()[0].coefficients(0, Delta::new(DELTA)?);
    let ours: Vec<f64> = ours.iter().map(|ours| ours.unwrap_or(f64::NAN)).collect();
    let error = accuracy::error(&ours, expected);
    ensure!(error < ACCURACY, "the coefficients are off by {error}");
    Ok(error)
}

#[derive(Deserialize)]
struct Baseline {
    seconds: f64,
    beta: Vec<f64>,
}

fn numpy(bench: &Bench, design: &LongTrial, patients: &Patients) -> Result<Baseline> {
    let stages = StageArrays::of(design, patients)?;
    let numbers = stages.iter().flat_map(|stage| {
        let columns = stage
            .rewards
            .iter()
            .chain(&stage.features)
            .copied()
            .flatten()
            .copied();
        stage.arms.iter().map(|&arm| arm as f64).chain(columns)
    });
    write_numbers(&bench.path("trial.f64"), numbers.map(f64::to_le_bytes))?;
    let mut command = bench.python("fitted_q.py")?;
    command.args([design.stages, design.arms, design.features].map(|count| count.to_string()));
    Run::median_of(
        1,
        command.args([DELTA.to_string(), runs(design).to_string()]),
    )?
    .json()
}

fn beside_numpy(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new([
        "patients",
        "stages",
        "knots",
        "every δ",
        "NumPy, one δ",
        "ratio",
        "error",
    ]);
    let long = LongTrial {
        stages: 10,
        ..sized(12_900)
    };
    for (design, most) in [
        (sized(1290), 10.0),
        (sized(129_000), 10.0),
        (sized(1_290_000), 10.0),
        (long, 30.0),
    ] {
        let patients = design.generate(1)?;
        let baseline = numpy(bench, &design, &patients)?;
        let (seconds, model) = time_fit(&design, &patients)?;
        let (size, ratio) = (thousands(design.patients), seconds / baseline.seconds);
        bench.judge(
            format!(
                "fit of {size} patients and {} stages, in NumPy fits",
                design.stages
            ),
            ratio,
            Target::AtMost(most),
        );
        table.row([
            size,
            design.stages.to_string(),
            thousands(model.stages()[0].knot_count()),
            duration(seconds),
            duration(baseline.seconds),
            significant(ratio, 3),
            significant(check(&model, &baseline.beta)?, 2),
        ]);
    }
    bench.show("Fitted-Q beside NumPy", table);
    Ok(())
}

fn beside_quadratic(bench: &Bench) -> Result<()> {
    let mut table = Table::new([
        "patients",
        "knots",
        "ours",
        "quadratic method",
        "times faster",
        "error",
    ]);
    for design in bench
        .size(&[1290, 12_900][..], &[200])
        .iter()
        .copied()
        .map(sized)
    {
        let patients = design.generate(1)?;
        let (seconds, model) = time_fit(&design, &patients)?;
        let stages = StageArrays::of(&design, &patients)?;
        let (slow, path) = time(1, || {
            quadratic::fit(&stages, design.arms).context("no stages")
        })?;
        table.row([
            thousands(design.patients),
            thousands(path.0.len() - 2),
            duration(seconds),
            duration(slow),
            significant(slow / seconds, 3),
            significant(check(&model, &path.at(DELTA).concat())?, 2),
        ]);
    }
    bench.show("Fitted-Q beside the quadratic method", table);
    Ok(())
}

fn advice_and_bootstrap(bench: &mut Bench) -> Result<()> {
    let progress = &Progress::default();
    let design = sized(bench.size(129_000, 200));
    let patients = design.generate(1)?;
    let (fit, model) = time_fit(&design, &patients)?;
    let (advise, advice) = time(runs(&design), || {
        Ok(model.advise(&patients, Question::default(), progress)?)
    })?;
    ensure!(
        advice.answer_count() == design.patients * design.stages,
        "some patients got no advice"
    );

    let design = sized(bench.size(1290, 200));
    let trial = Trial::new(design.plan(), design.generate(1)?)?;
    let on = |cores| ThreadPoolBuilder::new().num_threads(cores).build();
    let (one, _) = on(1)?.install(|| time(101, || Ok(trial.fit(progress)?)))?;
    let (all, _) = on(2)?.install(|| time(5, || Ok(trial.bootstrap(REPLICATES, 1, progress)?)))?;

    let mut table = Table::new(["work", "time", "one fit", "in fits"]);
    for (work, seconds, fit, most) in [
        (
            format!("advice for {} patients", thousands(patients.ids().len())),
            advise,
            fit,
            3.0,
        ),
        (
            format!("{REPLICATES} replicates on two cores, over a fit on one"),
            all,
            one,
            150.0,
        ),
    ] {
        table.row([
            &work,
            &duration(seconds),
            &duration(fit),
            &significant(seconds / fit, 3),
        ]);
        bench.judge(
            format!("{work}, in fits"),
            seconds / fit,
            Target::AtMost(most),
        );
    }
    bench.show("Advice and the bootstrap", table);
    Ok(())
}
