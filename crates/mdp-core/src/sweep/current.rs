//! The policy that is optimal just after the last knot, and what it is worth.

use super::line::Standing;
use crate::real::{Real, Wide};
use crate::solve::Decomposition;
use crate::values::{Need, StateValue, ValueTable};
use crate::{Mdp, Outcome, Reward, Start};

pub(super) struct Current<'a> {
    pub decomposition: &'a Decomposition<'a>,
    pub rewards: [&'a Reward; 2],
    /// Each live state's choice.
    pub policy: Vec<u32>,
    /// Its values under each reward.
    pub tables: [ValueTable; 2],
    /// Whether each choice is optimal.
    pub optimal: Vec<bool>,
    /// The highest chance of survival by optimal choices, for every state.
    pub survival: Vec<f64>,
    /// The states whose values have changed, and whose predecessors have yet to be revised.
    pub changed: Vec<usize>,
    /// The choices whose standing has changed at this knot.
    pub changes: Vec<(usize, Standing)>,
    start: &'a Start,
    /// Wide, so that a million updates do not drift.
    means: [Wide<2>; 3],
}

impl<'a> Current<'a> {
    /// Every state has yet to be [set](Current::set). `optimal` is by choice.
    pub fn new(
        mdp: &Mdp,
        decomposition: &'a Decomposition,
        rewards: [&'a Reward; 2],
        start: &'a Start,
        optimal: &[bool],
    ) -> Self {
        let states = decomposition.state_count;
        let survives = |state| f64::from(mdp.ends_in(state, Outcome::Survival));
        Self {
            decomposition,
            rewards,
            policy: vec![0; mdp.live_count()],
            tables: rewards.map(|reward| ValueTable::new(states, reward, Need::Ties)),
            optimal: optimal.to_vec(),
            survival: (0..states).map(survives).collect(),
            changed: Vec::new(),
            changes: Vec::new(),
            start,
            means: [Wide::ZERO; 3],
        }
    }

    /// Both values and the survival from the start.
    pub fn means(&self) -> [f64; 3] {
        self.means.map(Real::to_f64)
    }

    /// Records a choice's standing at this knot.
    pub fn record(&mut self, choice: usize, standing: Standing) {
        let is_optimal = standing == Standing::Optimal;
        let was_optimal = std::mem::replace(&mut self.optimal[choice], is_optimal);
        if was_optimal != is_optimal || standing == Standing::Touching {
            self.changes.push((choice, standing));
        }
    }

    /// Records a state's choice, its values under each reward, and its chance of survival.
    pub fn set(&mut self, state: usize, choice: usize, entries: [StateValue; 2], survival: f64) {
        let old = [
            self.tables[0].get(state).value,
            self.tables[1].get(state).value,
            self.survival[state],
        ];
        let new = [entries[0].value, entries[1].value, survival.clamp(0.0, 1.0)];
        for (table, entry) in self.tables.iter_mut().zip(entries) {
            table.set(state, entry);
        }
        (self.policy[state], self.survival[state]) = (choice as u32, new[2]);
        if old == new {
            return;
        }
        self.changed.push(state);
        for ((mean, old), new) in self.means.iter_mut().zip(old).zip(new) {
            *mean += (Wide::of(new) - Wide::of(old)).times(self.start.chances()[state]);
        }
    }
}
