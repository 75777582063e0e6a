//! Held-out totals of survival and of steps, at the two ends of a sweep's front.

use anyhow::{Context, Result};
use episode_logs::{Cohort, Discretisation, Estimator, HeldOutFront, Log, Resampling, estimate};
use mdp_core::{Discount, MdpBuilder, Outcome, Progress, RowSums};
use sparse_rewards::{Model, Settings, sweep};

use super::COVERAGE;
use super::tables::{LONGEST_STAY, Setting, Ward};
use crate::bench::study::{Answer, Answers, Study, mean, simulate};
use crate::bench::true_model::{TrueModel, UNCUT};

const REWARDS: [&str; 2] = ["survival", "steps"];
const GAMMA: f64 = 0.99;

pub fn run(study: &mut Study) -> Result<()> {
    let (logs, stays) = study.size((40, 2000), (5, 400));

    // Every action is a placebo, so each corner's totals are the clinicians' over all the logs.
    let generate = |seed| Setting::Ward(Ward::PLACEBO).table(stays, LONGEST_STAY, seed);
    let fronts = simulate(1..=logs, generate, |cohort, seed| {
        let (learned, log) = cohort.discretise(seed, &Progress::default())?;
        front(&log, Some((&cohort, &learned)), seed)
    })?;
    let usual = [0, 1].map(|reward| {
        mean(
            fronts
                .iter()
                .filter_map(|front| front.clinicians.0[reward].1.estimate),
        )
    });
    judge(study, "placebo", &fronts, [usual; 2])?;

    // A slow cure ends a stay with chance 0.2 at each step, and a quick one at once.
    let mut ward = MdpBuilder::new();
    let (ill, [slow, quick]) = (
        ward.state("ill"),
        ["slow", "quick"].map(|name| ward.action(name)),
    );
    ward.transition(ill, slow, ill, 0.8);
    for (end, chances) in [
        (Outcome::Survival, [0.18, 0.5]),
        (Outcome::Death, [0.02, 0.5]),
    ] {
        let end = ward.outcome(end.name(), end);
        ward.transition(ill, slow, end, chances[0]);
        ward.transition(ill, quick, end, chances[1]);
    }
    let truth = TrueModel::of(Model::new(ward.build(RowSums::Check)?));
    let fronts = simulate(
        1..=logs,
        |seed| truth.log(stays, UNCUT, seed),
        |log, seed| front(&log, None, seed),
    )?;
    let steps = 1.0 / (1.0 - 0.8 * GAMMA);
    judge(
        study,
        "two cures",
        &fronts,
        [[0.18 * steps, -steps], [0.5, -1.0]],
    )
}

fn front(log: &Log, cohort: Option<(&Cohort, &Discretisation)>, seed: u64) -> Result<HeldOutFront> {
    let (settings, progress) = (
        Settings {
            discount: Discount::new(GAMMA)?,
            ..Settings::default()
        },
        Progress::default(),
    );
    let estimated = estimate(log, Estimator::default(), &progress)?;
    let study = episode_logs::Study {
        log,
        model: &estimated.model,
        coverage: estimated.coverage,
        cohort,
        resampling: Resampling {
            seed,
            ..Resampling::default()
        },
    };
    let swept = sweep(&estimated.model, REWARDS, &settings, &progress)?;
    let found = study.validate_sweep(&swept, None, &settings, &progress)?;
    found.held_out_front.context("a sweep has no totals")
}

/// `truths` has both totals at the first corner, and then at the last.
fn judge(
    study: &mut Study,
    case: &str,
    fronts: &[HeldOutFront],
    truths: [[f64; 2]; 2],
) -> Result<()> {
    for (end, truths) in ["first", "last"].into_iter().zip(truths) {
        for (place, (reward, truth)) in REWARDS.into_iter().zip(truths).enumerate() {
            let answer = |front: &HeldOutFront| {
                let corner = if end == "first" {
                    front.corners.first()
                } else {
                    front.corners.last()
                };
                Ok(Answer::new(
                    &corner.context("a front has no corner")?.totals.0[place].1,
                    truth,
                ))
            };
            let (case, answers) = (
                format!("{case}, {end} corner, {reward}"),
                fronts.iter().map(answer).collect::<Result<Answers>>()?,
            );
            study.describe(&case, &answers);
            study.require(&case, answers.coverage(), COVERAGE);
        }
    }
    Ok(())
}
