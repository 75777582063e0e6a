//! What a model's file cannot say about itself.

use mdp_core::RowSums;

/// Which names stand for survival and for death.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct OutcomeOptions {
    /// A state, or a log's outcome code, that means survival; may repeat [default: survival]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub survival: Vec<String>,
    /// A state, or a log's outcome code, that means death; may repeat [default: death]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub death: Vec<String>,
}

/// How to read a model.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct ReadOptions {
    /// The outcome states.
    #[command(flatten)]
    pub outcomes: OutcomeOptions,
    /// Rescale probabilities that do not sum to 1
    #[arg(long)]
    pub normalize: bool,
    /// The order of the transition array's axes, where its shape does not tell
    #[arg(long, value_name = "ORDER")]
    pub layout: Option<ArrayLayout>,
    /// When an array of rewards by state pays
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    pub state_reward: StateReward,
    /// What an array of rewards by state and action is
    #[arg(long, value_name = "KIND", value_enum, default_value_t)]
    pub pair_reward: PairReward,
}

impl ReadOptions {
    /// Whether a flag that only arrays can obey has been set.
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ArrayLayout {
    /// State × action × next state
    StateActionState,
    /// Action × state × next state, as in pymdptoolbox
    ActionStateState,
}

/// When a reward by state is paid.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum StateReward {
    /// On entering the state
    #[default]
    Entering,
    /// On leaving it; an outcome, which nobody leaves, still pays on entering
    Leaving,
}

/// What a reward by state and action stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PairReward {
    /// The whole reward, outcomes included, so it defines only the design `own`
    #[default]
    Own,
    /// A step reward, kept in every design
    Step,
}
