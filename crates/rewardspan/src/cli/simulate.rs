//! `rewardspan simulate`.

use std::path::PathBuf;

use rewardspan_io::log::write_log;
use rewardspan_io::{Outputs, Source};
use rewardspan_report::text;

use super::Console;
use crate::Error;
use crate::commands::{ModelInput, SimulateOptions, simulate};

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
    options: SimulateOptions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let Self {
            model,
            out,
            options,
        } = &self;
        let simulated = simulate(&ModelInput::open(model)?, options, &console.progress())?;
        let beside = options.model.sources(options.policy.as_ref());
        let mut outputs = Outputs::new(beside.filter_map(Source::path).chain([model.as_path()]));
        write_log(&mut outputs, out, &simulated.log)?;
        console.finish(outputs, &simulated, |simulated| {
            text::simulate(
                &simulated.census,
                &simulated.policy,
                &simulated.start,
                &out.display().to_string(),
            )
        })
    }
}
