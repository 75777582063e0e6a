//! What the trials' studies share: their limits, and parts of their generators and estimators.

use anyhow::{Context, Result};
use pwl_fqi::{Analysis, Delta, Extras, FollowUp, Patients, Plan, Progress, Trial};
use rand::RngExt;
use rand_pcg::Pcg64;

use crate::bench::study::{Answer, Limit};

/// The coverage of a 95% interval where the estimate is asymptotically normal.
pub const REGULAR: Limit = Limit::between(0.93, 0.98);
/// Near a tie between later arms, or with few events, an interval may be wider than it need be.
pub const IRREGULAR: Limit = Limit::at_least(0.93);
/// The share of placebos that may be claimed to work.
pub const FALSE_CLAIMS: Limit = Limit::at_most(0.05);

pub fn expit(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The time to an event that has a constant hazard.
pub fn wait(draws: &mut Pcg64, hazard: f64) -> f64 {
    -(-draws.random::<f64>()).ln_1p() / hazard
}

/// The mean of such a time, when it is cut off at a horizon.
pub fn restricted_mean(hazard: f64, horizon: f64) -> f64 {
    -(-hazard * horizon).exp_m1() / hazard
}

pub fn columns<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> Patients {
    let with = |patients: Patients, (j, name): (usize, &str)| {
        patients.with(name, Vec::from_iter(rows.iter().map(|row| row[j])))
    };
    names
        .into_iter()
        .enumerate()
        .fold(Patients::numbered(rows.len()), with)
}

/// Follow-up in the columns `time` and `died`.
pub fn follow_up(until: f64) -> FollowUp {
    FollowUp {
        name: None,
        time: "time".into(),
        status: "died".into(),
        censored: vec!["0".into()],
        until,
        events: Vec::new(),
    }
}

/// The balance check would refuse one stage in a thousand.
pub fn randomised(plan: Plan) -> Plan {
    Plan {
        randomised: true,
        ..plan
    }
}

/// The default fit, with its effects at one δ.
pub fn analyse(trial: Trial, delta: Delta, seed: u64) -> Result<Analysis> {
    let extras = Extras {
        delta: Some(delta),
        seed,
        ..Extras::default()
    };
    Ok(trial.analyse(extras, &Progress::default())?)
}

/// A stage's first effect: the second arm against the first, where every feature is 0.
pub fn effect(analysis: &Analysis, stage: usize, truth: f64) -> Result<Answer> {
    let effect = analysis.stages[stage].effects.first();
    Ok(Answer::new(&effect.context("no effect")?.size, truth))
}
