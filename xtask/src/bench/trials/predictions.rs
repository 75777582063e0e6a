//! The coverage of one patient's contrast where the last stage has a spread for each outcome: under a
//! bounded regression, and with more than two outcomes.

use anyhow::{Context, Result};
use pwl_fqi::{
    Decision, Delta, Event, FollowUp, Patients, Plan, Progress, QModel, Question, Trial,
};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::simulation::{IRREGULAR, REGULAR, analyse, columns, expit, follow_up, randomised};
use crate::bench::study::{Answer, Answers, Figure, Study, simulate};

const PATIENTS: usize = 400;
const DELTA: f64 = 0.4;
/// The patient who is advised.
const X: f64 = 1.0;

/// One patient's three numbers, from their feature and their arm.
type Draw = fn(&mut Pcg64, f64, f64) -> [f64; 3];

struct Case {
    name: &'static str,
    plan: Plan,
    draw: Draw,
    /// The true Q of the advised patient in an arm.
    q: fn(f64) -> f64,
    /// What is asked of the model afterwards.
    worths: Vec<(String, f64)>,
    /// The slope of the log odds of treatment in the feature.
    confounding: f64,
}

fn plan(rewards: &[&str]) -> Plan {
    randomised(Plan::new(
        rewards,
        vec![Decision::new("arm", QModel::per_arm(&["x"]), rewards)],
    ))
}

/// The mean time free of events, with a horizon of 1.
fn mean_time(x: f64, arm: f64) -> f64 {
    expit(1.5 - x + 0.5 * arm)
}

fn censored_time(draws: &mut Pcg64, x: f64, arm: f64) -> [f64; 3] {
    let (mean, early) = (mean_time(x, arm), draws.random::<f64>());
    let time = match draws.random::<f64>() < 2.0 * mean - 1.0 {
        true => f64::INFINITY,
        false => early * (2.0 * mean).min(1.0),
    };
    let end = 4.0 * draws.random::<f64>();
    [time.min(end), f64::from(time <= end), 0.0]
}

fn chances(x: f64, arm: f64) -> [f64; 2] {
    let odds = [-1.0 + 1.2 * x - 0.7 * arm, -1.5 + x + 0.6 * arm].map(f64::exp);
    odds.map(|own| own / (1.0 + odds[0] + odds[1]))
}

fn competing_events(draws: &mut Pcg64, x: f64, arm: f64) -> [f64; 3] {
    let ([one, two], luck) = (chances(x, arm), draws.random::<f64>());
    let status = f64::from(luck < one + two) * (1.0 + f64::from(luck >= one));
    [if status > 0.0 { 0.5 } else { 1.0 }, status, 0.0]
}

/// Their errors are correlated, and differ in size.
fn three_amounts(draws: &mut Pcg64, x: f64, arm: f64) -> [f64; 3] {
    let [a, b, c] = [(); 3].map(|()| draws.sample::<f64, _>(StandardNormal));
    [
        arm * x + a,
        b - 0.5 * a - arm,
        100.0 * (arm + 0.8 * a + 0.6 * c),
    ]
}

/// The risk is curved in the feature, which the regression's log odds are not.
fn placebo(draws: &mut Pcg64, x: f64, _: f64) -> [f64; 3] {
    [
        0.0,
        f64::from(draws.random_bool(expit(-2.0 + x + 0.5 * x * x))),
        0.0,
    ]
}

fn cases() -> [Case; 4] {
    let event = |(name, status): (&str, &str)| Event {
        name: name.into(),
        statuses: vec![status.into()],
    };
    let events = FollowUp {
        events: [("one", "1"), ("two", "2")].map(event).into(),
        ..follow_up(1.0)
    };
    let mut observed = Plan {
        randomised: false,
        ..plan(&["-died"])
    };
    observed.stages[0].propensity = Some(vec!["x".into()]);
    let case = |name, plan, draw: Draw, q: fn(f64) -> f64| Case {
        name,
        plan,
        draw,
        q,
        worths: Vec::new(),
        confounding: 0.0,
    };
    [
        case(
            "a censored time",
            Plan {
                follow_ups: vec![follow_up(1.0)],
                ..plan(&["time_free"])
            },
            censored_time,
            |arm| mean_time(X, arm),
        ),
        case(
            "competing events",
            Plan {
                follow_ups: vec![events],
                ..plan(&["-one", "-two"])
            },
            competing_events,
            |arm| -(1.0 - DELTA) * chances(X, arm)[0] - DELTA * chances(X, arm)[1],
        ),
        Case {
            worths: vec![("cost".into(), 0.01)],
            ..case(
                "three outcomes, at a new worth",
                plan(&["time", "died", "-cost"]),
                three_amounts,
                |arm| (1.0 - DELTA) * (arm * X - arm) - DELTA * arm,
            )
        },
        Case {
            confounding: 1.0,
            ..case(
                "a placebo that the sick get more",
                observed,
                placebo,
                |_| 0.0,
            )
        },
    ]
}

fn patients(case: &Case, seed: u64) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(!seed);
    let patient = |_| {
        let x = draws.random_range(-2.0..2.0);
        let arm = f64::from(draws.random_bool(expit(case.confounding * x)));
        let [a, b, c] = (case.draw)(draws, x, arm);
        [x, arm, a, b, c]
    };
    columns(
        ["x", "arm", "time", "died", "cost"],
        &Vec::from_iter((0..PATIENTS).map(patient)),
    )
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    let delta = Delta::clamped(DELTA);
    for case in cases() {
        let runs = simulate(
            0..study.size(1000, 6),
            |seed| Ok(patients(&case, seed)),
            |patients, seed| {
                let analysis = analyse(Trial::new(case.plan.clone(), patients)?, delta, seed)?;
                let question = Question {
                    stage: None,
                    delta: Some(delta),
                };
                let model = analysis.model.with_worths(&case.worths)?;
                let advice =
                    model.advise(&columns(["x"], &[[X]]), question, &Progress::default())?;
                let contrast =
                    (advice.patients().next()).and_then(|answer| answer.contrasts?.pop());
                let answer = Answer::new(
                    contrast.context("no contrast")?.difference,
                    (case.q)(0.0) - (case.q)(1.0),
                );
                Ok((answer, !analysis.stages[0].logistic.is_empty()))
            },
        )?;
        let limit = if case.confounding == 0.0 {
            REGULAR
        } else {
            IRREGULAR
        };
        study.require(
            case.name,
            Answers::from_iter(runs.iter().map(|run| run.0)).coverage(),
            limit,
        );
        study.note(
            case.name,
            Figure::share("bounded", runs.iter().map(|run| run.1)),
        );
    }
    Ok(())
}
