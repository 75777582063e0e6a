//! `rewardspan estimate`.

use std::path::PathBuf;

use rewardspan_io::Source;

use super::console::Console;
use super::flags::Flags;
use crate::Error;
use crate::commands::{EstimateOptions, estimate};

const EXAMPLES: &str = "\
Examples:
  rewardspan estimate stays.csv --out model
  rewardspan estimate icu.csv --id icustayid --step bloc --outcome died --survival 0 --death 1

`rewardspan audit stays.csv` estimates and audits in one step, and adds held-out survival.";

/// Estimate a model from a patient log
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A table with columns id, step, state, action and outcome; - for standard input
    #[arg(value_name = "LOG")]
    stays: PathBuf,

    /// The folder for model.csv and initial.csv [default: report the coverage only]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    options: Flags<EstimateOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (options, stays) = (self.options.read()?, Source::open(&self.stays)?);
        let estimated = estimate(&stays, &options, &console.progress())?;
        let (mut summary, mut files) = (estimated.summary(), console.files([stays]));
        if let Some(folder) = &self.out {
            estimated.write(&mut files, folder)?;
            let [model, initial] = ["model.csv", "initial.csv"].map(|name| folder.join(name));
            summary.paragraph(format!(
                "Wrote {} and {}.",
                model.display(),
                initial.display()
            ));
        }
        console.finish(files, &estimated, |_| summary)
    }
}
