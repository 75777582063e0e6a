//! A model from a patient log.

use episode_logs::{Estimate, Estimator, Log};
use mdp_core::Progress;
use rewardspan_io::log::{LogOptions, read_log};
use rewardspan_io::model::OutcomeOptions;
use rewardspan_io::{Source, Table, TableOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::options::Options;

/// How to read a patient log and estimate its model.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Reading a patient log")]
pub struct LogModelOptions {
    /// What the log's columns and codes are called.
    pub columns: LogOptions,
    /// A state offers the actions that at least this many stays took there [default: 20]
    #[schemars(title = "N")]
    pub min_count: Option<u32>,
    /// Pseudo-rows of its state's pooled transitions that each action gets [default: 10]
    #[schemars(title = "K")]
    pub prior: Option<f64>,
}

impl LogModelOptions {
    pub(super) fn estimate(
        &self,
        table: &Table,
        outcomes: &OutcomeOptions,
        progress: &Progress,
    ) -> Result<(Log, Estimate), Error> {
        let usual = Estimator::default();
        let estimator = Estimator {
            min_count: self.min_count.unwrap_or(usual.min_count),
            prior: self.prior.unwrap_or(usual.prior),
        };
        let log = read_log(table, &self.columns, outcomes, progress)?;
        let estimate = episode_logs::estimate(&log, estimator, progress);
        Ok((
            log,
            estimate.map_err(|cause| Error::log(table.name(), cause))?,
        ))
    }
}

/// The options of [`estimate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EstimateOptions {
    /// How to read the log and estimate its model.
    pub log: LogModelOptions,
    /// The log's codes for survival and death.
    pub outcomes: OutcomeOptions,
    /// How to read the table.
    pub table: TableOptions,
}

impl Options for EstimateOptions {}

/// Estimates a model and its start distribution from a patient log.
///
/// # Errors
/// When the log cannot be read, contradicts itself or has no outcome.
pub fn estimate(
    log: &Source,
    options: &EstimateOptions,
    progress: &Progress,
) -> Result<Estimate, Error> {
    let table = Table::open(log, &options.table, &options.log.columns.columns())?;
    Ok(options.log.estimate(&table, &options.outcomes, progress)?.1)
}
