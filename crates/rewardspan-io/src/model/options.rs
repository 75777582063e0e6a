//! What a model's file cannot say about itself.

use mdp_core::RowSums;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which names stand for survival and for death.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OutcomeOptions {
    /// A state, or a log's outcome code, that means survival. May repeat, or list numbers as in
    /// 3,7-9 [default: survival]
    #[schemars(title = "NAME")]
    pub survival: Vec<String>,
    /// A state, or a log's outcome code, that means death. May repeat, or list numbers as in 3,7-9
    /// [default: death]
    #[schemars(title = "NAME")]
    pub death: Vec<String>,
}

/// How to read a model.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The outcome states.
    pub outcomes: OutcomeOptions,
    /// A state where a stay ends in neither survival nor death. May repeat, or list numbers as in
    /// 3,7-9
    #[schemars(title = "NAME")]
    pub end: Vec<String>,
    /// Whether the model may have no ending at all, because nothing that is asked of it needs one.
    #[serde(skip)]
    pub may_never_end: bool,
    /// Rescale probabilities that do not sum to 1
    pub normalize: bool,
    /// The order of the transition array's axes, where its shape does not tell
    #[schemars(title = "ORDER")]
    pub layout: Option<ArrayLayout>,
    /// When an array of rewards by state pays
    #[schemars(title = "WHEN")]
    pub state_reward: StateReward,
    /// What an array of rewards by state and action is
    #[schemars(title = "KIND")]
    pub pair_reward: PairReward,
    /// What to do with rewards on an outcome state's own rows [default: refuse them where they are
    /// its only reward]
    #[schemars(title = "HOW")]
    pub outcome_rewards: Option<OutcomeRewards>,
}

impl ReadOptions {
    /// Whether an option that only arrays can obey has been set.
    pub fn describe_arrays(&self) -> bool {
        self.layout.is_some()
            || self.state_reward != StateReward::default()
            || self.pair_reward != PairReward::default()
    }

    /// What to do with probabilities that do not sum to 1.
    pub fn sums(&self) -> RowSums {
        if self.normalize {
            RowSums::Normalize
        } else {
            RowSums::Check
        }
    }
}

/// The order of a transition array's axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ArrayLayout {
    /// State × action × next state
    StateActionState,
    /// Action × state × next state, as in pymdptoolbox
    ActionStateState,
    /// State × next state × action, as in the MDP toolbox for R and MATLAB
    StateStateAction,
}

impl ArrayLayout {
    pub(super) const ALL: [Self; 3] = [
        Self::StateActionState,
        Self::ActionStateState,
        Self::StateStateAction,
    ];

    /// The axes of the state, the action and the next state.
    pub(super) fn axes(self) -> [usize; 3] {
        match self {
            Self::StateActionState => [0, 1, 2],
            Self::ActionStateState => [1, 0, 2],
            Self::StateStateAction => [0, 2, 1],
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::StateActionState => "state-action-state",
            Self::ActionStateState => "action-state-state",
            Self::StateStateAction => "state-state-action",
        }
    }
}

/// When a reward by state is paid.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StateReward {
    /// On entering the state
    #[default]
    Entering,
    /// On leaving it; an outcome, which nobody leaves, still pays on entering
    Leaving,
}

/// What a reward by state and action stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PairReward {
    /// The whole reward, outcomes included, so it defines only the design `own`
    #[default]
    Own,
    /// A step reward, kept in every design
    Step,
}

/// What becomes of the rewards on an outcome's own rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OutcomeRewards {
    /// Pay them once, on entering the outcome
    Once,
    /// Leave them out
    Ignore,
}
