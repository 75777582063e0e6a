//! Simulated tables in which every cause of treatment is a feature.

use anyhow::{Context, Result};
use episode_logs::{Cohort, Feature, FeatureValues, Log, Stay, Validation, Visit};
use mdp_core::{Names, Outcome};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// In the order of a log's actions, so that treating is action 1.
const ACTIONS: [&str; 2] = ["wait", "treat"];
const HOSPITALS: [&str; 6] = ["A", "B", "C", "D", "E", "F"];
/// Hardly any stay lasts this long.
pub const LONGEST_STAY: usize = 200;

/// How patients fare, and whom the clinicians treat.
#[derive(Clone, Copy)]
pub enum Setting {
    Ward(Ward),
    /// A placebo, which the hospitals with sicker patients give more. Eight features are noise.
    Hospitals,
    /// One decision about a drug that helps, and goes mostly to the sick. Nineteen features are noise.
    OneDecision,
}

/// Severity is the first of some measurements that drift.
#[derive(Clone, Copy)]
pub struct Ward {
    pub measurements: usize,
    /// The slope of the log-odds of treatment in the danger that the reading shows.
    pub confounding: f64,
    /// How far treatment lowers severity.
    pub effect: f64,
    /// How far it lowers the next reading alone.
    pub masking: f64,
    /// Whether a low severity is as dangerous as a high one.
    pub is_u_shaped: bool,
}

impl Ward {
    pub const PLACEBO: Self = Self {
        measurements: 5,
        confounding: 1.5,
        effect: 0.0,
        masking: 0.0,
        is_u_shaped: false,
    };
    pub const U_SHAPED: Self = Self {
        is_u_shaped: true,
        ..Self::PLACEBO
    };
    pub const MASKED: Self = Self {
        measurements: 3,
        confounding: 0.5,
        masking: 0.5,
        ..Self::PLACEBO
    };
    pub const HELPFUL: Self = Self {
        confounding: 1.0,
        effect: 0.1,
        ..Self::PLACEBO
    };

    fn danger(self, severity: f64) -> f64 {
        if self.is_u_shaped {
            1.6 * (severity.abs() - 0.8)
        } else {
            severity
        }
    }
}

pub fn expit(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Each has draws of their own, which are the same under every policy.
struct Patient {
    rng: Pcg64,
    hospital: u32,
    /// The true severity, on a ward.
    severity: f64,
    readings: Vec<f64>,
    /// Each row's readings, and whether it was treated.
    rows: Vec<(Vec<f64>, bool)>,
    outcome: Option<Outcome>,
}

impl Setting {
    /// Whether treatment changes nobody's outcome.
    pub fn is_placebo(self) -> bool {
        match self {
            Self::Ward(ward) => ward.effect == 0.0,
            Self::Hospitals => true,
            Self::OneDecision => false,
        }
    }

    fn admit(self, seed: u64) -> Patient {
        let mut rng = Pcg64::seed_from_u64(seed);
        let measurements = match self {
            Self::Ward(ward) => ward.measurements,
            Self::Hospitals => 8,
            Self::OneDecision => 20,
        };
        let readings: Vec<f64> = (0..measurements)
            .map(|_| rng.sample(StandardNormal))
            .collect();
        Patient {
            hospital: rng.random_range(0..6),
            rng,
            severity: readings[0],
            readings,
            rows: Vec::new(),
            outcome: None,
        }
    }

    /// Takes one step, with the clinicians' action unless one is `asked` for.
    fn step(self, patient: &mut Patient, asked: Option<bool>) {
        let Patient {
            rng,
            readings,
            severity,
            ..
        } = patient;
        let hospital = f64::from(patient.hospital);
        let usual = rng.random_bool(match self {
            Self::Ward(ward) => expit(ward.confounding * ward.danger(readings[0])),
            Self::Hospitals => 0.15 + 0.14 * hospital,
            Self::OneDecision => expit(1.5 * readings[0]),
        });
        let is_treated = asked.unwrap_or(usual);
        patient.rows.push((readings.clone(), is_treated));
        let (dose, mut normal) = (f64::from(is_treated), || {
            rng.sample::<f64, _>(StandardNormal)
        });
        let (death, discharge) = match self {
            Self::Ward(ward) => {
                readings[0] = *severity;
                readings
                    .iter_mut()
                    .for_each(|x| *x = 0.9 * *x + 0.19_f64.sqrt() * normal());
                *severity = readings[0] - ward.effect * dose;
                readings[0] = *severity - ward.masking * dose;
                let danger = ward.danger(*severity);
                let death = expit(1.3 * danger - 4.5);
                (death, (1.0 - death) * expit(-2.8 - danger))
            }
            Self::Hospitals => {
                readings.fill_with(normal);
                let mortality = 0.08 + 0.048 * hospital;
                (mortality / 8.0, (1.0 - mortality) / 8.0)
            }
            Self::OneDecision => (expit(1.2 * *severity - 1.5 - 0.3 * dose), 1.0),
        };
        patient.outcome = match rng.random::<f64>() {
            draw if draw < death => Some(Outcome::Death),
            draw => (draw < death + discharge).then_some(Outcome::Survival),
        };
    }

    /// The features of some rows, each of which is a hospital and its readings.
    fn features<'a>(self, rows: impl Iterator<Item = (u32, &'a [f64])> + Clone) -> Vec<Feature> {
        let count = rows
            .clone()
            .next()
            .map_or(0, |(_, readings)| readings.len());
        let measurement = |number: usize| Feature {
            name: format!("x{number}"),
            values: FeatureValues::Numbers(
                rows.clone().map(|(_, readings)| readings[number]).collect(),
            ),
        };
        let hospital = matches!(self, Self::Hospitals).then(|| Feature {
            name: "hospital".to_owned(),
            values: FeatureValues::Levels {
                names: Names::from_iter(HOSPITALS),
                codes: rows.clone().map(|(hospital, _)| hospital).collect(),
            },
        });
        (0..count).map(measurement).chain(hospital).collect()
    }

    /// Follows patients under a policy, which says for each row of some features whether to treat.
    fn follow(
        self,
        stays: usize,
        steps: usize,
        seed: u64,
        policy: Option<&Policy>,
    ) -> Vec<Patient> {
        let seeds = Pcg64::seed_from_u64(seed).random_iter().take(stays);
        let mut patients = Vec::from_iter(seeds.map(|seed| self.admit(seed)));
        let mut staying = Vec::from_iter(&mut patients);
        for _ in 0..steps {
            let rows = staying
                .iter()
                .map(|patient| (patient.hospital, &patient.readings[..]));
            let asked = policy.map(|policy| policy(&self.features(rows)));
            for (place, patient) in staying.iter_mut().enumerate() {
                self.step(patient, asked.as_ref().and_then(|asked| asked[place]));
            }
            staying.retain(|patient| patient.outcome.is_none());
            if staying.is_empty() {
                break;
            }
        }
        patients
    }

    /// A table of the clinicians' own stays, which are censored after so many `steps`.
    pub fn table(self, stays: usize, steps: usize, seed: u64) -> Result<Cohort> {
        let patients = self.follow(stays, steps, seed, None);
        let ids: Names = (0..stays).map(|id| id.to_string()).collect();
        let visit = |&(_, is_treated): &(_, bool)| Visit {
            state: 0,
            action: is_treated.into(),
        };
        let visits = Vec::from_iter(
            patients
                .iter()
                .map(|patient| Vec::from_iter(patient.rows.iter().map(visit))),
        );
        let stays = (ids.iter().zip(&visits).zip(&patients)).map(|((id, visits), patient)| Stay {
            id,
            patient: id,
            visits,
            outcome: patient.outcome,
        });
        let log = Log::new(
            &Names::from_iter(["unknown"]),
            &Names::from_iter(ACTIONS),
            stays,
        )?;
        let rows = patients.iter().flat_map(|patient| {
            patient
                .rows
                .iter()
                .map(|(readings, _)| (patient.hospital, &readings[..]))
        });
        Ok(Cohort::new(log, self.features(rows), Vec::new(), None)?)
    }

    /// A design's true gain over the clinicians, as the mean over its folds' policies. Each is followed
    /// on so many new `stays`.
    pub fn true_gain(
        self,
        found: &Validation,
        design: &str,
        stays: usize,
        seed: u64,
    ) -> Result<f64> {
        let policies = &found
            .held_out
            .policy(design)
            .context("no such design")?
            .fold_policies;
        let (mut gain, mut seeds) = (0.0, Pcg64::seed_from_u64(!seed));
        for (learned, actions) in found.fold_discretisations.iter().zip(policies) {
            let clustering = learned
                .clustering
                .as_ref()
                .context("a fold learned no states")?;
            let policy = |features: &[Feature]| {
                let states = clustering.states(features).into_iter();
                states
                    .map(|state| actions[state as usize].map(|action| action == 1))
                    .collect()
            };
            let seed = seeds.random();
            let survivors = |policy| {
                let patients = self.follow(stays, LONGEST_STAY, seed, policy);
                patients
                    .iter()
                    .filter(|patient| patient.outcome == Some(Outcome::Survival))
                    .count() as f64
            };
            gain += survivors(Some(&policy)) - survivors(None);
        }
        Ok(gain / (stays * policies.len()) as f64)
    }
}

/// `None` leaves the choice to the clinicians.
type Policy<'a> = dyn Fn(&[Feature]) -> Vec<Option<bool>> + 'a;
