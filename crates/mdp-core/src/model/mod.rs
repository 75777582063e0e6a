//! A finite Markov decision process whose stays end in survival or death.

mod builder;
mod discount;
mod error;
mod policy;
mod restriction;
mod reward;
mod rows;
mod start;

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

pub use builder::{ActionKey, MAX_STATES, MAX_TRANSITIONS, MdpBuilder, RowSums, StateKey};
pub use discount::Discount;
pub use error::ModelError;
pub use policy::Policy;
pub(crate) use reward::ExpectedReward;
pub use reward::Reward;
pub(crate) use rows::Rows;
pub use start::Start;

use crate::Names;
use crate::real::Real;

/// A state of an [`Mdp`]. Live states are numbered from 0, and outcome states after them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

impl StateId {
    /// The state at a position in a list by state.
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The state's position in a list by state.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A live state together with an action that it offers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PairId(u32);

impl PairId {
    /// The pair's position in a list by pair.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a stay ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The patient survives.
    Survival,
    /// The patient dies.
    Death,
    /// The stay ends in neither, as a cohort's does at its last age.
    Other,
}

impl Outcome {
    /// `survival`, `death` or `end`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Survival => "survival",
            Self::Death => "death",
            Self::Other => "end",
        }
    }
}

/// One way that an action can turn out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transition {
    /// Where it leads.
    pub next: StateId,
    /// Its chance, which is positive.
    pub probability: f64,
    edge: usize,
}

/// Rewards that came with a model, one for each transition.
#[derive(Debug, Clone)]
pub struct RewardColumn {
    name: String,
    by_edge: Vec<f64>,
}

impl RewardColumn {
    fn new(name: impl Into<String>) -> Self {
        let (name, by_edge) = (name.into(), Vec::new());
        Self { name, by_edge }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The reward for a transition of the model that holds this column.
    #[inline]
    pub fn of(&self, transition: Transition) -> f64 {
        self.by_edge[transition.edge]
    }
}

/// Tells a model and its clones from every other model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Identity(u64);

impl Identity {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A checked model, made by [`MdpBuilder`].
///
/// Every live state offers an action, and every action's chances sum to 1. Actions of one state
/// with the same transitions and rewards share one stored row.
#[derive(Debug, Clone)]
pub struct Mdp {
    identity: Identity,
    state_names: Names,
    action_names: Names,
    outcomes: Vec<Outcome>,
    first_pair: Vec<u32>,
    pair_action: Vec<u32>,
    pair_choice: Vec<u32>,
    columns: Vec<RewardColumn>,
    pub(crate) rows: Rows,
}

impl Mdp {
    /// A model whose transitions are still to be stored, with the names of these reward `columns`.
    fn empty(
        state_names: Names,
        action_names: Names,
        outcomes: Vec<Outcome>,
        columns: &[RewardColumn],
    ) -> Self {
        Self {
            identity: Identity::new(),
            state_names,
            action_names,
            outcomes,
            first_pair: vec![0],
            pair_action: Vec::new(),
            pair_choice: Vec::new(),
            columns: Vec::from_iter(columns.iter().map(|it| RewardColumn::new(it.name()))),
            rows: Rows::default(),
        }
    }

    /// The number of live states.
    #[inline]
    pub fn live_count(&self) -> usize {
        self.rows.states()
    }

    /// The number of state-action pairs.
    pub fn pair_count(&self) -> usize {
        self.pair_action.len()
    }

    /// The number of transitions in memory, where a shared row counts once.
    pub fn stored_transitions(&self) -> usize {
        self.rows.next.len()
    }

    /// The live states, in the order in which they were first named.
    pub fn live_states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.live_count()).map(StateId::new)
    }

    /// The names of all states, by [`StateId::index`].
    pub fn state_names(&self) -> &Names {
        &self.state_names
    }

    /// The names of all actions.
    pub fn action_names(&self) -> &Names {
        &self.action_names
    }

    /// A state's name.
    pub fn name(&self, state: StateId) -> &str {
        &self.state_names[state.index()]
    }

    /// The state of this name, by linear search. For many names, build a [`crate::NameIndex`].
    pub fn find_state(&self, name: &str) -> Option<StateId> {
        let position = self.state_names.iter().position(|known| known == name);
        position.map(StateId::new)
    }

    /// The outcome that a state stands for, or `None` for a live state.
    #[inline]
    pub fn outcome(&self, state: StateId) -> Option<Outcome> {
        let position = state.index().checked_sub(self.live_count())?;
        Some(self.outcomes[position])
    }

    /// Whether some state stands for this outcome.
    pub fn has(&self, outcome: Outcome) -> bool {
        self.outcomes.contains(&outcome)
    }

    /// Whether being alive at a horizon counts as survival. It does in a model of a chronic disease,
    /// which has a state for death and none for survival.
    pub fn survives_the_cut(&self) -> bool {
        self.has(Outcome::Death) && !self.has(Outcome::Survival)
    }

    /// The pairs of a live state, in the order in which their actions were first named.
    #[inline]
    pub fn pairs(
        &self,
        state: StateId,
    ) -> impl ExactSizeIterator<Item = PairId> + DoubleEndedIterator + Clone + use<> {
        (self.first_pair[state.index()]..self.first_pair[state.index() + 1]).map(PairId)
    }

    /// The first of a live state's pairs for each distinct list of transitions and rewards.
    pub fn distinct_pairs(&self, state: StateId) -> impl Iterator<Item = PairId> + Clone {
        let choices = self.rows.choices(state.index());
        choices.map(move |choice| self.pair_of(state, choice))
    }

    /// The pair of a live state with the action of this name, if the state offers it.
    pub fn find_pair(&self, state: StateId, action: &str) -> Option<PairId> {
        self.pairs(state).find(|&pair| self.action(pair) == action)
    }

    /// The name of a pair's action.
    pub fn action(&self, pair: PairId) -> &str {
        &self.action_names[self.action_index(pair)]
    }

    /// The position of a pair's action in [`Mdp::action_names`].
    pub fn action_index(&self, pair: PairId) -> usize {
        self.pair_action[pair.index()] as usize
    }

    /// A pair's transitions, ordered by next state.
    #[inline]
    pub fn transitions(&self, pair: PairId) -> impl ExactSizeIterator<Item = Transition> + Clone {
        self.choice_transitions(self.choice(pair))
    }

    /// `Σ p·f(s')` over a pair's transitions, given `f` by live state. An ending counts as 0.
    #[inline]
    pub fn mean_after(&self, pair: PairId, by_state: &[f64]) -> f64 {
        let (next, chances) = self.rows.row(self.choice(pair));
        f64::weighted_sum(next, chances, |next| *by_state.get(next).unwrap_or(&0.0))
    }

    /// The rewards that came with the model.
    pub fn reward_columns(&self) -> &[RewardColumn] {
        &self.columns
    }

    /// The reward column of this name.
    pub fn reward_column(&self, name: &str) -> Option<&RewardColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    #[inline]
    pub(crate) fn choice(&self, pair: PairId) -> usize {
        self.pair_choice[pair.index()] as usize
    }

    /// The first of a state's pairs that uses a stored row.
    #[inline]
    pub(crate) fn pair_of(&self, state: StateId, choice: usize) -> PairId {
        // Rows are stored in the order of their first pairs, so the search can start that far in.
        let earlier = choice - self.rows.choices(state.index()).start;
        let mut pair = self.first_pair[state.index()] as usize + earlier;
        while self.pair_choice[pair] as usize != choice {
            pair += 1;
        }
        PairId(pair as u32)
    }

    /// A list by choice, as a list by pair.
    pub(crate) fn by_pair<T: Copy>(&self, by_choice: Vec<T>) -> Vec<T> {
        if by_choice.len() == self.pair_count() {
            return by_choice;
        }
        let choices = self.pair_choice.iter();
        choices.map(|&choice| by_choice[choice as usize]).collect()
    }

    /// Whether the state of this number stands for `outcome`.
    pub(crate) fn ends_in(&self, state: usize, outcome: Outcome) -> bool {
        self.outcome(StateId::new(state)) == Some(outcome)
    }

    #[inline]
    fn choice_transitions(
        &self,
        choice: usize,
    ) -> impl ExactSizeIterator<Item = Transition> + Clone {
        self.rows.edge_range(choice).map(|edge| Transition {
            next: StateId(self.rows.next[edge]),
            probability: self.rows.weight[edge],
            edge,
        })
    }
}
