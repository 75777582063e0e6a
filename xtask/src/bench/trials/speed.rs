//! Fits on arrays in memory.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use envs::trials::{LongTrial, RandomEffects};
use pwl_fqi::{Delta, Extras, FittedModel, Patients, Progress, Question, Trial};
use rayon::ThreadPoolBuilder;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{significant, thousands};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{StageArrays, censoring, designs, quadratic};
use crate::bench::models::exchange::write_numbers;
use crate::bench::process::Run;
use crate::bench::timing::{duration, median, time};
use crate::bench::{Bench, Target, accuracy};

/// The δ of the baseline, at which the answers are compared.
const DELTA: f64 = 0.4;
const ACCURACY: f64 = 1e-9;
const REPLICATES: usize = 200;
/// Effects as large as the noise, and unrelated between the outcomes.
const UNTUNED: RandomEffects = RandomEffects {
    size: 1.0,
    correlation: 0.0,
};

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.smoke {
        beside_numpy(bench)?;
        beside_numpys_bootstrap(bench)?;
    }
    beside_quadratic(bench)?;
    censoring::speed(bench)?;
    designs::speed(bench)?;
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

/// Runs one of the NumPy scripts on a trial, with the trial's sizes and then `more` as its arguments.
fn numpy<T: DeserializeOwned>(
    bench: &Bench,
    script: &str,
    design: &LongTrial,
    patients: &Patients,
    more: &[String],
) -> Result<T> {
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
    let mut command = bench.python(script)?;
    command.args([design.stages, design.arms, design.features].map(|count| count.to_string()));
    Run::median_of(1, command.args(more))?.json()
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
        (sized(129_000), 5.0),
        (sized(1_290_000), 5.0),
        (long, 30.0),
    ] {
        let patients = design.generate_untuned(UNTUNED, 1)?;
        let more = [DELTA.to_string(), runs(&design).to_string()];
        let baseline: Baseline = numpy(bench, "fitted_q.py", &design, &patients, &more)?;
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

/// The default analysis, with its replicates and its shares of the undecided.
fn beside_numpys_bootstrap(bench: &mut Bench) -> Result<()> {
    let design = sized(1290);
    let patients = design.generate_untuned(UNTUNED, 1)?;
    let theirs: [f64; 2] = numpy(
        bench,
        "fitted_q_bootstrap.py",
        &design,
        &patients,
        &[REPLICATES.to_string()],
    )?;
    let analyse = || {
        Trial::new(design.plan(), patients.clone())?
            .analyse(Extras::default(), &Progress::default())
    };
    let (ours, analysis) = time(11, || Ok(analyse()?))?;
    ensure!(
        analysis.model.replicates() == REPLICATES,
        "the default has changed"
    );
    let mut table = Table::new(["NumPy's 11 values of δ", "NumPy", "every δ", "times faster"]);
    for (how, theirs) in ["one at a time", "solved together"].into_iter().zip(theirs) {
        table.row([
            how,
            &duration(theirs),
            &duration(ours),
            &significant(theirs / ours, 3),
        ]);
    }
    bench.show(&format!("{REPLICATES} replicates of 1,290 patients"), table);
    bench.judge(
        "default fit of 1,290 patients, times faster than NumPy's bootstrap".to_owned(),
        theirs[0] / ours,
        Target::AtLeast(10.0),
    );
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
        let patients = design.generate_untuned(UNTUNED, 1)?;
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
    let patients = design.generate_untuned(UNTUNED, 1)?;
    let (fit, model) = time_fit(&design, &patients)?;
    let (advise, advice) = time(runs(&design), || {
        Ok(model.advise(&patients, Question::default(), progress)?)
    })?;
    ensure!(
        advice.answer_count() == design.patients * design.stages,
        "some patients got no advice"
    );

    let design = sized(bench.size(1290, 200));
    let trial = Trial::new(design.plan(), design.generate_untuned(UNTUNED, 1)?)?;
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
