//! The policies of a log's audit or sweep, as they are stored.

use episode_logs::{LearnedPolicy, Resampling, Validation};
use mdp_core::{Discount, PairId, Progress};
use rewardspan_io::log::StoredPolicy;
use rewardspan_message::{Remedy, message};
use sparse_rewards::{Model, Risk};

use super::LoadedLog;
use crate::Error;
use crate::commands::input::ModelOptions;

/// A solved log, whose policies are to be stored.
pub(in crate::commands) struct Storing<'a> {
    name: &'a str,
    log: &'a LoadedLog,
    found: &'a Validation,
}

impl<'a> Storing<'a> {
    /// Refuses the input called `name` if it was no log.
    pub fn new(
        name: &'a str,
        log: Option<&'a LoadedLog>,
        found: Option<&'a Validation>,
    ) -> Result<Self, Error> {
        let (log, found) = log.zip(found).ok_or_else(|| {
            Error::options(message!(
                "{name} is a model and not a patient log, so leave out {}. {} writes each state's actions",
                Remedy::option("save_policy"),
                Remedy::option("out")
            ))
        })?;
        Ok(Self { name, log, found })
    }

    /// Each of `designs` is a name, and the pair that it takes in each live state of the log's `model`.
    pub fn store(
        &self,
        model: &Model,
        designs: &[(&str, &[PairId])],
        gamma: Discount,
        options: &ModelOptions,
        progress: &Progress,
    ) -> Result<StoredPolicy, Error> {
        let risk = Risk::new(&model.mdp, progress).map_err(Error::in_model(self.name))?;
        let (study, columns) = (
            self.log.study(model, Resampling::default()),
            &options.log.columns,
        );
        let policy = LearnedPolicy::new(&study, designs, gamma, &risk, self.found)
            .map_err(|cause| Error::log(self.name, cause, columns))?;
        Ok(StoredPolicy::new(
            policy,
            columns,
            &options.table,
            &self.log.codebook,
        ))
    }
}
