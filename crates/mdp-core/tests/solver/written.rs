//! Models written out edge by edge.

use std::sync::LazyLock;

use mdp_core::{
    Chain, Discount, Mdp, MdpBuilder, ModelError, Outcome, Policy, Progress, Reward, RowSums,
    Solution, SolveError, Solver, Start,
};

pub const SURVIVAL: (f64, f64) = (1.0, 0.0);
pub const DEATH: (f64, f64) = (0.0, -1.0);
pub const MIXED: (f64, f64) = (1.0, -1.0);

pub struct Edges(pub MdpBuilder);

impl Edges {
    pub fn new() -> Self {
        let mut builder = MdpBuilder::with_rewards(["reward"]);
        builder.outcome("survival", Outcome::Survival);
        builder.outcome("death", Outcome::Death);
        Self(builder)
    }

    /// Edges as `state action next probability [reward]`, separated by commas.
    pub fn parse(text: &str) -> Self {
        let mut edges = Self::new();
        for edge in text.split(',') {
            let words: Vec<&str> = edge.split_whitespace().collect();
            let number = |i: usize| words.get(i).map_or(0.0, |word| word.parse().unwrap());
            edges.paid(words[0], words[1], words[2], number(3), number(4));
        }
        edges
    }

    pub fn add(&mut self, state: impl ToString, action: &str, next: impl ToString, chance: f64) {
        self.paid(state, action, next, chance, 0.0);
    }

    pub fn paid(
        &mut self,
        state: impl ToString,
        action: &str,
        next: impl ToString,
        chance: f64,
        reward: f64,
    ) {
        let (state, action) = (self.0.state(&state.to_string()), self.0.action(action));
        let next = self.0.state(&next.to_string());
        self.0
            .rewarded_transition(state, action, next, chance, &[reward]);
    }

    pub fn try_build(self) -> Result<Mdp, ModelError> {
        self.0.build(RowSums::Check)
    }

    pub fn build(self) -> Mdp {
        self.try_build().unwrap()
    }
}

pub fn model(text: &str) -> Mdp {
    Edges::parse(text).build()
}

/// The model's own rewards, plus a design's for the outcomes.
pub fn reward(mdp: &Mdp, (survival, death): (f64, f64)) -> Reward {
    Reward::new(mdp, |_, transition| match mdp.outcome(transition.next) {
        Some(Outcome::Survival) => survival,
        Some(Outcome::Death) => death,
        Some(Outcome::Other) | None => mdp.reward_columns()[0].of(transition),
    })
}

/// A report of progress that nobody reads.
pub static QUIET: LazyLock<Progress> = LazyLock::new(Progress::default);

pub fn solver(mdp: &Mdp, gamma: f64) -> Solver<'_> {
    Solver::new(mdp, Discount::new(gamma).unwrap(), &QUIET)
}

pub fn solve(mdp: &Mdp, design: (f64, f64), gamma: f64) -> Result<Solution, SolveError> {
    solver(mdp, gamma).solve(&reward(mdp, design))
}

/// The expected visits to all states together.
pub fn all_visits(mdp: &Mdp, policy: &Policy, start: &Start) -> f64 {
    let visits = Chain::new(mdp, policy, &QUIET).visits(start);
    visits.unwrap().iter().sum()
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

pub fn index(mdp: &Mdp, state: &str) -> usize {
    mdp.find_state(state).unwrap().index()
}

pub fn optimal_actions<'a>(mdp: &'a Mdp, solution: &Solution, state: &str) -> Vec<&'a str> {
    let pairs = mdp.pairs(mdp.find_state(state).unwrap());
    pairs
        .filter(|pair| solution.optimal[pair.index()])
        .map(|pair| mdp.action(pair))
        .collect()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-10 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

/// The value is within its bound, and that is tight.
#[track_caller]
pub fn assert_value(mdp: &Mdp, solution: &Solution, state: &str, expected: f64) {
    let (found, bound) = (solution.values[index(mdp, state)], solution.error_bound);
    assert!((found - expected).abs() <= bound, "{found} ± {bound}");
    assert_tight(bound, &solution.values);
}

/// The bound is within 1e-9 of the values' scale.
#[track_caller]
pub fn assert_tight(bound: f64, values: &[f64]) {
    let scale = values.iter().map(|value| value.abs()).fold(1.0, f64::max);
    assert!(bound <= 1e-9 * scale, "the bound {bound} is too loose");
}

/// Haddad and Monmege's chain: from `s`, a run of `length` coin flips leads to survival with the
/// chance that the action gives, and else to death. Any tail returns to `s`.
pub fn reset_chain(length: usize, actions: &[(&str, f64)]) -> Edges {
    let mut edges = Edges::new();
    for &(action, up) in actions {
        edges.add("s", action, "u1", up);
        edges.add("s", action, "d1", 1.0 - up);
    }
    for (side, outcome) in [("u", "survival"), ("d", "death")] {
        for i in 1..length {
            let next = if i + 1 == length {
                outcome.into()
            } else {
                format!("{side}{}", i + 1)
            };
            edges.add(format!("{side}{i}"), "go", next, 0.5);
            edges.add(format!("{side}{i}"), "go", "s", 0.5);
        }
    }
    edges
}
