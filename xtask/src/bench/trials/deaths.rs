//! An outcome that death leaves undefined, in simulated trials where the dead count 0.
//!
//! Frail patients die sooner, and have a lower quality of life at the horizon if they live. Treatment
//! changes only the hazard of death, so one that saves lives lowers the survivors' mean quality.

use anyhow::Result;
use pwl_fqi::{Death, Decision, Delta, FollowUp, OneOf, Patients, Plan, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::simulation::{
    FALSE_CLAIMS, REGULAR, analyse, columns, effect, follow_up, randomised, wait,
};
use crate::bench::study::{Answers, Limit, Study, mean, simulate};

const PATIENTS: usize = 600;
const HORIZON: f64 = 1.0;
const FRAILTIES: [f64; 3] = [-1.0, 0.0, 1.0];
/// The hazard of being censored in each arm, where anyone is.
const CENSORING: [f64; 2] = [0.2, 0.5];

fn hazard_of_death(frailty: f64) -> f64 {
    0.3 * frailty.exp()
}

fn quality_if_alive(frailty: f64) -> f64 {
    60.0 - 15.0 * frailty
}

fn true_effect(hazard_ratio: f64) -> f64 {
    let alive = |frailty, ratio: f64| (-ratio * hazard_of_death(frailty) * HORIZON).exp();
    mean(FRAILTIES.map(|x| (alive(x, hazard_ratio) - alive(x, 1.0)) * quality_if_alive(x)))
}

fn patients(hazard_ratio: f64, is_censored: bool, seed: u64) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(!seed);
    let patient = |_| {
        let frailty = FRAILTIES[draws.random_range(0..FRAILTIES.len())];
        let arm: usize = draws.random_range(0..2);
        let death = wait(draws, hazard_of_death(frailty) * [1.0, hazard_ratio][arm]);
        // With censoring, deaths after the horizon are recorded too, and must not count.
        let followed = match is_censored {
            true => wait(draws, CENSORING[arm]),
            false => HORIZON,
        };
        let (time, died) = (death.min(followed), f64::from(death < followed));
        let quality = match time >= HORIZON {
            true => quality_if_alive(frailty) + 10.0 * draws.sample::<f64, _>(StandardNormal),
            false => f64::NAN,
        };
        [arm as f64, time, died, 1.0 - died, quality]
    };
    let rows = Vec::from_iter((0..PATIENTS).map(patient));
    columns(["arm", "time", "died", "alive", "quality"], &rows)
}

fn plan(is_censored: bool) -> Plan {
    let survival = if is_censored {
        FollowUp::EVENT_FREE
    } else {
        "alive"
    };
    let rewards = ["quality", survival];
    let death = Death {
        when: OneOf {
            column: "died".into(),
            values: vec!["1".into()],
        },
        values: vec![("quality".into(), "0".into())],
    };
    let decision = Decision::new("arm", QModel::per_arm(&[]), rewards);
    Plan {
        death: Some(death),
        follow_ups: Vec::from_iter(is_censored.then(|| follow_up(HORIZON))),
        ..randomised(Plan::new(rewards, vec![decision]))
    }
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    for (case, hazard_ratio, is_censored) in [
        ("placebo", 1.0, false),
        ("saves lives", 0.5, false),
        ("placebo, censored", 1.0, true),
        ("saves lives, censored", 0.5, true),
    ] {
        let generate = |seed| Ok(patients(hazard_ratio, is_censored, seed));
        let found = simulate(0..study.size(1000, 10), generate, |patients, seed| {
            let analysis = analyse(Trial::new(plan(is_censored), patients)?, Delta::ZERO, seed)?;
            effect(&analysis, 0, true_effect(hazard_ratio))
        })?;
        let found = Answers(found);
        study.describe(case, &found);
        study.require(case, found.mean_error(), Limit::ZERO);
        study.require(case, found.coverage(), REGULAR);
        if hazard_ratio == 1.0 {
            study.require(case, found.claims(), FALSE_CLAIMS);
        }
    }
    Ok(())
}
