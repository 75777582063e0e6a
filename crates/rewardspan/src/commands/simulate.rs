//! A simulated patient log from a model.

use clap::builder::RangedU64ValueParser;
use episode_logs::{Log, Simulation};
use mdp_core::Progress;

use super::load::load;
use super::{ModelInput, ModelOptions, PolicyChoice};
use crate::Error;

/// The options of [`simulate`].
#[derive(Debug, Clone, clap::Args)]
pub struct SimulateOptions {
    /// What is done: uniform, logged, or a table of state, action and probability [default: logged
    /// if the model has it, else uniform]
    #[arg(long, value_name = "POLICY")]
    pub policy: Option<PolicyChoice>,
    /// The number of stays
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    pub episodes: usize,
    /// Censor a stay that has not ended after this many actions
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    pub max_steps: usize,
    /// The same seed gives the same log
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// How to read the model, and where its patients start.
    #[command(flatten)]
    pub model: ModelOptions,
}

/// A simulated log, and how it was drawn.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Simulated {
    /// The stays.
    #[serde(skip)]
    pub log: Log,
    /// How many there are, and how they end.
    #[serde(flatten)]
    pub census: episode_logs::Census,
    /// The policy that they followed.
    pub policy: String,
    /// Where they started.
    pub start: sparse_rewards::StartSource,
}

/// Draws stays from a model under a policy.
///
/// # Errors
/// When the model or the policy is refused, or the log would be too large.
pub fn simulate(
    input: &ModelInput,
    options: &SimulateOptions,
    progress: &Progress,
) -> Result<Simulated, Error> {
    let loaded = load(input, &options.model, &[], progress)?;
    let model = &loaded.file.model;
    let usual = if model.logged.is_some() {
        PolicyChoice::Logged
    } else {
        PolicyChoice::Uniform
    };
    let choice = options.policy.as_ref().unwrap_or(&usual);
    let policy = loaded.policy(choice, &options.model, progress)?;
    let simulation = Simulation {
        stays: options.episodes,
        max_steps: options.max_steps,
        seed: options.seed,
    };
    let log = episode_logs::simulate(&model.mdp, &model.start, &policy, simulation, progress)
        .map_err(|cause| Error::log(input.name(), cause))?;
    Ok(Simulated {
        census: log.census(),
        log,
        policy: choice.name().to_owned(),
        start: model.start_source.clone(),
    })
}
