//! Small seeded models that are rich in ties and traps, and every policy of one, solved by elimination.

use mdp_core::{Discount, Mdp, MdpBuilder, Outcome, PairId, RowSums, Start, StateId, Transition};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use sparse_rewards::{Model, Settings};

/// `PROPTEST_CASES` runs more of the same.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

pub fn at(gamma: f64) -> Settings {
    Settings {
        discount: Discount::new(gamma).unwrap(),
        ..Settings::default()
    }
}

pub struct Drawn {
    pub model: Model,
    /// The rewards as a user names them. Every other one is a negated column.
    pub names: Vec<String>,
    /// The unit of each.
    pub units: Vec<f64>,
    pub random: Pcg64,
}

impl Drawn {
    /// Chances are quarters and rewards are small whole numbers of a unit, so that many things tie. Only
    /// endings pay more than 0, so that each reward alone has a finite value where some policy ends.
    pub fn new(seed: u64, rewards: usize, most_states: usize) -> Self {
        let mut random = Pcg64::seed_from_u64(seed);
        let columns = Vec::from_iter((0..rewards).map(|k| format!("r{k}")));
        let units =
            Vec::from_iter((0..rewards).map(|_| [1.0, 1e-4, 0.3, 1e6][random.random_range(0..4)]));
        let mut builder = MdpBuilder::with_rewards(&columns);
        let count = random.random_range(1..=most_states);
        let mut states = Vec::from_iter((0..count).map(|i| builder.state(&format!("s{i}"))));
        states.extend(
            [Outcome::Survival, Outcome::Death, Outcome::Other]
                .map(|it| builder.outcome(it.name(), it)),
        );
        for state in 0..count {
            for action in 0..random.random_range(2..=3) {
                let (action, mut quarters) = (
                    builder.action(&format!("a{action}")),
                    vec![0.0; states.len()],
                );
                match random.random_range(0..6) {
                    0 => quarters[state] = 4.0,
                    1 => quarters[random.random_range(0..states.len())] = 4.0,
                    _ => (0..4).for_each(|_| quarters[random.random_range(0..states.len())] += 1.0),
                }
                for (next, quarters) in quarters.into_iter().enumerate() {
                    let pay = |k: usize| {
                        let amount = if next < count {
                            random.random_range(-2..=2).min(0)
                        } else {
                            random.random_range(-1..=3)
                        };
                        f64::from(amount) * units[k] * if k.is_multiple_of(2) { -1.0 } else { 1.0 }
                    };
                    let paid = Vec::from_iter((0..rewards).map(pay));
                    builder.rewarded_transition(
                        states[state],
                        action,
                        states[next],
                        quarters / 4.0,
                        &paid,
                    );
                }
            }
        }
        let mut model = Model::new(builder.build(RowSums::Check).unwrap());
        if random.random_bool(0.5) {
            model.start = Start::at(&model.mdp, StateId::new(0)).unwrap();
        }
        let names = (0..rewards)
            .map(|k: usize| format!("{}r{k}", if k.is_multiple_of(2) { "-" } else { "" }));
        Self {
            model,
            names: names.collect(),
            units,
            random,
        }
    }

    pub fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    /// A total with its column's sign, as a number of units of the reward that is maximised.
    pub fn in_units(&self, k: usize, total: f64) -> f64 {
        total / self.units[k] * if k.is_multiple_of(2) { -1.0 } else { 1.0 }
    }

    pub fn point(&self, totals: &sparse_rewards::Totals) -> Vec<f64> {
        (0..self.units.len())
            .map(|k| self.in_units(k, totals.of(k)))
            .collect()
    }

    pub fn pay(&self, k: usize, transition: Transition) -> f64 {
        self.in_units(k, self.model.mdp.reward_columns()[k].of(transition))
    }

    /// A policy's totals in units, if they are finite in every state.
    pub fn totals(&self, policy: &[PairId], gamma: f64) -> Option<Vec<f64>> {
        let total = |k| {
            Some(
                self.model
                    .start
                    .mean(&values(&self.model.mdp, policy, gamma, |it| {
                        self.pay(k, it)
                    })?),
            )
        };
        (0..self.units.len()).map(total).collect()
    }

    /// The distinct totals of all policies.
    pub fn points(&self, gamma: f64) -> Vec<Vec<f64>> {
        let mut points: Vec<Vec<f64>> = Vec::new();
        for point in policies(&self.model.mdp)
            .iter()
            .filter_map(|it| self.totals(it, gamma))
        {
            if !points.iter().any(|known| is_near(known, &point)) {
                points.push(point);
            }
        }
        points
    }
}

pub fn is_near(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-9)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn best(points: &[Vec<f64>], weights: &[f64]) -> f64 {
    points
        .iter()
        .map(|it| dot(it, weights))
        .fold(f64::NEG_INFINITY, f64::max)
}

pub fn policies(mdp: &Mdp) -> Vec<Vec<PairId>> {
    mdp.live_states().fold(vec![Vec::new()], |heads, state| {
        let extend = |head: &Vec<PairId>| {
            Vec::from_iter(mdp.pairs(state).map(|pair| [&head[..], &[pair]].concat()))
        };
        heads.iter().flat_map(extend).collect()
    })
}

/// A policy's values, or `None` if it stays forever among rewards at γ = 1.
pub fn values(
    mdp: &Mdp,
    policy: &[PairId],
    gamma: f64,
    pay: impl Fn(Transition) -> f64,
) -> Option<Vec<f64>> {
    let count = policy.len();
    let mut can_be_paid = vec![false; count];
    for state in (0..count).cycle().take(count * count) {
        let leads_to_pay =
            |it: Transition| pay(it) != 0.0 || can_be_paid.get(it.next.index()) == Some(&true);
        can_be_paid[state] = mdp.transitions(policy[state]).any(leads_to_pay);
    }
    let row = |state: usize| {
        let mut row = Vec::from_iter((0..=count).map(|i| f64::from(i == state)));
        for transition in mdp
            .transitions(policy[state])
            .filter(|_| can_be_paid[state])
        {
            row[count] += transition.probability * pay(transition);
            if transition.next.index() < count {
                row[transition.next.index()] -= gamma * transition.probability;
            }
        }
        row
    };
    solve((0..count).map(row).collect())
}

/// Gauss-Jordan elimination on rows that end with their right-hand side, unless they are singular.
pub fn solve(mut rows: Vec<Vec<f64>>) -> Option<Vec<f64>> {
    let count = rows.len();
    for i in 0..count {
        let largest = (i..count).max_by(|&a, &b| rows[a][i].abs().total_cmp(&rows[b][i].abs()))?;
        rows.swap(i, largest);
        let pivot = rows[i].clone();
        if pivot[i].abs() < 1e-12 {
            return None;
        }
        for (_, row) in rows.iter_mut().enumerate().filter(|&(j, _)| j != i) {
            let factor = row[i] / pivot[i];
            row.iter_mut()
                .zip(&pivot)
                .for_each(|(entry, own)| *entry -= factor * own);
        }
    }
    Some((0..count).map(|i| rows[i][count] / rows[i][i]).collect())
}
