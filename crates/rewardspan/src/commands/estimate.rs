//! A model from a patient log.

use std::path::Path;

use episode_logs::{CohortSummary, Coverage, Reading};
use mdp_core::Progress;
use rewardspan_io::model::{OutcomeOptions, write_edge_list, write_start};
use rewardspan_io::{Source, Table, TableOptions};
use rewardspan_report::text::{self, Summary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparse_rewards::Model;

use super::log::{LogModelOptions, Needs};
use crate::options::Options;
use crate::tables::{ResultTable, start_table, transition_table};
use crate::{Error, Files};

/// The options of [`estimate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EstimateOptions {
    /// The seed of the clustering of --features [default: 0]
    #[schemars(title = "S")]
    pub seed: Option<u64>,
    /// How to read the log and estimate its model.
    pub log: LogModelOptions,
    /// The log's codes for survival and death.
    pub outcomes: OutcomeOptions,
    /// How to read the table.
    pub table: TableOptions,
}

impl Options for EstimateOptions {}

/// A log's model, and what it rests on.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Estimated {
    /// The model, with the start of the log's stays.
    #[serde(skip)]
    pub model: Model,
    /// How much of it the stays support.
    #[serde(flatten)]
    pub coverage: Coverage,
    /// How measurements became states and actions, if they did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discretisation: Option<CohortSummary>,
    /// How the table was read.
    #[serde(skip)]
    pub reading: Option<Reading>,
}

impl Estimated {
    /// The readable form.
    pub fn summary(&self) -> Summary {
        text::estimate(
            &self.coverage,
            self.reading.as_ref(),
            self.discretisation.as_ref(),
        )
    }

    /// The edge list and the start.
    pub fn tables(&self) -> Vec<ResultTable<'_>> {
        vec![transition_table(&self.model.mdp), start_table(&self.model)]
    }

    /// Adds `model.csv` and `initial.csv` in `folder` to `files`.
    ///
    /// # Errors
    /// When one cannot be written.
    pub fn write(&self, files: &mut Files, folder: &Path) -> Result<(), Error> {
        let Model { mdp, start, .. } = &self.model;
        write_edge_list(&mut files.outputs, &folder.join("model.csv"), mdp)?;
        Ok(write_start(
            &mut files.outputs,
            &folder.join("initial.csv"),
            mdp,
            start,
        )?)
    }
}

/// Estimates a model and its start distribution from a patient log.
///
/// # Errors
/// When the log cannot be read, contradicts itself or lacks an outcome.
pub fn estimate(
    log: &Source,
    options: &EstimateOptions,
    progress: &Progress,
) -> Result<Estimated, Error> {
    options.table.check(log)?;
    let table = Table::open(log, &options.table, &options.log.columns.expected_columns())?;
    let needs = Needs {
        seed: options.seed.unwrap_or_default(),
        ..Needs::default()
    };
    let (model, loaded) = options
        .log
        .load(&table, &options.outcomes, needs, progress)?;
    Ok(Estimated {
        model,
        coverage: loaded.coverage,
        reading: loaded.log.reading().cloned(),
        discretisation: loaded.discretisation(),
    })
}
