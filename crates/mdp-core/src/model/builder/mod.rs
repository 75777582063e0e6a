//! Named transitions in any order, checked and lowered to an [`Mdp`].

mod lowering;
mod roles;
mod row;

use std::ops::Range;

use super::{Mdp, ModelError, Outcome, RewardColumn};
use crate::{NameIndex, Names};

/// The most states that a model may have.
pub const MAX_STATES: usize = 20_000_000;
/// The most transitions that a model may have.
pub const MAX_TRANSITIONS: usize = 200_000_000;

/// What to do with probabilities that do not sum to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum RowSums {
    /// Rescale a sum within 1e-6 of 1, and refuse any other.
    #[default]
    Check,
    /// Rescale any positive sum.
    Normalize,
}

impl RowSums {
    /// Whether chances with this sum are accepted.
    pub fn accepts(self, sum: f64) -> bool {
        match self {
            // The margin lets in 3 × 0.333333, which rounding puts just outside.
            Self::Check => (sum - 1.0).abs() <= 1.000_001e-6,
            Self::Normalize => sum > 0.0 && sum.is_finite(),
        }
    }
}

/// A state of one [`MdpBuilder`]. The built model numbers its states afresh.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateKey(u32);

/// An action of one [`MdpBuilder`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ActionKey(u32);

/// Consecutive transitions of one state and action.
#[derive(Debug, Clone)]
struct Run {
    state: u32,
    action: u32,
    positions: Range<u32>,
}

#[inline]
fn extend_runs(
    runs: &mut Vec<Run>,
    (StateKey(state), ActionKey(action)): (StateKey, ActionKey),
    position: usize,
) {
    let position = position as u32;
    match runs.last_mut() {
        Some(run) if (run.state, run.action) == (state, action) => run.positions.end += 1,
        _ => runs.push(Run {
            state,
            action,
            positions: position..position + 1,
        }),
    }
}

/// Collects a model's transitions.
///
/// Transitions that leave an outcome are ignored, and so are those with probability 0. So is a
/// bookkeeping state: one that an outcome leads to, that no live state leads to, and that leads
/// only to itself.
#[derive(Debug, Clone, Default)]
pub struct MdpBuilder {
    states: NameIndex,
    actions: NameIndex,
    outcomes: Vec<(StateKey, Outcome)>,
    runs: Vec<Run>,
    next: Vec<u32>,
    probability: Vec<f64>,
    columns: Vec<RewardColumn>,
}

impl MdpBuilder {
    /// A builder for a model without rewards of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// A builder for a model with these reward columns.
    pub fn with_rewards(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            columns: columns.into_iter().map(RewardColumn::new).collect(),
            ..Self::default()
        }
    }

    /// Takes over states that a reader has numbered already. Returns their keys, by number.
    ///
    /// # Panics
    /// When the builder has a state already.
    pub fn adopt_states(&mut self, states: NameIndex) -> Vec<StateKey> {
        assert!(self.state_names().is_empty(), "states are adopted first");
        self.states = states;
        (0..self.state_names().len() as u32).map(StateKey).collect()
    }

    /// Takes over a reader's transitions, column by column, without copying their numbers. `rewards` has
    /// a list for each reward column.
    ///
    /// # Panics
    /// When the builder has a transition already, or the lists do not match.
    pub fn adopt_transitions(
        &mut self,
        pairs: impl Iterator<Item = (StateKey, ActionKey)> + Send,
        next: impl Iterator<Item = StateKey> + Send,
        probability: Vec<f64>,
        rewards: Vec<Vec<f64>>,
    ) {
        assert!(self.next.is_empty(), "transitions are adopted first");
        assert_eq!(
            rewards.len(),
            self.columns.len(),
            "one list for each reward column"
        );
        let runs = &mut self.runs;
        let add_runs = || {
            pairs.fold(0, |position, pair| {
                extend_runs(runs, pair, position);
                position + 1
            })
        };
        let count;
        (count, self.next) = rayon::join(add_runs, || next.map(|StateKey(next)| next).collect());
        let fits = |list: &Vec<f64>| list.len() == count;
        assert!(
            self.next.len() == count && fits(&probability) && rewards.iter().all(fits),
            "lists of one length"
        );
        self.probability = probability;
        for (column, rewards) in self.columns.iter_mut().zip(rewards) {
            column.by_edge = rewards;
        }
    }

    /// The state of this name, which is added if it is new.
    pub fn state(&mut self, name: &str) -> StateKey {
        StateKey(self.states.number(name))
    }

    /// The action of this name, which is added if it is new.
    pub fn action(&mut self, name: &str) -> ActionKey {
        ActionKey(self.actions.number(name))
    }

    /// The names of the states so far.
    pub fn state_names(&self) -> &Names {
        self.states.names()
    }

    /// The names of the actions so far.
    pub fn action_names(&self) -> &Names {
        self.actions.names()
    }

    /// The state of this name, marked as an outcome. It may be marked before or after its use.
    pub fn outcome(&mut self, name: &str, outcome: Outcome) -> StateKey {
        let state = self.state(name);
        self.outcomes.push((state, outcome));
        state
    }

    /// Adds a transition with no reward.
    pub fn transition(
        &mut self,
        state: StateKey,
        action: ActionKey,
        next: StateKey,
        probability: f64,
    ) {
        self.rewarded_transition(state, action, next, probability, &[]);
    }

    /// Adds a transition with its reward in each column. Columns past the end of `rewards` get 0.
    #[inline]
    pub fn rewarded_transition(
        &mut self,
        state: StateKey,
        action: ActionKey,
        next: StateKey,
        probability: f64,
        rewards: &[f64],
    ) {
        extend_runs(&mut self.runs, (state, action), self.next.len());
        self.next.push(next.0);
        self.probability.push(probability);
        for (i, column) in self.columns.iter_mut().enumerate() {
            column.by_edge.push(rewards.get(i).copied().unwrap_or(0.0));
        }
    }

    fn check_size(&self) -> Result<(), ModelError> {
        let sizes = [
            ("states", self.state_names().len(), MAX_STATES),
            ("transitions", self.next.len(), MAX_TRANSITIONS),
        ];
        match sizes.into_iter().find(|(_, size, limit)| size > limit) {
            Some((what, _, limit)) => Err(ModelError::TooLarge { what, limit }),
            None => Ok(()),
        }
    }

    /// Checks the transitions and builds the model.
    ///
    /// # Errors
    /// On a probability or reward that is not usable, a repeated transition, a row whose sum
    /// `sums` refuses, a next state that has no actions and is not an outcome, a state with two
    /// outcomes, no live state, or a size past the limits.
    pub fn build(self, sums: RowSums) -> Result<Mdp, ModelError> {
        self.lower(sums, &mut Err)
    }

    /// As [`MdpBuilder::build`], but hands the fault of each wrong row to `report` and goes on, so
    /// that a reader can show several. There is no model if any row was wrong.
    ///
    /// # Errors
    /// On a fault that belongs to no one row.
    pub fn build_reporting(
        self,
        sums: RowSums,
        mut report: impl FnMut(ModelError),
    ) -> Result<Option<Mdp>, ModelError> {
        let mut is_sound = true;
        let mdp = self.lower(sums, &mut |fault| {
            is_sound = false;
            report(fault);
            Ok(())
        })?;
        Ok(is_sound.then_some(mdp))
    }
}
