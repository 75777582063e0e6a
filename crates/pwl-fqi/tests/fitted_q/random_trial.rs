//! Random trials that mix every kind of stage, with skips, early ends and closed arms.

use pwl_fqi::{
    Condition, Decision, EarlyEnd, OneOf, OpenRule, Patients, Plan, QModel, RewardSource,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// `x`, `z` and the factor `state`, in each arm.
    PerArm,
    /// `x` in each arm, with `z` and `state` shared.
    Shared,
    Discrete,
}

pub const STATES: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub faces: bool,
    /// Arm 0 is closed to this patient.
    pub restricted: bool,
    pub x: f64,
    pub z: f64,
    pub state: usize,
    pub arm: usize,
    pub rewards: [f64; 4],
}

pub struct RandomTrial {
    pub kinds: Vec<Kind>,
    pub arms: usize,
    /// By stage and patient, until the patient finishes.
    pub rows: Vec<Vec<Option<Row>>>,
    /// Whether each stage has a propensity in `x` and `z`.
    pub observational: bool,
    /// How many of the rewards count, and the worths of the third and the fourth.
    pub outcomes: usize,
    pub worths: [f64; 2],
    /// Whether each outcome is yes or no at the last stage, and has a logistic regression.
    pub logistic: [bool; 4],
}

impl RandomTrial {
    /// With `coarse`, every number is a small integer, which makes for ties and collinearity.
    pub fn draw(seed: u64, patients: usize, kinds: &[Kind], arms: usize, coarse: bool) -> Self {
        let mut draws = Pcg64::seed_from_u64(seed);
        let mut further = Pcg64::seed_from_u64(!seed);
        let mut rows = vec![Vec::new(); kinds.len()];
        for patient in 0..patients {
            // The first patients make sure that each arm and each tested value occurs.
            let staple = patient < arms + 2;
            let mut finished = false;
            for (t, rows) in rows.iter_mut().enumerate() {
                finished |= t > 0 && !staple && draws.random_bool(0.1);
                let [x, z, r0, r1] = [(); 4].map(|()| draws.random_range(-1.5..1.5_f64));
                let [x, z, r0, r1] =
                    [x, z, r0, r1].map(|value| if coarse { value.round() } else { value });
                let restricted = if staple {
                    patient == 1
                } else {
                    draws.random_bool(0.2)
                };
                let arm = if staple {
                    patient % arms
                } else {
                    draws.random_range(usize::from(restricted)..arms)
                };
                let faces = staple || draws.random_bool(0.85);
                let state = draws.random_range(0..STATES);
                rows.push((!finished).then_some(Row {
                    faces,
                    restricted,
                    x,
                    z,
                    state,
                    arm,
                    rewards: [
                        r0,
                        r1,
                        further.random_range(-90.0..90.0),
                        further.random_range(-0.1..0.1),
                    ],
                }));
            }
        }
        Self {
            kinds: kinds.to_vec(),
            arms,
            rows,
            observational: false,
            outcomes: 2,
            worths: [0.0; 2],
            logistic: [false; 4],
        }
    }

    /// The first outcome becomes rare, and the others even.
    pub fn with_logistic(mut self, logistic: [bool; 4]) -> Self {
        for row in self.rows.last_mut().unwrap().iter_mut().flatten() {
            for k in (0..4).filter(|&k| logistic[k]) {
                row.rewards[k] = f64::from(row.rewards[k] > f64::from(k == 0));
            }
        }
        Self { logistic, ..self }
    }

    /// Each reward's weight at a δ.
    pub fn shares(&self, delta: f64) -> Vec<f64> {
        let [third, fourth] = self.worths.map(|worth| (1.0 - delta) * worth);
        match self.outcomes {
            1 => vec![1.0],
            count => [1.0 - delta, delta, third, fourth][..count].to_vec(),
        }
    }

    pub fn plan(&self) -> Plan {
        let names = Vec::from_iter((0..self.outcomes).map(|k| format!("r{k}")));
        let with_link = |is_logistic: bool| {
            let own = (0..names.len()).filter(|&k| self.logistic[k] == is_logistic);
            own.map(|k| names[k].clone()).collect()
        };
        let is_one = |column: &str| {
            Condition(vec![OneOf {
                column: column.into(),
                values: vec!["1".into()],
            }])
        };
        let decision = |kind: &Kind| {
            let model = match kind {
                Kind::PerArm => QModel::per_arm(&["x", "z", "state"]),
                Kind::Shared => QModel::shared(&["z", "state"], &["x"]),
                Kind::Discrete => QModel::Discrete("state".into()),
            };
            let arms = (1..self.arms).map(|arm| arm.to_string()).collect();
            Decision {
                when: is_one("faces"),
                propensity: self.observational.then(|| vec!["x".into(), "z".into()]),
                otherwise: Some(RewardSource::list(&names)),
                open: vec![OpenRule {
                    when: is_one("restricted"),
                    arms,
                }],
                ..Decision::new("arm", model, &names)
            }
        };
        let plan = Plan::new(&names, self.kinds.iter().map(decision).collect());
        Plan {
            early_end: Some(EarlyEnd::Finished),
            logistic: with_link(true),
            linear: with_link(false),
            worths: names.iter().skip(2).cloned().zip(self.worths).collect(),
            randomised: true,
            recurring_rewards: names.clone(),
            ..plan
        }
    }

    pub fn patients(&self) -> Patients {
        self.rows
            .iter()
            .fold(Patients::numbered(self.rows[0].len()), |patients, rows| {
                let numbers = |name: &str, cell: fn(Row) -> f64| {
                    let cells: Vec<f64> =
                        rows.iter().map(|row| row.map_or(f64::NAN, cell)).collect();
                    (name.to_owned(), cells.into())
                };
                let states: Vec<&str> = rows
                    .iter()
                    .map(|row| row.map_or("", |row| ["a", "b", "c"][row.state]))
                    .collect();
                let columns = [
                    numbers("faces", |row| row.faces.into()),
                    numbers("restricted", |row| row.restricted.into()),
                    numbers("x", |row| row.x),
                    numbers("z", |row| row.z),
                    numbers("arm", |row| row.arm as f64),
                    numbers("r0", |row| row.rewards[0]),
                    numbers("r1", |row| row.rewards[1]),
                    numbers("r2", |row| row.rewards[2]),
                    numbers("r3", |row| row.rewards[3]),
                    ("state".to_owned(), states.into()),
                ];
                patients.with_stage(rows.iter().map(Option::is_some).collect(), columns)
            })
    }

    pub fn map_rows(mut self, change: impl Fn(&mut Row)) -> Self {
        self.rows.iter_mut().flatten().flatten().for_each(change);
        self
    }
}
