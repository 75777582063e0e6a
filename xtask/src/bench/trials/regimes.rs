//! Coverage of the differences between treatment regimes, in simulated two-stage trials.
//!
//! At each stage a patient has a new `x`, uniform from −1 to 1, and gets arm A or B. The first
//! reward is `x + 2·x² + 1[B]·(mean + slope·x)`, plus a frailty that both stages share and skewed
//! noise. The fit is linear in `x`, so its model of the outcome is wrong. Where the arms are
//! confounded, the log odds of B rise with `x`, and the fit models that.

use anyhow::{Context, Result, ensure};
use pwl_fqi::{
    Column, Decision, Delta, Patients, Plan, Progress, QModel, StageId, TreatmentRule, Trial,
    ValueOptions, Values,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rewardspan_report::text::Table;
use rewardspan_report::wording::percent;

use super::sample::simulate;
use crate::bench::{Bench, Target};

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
        let noise = |draws: &mut Pcg64| -(-draws.random::<f64>()).ln_1p();
        let frailty: Vec<f64> = (0..patients).map(|_| noise(draws)).collect();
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
                    + noise(draws)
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
        1.0 / (1.0 + (-self.confounding * x).exp())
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

    /// The true gain over "A, A" of a policy that is learned from four fifths of a trial.
    fn learned(self, seed: u64) -> Result<f64> {
        let model = self
            .trial(PATIENTS * 4 / 5, !seed)?
            .fit(&Progress::default())?;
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

pub(super) fn run(bench: &mut Bench, trials: u64) -> Result<()> {
    const COMPARED: [&str; 4] = [
        "fixed − fixed",
        "rule − usual care",
        "fitted − usual care",
        "fitted − best fixed",
    ];
    // Each trial is cross-fitted up to a thousand times.
    let trials = (trials / 4).max(20);
    let mut table = Table::new(
        ["arm B"]
            .into_iter()
            .chain(COMPARED)
            .chain(["personalising wins"]),
    );
    for (name, mean, slope, confounding) in [
        ("does nothing", 0.0, 0.0, 0.0),
        ("helps all alike", 0.3, 0.0, 0.0),
        ("helps some", 0.3, 2.0, 0.0),
        ("does nothing, confounded", 0.0, 0.0, 1.5),
        ("helps some, confounded", 0.3, 2.0, 1.5),
    ] {
        let design = Design {
            mean,
            slope,
            confounding,
        };
        let [learned] = simulate(4 * trials, |seed| Ok([design.learned(seed)?]))?;
        let (learned, always_b) = (learned.mean(), 2.0 * mean);
        let usual = 2.0 * design.value(|place| design.chance(x_at(place)));
        let rule = 2.0 * design.value(|place| f64::from(x_at(place) > 0.0));
        let [covered @ .., wins] = simulate(trials, |seed| {
            let options = ValueOptions {
                seed,
                steps: 1,
                ..ValueOptions::default()
            };
            let values = design
                .trial(PATIENTS, seed)?
                .evaluate(options, &Progress::default())?;
            let covers = |first, second, truth: f64| -> Result<f64> {
                let [low, high] = values
                    .difference(first, second)
                    .context("no such regime")?
                    .intervals[0];
                Ok(f64::from((low..=high).contains(&truth)))
            };
            let best = values.policies[0]
                .versus_best_fixed
                .as_ref()
                .context("no fixed regime")?;
            Ok([
                covers("B, B", "A, A", always_b)?,
                covers("rule", Values::OBSERVED, rule - usual)?,
                covers("fitted 0", Values::OBSERVED, learned - usual)?,
                f64::from((best.low..=best.high).contains(&(learned - always_b))),
                f64::from(best.low > 0.0),
            ])
        })?;
        let shares = covered
            .iter()
            .chain([&wins])
            .map(|sample| percent(sample.mean(), 1));
        table.row(std::iter::once(name.to_owned()).chain(shares));
        for (place, (compared, sample)) in COMPARED.iter().zip(&covered).enumerate() {
            ensure!(
                sample.mean() > 0.7,
                "the intervals of {compared} miss too often where B {name}"
            );
            // Learning a policy near a tie is not regular, and nor is picking the best regime.
            let is_regular = place < 2 || (place == 2 && slope > 0.0);
            let target = if is_regular {
                Target::Between(93.0, 98.0)
            } else {
                Target::AtLeast(93.0)
            };
            bench.judge(
                format!("coverage in % of {compared}, where B {name}"),
                100.0 * sample.mean(),
                target,
            );
        }
    }
    bench.show(
        &format!("95% intervals between regimes, on {trials} trials of {PATIENTS} patients"),
        table,
    );
    Ok(())
}
