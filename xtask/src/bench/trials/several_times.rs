//! The Q-TWiST, from a time to relapse and a time to death, in simulated trials with censoring.
//!
//! Treatment changes the hazard of relapse. A patient who relapses lives for a short delay, and then dies
//! at a constant hazard. With two stages, they are randomised again after that delay, so that censoring
//! hides the second decision of some whose relapse is known.

use anyhow::Result;
use pwl_fqi::{Decision, Delta, EarlyEnd, FollowUp, Patients, Plan, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::simulation::{
    FALSE_CLAIMS, IRREGULAR, REGULAR, analyse, columns, effect, follow_up, randomised,
    restricted_mean, wait,
};
use crate::bench::study::{Answers, Limit, Study, mean, simulate};

const PATIENTS: usize = 600;
const HORIZON: f64 = 1.0;
const RELAPSE: f64 = 1.5;
const DELAY: f64 = 0.2;
/// The hazard of death after each second arm. With one stage, everybody has the better.
const DEATH: [f64; 2] = [6.0, 1.0];
/// The hazard of being censored in each first arm.
const CENSORING: [f64; 2] = [0.3, 0.8];
const REWARDS: [&str; 2] = ["well_time", "alive_time"];
/// What a day after relapse is worth.
const UTILITY: f64 = 0.5;

/// The Q-TWiST under the better second arm, by the midpoint rule over the quantiles of relapse.
fn q_twist(hazard: f64) -> f64 {
    const POINTS: usize = 100_000;
    let alive = (0..POINTS).map(|k| {
        let relapse = -(-(k as f64 + 0.5) / POINTS as f64).ln_1p() / hazard;
        let treated = HORIZON.min(relapse + DELAY);
        treated + restricted_mean(DEATH[1], HORIZON - treated)
    });
    (1.0 - UTILITY) * restricted_mean(hazard, HORIZON) + UTILITY * mean(alive)
}

fn patients(hazard_ratio: f64, stages: usize, seed: u64) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(!seed);
    let patient = |_| {
        let (arm, second): (usize, usize) = (draws.random_range(0..2), draws.random_range(0..2));
        let relapse = wait(draws, RELAPSE * [1.0, hazard_ratio][arm]);
        let death = relapse + DELAY + wait(draws, DEATH[if stages == 1 { 1 } else { second }]);
        let followed = wait(draws, CENSORING[arm]);
        let is_treated = relapse + DELAY < followed.min(HORIZON);
        [
            arm as f64,
            if is_treated { second as f64 } else { f64::NAN },
            relapse.min(followed),
            f64::from(relapse < followed),
            death.min(followed),
            f64::from(death < followed),
        ]
    };
    let rows = Vec::from_iter((0..PATIENTS).map(patient));
    columns(["arm", "second", "well", "relapsed", "time", "died"], &rows)
}

/// The times `well`, with its status `relapsed`, and `time`, with its status `died`.
pub(super) fn follow_ups(until: f64) -> Vec<FollowUp> {
    let well = FollowUp {
        name: Some("well".into()),
        time: "well".into(),
        status: "relapsed".into(),
        ..follow_up(until)
    };
    let alive = FollowUp {
        name: Some("alive".into()),
        ..follow_up(until)
    };
    vec![well, alive]
}

fn plan(stages: usize) -> Plan {
    let mut decisions = vec![
        Decision::new("arm", QModel::per_arm(&[]), REWARDS),
        Decision::new("second", QModel::per_arm(&["arm"]), REWARDS),
    ];
    decisions.truncate(stages);
    Plan {
        follow_ups: follow_ups(HORIZON),
        early_end: Some(EarlyEnd::Finished),
        ..randomised(Plan::new(REWARDS, decisions))
    }
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    for (case, hazard_ratio, stages) in [
        ("placebo", 1.0, 1),
        ("delays relapse", 0.5, 1),
        ("placebo, two stages", 1.0, 2),
        ("delays relapse, two stages", 0.5, 2),
    ] {
        let truth = q_twist(RELAPSE * hazard_ratio) - q_twist(RELAPSE);
        let generate = |seed| Ok(patients(hazard_ratio, stages, seed));
        let found = simulate(0..study.size(1000, 10), generate, |patients, seed| {
            let trial = Trial::new(plan(stages), patients)?;
            effect(&analyse(trial, Delta::clamped(UTILITY), seed)?, 0, truth)
        })?;
        let found = Answers(found);
        study.describe(case, &found);
        study.require(case, found.mean_error(), Limit::ZERO);
        study.require(case, found.coverage(), [REGULAR, IRREGULAR][stages - 1]);
        if hazard_ratio == 1.0 {
            study.require(case, found.claims(), FALSE_CLAIMS);
        }
    }
    Ok(())
}
