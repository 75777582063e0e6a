//! The placebo test: actions are drawn by dice, so every policy's survival is the clinicians'.

use anyhow::Result;
use episode_logs::{Log, Stay, Visit};
use mdp_core::{Names, Outcome};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::audited::Setup;
use super::runs::{Limits, Run, claims};
use crate::bench::study::{Limit, Study, simulate};

pub fn run(study: &mut Study) -> Result<()> {
    let (logs, stays) = study.size((200, 4000), (10, 1000));
    for gamma in [0.9, 0.99] {
        let audit = |log, _| Setup::at(gamma).audit(&log);
        let runs = Run::of_placebos(&simulate(1..=logs, |seed| log(stays, seed), audit)?)?;
        let case = &format!("γ = {gamma}");
        Limits::USUAL
            .with_bias_within(0.4)
            .judge(study, case, &runs);
        study.require(case, claims(&runs), Limit::at_most(0.05));
    }
    Ok(())
}

/// Stays of about 12 steps, in 100 states and 5 actions. As in a real log, the states are not Markov:
/// severity wanders about each patient's own frailty, and a state holds only a noisy grade of it and
/// one of age.
fn log(stays: usize, seed: u64) -> Result<Log> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut courses = Vec::new();
    for _ in 0..stays {
        let age = rng.random_range(0..10_u32);
        let frailty = 0.1 * (f64::from(age) - 4.5) + 0.5 * rng.sample::<f64, _>(StandardNormal);
        let (mut severity, mut visits) = (
            frailty + 0.7 * rng.sample::<f64, _>(StandardNormal),
            Vec::new(),
        );
        let outcome = loop {
            let [noise, change]: [f64; 2] = [(); 2].map(|()| rng.sample(StandardNormal));
            let grade = (2.5 * (severity + 0.3 * noise) + 5.0).clamp(0.0, 9.0) as u32;
            visits.push(Visit {
                state: 10 * age + grade,
                action: rng.random_range(0..5),
            });
            let (discharge, death) = (
                0.065 * (-0.5 * severity).exp(),
                0.012 * (0.8 * severity).exp(),
            );
            match rng.random::<f64>() {
                draw if draw < discharge => break Outcome::Survival,
                draw if draw < discharge + death => break Outcome::Death,
                _ => severity = frailty + 0.8 * (severity - frailty) + 0.42 * change,
            }
        };
        courses.push((visits, outcome));
    }
    let numbers = |count: usize| {
        (0..count)
            .map(|number| number.to_string())
            .collect::<Names>()
    };
    let ids = numbers(stays);
    let stays = ids
        .iter()
        .zip(&courses)
        .map(|(id, (visits, outcome))| Stay {
            id,
            patient: id,
            visits,
            outcome: Some(*outcome),
        });
    Ok(Log::new(&numbers(100), &numbers(5), stays)?)
}
