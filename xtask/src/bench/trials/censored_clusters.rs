//! Bias and coverage in simulated trials that randomise clusters, and whose times are censored.
//!
//! A cluster has from 4 to 36 patients, who share a constant hazard of death and another of being
//! censored. Each is low or high by a toss of its own coin. Half of the clusters get arm B.

use anyhow::{Context, Result};
use pwl_fqi::{Decision, Delta, Extras, FollowUp, Plan, Progress, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::simulation::{
    IRREGULAR, REGULAR, columns, effect, follow_up, randomised, restricted_mean, wait,
};
use crate::bench::study::{Answer, Answers, Limit, Study, simulate};

const HORIZON: f64 = 3.0;
const DEATH: [f64; 2] = [0.2, 0.5];
const CENSORING: [f64; 2] = [0.1, 0.3];
/// What arm B multiplies the hazard of death by.
const RATIO: f64 = 0.6;

fn trial(clusters: u8, seed: u64) -> Result<Trial> {
    let (draws, mut rows) = (&mut Pcg64::seed_from_u64(!seed), Vec::new());
    for cluster in 0..clusters {
        let [death, censoring] =
            [DEATH, CENSORING].map(|hazards| hazards[draws.random_range(0..2)]);
        let arm = cluster % 2;
        for _ in 0..draws.random_range(4..=36) {
            let [death, loss] =
                [death * RATIO.powi(arm.into()), censoring].map(|hazard| wait(draws, hazard));
            rows.push([
                cluster.into(),
                arm.into(),
                death.min(loss),
                f64::from(death < loss),
            ]);
        }
    }
    let rewards = [FollowUp::TIME_FREE, FollowUp::EVENT_FREE];
    let plan = Plan {
        cluster: Some("cluster".into()),
        follow_ups: vec![follow_up(HORIZON)],
        ..Plan::new(
            rewards,
            vec![Decision::new("arm", QModel::per_arm(&[]), rewards)],
        )
    };
    Ok(Trial::new(
        randomised(plan),
        columns(["cluster", "arm", "time", "died"], &rows),
    )?)
}

/// The effect by the regression, by the followers' means, and by cross-fitting.
fn estimate(clusters: u8, seed: u64) -> Result<[Answer; 3]> {
    let gain =
        |hazard: f64| restricted_mean(RATIO * hazard, HORIZON) - restricted_mean(hazard, HORIZON);
    let truth = f64::midpoint(gain(DEATH[0]), gain(DEATH[1]));
    let analyse = |values: bool| {
        let extras = Extras {
            delta: Some(Delta::ZERO),
            bootstrap: Some(0),
            values,
            seed,
            ..Extras::default()
        };
        let analysis = trial(clusters, seed)?.analyse(extras, &Progress::default())?;
        let average = &analysis.benefit_risk.first().context("no regime")?.effects[0];
        anyhow::Ok([
            effect(&analysis, 0, truth)?,
            Answer::new(&average.difference, truth),
        ])
    };
    let ([regression, followers], [_, cross_fitted]) = (analyse(false)?, analyse(true)?);
    Ok([regression, followers, cross_fitted])
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    for &clusters in study.size(&[12, 30, 100][..], &[30]) {
        let runs = simulate(0..study.size(400, 8), Ok, |seed, _| {
            estimate(clusters, seed)
        })?;
        for (k, name) in ["effect", "average effect", "fixed − fixed"]
            .into_iter()
            .enumerate()
        {
            let (case, found) = (
                &format!("{clusters} clusters: {name}"),
                Answers::from_iter(runs.iter().map(|run| run[k])),
            );
            study.describe(case, &found);
            study.require(case, found.mean_error(), Limit::ZERO);
            study.require(
                case,
                found.coverage(),
                if clusters >= 30 { REGULAR } else { IRREGULAR },
            );
        }
    }
    Ok(())
}
