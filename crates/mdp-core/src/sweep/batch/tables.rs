//! What every run of batches reads from the model.

use std::array::from_fn;

use crate::model::{ExpectedReward, Rows};
use crate::sweep::walk::Course;

/// A batch's residuals are about 1e-14 for each move. Over more moves in one component, they would add up
/// to more than a certificate accepts.
const MOST_MOVES: f64 = 1e4;

pub(in crate::sweep) struct Tables {
    pub moves: Moves,
    /// By choice.
    pub rewards: Vec<[ExpectedReward; 2]>,
    /// A bound on the expected number of discounted moves, from any state and under any policy.
    pub most_moves: f64,
}

impl Tables {
    /// Returns `None` if some policy stays in a component for too long.
    pub fn new(course: &Course) -> Option<Self> {
        let (decomposition, rewards) = (course.decomposition, course.rewards);
        let (rows, components) = (decomposition.rows, &decomposition.components);
        let within = |number: usize| match components.members(number) {
            [_] => Some(1.0),
            _ => (decomposition.system(number)).most_moves(MOST_MOVES, decomposition.progress),
        };
        let by_component = (0..components.count()).map(within).collect::<Option<_>>()?;
        let pays = |choice| rewards.map(|reward| reward.of(rows, choice));
        Some(Self {
            moves: Moves::new(rows),
            rewards: (0..rows.choice_count()).map(pays).collect(),
            most_moves: decomposition.longest_path(by_component),
        })
    }
}

/// A model's transitions between different live states.
pub(in crate::sweep) struct Moves {
    pub rows: Rows,
    /// Each choice's chance of leaving its state.
    leaves: Vec<f64>,
}

impl Moves {
    fn new(model: &Rows) -> Self {
        let (states, choices) = (model.states(), model.choice_count());
        let mut rows = Rows::with_capacity(states, choices, model.next.len());
        let mut leaves = Vec::with_capacity(choices);
        for state in 0..states {
            for choice in model.choices(state) {
                let away = model.edges(choice).filter(|&(next, _)| next != state);
                leaves.push(away.clone().map(|(_, chance)| chance).sum());
                away.filter(|&(next, _)| next < states)
                    .for_each(|(next, chance)| rows.push_edge(next, chance));
                rows.end_choice();
            }
            rows.end_state();
        }
        Self { rows, leaves }
    }

    /// Only some choices, numbered in the order given, so that a pass reads them in one run.
    pub fn of(&self, choices: &[u32]) -> Self {
        Self {
            rows: self.rows.chain(choices),
            leaves: choices.iter().map(|&it| self.leaves[it as usize]).collect(),
        }
    }

    /// The chance that a choice leaves its state or is discounted away.
    #[inline(always)]
    pub fn total(&self, choice: usize, gamma: f64) -> f64 {
        (1.0 - gamma) + gamma * self.leaves[choice]
    }

    /// The expected steps of a choice for each move. A state that is never left keeps its value, whatever
    /// changes elsewhere, so it has 0.
    #[inline(always)]
    pub fn visits(&self, choice: usize, gamma: f64) -> f64 {
        let total = self.total(choice, gamma);
        if total > 0.0 { total.recip() } else { 0.0 }
    }

    /// `Σ p·x` over the moves of a choice.
    #[inline(always)]
    pub fn onward<const N: usize>(&self, choice: usize, x: &[[f64; N]]) -> [f64; N] {
        let mut sum = [0.0; N];
        for (next, chance) in self.rows.edges(choice) {
            let x = &x[next];
            (0..N).for_each(|lane| sum[lane] += chance * x[lane]);
        }
        sum
    }

    /// The row of `I − γ·P` for a choice of `state`, times `x`.
    #[inline(always)]
    pub fn applied<const N: usize>(
        &self,
        (state, choice): (usize, usize),
        gamma: f64,
        x: &[[f64; N]],
    ) -> [f64; N] {
        let (total, here, onward) = (self.total(choice, gamma), x[state], self.onward(choice, x));
        from_fn(|lane| total * here[lane] - gamma * onward[lane])
    }
}
