//! The coverage of effects, randomised and confounded, and of logistic outcomes.

use anyhow::{Context, Result, ensure};
use pwl_fqi::{Decision, Delta, Effect, Extras, Patients, Plan, Progress, QModel, Question, Trial};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use rewardspan_report::text::Table;
use rewardspan_report::wording::percent;

use super::sample::{Sample, simulate};
use crate::bench::{Bench, Target};

const PATIENTS: usize = 400;
const DELTA: f64 = 0.3;
const REGULAR: Target = Target::Between(93.0, 98.0);
const IRREGULAR: Target = Target::AtLeast(93.0);

/// What treatment adds, by stage and outcome: an intercept, and a slope in that stage's feature.
type Blips = [[[f64; 2]; 2]; 2];

const FIRST: [[f64; 2]; 2] = [[1.0, 0.5], [-0.5, -1.0]];
const CASES: [(&str, Blips, Target); 3] = [
    (
        "clear (regular)",
        [FIRST, [[6.0, 0.5], [6.0, -0.5]]],
        REGULAR,
    ),
    (
        "a trade-off",
        [FIRST, [[1.0, -1.0], [-0.5, 1.0]]],
        IRREGULAR,
    ),
    ("none, at either stage", [[[0.0; 2]; 2]; 2], IRREGULAR),
];

pub fn run(bench: &mut Bench, trials: u64) -> Result<()> {
    two_stages(bench, trials)?;
    yes_or_no(bench, trials)
}

fn expit(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn at_delta(seed: u64) -> Extras {
    Extras {
        delta: Some(Delta::clamped(DELTA)),
        seed,
        ..Extras::default()
    }
}

/// A withheld interval counts as a miss.
fn covers(effect: &Effect, truth: f64) -> f64 {
    f64::from(
        effect
            .low
            .zip(effect.high)
            .is_some_and(|(low, high)| (low..=high).contains(&truth)),
    )
}

fn columns<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> Patients {
    let with = |patients: Patients, (j, name): (usize, &str)| {
        patients.with(name, Vec::from_iter(rows.iter().map(|row| row[j])))
    };
    names
        .into_iter()
        .enumerate()
        .fold(Patients::numbered(rows.len()), with)
}

/// Both outcomes are curved in the features, which the plan's Q is not. So under confounding it is
/// the propensity alone that is right.
fn cohort(blips: Blips, is_confounded: bool, seed: u64) -> Result<Trial> {
    let (draws, confounding) = (&mut Pcg64::seed_from_u64(!seed), f64::from(is_confounded));
    let patient = |_| {
        let [x1, drift, e0, e1] = [(); 4].map(|()| draws.sample::<f64, _>(StandardNormal));
        let x2 = 0.5 * x1 + drift;
        let [a1, a2] = [x1 - 0.5, 0.5 - x2]
            .map(|odds| f64::from(draws.random_bool(expit(0.8 * confounding * odds))));
        let [gain0, gain1] = [0, 1].map(|k| {
            a1 * (blips[0][k][0] + blips[0][k][1] * x1)
                + a2 * (blips[1][k][0] + blips[1][k][1] * x2)
        });
        [
            x1,
            a1,
            x2,
            a2,
            x1 * x1 + x2 * x2 + gain0 + e0,
            -x1 * x1 - 2.0 * x2.abs() + gain1 + e1,
        ]
    };
    let rows = Vec::from_iter((0..PATIENTS).map(patient));
    let mut stages = vec![
        Decision::new("a1", QModel::per_arm(&["x1"]), ["0", "0"]),
        Decision::new("a2", QModel::shared(&["x1*a1"], &["x2"]), ["r0", "r1"]),
    ];
    for (decision, feature) in stages.iter_mut().zip(["x1", "x2"]) {
        decision.propensity = is_confounded.then(|| vec![feature.into()]);
    }
    let plan = Plan {
        randomised: !is_confounded,
        ..Plan::new(["r0", "r1"], stages)
    };
    Ok(Trial::new(
        plan,
        columns(["x1", "a1", "x2", "a2", "r0", "r1"], &rows),
    )?)
}

fn judge(bench: &mut Bench, what: &str, covered: &[Sample], target: Target) -> Result<()> {
    let shares = || covered.iter().map(|sample| 100.0 * sample.mean());
    let (least, most) = (shares().fold(100.0, f64::min), shares().fold(0.0, f64::max));
    ensure!(least > 65.0, "intervals miss too often: {what}");
    bench.judge(format!("least coverage in %, {what}"), least, target);
    if matches!(target, Target::Between(..)) {
        bench.judge(format!("greatest coverage in %, {what}"), most, target);
    }
    Ok(())
}

fn two_stages(bench: &mut Bench, trials: u64) -> Result<()> {
    let mut table = Table::new([
        "arms",
        "later effect",
        "1: intercept",
        "1: slope",
        "2: intercept",
        "2: slope",
        "1: p < 0.05",
        "2: p < 0.05",
    ]);
    for (arms, is_confounded) in [("randomised", false), ("confounded", true)] {
        for (name, blips, target) in CASES {
            let figures = simulate(trials, |seed| {
                let stages = cohort(blips, is_confounded, seed)?
                    .analyse(at_delta(seed), &Progress::default())?
                    .stages;
                let covered = |t: usize, j: usize| {
                    covers(
                        &stages[t].effects[j],
                        Delta::clamped(DELTA).mix(blips[t][0][j], blips[t][1][j]),
                    )
                };
                let rejects = |t: usize| {
                    f64::from(
                        stages[t]
                            .heterogeneity
                            .as_ref()
                            .is_some_and(|test| test.p < 0.05),
                    )
                };
                Ok([
                    covered(0, 0),
                    covered(0, 1),
                    covered(1, 0),
                    covered(1, 1),
                    rejects(0),
                    rejects(1),
                ])
            })?;
            judge(
                bench,
                &format!("effects, {arms}, later effect {name}"),
                &figures[..4],
                target,
            )?;
            table.row(
                [arms, name]
                    .map(String::from)
                    .into_iter()
                    .chain(figures.iter().map(|sample| percent(sample.mean(), 1))),
            );
        }
    }
    bench.show(&format!("Effects' 95% intervals, and the test of heterogeneity, on {trials} studies of {PATIENTS} patients"), table);
    Ok(())
}

/// One stage and two arms. Treatment changes the log odds of the first outcome by `effect·(1 + x/2)`.
fn yes_or_no(bench: &mut Bench, trials: u64) -> Result<()> {
    let mut table = Table::new([
        "risk untreated",
        "log odds ratio",
        "odds ratio",
        "its slope",
        "a patient's contrast",
    ]);
    for (risk, effect) in [(0.3_f64, -0.7), (0.05, -0.7), (0.05, 0.0)] {
        let chance = |x: f64, arm: f64| {
            expit((risk / (1.0 - risk)).ln() + 0.5 * x + arm * effect * (1.0 + 0.5 * x))
        };
        let figures = simulate(trials, |seed| {
            let draws = &mut Pcg64::seed_from_u64(!seed);
            let patient = |_| {
                let (x, arm) = (
                    draws.sample(StandardNormal),
                    f64::from(draws.random_bool(0.5)),
                );
                [
                    x,
                    arm,
                    f64::from(draws.random_bool(chance(x, arm))),
                    draws.random(),
                ]
            };
            let patients = columns(
                ["x", "arm", "event", "other"],
                &Vec::from_iter((0..PATIENTS).map(patient)),
            );
            let outcomes = ["event", "other"];
            let plan = Plan::new(
                outcomes,
                vec![Decision::new("arm", QModel::per_arm(&["x"]), outcomes)],
            );
            let plan = Plan {
                logistic: vec!["event".into()],
                randomised: true,
                ..plan
            };
            let analysis =
                Trial::new(plan, patients)?.analyse(at_delta(seed), &Progress::default())?;
            let question = Question {
                stage: None,
                delta: Some(Delta::ZERO),
            };
            let advice =
                analysis
                    .model
                    .advise(&columns(["x"], &[[0.5]]), question, &Progress::default())?;
            let contrast = advice
                .patients()
                .next()
                .and_then(|answer| answer.contrasts?.pop());
            let (low, high) = contrast
                .and_then(|contrast| contrast.low.zip(contrast.high))
                .context("no interval")?;
            let effects = &analysis.stages[0].effects;
            let is_covered = (low..=high).contains(&(chance(0.5, 0.0) - chance(0.5, 1.0)));
            Ok([
                covers(&effects[0], effect.exp()),
                covers(&effects[1], (0.5 * effect).exp()),
                f64::from(is_covered),
            ])
        })?;
        let target = if risk > 0.1 { REGULAR } else { IRREGULAR };
        judge(
            bench,
            &format!("logistic, risk {risk}, log odds ratio {effect}"),
            &figures,
            target,
        )?;
        table.row(
            [percent(risk, 0), effect.to_string()]
                .into_iter()
                .chain(figures.iter().map(|sample| percent(sample.mean(), 1))),
        );
    }
    bench.show(
        &format!(
            "95% intervals for a yes-or-no outcome, on {trials} trials of {PATIENTS} patients"
        ),
        table,
    );
    Ok(())
}
