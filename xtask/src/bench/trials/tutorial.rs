//! One patient's contrasts and Q, in simulated trials of the tutorial's design.

use anyhow::{Context, Result};
use envs::trials::{LaterEffect, Smart};
use pwl_fqi::{Advice, Delta, FittedModel, Missing, Patients, Plan, Progress, Question, Trial};

use super::simulation::{IRREGULAR, REGULAR, randomised};
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, simulate};

const AGE: f64 = 45.0;
const DELTA: f64 = 0.3;

/// The advice for a woman who had the drug first and did not respond.
fn advise(model: &FittedModel) -> Result<Advice> {
    let numbers = [("age", AGE), ("relief1", 10.0), ("responder", 0.0)];
    let patient = Patients::numbered(1)
        .with("sex", vec!["F"])
        .with("first", vec!["drug"]);
    let patient = numbers.iter().fold(patient, |patient, &(name, value)| {
        patient.with(name, vec![value])
    });
    let question = Question {
        stage: None,
        delta: Some(Delta::new(DELTA)?),
    };
    Ok(model.advise(&patient, question, &Progress::default())?)
}

pub(super) fn contrasts(study: &mut Study) -> Result<()> {
    let delta = Delta::new(DELTA)?;
    for (case, later_effect, dropout, coverage) in [
        ("a clear later effect", LaterEffect::Clear, 0.0, REGULAR),
        ("no later effect", LaterEffect::None, 0.0, IRREGULAR),
        ("a later trade-off", LaterEffect::TradeOff, 0.0, IRREGULAR),
        ("the same, dropout", LaterEffect::TradeOff, 0.15, IRREGULAR),
    ] {
        let design = Smart {
            patients: 400,
            dropout,
            later_effect,
        };
        let [drug, therapy] = design.true_q(AGE, false, delta);
        let truths = [drug - therapy, design.true_gain(false, true, delta)];
        let generate = |seed| Ok(design.generate(seed)?);
        let runs = simulate(0..study.size(1000, 10), generate, |patients, seed| {
            let trial = Trial::new(randomised(Smart::plan()), patients)?;
            let (model, how) = trial.bootstrap(200, seed, &Progress::default())?;
            let advice = advise(&model)?;
            let at = |stage: usize| {
                let answer = advice.patients().nth(stage);
                let contrast = answer.and_then(|answer| answer.contrasts?.pop());
                let found =
                    contrast.map(|contrast| Answer::new(contrast.difference, truths[stage]));
                found.context("no contrast")
            };
            Ok(([at(0)?, at(1)?], how.resampled as f64))
        })?;
        for stage in 0..2 {
            let found = Answers::from_iter(runs.iter().map(|(found, _)| found[stage]));
            let case = format!("{case}, stage {}", stage + 1);
            study.require(&case, found.coverage(), coverage);
        }
        let resampled = runs.iter().map(|(_, resampled)| *resampled);
        study.note(case, Figure::mean("m", resampled));
    }
    Ok(())
}

/// That dropping is biased shows that the generator's dropout matters.
pub(super) fn dropout(study: &mut Study) -> Result<()> {
    const ARMS: [&str; 2] = ["drug", "therapy"];
    let design = Smart {
        patients: 5000,
        ..Smart::TUTORIAL
    };
    let truths = design.true_q(AGE, false, Delta::new(DELTA)?);
    for (name, missing, bias) in [
        ("drop", Missing::Drop, Limit::clearly_above(0.3)),
        ("weight", Missing::Weight, Limit::ZERO),
    ] {
        let generate = |seed| Ok(design.generate(seed)?);
        let runs = simulate(0..study.size(1000, 20), generate, |patients, _| {
            let plan = Plan {
                missing: Some(missing),
                ..randomised(Smart::plan())
            };
            let advice = advise(&Trial::new(plan, patients)?.fit(&Progress::default())?)?;
            let q = advice.patients().next().and_then(|answer| answer.q);
            let q = q.context("no Q")?;
            Ok([0, 1].map(|arm| Answer::point(q[ARMS[arm]], truths[arm])))
        })?;
        for (place, arm) in ARMS.iter().enumerate() {
            let found = Answers::from_iter(runs.iter().map(|run| run[place]));
            study.require(&format!("{name}: Q of {arm}"), found.mean_error(), bias);
        }
    }
    Ok(())
}
