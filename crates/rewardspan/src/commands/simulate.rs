//! A simulated patient log from a model.

use episode_logs::{Log, Simulation};
use mdp_core::Progress;
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::Deserialize;

use super::input::{ModelInput, ModelOptions};
use super::load::load;
use super::log::Needs;
use super::policy::PolicyChoice;
use crate::Error;
use crate::options::{InputFile, Options};

/// The options of [`simulate`].
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SimulateOptions {
    /// What is done: uniform, logged, or a table of state, action and probability [default: logged
    /// if the model has it, else uniform]
    #[schemars(title = "POLICY")]
    pub policy: Option<InputFile>,
    /// The number of stays
    #[schemars(title = "N", range(min = 1))]
    pub episodes: usize,
    /// Censor a stay that has not ended after this many actions
    #[schemars(title = "N", range(min = 1))]
    pub max_steps: usize,
    /// The same seed gives the same log
    #[schemars(title = "S")]
    pub seed: u64,
    /// How to read the model, and where its patients start.
    pub model: ModelOptions,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self {
            policy: None,
            episodes: 1000,
            max_steps: 1000,
            seed: 0,
            model: ModelOptions::default(),
        }
    }
}

impl Options for SimulateOptions {
    fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        let mut files = self.model.files();
        files.push(("policy", &mut self.policy));
        files
    }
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
    if !options.model.read.end.is_empty() {
        return Err(Error::options(message!(
            "a log's stays end in survival or death, so name each ending with {} or {}, and leave out {}",
            Remedy::option("survival"),
            Remedy::option("death"),
            Remedy::option("end")
        )));
    }
    let loaded = load(
        input,
        &options.model,
        Needs {
            seed: options.seed,
            has_policy: options.policy.is_some(),
            ..Needs::default()
        },
        progress,
    )?;
    let model = &loaded.file.model;
    let usual = if model.logged.is_some() {
        PolicyChoice::Logged
    } else {
        PolicyChoice::Uniform
    };
    let choice = (options.policy.as_ref()).map_or(Ok(usual), PolicyChoice::open)?;
    let policy = loaded.policy(&choice, &options.model, progress)?;
    let simulation = Simulation {
        stays: options.episodes,
        max_steps: options.max_steps,
        seed: options.seed,
    };
    let log = episode_logs::simulate(
        model.every_action(),
        &model.start,
        &policy,
        simulation,
        progress,
    )
    .map_err(|cause| Error::log(input.name(), cause, &options.model.log.columns))?;
    Ok(Simulated {
        census: log.census(),
        log,
        policy: choice.name().to_owned(),
        start: model.start_source.clone(),
    })
}
