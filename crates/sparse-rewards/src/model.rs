//! A model with everything that came with it.

use mdp_core::{Mdp, Policy, RewardColumn, Start};
use serde::Serialize;

/// The name of the reward column that the designs build on.
pub const REWARD_COLUMN: &str = "reward";

/// The name of the action that stands for what clinicians did in a state.
pub const LOGGED_ACTION: &str = "logged";

/// Where a start distribution came from, so that a report can say so.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StartSource {
    /// Nothing was given, so every live state is equally likely.
    Uniform,
    /// The model's own distribution, or the first states of a log.
    Model,
    /// The user named this state.
    State(String),
    /// The user gave a distribution.
    Given,
}

/// How a model's own reward enters the designs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum OwnReward {
    /// It was given for each transition. Every design keeps what it pays between live states, and
    /// if it pays for an outcome too, it defines the design `own`.
    #[default]
    ByTransition,
    /// It was given by state and action, and may hide what it pays for an outcome. It defines the
    /// design `own`, and stays out of the others.
    Whole,
    /// It is paid for taking an action, wherever that leads. Every design keeps all of it.
    Step,
}

/// What an audit or a sweep examines.
#[derive(Debug, Clone)]
pub struct Model {
    /// The transitions. Its column [`REWARD_COLUMN`], if any, is the model's own reward.
    pub mdp: Mdp,
    /// Where patients start.
    pub start: Start,
    /// Where `start` came from.
    pub start_source: StartSource,
    /// What clinicians did, if the model records it.
    pub logged: Option<Policy>,
    /// What the model's own reward, if it has one, stands for.
    pub own_kind: OwnReward,
}

impl Model {
    /// A model whose patients start in every live state equally often.
    pub fn new(mdp: Mdp) -> Self {
        Self {
            start: Start::uniform(&mdp),
            start_source: StartSource::Uniform,
            logged: None,
            own_kind: OwnReward::default(),
            mdp,
        }
    }

    /// The model's own reward, if it has one.
    pub(crate) fn own_reward(&self) -> Option<&RewardColumn> {
        self.mdp.reward_column(REWARD_COLUMN)
    }
}
