//! Small random models, rich in self-loops, traps, ties and rewards of both signs.

use dashu_ratio::RBig;
use mdp_core::{Mdp, MdpBuilder, Method, Origin, Outcome, Precision, Reward, RowSums, Solver};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::written::solver;

/// A next state, where the two after the live ones are survival and death; a weight; and the
/// reward in tenths under each of two rewards.
pub type Edge = (usize, u64, [i64; 2]);

/// Edges by state and action.
#[derive(Debug, Clone)]
pub struct Drawn(pub Vec<Vec<Vec<Edge>>>);

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// γ in tenths.
pub fn gamma() -> impl Strategy<Value = u8> {
    prop::sample::select(vec![10, 10, 10, 10, 9, 9, 5, 3, 0])
}

/// Any strategy to force, or none. The two widest floats differ from 128 bits only in their words.
pub fn forced() -> impl Strategy<Value = Option<mdp_core::Strategy>> {
    let method = prop::sample::select(vec![Method::GaussSeidel, Method::Krylov, Method::Blocks]);
    let precision = prop::sample::select(vec![Precision::Bits53, Precision::Bits128]);
    let origin = prop::sample::select(vec![Origin::Zero, Origin::BestExit, Origin::Nearby]);
    let strategy = |(method, precision, origin)| mdp_core::Strategy {
        method,
        precision,
        origin,
    };
    prop::option::weighted(0.6, (method, precision, origin).prop_map(strategy))
}

pub fn forcing(mdp: &Mdp, gamma: u8, forced: Option<mdp_core::Strategy>) -> Solver<'_> {
    let solver = solver(mdp, f64::from(gamma) / 10.0);
    forced.into_iter().fold(solver, Solver::forcing)
}

/// Models whose rows have weights drawn from `weights`.
pub fn drawn(weights: &'static [u64]) -> impl Strategy<Value = Drawn> {
    let step = || prop::sample::select(vec![0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -10, 1]);
    let end = || prop::sample::select(vec![(10, 0), (0, -10), (10, -10), (0, 0), (-10, 10)]);
    (1..=4_usize, any::<[bool; 2]>(), [end(), end()]).prop_flat_map(
        move |(live, has_steps, ends)| {
            let edge = (prop::sample::select(weights), [step(), step()]);
            let row = prop::collection::btree_map(0..live + 2, edge, 1..=3).prop_map(move |row| {
                let pay = |next: usize, steps: [i64; 2], i: usize| match next.checked_sub(live) {
                    Some(0) => ends[i].0,
                    Some(_) => ends[i].1,
                    None => steps[i] * i64::from(has_steps[i]),
                };
                row.into_iter()
                    .map(|(next, (weight, steps))| {
                        (next, weight, [0, 1].map(|i| pay(next, steps, i)))
                    })
                    .collect()
            });
            prop::collection::vec(prop::collection::vec(row, 1..=3), live).prop_map(Drawn)
        },
    )
}

impl Drawn {
    pub fn live(&self) -> usize {
        self.0.len()
    }

    pub fn build(&self) -> (Mdp, [Reward; 2]) {
        let mut builder = MdpBuilder::with_rewards(["r0", "r1"]);
        let mut states: Vec<_> = (0..self.live())
            .map(|state| builder.state(&state.to_string()))
            .collect();
        states.push(builder.outcome("survival", Outcome::Survival));
        states.push(builder.outcome("death", Outcome::Death));
        for (state, actions) in self.0.iter().enumerate() {
            for (action, row) in actions.iter().enumerate() {
                let action = builder.action(&action.to_string());
                for &(next, weight, tenths) in row {
                    builder.rewarded_transition(
                        states[state],
                        action,
                        states[next],
                        weight as f64,
                        &tenths.map(|r| r as f64 / 10.0),
                    );
                }
            }
        }
        let mdp = builder.build(RowSums::Normalize).unwrap();
        let rewards = [0, 1]
            .map(|i| Reward::new(&mdp, |_, transition| mdp.reward_columns()[i].of(transition)));
        (mdp, rewards)
    }

    /// An action's next states, exact chances and exact rewards at `delta`.
    pub fn row(&self, state: usize, action: usize, delta: &RBig) -> Vec<(usize, RBig, RBig)> {
        let row = &self.0[state][action];
        let total = RBig::from(row.iter().map(|edge| edge.1).sum::<u64>());
        let mix = |[first, last]: [i64; 2]| {
            (RBig::from(first) + delta * RBig::from(last - first)) / RBig::from(10)
        };
        row.iter()
            .map(|&(next, weight, tenths)| (next, RBig::from(weight) / &total, mix(tenths)))
            .collect()
    }
}
