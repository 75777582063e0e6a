//! The model that `audit`, `sweep` and `simulate` work on, from whatever holds it.

use std::path::Path;

use clap::builder::{PathBufValueParser, TypedValueParser};
use rewardspan_io::model::{Arrays, ReadOptions};
use rewardspan_io::{Source, TableOptions};

use super::{LogModelOptions, PolicyChoice};
use crate::Error;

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
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reading the model")]
pub struct ModelOptions {
    /// The outcomes, and how to read probabilities and rewards.
    #[command(flatten)]
    pub read: ReadOptions,
    /// The state where every patient starts [default: the model's own start, else any live state]
    #[arg(
        long,
        value_name = "STATE",
        allow_negative_numbers = true,
        conflicts_with = "initial"
    )]
    pub start: Option<String>,
    /// A table of where patients start, with columns state and probability
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| Source::open(&path)))]
    pub initial: Option<Source>,
    /// How to read a patient log and estimate its model.
    #[command(flatten)]
    pub log: LogModelOptions,
    /// How to read the tables.
    #[command(flatten)]
    pub table: TableOptions,
}

impl ModelOptions {
    /// What a run reads besides its model: the start, and the policy if that is a table.
    pub fn sources<'a>(
        &'a self,
        policy: Option<&'a PolicyChoice>,
    ) -> impl Iterator<Item = &'a Source> {
        let policy = policy.and_then(|policy| match policy {
            PolicyChoice::Table(source) => Some(source),
            _ => None,
        });
        self.initial.iter().chain(policy)
    }
}
