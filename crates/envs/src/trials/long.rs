//! A trial that randomises everybody at every stage.

use std::f64::consts::FRAC_PI_2;

use pwl_fqi::{Column, Decision, Labels, Names, Patients, Plan, QModel, limits};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::{check_size, measure};
use crate::Error;

const MOST_ARMS: usize = 26;
const MOST_FEATURES: usize = 30;
/// The terciles of a standard normal lie at plus and minus this.
const TERCILE: f64 = 0.4307;

/// A long table with columns `action`, `x1`, `x2`, …, `severity`, `relief` and `functioning`.
///
/// The arms run from `A`, which is best for relief, to the last, which is best for functioning.
/// The features shift both outcomes by different amounts in each arm, and drift with the arm
/// received. `severity` is the tercile of `x1`, for a fit with discrete states.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LongTrial {
    /// The number of patients.
    pub patients: usize,
    /// The number of decisions.
    pub stages: usize,
    /// The number of arms at each.
    pub arms: usize,
    /// The number of numeric features.
    pub features: usize,
}

/// Effects that are drawn afresh for each stage, arm and feature, so that nothing is tuned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RandomEffects {
    /// The standard deviation of an arm's intercept, and of what its slopes add. The noise has 1.
    pub size: f64,
    /// The correlation of each effect on one outcome with the same effect on the other.
    pub correlation: f64,
}

/// For each outcome and arm, an intercept and then a slope for each feature.
type Effects = [Vec<Vec<f64>>; 2];

impl LongTrial {
    /// The size that Lizotte, Bowling and Murphy report on. The effects are tuned so that it has
    /// about as many knots as their trial.
    pub const POSTER: Self = Self {
        patients: 1290,
        stages: 3,
        arms: 3,
        features: 3,
    };
    /// The reward columns.
    pub const OUTCOMES: [&str; 2] = ["relief", "functioning"];

    /// The numeric features' columns.
    pub fn feature_names(&self) -> Vec<String> {
        (1..=self.features).map(|j| format!("x{j}")).collect()
    }

    /// A regression on the numeric features in each arm.
    pub fn plan(&self) -> Plan {
        let names = self.feature_names();
        self.plan_with(QModel::per_arm(
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
        ))
    }

    /// Sample averages by `severity` and arm.
    pub fn discrete_plan(&self) -> Plan {
        self.plan_with(QModel::Discrete("severity".to_owned()))
    }

    fn plan_with(&self, model: QModel) -> Plan {
        Plan::new(
            Self::OUTCOMES,
            vec![Decision::new("action", model, Self::OUTCOMES); self.stages],
        )
    }

    /// Draws the patients.
    ///
    /// # Errors
    /// When a setting is out of its range.
    pub fn generate(&self, seed: u64) -> Result<Patients, Error> {
        self.generate_with(seed, |_| self.tuned_effects())
    }

    /// Draws the patients of a trial with random effects.
    ///
    /// # Errors
    /// When a setting is out of its range.
    pub fn generate_untuned(
        &self,
        RandomEffects { size, correlation }: RandomEffects,
        seed: u64,
    ) -> Result<Patients, Error> {
        Error::unless(
            (0.0..=1e6).contains(&size),
            "size of the effects",
            size,
            "from 0 to 1e6",
        )?;
        Error::unless(
            correlation.abs() <= 1.0,
            "correlation",
            correlation,
            "from -1 to 1",
        )?;
        self.generate_with(seed, |draws| {
            let mut effects: Effects = [0, 1].map(|_| vec![Vec::new(); self.arms]);
            for (arm, j) in
                (0..self.arms).flat_map(|arm| (0..=self.features).map(move |j| (arm, j)))
            {
                let spread = size
                    / if j == 0 {
                        1.0
                    } else {
                        (self.features as f64).sqrt()
                    };
                let [first, other] =
                    [0, 1].map(|_| spread * draws.sample::<f64, _>(StandardNormal));
                effects[0][arm].push(first);
                effects[1][arm]
                    .push(correlation * first + (1.0 - correlation * correlation).sqrt() * other);
            }
            effects
        })
    }

    fn generate_with(
        &self,
        seed: u64,
        effects: impl Fn(&mut Pcg64) -> Effects,
    ) -> Result<Patients, Error> {
        let within = |setting, value: usize, least, most| {
            Error::unless(
                (least..=most).contains(&value),
                setting,
                value as f64,
                format!("from {least} to {most}"),
            )
        };
        within("number of stages", self.stages, 1, limits::STAGES)?;
        within("number of arms", self.arms, 2, MOST_ARMS)?;
        within("number of features", self.features, 1, MOST_FEATURES)?;
        check_size(self.patients, (self.stages * (self.features + 4)) as f64)?;
        let draws = &mut Pcg64::seed_from_u64(seed);
        let mut baseline = |_| {
            (0..self.patients)
                .map(|_| measure(draws, 0.0, 1.0, 3))
                .collect()
        };
        let mut x: Vec<Vec<f64>> = (0..self.features).map(&mut baseline).collect();
        let mut patients = Patients::numbered(self.patients);
        for _ in 0..self.stages {
            let arms: Vec<u32> = (0..self.patients)
                .map(|_| draws.random_range(0..self.arms as u32))
                .collect();
            let rewards = effects(draws).map(|effects| Self::rewards(&effects, &x, &arms, draws));
            let next = self.drift(&x, &arms, draws);
            let columns = self.columns(std::mem::replace(&mut x, next), arms, rewards);
            patients = patients.with_stage(vec![true; self.patients], columns);
        }
        Ok(patients)
    }

    /// The intercepts lie on a quarter circle, so that every arm is best for some δ.
    fn tuned_effects(&self) -> Effects {
        let effects = |outcome: usize, arm: usize| -> Vec<f64> {
            let angle = FRAC_PI_2 * (arm as f64 / (self.arms - 1) as f64 - outcome as f64);
            let slope = |j: usize| {
                0.6 * ((2 * arm * (j + 1) + 2 * outcome + j) as f64).cos()
                    / (self.features as f64).sqrt()
            };
            std::iter::once(5.0 + angle.cos())
                .chain((0..self.features).map(slope))
                .collect()
        };
        [0, 1].map(|outcome| (0..self.arms).map(|arm| effects(outcome, arm)).collect())
    }

    fn rewards(effects: &[Vec<f64>], x: &[Vec<f64>], arms: &[u32], draws: &mut Pcg64) -> Vec<f64> {
        let reward = |(i, &arm): (usize, &u32)| {
            let effects = &effects[arm as usize];
            let shift: f64 = x
                .iter()
                .zip(&effects[1..])
                .map(|(x, slope)| x[i] * slope)
                .sum();
            measure(draws, effects[0] + shift, 1.0, 3)
        };
        arms.iter().enumerate().map(reward).collect()
    }

    fn drift(&self, x: &[Vec<f64>], arms: &[u32], draws: &mut Pcg64) -> Vec<Vec<f64>> {
        let column = |(j, x): (usize, &Vec<f64>)| {
            let push = |arm: u32| 0.2 * ((arm as usize + j) % 3) as f64 - 0.2;
            x.iter()
                .zip(arms)
                .map(|(x, &arm)| measure(draws, 0.6 * x + push(arm), 0.8, 3))
                .collect()
        };
        x.iter().enumerate().map(column).collect()
    }

    fn columns(
        &self,
        x: Vec<Vec<f64>>,
        arms: Vec<u32>,
        rewards: [Vec<f64>; 2],
    ) -> Vec<(String, Column)> {
        let terciles = x[0]
            .iter()
            .map(|&x| u32::from(x > -TERCILE) + u32::from(x > TERCILE));
        let severity = Labels::new(
            ["mild", "moderate", "severe"].into_iter().collect(),
            terciles.collect(),
        );
        let arm_names: Names = ('A'..='Z').take(self.arms).map(String::from).collect();
        let labels = [
            ("action", Labels::new(arm_names, arms)),
            ("severity", severity),
        ];
        let names = self
            .feature_names()
            .into_iter()
            .chain(Self::OUTCOMES.map(String::from));
        let numbers = names.zip(x.into_iter().chain(rewards).map(Column::Numbers));
        labels
            .map(|(name, labels)| (name.to_owned(), labels.into()))
            .into_iter()
            .chain(numbers)
            .collect()
    }
}
