//! `rewardspan simulate`.

use std::path::PathBuf;

use rewardspan_report::text;

use super::console::Console;
use super::flags::Flags;
use crate::Error;
use crate::commands::{ModelInput, SimulateOptions, simulate};
use crate::options::Options;
use crate::tables::log_table;

const EXAMPLES: &str = "\
Examples:
  rewardspan simulate dag.csv --start s0 --policy uniform --episodes 20000 --out stays.csv
  rewardspan simulate dynamics.npz --survival 714 --death 713 --max-steps 12 --out cut.csv.gz";

/// Draw a simulated patient log from a model
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An edge list, a .npz file, the ICU-Sepsis folder or a patient log; - for standard input
    #[arg(value_name = "MODEL")]
    model: PathBuf,

    /// The log to write, or - for standard output
    #[arg(long, value_name = "LOG", default_value = "-")]
    out: PathBuf,

    #[command(flatten)]
    options: Flags<SimulateOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (mut options, input) = (self.options.read()?, ModelInput::open(&self.model)?);
        let simulated = simulate(&input, &options, &console.progress())?;
        let mut files = console.files(input.source().cloned().into_iter().chain(options.sources()));
        files.table(&self.out, &log_table(&simulated.log))?;
        console.finish(files, &simulated, |simulated| {
            text::simulate(
                &simulated.census,
                &simulated.policy,
                &simulated.start,
                &self.out.display().to_string(),
            )
        })
    }
}
