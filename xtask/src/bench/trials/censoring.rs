//! Bias, coverage and speed in simulated two-stage trials of the time to an event.
//!
//! A patient is frail or not, and has a constant hazard within each stage. Those who are alive and
//! still followed at time 1 are randomised again. Censoring is faster in one first arm.

use anyhow::{Context, Result};
use pwl_fqi::{
    Decision, Delta, EarlyEnd, Extras, FollowUp, Patients, Plan, Progress, QModel, StageId, Trial,
    ValueOptions,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rewardspan_report::text::Table;
use rewardspan_report::wording::fixed;

use super::simulation::{IRREGULAR, analyse, effect, follow_up, restricted_mean, wait};
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, simulate};
use crate::bench::timing::{duration, time};
use crate::bench::{Bench, Target};

const PATIENTS: usize = 800;
const SECOND_DECISION: f64 = 1.0;
const HORIZON: f64 = 3.0;
/// The hazards under arms A and B, and then under C and D. Frailty multiplies them all.
const HAZARDS: [[f64; 2]; 2] = [[0.3, 0.15], [0.6, 0.2]];
const FRAILTY: f64 = 1.5;
/// The hazard of being censored in arms A and B, which censors 30% before the horizon.
const CENSORING: [f64; 2] = [0.14, 0.26];

fn frailty(is_frail: bool) -> f64 {
    if is_frail { FRAILTY } else { 1.0 }
}

/// The restricted mean time of a patient who follows these two arms.
fn time_free(is_frail: bool, arms: [usize; 2]) -> f64 {
    let [first, second] = [0, 1].map(|stage| frailty(is_frail) * HAZARDS[stage][arms[stage]]);
    restricted_mean(first, SECOND_DECISION)
        + (-first * SECOND_DECISION).exp() * restricted_mean(second, HORIZON - SECOND_DECISION)
}

fn patients(count: usize, seed: u64) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(seed);
    let (mut frail, mut first, mut second, mut times, mut died) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..count {
        let (is_frail, arms) = (
            draws.random(),
            [(); 2].map(|()| usize::from(draws.random::<bool>())),
        );
        let [early, late] =
            [0, 1].map(|stage| wait(draws, frailty(is_frail) * HAZARDS[stage][arms[stage]]));
        let death = if early < SECOND_DECISION {
            early
        } else {
            SECOND_DECISION + late
        };
        let end = death.min(wait(draws, CENSORING[arms[0]]));
        frail.push(f64::from(is_frail));
        first.push(["A", "B"][arms[0]]);
        second.push(if end < SECOND_DECISION {
            ""
        } else {
            ["C", "D"][arms[1]]
        });
        times.push(end);
        died.push(f64::from(end == death));
    }
    (Patients::numbered(count).with("frail", frail))
        .with("first", first)
        .with("second", second)
        .with("time", times)
        .with("died", died)
}

/// With `is_censored`, the right analysis. Without, least squares on the same two columns.
fn plan(is_censored: bool) -> Plan {
    let rewards = if is_censored {
        [FollowUp::TIME_FREE, FollowUp::EVENT_FREE]
    } else {
        ["time", "died"]
    };
    let stages = ["first", "second"]
        .map(|action| Decision::new(action, QModel::per_arm(&["frail"]), rewards));
    let mut plan = Plan {
        randomised: true,
        ..Plan::new(rewards, stages.into())
    };
    if is_censored {
        plan.follow_ups = vec![follow_up(HORIZON)];
    } else {
        (plan.final_rewards, plan.early_end) =
            (rewards.map(String::from).into(), Some(EarlyEnd::Finished));
    }
    plan
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    // D is the better second arm. The time before the second decision is the same under both.
    let first_effect = time_free(false, [1, 1]) - time_free(false, [0, 1]);
    let second_effect = (time_free(false, [0, 1]) - time_free(false, [0, 0]))
        * (HAZARDS[0][0] * SECOND_DECISION).exp();
    let value = |arms| f64::midpoint(time_free(false, arms), time_free(true, arms));
    let between_regimes = value([1, 1]) - value([0, 0]);
    let generate = |seed| Ok(patients(PATIENTS, seed));
    let runs = simulate(0..study.size(1000, 20), generate, |patients, seed| {
        let (trial, progress) = (Trial::new(plan(true), patients)?, &Progress::default());
        let options = ValueOptions {
            seed,
            steps: 1,
            ..ValueOptions::default()
        };
        let values = trial.evaluate(options, progress)?;
        let regimes = values.difference("B, D", "A, C");
        let analysis = analyse(trial, Delta::ZERO, seed)?;
        let robust = Patients::numbered(1).with("frail", vec![0.0]);
        let predictor = analysis.model.predict(&robust, StageId::at(0))?;
        let follow_up = analysis.data.follow_up.as_ref().context("no follow-up")?;
        let censored: usize = follow_up.arms.iter().map(|arm| arm.censored).sum();
        let found = [
            Answer::point(predictor.q(0, "B", Delta::ZERO), time_free(false, [1, 1])),
            effect(&analysis, 0, first_effect)?,
            effect(&analysis, 1, second_effect)?,
            Answer::new(
                &regimes.context("no such regime")?.outcomes[0],
                between_regimes,
            ),
        ];
        Ok((found, censored as f64 / PATIENTS as f64))
    })?;
    for (k, name) in ["Q of B", "B − A", "D − C", "BD − AC"]
        .into_iter()
        .enumerate()
    {
        let found = Answers::from_iter(runs.iter().map(|(found, _)| found[k]));
        study.describe(name, &found);
        study.require(name, found.mean_error(), Limit::ZERO);
        if k > 0 {
            study.require(name, found.coverage(), IRREGULAR);
        }
    }
    let censored = runs.iter().map(|(_, censored)| *censored);
    study.note("patients", Figure::mean("share censored", censored));
    Ok(())
}

/// A default fit with follow-up, beside least squares on the same table.
pub(super) fn speed(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["patients", "least squares", "censored", "ratio"]);
    for count in [bench.size(2_000, 200), bench.size(500_000, 400)] {
        let records = patients(count, 1);
        let seconds = |is_censored| {
            let fit = || {
                Ok(Trial::new(plan(is_censored), records.clone())?
                    .analyse(Extras::default(), &Progress::default())?)
            };
            time(5, fit).map(|(seconds, _)| seconds)
        };
        let (plain, censored) = (seconds(false)?, seconds(true)?);
        table.row([
            count.to_string(),
            duration(plain),
            duration(censored),
            fixed(censored / plain, 2),
        ]);
        bench.judge(
            format!("a censored fit of {count} patients, in least-squares fits"),
            censored / plain,
            Target::AtMost(3.0),
        );
    }
    bench.show("The default fit of a two-stage trial with follow-up", table);
    Ok(())
}
