//! The input and the outputs that `audit` and `sweep` share.

use std::path::PathBuf;

use mdp_core::Progress;
use serde::Serialize;

use super::console::Console;
use crate::Error;
use crate::commands::{ModelInput, Solved};
use crate::options::Options;

#[derive(Debug, clap::Args)]
pub struct Paths {
    /// An edge list, a NumPy .npz, the ICU-Sepsis folder or a patient log; - for standard input
    #[arg(value_name = "MODEL")]
    input: PathBuf,

    // Each command's help names its own tables and policies.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[arg(long, value_name = "FILE")]
    save_policy: Option<PathBuf>,

    /// Write a report, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Paths {
    /// Solves the model and writes what was asked for.
    pub fn run<O: Options, T: Solved + Serialize>(
        &self,
        console: &Console,
        mut options: O,
        solve: fn(&ModelInput, &O, &Progress) -> Result<T, Error>,
    ) -> Result<(), Error> {
        let (input, progress) = (ModelInput::open(&self.input)?, console.progress());
        let solved = solve(&input, &options, &progress)?;
        let mut files = console.files(input.source().cloned().into_iter().chain(options.sources()));
        if let Some(path) = &self.save_policy {
            solved
                .stored_policy(&progress)?
                .write(&mut files.outputs, path)?;
        }
        solved.write(
            &mut files,
            self.out.as_deref(),
            self.html.as_deref(),
            &progress,
        )?;
        console.finish(files, &solved, T::summary)
    }
}
