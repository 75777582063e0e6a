//! Coverage of the differences between treatment regimes, in simulated two-stage trials.
//!
//! At each stage a patient has a new `x`, uniform from −1 to 1, and gets arm A or B. The first
//! reward is `x + 2·x² + 1[B]·(mean + slope·x)`, plus a frailty that both stages share and skewed
//! noise. The fit is linear in `x`, so its model of the outcome is wrong. Where the arms are
//! confounded, the log odds of B rise with `x`, and the fit models that.

use anyhow::{Context, Result};
use pwl_fqi::{
    Column, Decision, Delta, Patients, Plan, Progress, QModel, StageId, TreatmentRule, Trial,
    ValueOptions, Values,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::simulation::{FALSE_CLAIMS, IRREGULAR, REGULAR, expit, wait};
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, mean, simulate};

const PATIENTS: usize = 500;
/// The values of `x` over which a policy's true gain is averaged.
const GRID: usize = 400;

/// What arm B adds at each stage, and the slope of its log odds.
#[derive(Clone, Copy)]
struct Design {
    mean: f64,
    slope: f64,
    confounding: f64,
}

impl Design {
    fn trial(self, patients: usize, seed: u64) -> Result<Trial> {
        let draws = &mut Pcg64::seed_from_u64(seed);
        let frailty: Vec<f64> = (0..patients).map(|_| wait(draws, 1.0)).collect();
        let mut records = Patients::numbered(patients);
        for _ in 0..2 {
            let x: Vec<f64> = (0..patients)
                .map(|_| draws.random_range(-1.0..1.0))
                .collect();
            let gets_b: Vec<bool> = x
                .iter()
                .map(|&x| draws.random_bool(self.chance(x)))
                .collect();
            let reward = |i: usize| {
                x[i] + 2.0 * x[i] * x[i]
                    + f64::from(gets_b[i]) * self.gain(x[i])
                    + frailty[i]
                    + wait(draws, 1.0)
            };
            let arm = |is_b: bool| if is_b { "B" } else { "A" };
            let columns = [
                ("y", Column::from(Vec::from_iter((0..patients).map(reward)))),
                (
                    "arm",
                    Vec::from_iter(gets_b.iter().copied().map(arm)).into(),
                ),
                (
                    "rule",
                    Vec::from_iter(x.iter().map(|&x| arm(x > 0.0))).into(),
                ),
                ("x", x.into()),
            ];
            records = records.with_stage(
                vec![true; patients],
                columns.map(|(name, column)| (name.to_owned(), column)),
            );
        }
        let is_confounded = self.confounding > 0.0;
        let decision = Decision {
            propensity: is_confounded.then(|| vec!["x".into()]),
            ..Decision::new("arm", QModel::per_arm(&["x"]), ["y", "0"])
        };
        let plan = Plan {
            randomised: !is_confounded,
            rules: vec![TreatmentRule {
                name: "rule".into(),
                columns: vec!["rule".into()],
            }],
            ..Plan::new(["y", "nothing"], vec![decision; 2])
        };
        Ok(Trial::new(plan, records)?)
    }

    fn chance(self, x: f64) -> f64 {
        expit(self.confounding * x)
    }

    fn gain(self, x: f64) -> f64 {
        self.mean + self.slope * x
    }

    /// One stage's true gain over arm A, for a policy that gives B with this chance at each place
    /// of the grid.
    fn value(self, chance: impl Fn(usize) -> f64) -> f64 {
        (0..GRID)
            .map(|place| chance(place) * self.gain(x_at(place)))
            .sum::<f64>()
            / GRID as f64
    }

    /// The true gain over "A, A" of the policy that is learned from a trial.
    fn learned(self, trial: Trial) -> Result<f64> {
        let model = trial.fit(&Progress::default())?;
        let grid = Patients::numbered(GRID).with("x", Vec::from_iter((0..GRID).map(x_at)));
        let at_stage = |t| {
            let predictor = model.predict(&grid, StageId::at(t))?;
            let q = |place, arm| predictor.q(place, arm, Delta::ZERO);
            Ok(self.value(|place| f64::from(q(place, "B") > q(place, "A"))))
        };
        (0..2).map(at_stage).sum()
    }
}

fn x_at(place: usize) -> f64 {
    (2 * place + 1) as f64 / GRID as f64 - 1.0
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    // Each trial is cross-fitted up to a thousand times.
    let trials = study.size(250, 6);
    for (case, gain, slope, confounding) in [
        ("nothing", 0.0, 0.0, 0.0),
        ("helps all", 0.3, 0.0, 0.0),
        ("helps some", 0.3, 2.0, 0.0),
        ("nothing, confounded", 0.0, 0.0, 1.5),
        ("helps some, confounded", 0.3, 2.0, 1.5),
    ] {
        let design = Design {
            mean: gain,
            slope,
            confounding,
        };
        // Each fold's policy is learned from four fifths of a trial.
        let training = |seed: u64| design.trial(PATIENTS * 4 / 5, !seed);
        let learned = simulate(0..4 * trials, training, |trial, _| design.learned(trial))?;
        let (learned, always_b) = (mean(learned), 2.0 * gain);
        let usual = 2.0 * design.value(|place| design.chance(x_at(place)));
        let rule = 2.0 * design.value(|place| f64::from(x_at(place) > 0.0));
        let generate = |seed| design.trial(PATIENTS, seed);
        let runs = simulate(0..trials, generate, |trial, seed| {
            let options = ValueOptions {
                seed,
                steps: 1,
                ..ValueOptions::default()
            };
            let values = trial.evaluate(options, &Progress::default())?;
            let between = |first, second, truth| {
                let found = values.difference(first, second).context("no such regime");
                found.map(|found| Answer::new(&found.outcomes[0], truth))
            };
            let best = values.policies[0].versus_best_fixed.as_ref();
            let best = best.context("no fixed regime")?;
            Ok([
                between("B, B", "A, A", always_b)?,
                between("rule", Values::OBSERVED, rule - usual)?,
                between("fitted 0", Values::OBSERVED, learned - usual)?,
                Answer::new(&best.gain, learned - always_b),
            ])
        })?;
        // Learning a policy near a tie is not regular, and nor is picking the best regime.
        let compared = [
            ("fixed − fixed", REGULAR),
            ("rule − usual", REGULAR),
            (
                "fitted − usual",
                if slope > 0.0 { REGULAR } else { IRREGULAR },
            ),
            ("fitted − best fixed", IRREGULAR),
        ];
        for (k, (name, coverage)) in compared.into_iter().enumerate() {
            let found = Answers::from_iter(runs.iter().map(|run| run[k]));
            study.require(&format!("{case}: {name}"), found.coverage(), coverage);
        }
        let wins = runs.iter().map(|[.., best]| best.claims_a_gain());
        let limit = match slope > 0.0 {
            true => Limit::at_least(0.5),
            false => FALSE_CLAIMS,
        };
        study.require(case, Figure::share("personalising wins", wins), limit);
    }
    Ok(())
}
