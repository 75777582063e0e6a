//! A baseline feature that is filled, in simulated trials where it is not missing at random.
//!
//! Those who lack it have a high value of it, and a poor outlook for another reason that is not recorded.

use anyhow::Result;
use pwl_fqi::{Decision, Delta, Patients, Plan, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::simulation::{FALSE_CLAIMS, REGULAR, analyse, columns, effect, expit, randomised};
use crate::bench::study::{Answers, Limit, Study, simulate};

const PATIENTS: usize = 400;
const REWARDS: [&str; 2] = ["gain", "ease"];

/// `lacking` is the log odds that an average patient lacks the feature.
fn patients(lacking: f64, effect: f64, seed: u64) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(!seed);
    let patient = |_| {
        let [x, frailty, noise, ease]: [f64; 4] = [(); 4].map(|()| draws.sample(StandardNormal));
        let lacks = draws.random_bool(expit(lacking + x + frailty));
        let arm = f64::from(draws.random_bool(0.5));
        let gain = effect * arm + x - frailty + noise;
        [arm, if lacks { f64::NAN } else { x }, gain, ease]
    };
    let rows = Vec::from_iter((0..PATIENTS).map(patient));
    columns(["arm", "x", "gain", "ease"], &rows)
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    let decision = Decision::new("arm", QModel::per_arm(&["x"]), REWARDS);
    let plan = Plan {
        fill_features: true,
        ..randomised(Plan::new(REWARDS, vec![decision]))
    };
    for (case, lacking, truth) in [
        ("placebo, few lack it", -5.0, 0.0),
        ("placebo, many lack it", -1.0, 0.0),
        ("helps, few lack it", -5.0, 0.5),
        ("helps, many lack it", -1.0, 0.5),
    ] {
        let generate = |seed| Ok(patients(lacking, truth, seed));
        let found = simulate(0..study.size(1000, 10), generate, |patients, seed| {
            let trial = Trial::new(plan.clone(), patients)?;
            effect(&analyse(trial, Delta::ZERO, seed)?, 0, truth)
        })?;
        let found = Answers(found);
        study.describe(case, &found);
        study.require(case, found.mean_error(), Limit::ZERO);
        study.require(case, found.coverage(), REGULAR);
        if truth == 0.0 {
            study.require(case, found.claims(), FALSE_CLAIMS);
        }
    }
    Ok(())
}
