//! The model that `audit`, `sweep` and `simulate` work on, from whatever holds it.

use std::path::Path;

use rewardspan_io::model::{Arrays, ReadOptions};
use rewardspan_io::{Source, TableOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::log::LogModelOptions;
use crate::Error;
use crate::options::InputFile;

/// A model, before it is read.
#[derive(Debug, Clone)]
pub enum ModelInput {
    /// An edge list, a NumPy archive, the ICU-Sepsis folder or a patient log.
    Source(Source),
    /// Dense or sparse arrays in memory.
    Arrays(Box<Arrays>),
}

impl ModelInput {
    /// The file or folder at `path`, or standard input for `-`.
    ///
    /// # Errors
    /// When nothing can be read there.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::Source(Source::open(path)?))
    }

    /// The file, folder or frame that holds the model, unless it is arrays in memory.
    pub fn source(&self) -> Option<&Source> {
        match self {
            Self::Source(source) => Some(source),
            Self::Arrays(_) => None,
        }
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        match self {
            Self::Source(source) => source.name(),
            Self::Arrays(arrays) => &arrays.name,
        }
    }
}

/// How to read a model, and where its patients start.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Reading the model")]
pub struct ModelOptions {
    /// The outcomes, and how to read probabilities and rewards.
    pub read: ReadOptions,
    /// The state where every patient starts [default: the model's own start, else any live state]
    #[schemars(title = "STATE")]
    pub start: Option<String>,
    /// A table of where patients start, with columns state and probability
    #[schemars(title = "FILE")]
    pub initial: Option<InputFile>,
    /// The only actions that a design may choose: a table with columns state and action, or
    /// ICU-Sepsis's own list [default: every action, or the list in a folder of ICU-Sepsis tables]
    #[schemars(title = "FILE")]
    pub allowed: Option<InputFile>,
    /// How to read a patient log and estimate its model.
    pub log: LogModelOptions,
    /// How to read the tables.
    pub table: TableOptions,
}

impl ModelOptions {
    pub(super) fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        vec![
            ("initial", &mut self.initial),
            ("allowed", &mut self.allowed),
        ]
    }
}
