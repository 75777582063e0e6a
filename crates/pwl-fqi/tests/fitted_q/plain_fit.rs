//! The oracle: ordinary fitted-Q iteration at one δ, by elimination on the normal equations.

use crate::plain_logistic::{firth, multinomial};
use crate::random_trial::{Kind, RandomTrial, Row, STATES};

/// Q by stage, patient and arm. It has no value where the arm is closed or cannot be estimated.
pub fn plain_fit(trial: &RandomTrial, delta: f64) -> Vec<Vec<Vec<Option<f64>>>> {
    let mut future = vec![0.0; trial.rows[0].len()];
    let mut q = Vec::new();
    for (rows, &kind) in trial.rows.iter().zip(&trial.kinds).rev() {
        let shares = trial.shares(delta);
        let reward = |row: &Row| {
            shares
                .iter()
                .zip(row.rewards)
                .map(|(share, r)| share * r)
                .sum::<f64>()
        };
        let treated = rows
            .iter()
            .zip(&future)
            .filter_map(|(row, future)| Some((row.filter(|row| row.faces)?, *future)));
        let (treated, futures): (Vec<Row>, Vec<f64>) = treated.unzip();
        let z = Vec::from_iter(
            treated
                .iter()
                .map(|row| design(kind, trial.arms, row, row.arm)),
        );
        let is_logistic = |k: usize| q.is_empty() && trial.logistic[k];
        let log_odds = [0, 1, 2, 3].map(|k| {
            is_logistic(k).then(|| {
                firth(
                    &z,
                    &Vec::from_iter(treated.iter().map(|row| row.rewards[k])),
                )
            })
        });
        let weighted = |(i, weight): (usize, f64)| {
            let linear = (0..shares.len())
                .filter(|&k| !is_logistic(k))
                .map(|k| shares[k] * treated[i].rewards[k]);
            let root = weight.sqrt();
            (
                z[i].iter().map(|z| root * z).collect(),
                root * (linear.sum::<f64>() + futures[i]),
            )
        };
        let regression = Regression::new(&Vec::from_iter(
            weights(trial, &treated)
                .into_iter()
                .enumerate()
                .map(weighted),
        ));
        let predict = |z: Vec<f64>| {
            let odds = |beta: &Vec<f64>| {
                beta.iter()
                    .zip(&z)
                    .map(|(beta, z)| beta * z)
                    .sum::<f64>()
                    .exp()
            };
            let chances = (0..shares.len())
                .filter_map(|k| Some(shares[k] / (1.0 + 1.0 / odds(log_odds[k].as_ref()?))));
            Some(chances.sum::<f64>() + regression.predict(z)?)
        };
        let values = |row: &Option<Row>| -> Vec<Option<f64>> {
            let open = |arm| row.filter(|row| row.faces && is_open(row, arm));
            (0..trial.arms)
                .map(|arm| predict(design(kind, trial.arms, &open(arm)?, arm)))
                .collect()
        };
        let stage: Vec<_> = rows.iter().map(values).collect();
        for ((row, future), values) in rows.iter().zip(&mut future).zip(&stage) {
            let best = values.iter().flatten().copied().fold(f64::MIN, f64::max);
            match row {
                Some(row) if !row.faces => *future += reward(row),
                Some(row) if trial.observational => {
                    *future += reward(row) + best - values[row.arm].unwrap()
                }
                Some(_) => *future = best,
                None => {}
            }
        }
        q.insert(0, stage);
    }
    q
}

fn is_open(row: &Row, arm: usize) -> bool {
    !(row.restricted && arm == 0)
}

/// 1, or for observational data `(1/p_a) / Σ_k (1/p_k)`.
fn weights(trial: &RandomTrial, treated: &[Row]) -> Vec<f64> {
    if !trial.observational {
        return vec![1.0; treated.len()];
    }
    let (x, arms): (Vec<_>, Vec<_>) = treated
        .iter()
        .map(|row| (vec![1.0, row.x, row.z], row.arm))
        .unzip();
    let chances = multinomial(&x, &arms, trial.arms, |i, arm| is_open(&treated[i], arm));
    let weight = |(p, &arm): (&Vec<f64>, &usize)| {
        1.0 / p[arm] / p.iter().filter(|&&p| p > 0.0).map(|p| 1.0 / p).sum::<f64>()
    };
    chances.iter().zip(&arms).map(weight).collect()
}

fn design(kind: Kind, arms: usize, row: &Row, arm: usize) -> Vec<f64> {
    let state: Vec<f64> = (0..STATES)
        .map(|state| f64::from(state == row.state))
        .collect();
    let (own, shared) = match kind {
        Kind::PerArm => ([&state[..], &[row.x, row.z]].concat(), vec![]),
        Kind::Shared => (vec![1.0, row.x], [&state[..], &[row.z]].concat()),
        Kind::Discrete => (state, vec![]),
    };
    let in_arm = |other: usize| own.iter().map(move |value| value * f64::from(other == arm));
    (0..arms).flat_map(in_arm).chain(shared).collect()
}

/// `[ZᵀZ | Zᵀy]` in reduced row echelon form, with each row's pivot.
struct Regression(Vec<(usize, Vec<f64>)>);

impl Regression {
    fn new(data: &[(Vec<f64>, f64)]) -> Self {
        let width = data[0].0.len();
        let entry =
            |j: usize, k: usize| data.iter().map(|(z, y)| z[j] * z.get(k).unwrap_or(y)).sum();
        let mut rest: Vec<(usize, Vec<f64>)> = (0..width)
            .map(|j| (j, (0..=width).map(|k| entry(j, k)).collect()))
            .collect();
        let mut done: Vec<(usize, Vec<f64>)> = Vec::new();
        loop {
            rest.sort_by(|(j, a), (k, b)| a[*j].total_cmp(&b[*k]));
            let Some((pivot, row)) = rest.pop().filter(|(j, row)| row[*j] > 1e-11) else {
                return Self(done);
            };
            let row: Vec<f64> = row.iter().map(|value| value / row[pivot]).collect();
            for (_, other) in rest.iter_mut().chain(&mut done) {
                subtract(other, pivot, &row);
            }
            done.push((pivot, row));
        }
    }

    /// A row is estimable if it is a combination of the equations, and its value then follows.
    fn predict(&self, mut z: Vec<f64>) -> Option<f64> {
        z.push(0.0);
        self.0
            .iter()
            .for_each(|(pivot, row)| subtract(&mut z, *pivot, row));
        let value = -z.pop()?;
        z.iter().all(|left| left.abs() < 1e-7).then_some(value)
    }
}

fn subtract(from: &mut [f64], pivot: usize, row: &[f64]) {
    let factor = from[pivot];
    from.iter_mut()
        .zip(row)
        .for_each(|(from, value)| *from -= factor * value);
}
