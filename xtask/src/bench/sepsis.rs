//! ICU-Sepsis, which comes from its authors' wheel on PyPI. A smoke run must do without it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mdp_core::Progress;
use rewardspan_io::model::{OutcomeOptions, ReadOptions, open_arrays, read_arrays};
use rewardspan_io::{Source, TableOptions};
use sparse_rewards::Model;

use super::Bench;
use super::workshop::succeed;

const FILE: &str = "icu-sepsis.npz";
const SURVIVAL: &str = "714";
const DEATH: &str = "713";

impl Bench {
    /// The archive, which is fetched once.
    pub fn icu_sepsis(&self) -> Result<PathBuf> {
        let path = self.path(FILE);
        if !path.exists() {
            succeed(self.python("fetch_icu_sepsis.py")?.arg(&path))?;
        }
        Ok(path)
    }
}

/// The words that name the archive and its outcomes to a command.
pub fn arguments() -> String {
    format!("{FILE} --survival {SURVIVAL} --death {DEATH}")
}

pub fn read(archive: &Path) -> Result<Model> {
    let progress = Progress::default();
    let outcomes = OutcomeOptions {
        survival: vec![SURVIVAL.into()],
        death: vec![DEATH.into()],
    };
    let options = ReadOptions {
        outcomes,
        ..ReadOptions::default()
    };
    let arrays = open_arrays(&Source::open(archive)?, &TableOptions::default(), &progress)?;
    Ok(read_arrays(
        &arrays.context("not an archive of arrays")?,
        &options,
        &progress,
    )?
    .model)
}
