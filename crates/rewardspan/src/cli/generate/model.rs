//! The built-in models.

use envs::{Cyclic, Dag, LifeGate, PaperDraws, Toggles};
use mdp_core::Mdp;
use serde::Serialize;

use crate::Error;

/// A built-in model and its settings.
#[derive(Debug, Clone, clap::Subcommand)]
pub enum BuiltIn {
    /// A random acyclic model, as in Shi, Lafrance and Tang
    Dag {
        /// The number of states, counting both outcomes
        #[arg(long, value_name = "N", visible_alias = "size", default_value_t = Dag::PAPER.size)]
        states: usize,
        /// The number of actions in each state
        #[arg(long, value_name = "N", default_value_t = Dag::PAPER.actions)]
        actions: usize,
        /// The chance that an action can lead to death, and likewise to survival
        #[arg(long, value_name = "P", default_value_t = Dag::PAPER.exit_chance)]
        exit_chance: f64,
        /// The seed of the random draws
        #[arg(long, value_name = "S", default_value_t = 28)]
        seed: u32,
        /// Draw as the paper's code does. With the other defaults, this gives its exact model
        #[arg(long)]
        paper: bool,
    },
    /// The LifeGate grid world, as in Shi, Lafrance and Tang
    Lifegate {
        /// Use the rules of Fatemi et al. (2021): an action that stays put, and a drift east
        #[arg(long)]
        original: bool,
        /// The cost of a move into a wall or off the map [default: 1, or 0 with --original]
        #[arg(long, value_name = "X", allow_negative_numbers = true)]
        bump_cost: Option<f64>,
        /// Enlarge each cell to K × K cells
        #[arg(long, value_name = "K", default_value_t = 1)]
        scale: usize,
    },
    /// A random model with cycles
    Cyclic {
        /// The number of live states
        #[arg(long, value_name = "N", default_value_t = 200)]
        states: usize,
        /// The number of actions in each state
        #[arg(long, value_name = "N", default_value_t = 4)]
        actions: usize,
        /// The number of live states that each action can lead to
        #[arg(long, value_name = "N", default_value_t = 8)]
        successors: usize,
        /// The chance that a step ends the stay
        #[arg(long, value_name = "P", default_value_t = 0.02)]
        exit_chance: f64,
        /// The seed of the random draws
        #[arg(long, value_name = "S", default_value_t = 1)]
        seed: u64,
    },
    /// The three-state example of Shi, Lafrance and Tang's Figure 2
    Toy,
    /// The example of their Figure 5, in which a stay need not end
    ToyWithTrap,
}

/// Which of the paper's assumptions to break in a generated model.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct GenerateOptions {
    /// Pay X for each transition between live states of a model
    #[arg(long, global = true, value_name = "X", allow_negative_numbers = true)]
    pub step_reward: Option<f64>,
    /// Let each action of a model fall with chance P into a state that is never left
    #[arg(long, global = true, value_name = "P")]
    pub trap_chance: Option<f64>,
}

/// A generated model.
#[derive(Debug, Clone, Serialize)]
pub struct Generated {
    /// The number of live states.
    pub states: usize,
    /// The number of actions.
    pub actions: usize,
    /// Where its patients are meant to start, unless any state will do.
    pub start: Option<String>,
    /// The model.
    #[serde(skip)]
    pub mdp: Mdp,
}

/// Generates a built-in model.
///
/// # Errors
/// When a setting is out of its range, or the model would pass the limits on size.
pub fn generate(model: &BuiltIn, options: &GenerateOptions) -> Result<Generated, Error> {
    let (mdp, start) = model.build()?;
    let toggles = Toggles {
        step_reward: options.step_reward.unwrap_or(0.0),
        trap_chance: options.trap_chance.unwrap_or(0.0),
    };
    let mdp = toggles.apply(mdp)?;
    Ok(Generated {
        states: mdp.live_count(),
        actions: mdp.action_names().len(),
        start,
        mdp,
    })
}

impl BuiltIn {
    fn build(&self) -> Result<(Mdp, Option<String>), envs::Error> {
        let root = Some("s0".to_owned());
        Ok(match *self {
            Self::Dag {
                states: size,
                actions,
                exit_chance,
                seed,
                paper,
            } => {
                let dag = Dag {
                    size,
                    actions,
                    exit_chance,
                };
                if paper {
                    (dag.draw(&mut PaperDraws::new(seed))?, root)
                } else {
                    (dag.generate(seed.into())?, root)
                }
            }
            Self::Lifegate {
                original,
                bump_cost,
                scale,
            } => {
                let mut gate = if original {
                    LifeGate::ORIGINAL
                } else {
                    LifeGate::PAPER
                };
                gate.bump_cost = bump_cost.unwrap_or(gate.bump_cost);
                gate.scale = scale;
                (gate.build()?, Some(gate.start().to_string()))
            }
            Self::Cyclic {
                states,
                actions,
                successors,
                exit_chance,
                seed,
            } => {
                let cyclic = Cyclic {
                    states,
                    actions,
                    successors,
                    exit_chance,
                };
                (cyclic.generate(seed)?, None)
            }
            Self::Toy => (envs::toy(), root),
            Self::ToyWithTrap => (envs::toy_with_trap(), root),
        })
    }
}
