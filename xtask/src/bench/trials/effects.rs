//! The coverage of effects, randomised and confounded, and of logistic outcomes.

use anyhow::{Context, Result};
use pwl_fqi::{Decision, Delta, Plan, Progress, QModel, Question, Trial};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use rewardspan_report::wording::percent;

use super::simulation::{FALSE_CLAIMS, IRREGULAR, REGULAR, analyse, columns, expit};
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, simulate};

const PATIENTS: usize = 400;
const DELTA: f64 = 0.3;

/// What treatment adds, by stage and outcome: an intercept, and a slope in that stage's feature.
type Blips = [[[f64; 2]; 2]; 2];

const FIRST: [[f64; 2]; 2] = [[1.0, 0.5], [-0.5, -1.0]];
const NONE: Blips = [[[0.0; 2]; 2]; 2];
const CASES: [(&str, Blips, Limit); 3] = [
    ("clear", [FIRST, [[6.0, 0.5], [6.0, -0.5]]], REGULAR),
    ("trade-off", [FIRST, [[1.0, -1.0], [-0.5, 1.0]]], IRREGULAR),
    ("none", NONE, IRREGULAR),
];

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

pub(super) fn two_stages(study: &mut Study) -> Result<()> {
    for (arms, is_confounded) in [("randomised", false), ("confounded", true)] {
        for (later_effect, blips, coverage) in CASES {
            let generate = |seed| cohort(blips, is_confounded, seed);
            let runs = simulate(0..study.size(1000, 6), generate, |trial, seed| {
                let stages = analyse(trial, Delta::clamped(DELTA), seed)?.stages;
                Ok([0, 1].map(|t| {
                    let truth =
                        |j: usize| Delta::clamped(DELTA).mix(blips[t][0][j], blips[t][1][j]);
                    let effects = [0, 1].map(|j| Answer::new(&stages[t].effects[j].size, truth(j)));
                    let test = stages[t].heterogeneity.as_ref();
                    (effects, test.is_some_and(|test| test.p < 0.05))
                }))
            })?;
            for t in 0..2 {
                let case = format!("{arms}, {later_effect}, stage {}", t + 1);
                for (j, term) in ["intercept", "slope"].into_iter().enumerate() {
                    let found = Answers::from_iter(runs.iter().map(|run| run[t].0[j]));
                    study.require(&format!("{case}: {term}"), found.coverage(), coverage);
                }
                if blips == NONE {
                    let rejected = Figure::share("p < 0.05", runs.iter().map(|run| run[t].1));
                    study.require(&case, rejected, FALSE_CLAIMS);
                }
            }
        }
    }
    Ok(())
}

/// One stage and two arms. Treatment changes the log odds of the first outcome by `effect·(1 + x/2)`.
pub(super) fn yes_or_no(study: &mut Study) -> Result<()> {
    const OUTCOMES: [&str; 2] = ["event", "other"];
    for (risk, effect, coverage) in [
        (0.3_f64, -0.7, REGULAR),
        (0.05, -0.7, IRREGULAR),
        (0.05, 0.0, IRREGULAR),
    ] {
        let chance = |x: f64, arm: f64| {
            expit((risk / (1.0 - risk)).ln() + 0.5 * x + arm * effect * (1.0 + 0.5 * x))
        };
        let generate = |seed: u64| {
            let draws = &mut Pcg64::seed_from_u64(!seed);
            let patient = |_| {
                let x = draws.sample(StandardNormal);
                let arm = f64::from(draws.random_bool(0.5));
                let event = f64::from(draws.random_bool(chance(x, arm)));
                [x, arm, event, draws.random()]
            };
            let rows = Vec::from_iter((0..PATIENTS).map(patient));
            Ok(columns(["x", "arm", "event", "other"], &rows))
        };
        let runs = simulate(0..study.size(1000, 10), generate, |patients, seed| {
            let decision = Decision::new("arm", QModel::per_arm(&["x"]), OUTCOMES);
            let plan = Plan {
                logistic: vec!["event".into()],
                randomised: true,
                ..Plan::new(OUTCOMES, vec![decision])
            };
            let progress = &Progress::default();
            let analysis = analyse(Trial::new(plan, patients)?, Delta::clamped(DELTA), seed)?;
            let question = Question {
                stage: None,
                delta: Some(Delta::ZERO),
            };
            let advice = (analysis.model).advise(&columns(["x"], &[[0.5]]), question, progress)?;
            let contrast = (advice.patients().next()).and_then(|answer| answer.contrasts?.pop());
            let contrast = contrast.context("no contrast")?;
            let effects = &analysis.stages[0].effects;
            Ok([
                Answer::new(&effects[0].size, effect.exp()),
                Answer::new(&effects[1].size, (0.5 * effect).exp()),
                Answer::new(contrast.difference, chance(0.5, 0.0) - chance(0.5, 1.0)),
            ])
        })?;
        let case = format!("risk {}, log odds ratio {effect}", percent(risk, 0));
        for (k, name) in ["odds ratio", "slope", "contrast"].into_iter().enumerate() {
            let found = Answers::from_iter(runs.iter().map(|run| run[k]));
            study.require(&format!("{case}: {name}"), found.coverage(), coverage);
        }
    }
    Ok(())
}
