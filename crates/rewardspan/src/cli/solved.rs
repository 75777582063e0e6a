//! The input and the outputs that `audit` and `sweep` share.

use std::path::PathBuf;

use mdp_core::Progress;
use rewardspan_io::{Outputs, Source};
use serde::Serialize;

use super::Console;
use crate::Error;
use crate::commands::{ModelInput, Solved};

#[derive(Debug, clap::Args)]
pub struct Files {
    /// An edge list, a NumPy .npz, the ICU-Sepsis folder or a patient log; - for standard input
    #[arg(value_name = "MODEL")]
    input: PathBuf,

    // Each command's help names its own tables.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Write a report, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Files {
    /// Solves the model and writes what was asked for. `beside` is what else `solve` reads.
    pub fn run<'a, T: Solved + Serialize>(
        &self,
        console: &Console,
        beside: impl Iterator<Item = &'a Source>,
        solve: impl FnOnce(&ModelInput, &Progress) -> Result<T, Error>,
    ) -> Result<(), Error> {
        let (input, progress) = (ModelInput::open(&self.input)?, console.progress());
        let solved = solve(&input, &progress)?;
        let beside: Vec<&Source> = beside.collect();
        let paths = beside.iter().filter_map(|source| source.path());
        let mut outputs = Outputs::new(paths.chain([self.input.as_path()]));
        if let Some(folder) = &self.out {
            solved.write_tables(&mut outputs, folder, &progress)?;
        }
        if let Some(path) = &self.html {
            let sources = input.source().into_iter().chain(beside);
            console.write_page(&mut outputs, path, &solved.page(&progress)?, sources)?;
        }
        console.finish(outputs, &solved, T::summary)
    }
}
