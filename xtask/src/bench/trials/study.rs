//! Coverage, bias under dropout and the gain from shuffled arms, where the truth is known.

use anyhow::{Context, Result, ensure};
use envs::trials::{LaterEffect, LongTrial, Smart};
use pwl_fqi::{
    Advice, Column, Delta, FittedModel, Labels, Missing, Patients, Plan, Progress, Question, Trial,
    ValueOptions,
};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, percent};

use super::sample::{Sample, simulate};
use super::{StageArrays, censoring, regimes};
use crate::bench::{Bench, Target};

const AGE: f64 = 45.0;
const DELTA: f64 = 0.3;

pub fn run(bench: &mut Bench) -> Result<()> {
    let trials = bench.size(1000, 20);
    coverage(bench, trials)?;
    super::effects::run(bench, trials)?;
    dropout(bench, trials)?;
    shuffled_arms(bench, trials)?;
    regimes::run(bench, trials)?;
    censoring::run(bench, trials)
}

/// The balance check would refuse one stage in a thousand.
fn randomised(plan: Plan) -> Plan {
    Plan {
        randomised: true,
        ..plan
    }
}

/// The advice for a woman who had the drug first and did not respond.
fn advise(model: &FittedModel) -> Result<Advice> {
    let numbers = [("age", AGE), ("relief1", 10.0), ("responder", 0.0)];
    let patient = Patients::numbered(1)
        .with("sex", vec!["F"])
        .with("first", vec!["drug"]);
    let patient = numbers.iter().fold(patient, |patient, &(name, value)| {
        patient.with(name, vec![value])
    });
    Ok(model.advise(
        &patient,
        Question {
            stage: None,
            delta: Some(Delta::new(DELTA)?),
        },
        &Progress::default(),
    )?)
}

fn coverage(bench: &mut Bench, trials: u64) -> Result<()> {
    let mut table = Table::new([
        "later effect",
        "mean m",
        "stage 1 covered",
        "stage 2 covered",
    ]);
    let delta = Delta::new(DELTA)?;
    for (name, later_effect, dropout, target) in [
        (
            "clear (regular)",
            LaterEffect::Clear,
            0.0,
            Target::Between(93.0, 98.0),
        ),
        ("none", LaterEffect::None, 0.0, Target::AtLeast(93.0)),
        (
            "a trade-off",
            LaterEffect::TradeOff,
            0.0,
            Target::AtLeast(93.0),
        ),
        (
            "a trade-off, with dropout",
            LaterEffect::TradeOff,
            0.15,
            Target::AtLeast(93.0),
        ),
    ] {
        let design = Smart {
            patients: 400,
            dropout,
            later_effect,
        };
        let [drug, therapy] = design.true_q(AGE, false, delta);
        let truths = [drug - therapy, design.true_gain(false, true, delta)];
        let [resampled, first, second] = simulate(trials, |seed| {
            let trial = Trial::new(randomised(Smart::plan()), design.generate(seed)?)?;
            let (model, how) = trial.bootstrap(200, seed, &Progress::default())?;
            let advice = advise(&model)?;
            let covers = |stage: usize| {
                let contrast = advice.patients().nth(stage)?.contrasts?.pop()?;
                Some(f64::from(
                    (contrast.low?..=contrast.high?).contains(&truths[stage]),
                ))
            };
            Ok([
                how.resampled as f64,
                covers(0).context("no interval")?,
                covers(1).context("no interval")?,
            ])
        })?;
        ensure!(
            first.mean().min(second.mean()) > 0.7,
            "intervals miss too often with later effect {name}"
        );
        table.row([
            name,
            &fixed(resampled.mean(), 0),
            &percent(first.mean(), 1),
            &percent(second.mean(), 1),
        ]);
        bench.judge(
            format!("coverage in %, later effect {name}"),
            100.0 * first.mean(),
            target,
        );
    }
    bench.show(
        &format!("95% intervals on {trials} trials of 400 patients"),
        table,
    );
    Ok(())
}

fn dropout(bench: &mut Bench, trials: u64) -> Result<()> {
    let mut table = Table::new(["--missing", "error in Q(drug)", "error in Q(therapy)"]);
    let design = Smart {
        patients: 5000,
        ..Smart::TUTORIAL
    };
    let truth = design.true_q(AGE, false, Delta::new(DELTA)?);
    for (name, missing, target) in [
        ("drop", Missing::Drop, Target::AtLeast(10.0)),
        ("weight", Missing::Weight, Target::AtMost(3.0)),
    ] {
        let errors = simulate(trials, |seed| {
            let plan = Plan {
                missing: Some(missing),
                ..randomised(Smart::plan())
            };
            let advice =
                advise(&Trial::new(plan, design.generate(seed)?)?.fit(&Progress::default())?)?;
            let q = advice
                .patients()
                .next()
                .and_then(|answer| answer.q)
                .context("no Q")?;
            Ok([
                q["drug"].context("no Q")? - truth[0],
                q["therapy"].context("no Q")? - truth[1],
            ])
        })?;
        table.row([name, &errors[0].describe(), &errors[1].describe()]);
        let score = errors[0].score().max(errors[1].score());
        ensure!(
            (score > 5.0) == (missing == Missing::Drop),
            "the bias of `{name}` is {score} simulation errors"
        );
        bench.judge(
            format!("bias of --missing {name}, in simulation errors"),
            score,
            target,
        );
    }
    bench.show(
        &format!("Dropout on {trials} trials of 5,000 patients"),
        table,
    );
    Ok(())
}

/// The same trial with each stage's arms dealt out again, so that they do nothing.
fn shuffled(design: &LongTrial, seed: u64) -> Result<Patients> {
    let (original, draws) = (design.generate(seed)?, &mut Pcg64::seed_from_u64(!seed));
    let mut patients = Patients::numbered(design.patients);
    for mut stage in StageArrays::of(design, &original)? {
        stage.arms.shuffle(draws);
        let arms: Labels = stage.arms.iter().map(|arm| Some(arm.to_string())).collect();
        let names = design
            .feature_names()
            .into_iter()
            .chain(LongTrial::OUTCOMES.map(String::from));
        let numbers = stage
            .features
            .iter()
            .chain(&stage.rewards)
            .map(|column| Column::from(column.to_vec()));
        let columns = names
            .zip(numbers)
            .chain([("action".to_owned(), arms.into())]);
        patients = patients.with_stage(vec![true; design.patients], columns);
    }
    Ok(patients)
}

fn shuffled_arms(bench: &mut Bench, trials: u64) -> Result<()> {
    let design = LongTrial {
        patients: 600,
        stages: 2,
        arms: 2,
        features: 3,
    };
    let progress = &Progress::default();
    let [gain, error, covered, fitted] = simulate(trials, |seed| {
        let patients = shuffled(&design, seed)?;
        let trial = Trial::new(randomised(design.plan()), patients.clone())?;
        let values = trial.evaluate(
            ValueOptions {
                seed,
                steps: 1,
                ..ValueOptions::default()
            },
            progress,
        )?;
        let advice = trial.fit(progress)?.advise(
            &patients,
            Question {
                stage: Some(1),
                delta: Some(Delta::ZERO),
            },
            progress,
        )?;
        let best = advice
            .patients()
            .filter_map(|answer| answer.q?.into_values().flatten().reduce(f64::max));
        let gain = values.policies[0].gains[0];
        let covered = f64::from(gain.value.abs() <= 1.96 * gain.standard_error);
        Ok([
            gain.value,
            gain.standard_error,
            covered,
            Sample(best.collect()).mean() - values.observed[0].value,
        ])
    })?;
    ensure!(
        gain.score() < 5.0,
        "shuffled arms show a gain of {}",
        gain.describe()
    );
    let mut table = Table::new([
        "estimate",
        "mean gain",
        "its spread",
        "mean standard error",
        "covers 0",
    ]);
    table.row([
        "cross-fitted",
        &gain.describe(),
        &fixed(gain.deviation(), 3),
        &fixed(error.mean(), 3),
        &percent(covered.mean(), 1),
    ]);
    table.row([
        "mean fitted best Q",
        &fitted.describe(),
        &fixed(fitted.deviation(), 3),
    ]);
    bench.show(
        &format!("Shuffled arms on {trials} trials of 600 patients"),
        table,
    );
    bench.judge(
        "gain from shuffled arms, in simulation errors",
        gain.score(),
        Target::AtMost(3.0),
    );
    Ok(())
}
