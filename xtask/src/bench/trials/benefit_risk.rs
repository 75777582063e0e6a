//! The effects of a regime on two outcomes, its break-even rate and its band of net benefit.
//!
//! Both outcomes depend on a patient's `x` and share some noise. Treatment at every stage adds a
//! constant to each, in equal parts. Where the arms are confounded, those with a high `x` are treated more.

use std::f64::consts::FRAC_PI_2;

use anyhow::{Context, Result};
use pwl_fqi::{BenefitRisk, Decision, Extras, Plan, Progress, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::simulation::{FALSE_CLAIMS, IRREGULAR, REGULAR, columns, expit};
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, simulate};

const PATIENTS: usize = 400;
const OUTCOMES: [&str; 2] = ["r0", "r1"];
/// The band is checked at this many rates, which are spread evenly in angle from 0 to infinity.
const RATES: u8 = 100;

#[derive(Clone, Copy)]
struct Design {
    stages: usize,
    is_confounded: bool,
    effects: [f64; 2],
}

impl Design {
    fn trial(self, seed: u64) -> Result<Trial> {
        let draws = &mut Pcg64::seed_from_u64(!seed);
        let patient = |_| {
            let [x, e0, e1] = [(); 3].map(|()| draws.sample::<f64, _>(StandardNormal));
            let chance = expit(0.8 * f64::from(self.is_confounded) * x);
            let arms = [(); 2].map(|()| f64::from(draws.random_bool(chance)));
            let treated = arms[..self.stages].iter().sum::<f64>() / self.stages as f64;
            let [d0, d1] = self.effects.map(|effect| effect * treated);
            [x, arms[0], arms[1], x + d0 + e0, 0.5 * (x + e0) + d1 + e1]
        };
        let rows = Vec::from_iter((0..PATIENTS).map(patient));
        let decision = |t: usize| {
            let rewards = if t + 1 == self.stages {
                OUTCOMES
            } else {
                ["0"; 2]
            };
            Decision {
                propensity: self.is_confounded.then(|| vec!["x".into()]),
                ..Decision::new(["a1", "a2"][t], QModel::per_arm(&["x"]), rewards)
            }
        };
        let plan = Plan {
            randomised: !self.is_confounded,
            ..Plan::new(OUTCOMES, (0..self.stages).map(decision).collect())
        };
        let patients = columns(["x", "a1", "a2", "r0", "r1"], &rows);
        Ok(Trial::new(plan, patients)?)
    }

    /// Under a placebo every rate is a tie, and 1 stands for them all.
    fn covers_the_tie(self, found: &BenefitRisk) -> bool {
        let tie = match self.effects {
            [0.0, 0.0] => 1.0,
            [benefit, harm] => (benefit / harm).abs(),
        };
        (found.break_even)
            .is_some_and(|rates| (rates.low..=rates.high.unwrap_or(f64::INFINITY)).contains(&tie))
    }

    fn band_covers(self, found: &BenefitRisk) -> bool {
        (0..RATES).all(|step| {
            let rate = (FRAC_PI_2 * f64::from(step) / f64::from(RATES - 1)).tan();
            let truth = self.effects[0] + rate * self.effects[1];
            (found.net_benefit(rate)).is_some_and(|band| Answer::new(&band, truth).covers())
        })
    }

    fn judge(self, study: &mut Study, case: &str) -> Result<()> {
        let generate = |seed| self.trial(seed);
        let runs = simulate(0..study.size(1000, 20), generate, |trial, _| {
            let extras = Extras {
                bootstrap: Some(0),
                ..Extras::default()
            };
            let regimes = trial.analyse(extras, &Progress::default())?.benefit_risk;
            let always = |found: &BenefitRisk| found.actions[0].iter().all(|arm| arm == "1");
            regimes.into_iter().find(always).context("no such regime")
        })?;
        for (k, outcome) in OUTCOMES.into_iter().enumerate() {
            let answer =
                |run: &BenefitRisk| Answer::new(&run.effects[k].difference, self.effects[k]);
            let found = Answers::from_iter(runs.iter().map(answer));
            let case = &format!("{case}: {outcome}");
            study.describe(case, &found);
            study.require(case, found.mean_error(), Limit::ZERO);
            study.require(case, found.coverage(), IRREGULAR);
            if self.effects == [0.0; 2] {
                study.require(case, found.claims(), FALSE_CLAIMS);
            }
        }
        let ties = runs.iter().map(|run| self.covers_the_tie(run));
        let limit = if self.effects.contains(&0.0) {
            IRREGULAR
        } else {
            REGULAR
        };
        study.require(case, Figure::share("break-even covers", ties), limit);
        let bands = runs.iter().map(|run| self.band_covers(run));
        study.require(case, Figure::share("band covers", bands), IRREGULAR);
        Ok(())
    }
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    for (arms, stages, is_confounded) in [
        ("one stage", 1, false),
        ("two stages", 2, false),
        ("confounded", 1, true),
        ("confounded, two stages", 2, true),
    ] {
        for (name, effects) in [
            ("both clear", [1.0, -0.8]),
            ("no harm", [1.0, 0.0]),
            ("no benefit", [0.0, -0.8]),
            ("placebo", [0.0, 0.0]),
        ] {
            let design = Design {
                stages,
                is_confounded,
                effects,
            };
            design.judge(study, &format!("{arms}, {name}"))?;
        }
    }
    Ok(())
}
