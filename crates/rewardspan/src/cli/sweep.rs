//! `rewardspan sweep`.

use std::path::PathBuf;

use rewardspan_io::Outputs;
use rewardspan_io::results::{piece_table, range_table};

use super::Console;
use crate::Error;
use crate::commands::{ModelInput, SweepOptions, Swept, sweep};

const EXAMPLES: &str = "\
Examples:
  rewardspan sweep model.csv --gamma 0.99 --html sweep.html
  rewardspan sweep model.csv --rewards survival,steps --out tables
  rewardspan sweep model.csv --design cautious=1,-5 --rewards cautious,comfort --json";

/// Solve every mixture of two rewards, (1 − δ)·A + δ·B, exactly
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An edge list, a NumPy .npz, the ICU-Sepsis folder or a patient log; - for standard input
    #[arg(value_name = "MODEL")]
    input: PathBuf,

    /// Write ranges.csv and pieces.csv to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Write a report, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    options: SweepOptions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let input = ModelInput::open(&self.input)?;
        let swept = sweep(&input, &self.options, &console.progress())?;
        let Swept { sweep, model, .. } = &swept;
        let mut outputs = Outputs::new(self.options.model.inputs(&self.input, None));
        if let Some(folder) = &self.out {
            for table in [
                range_table(&model.mdp, &sweep.sweep),
                piece_table(&sweep.sweep),
            ] {
                table.write(&mut outputs, folder)?;
            }
        }
        if let Some(path) = &self.html {
            let sources = input
                .source()
                .into_iter()
                .chain(self.options.model.sources(None));
            console.write_page(&mut outputs, path, &swept.page(), sources)?;
        }
        console.finish(outputs, &swept, Swept::summary)
    }
}
