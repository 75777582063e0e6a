//! `rewardspan generate`.

mod icu;
mod model;
mod trial;

use std::path::{Path, PathBuf};

use rewardspan_io::model::write_edge_list;
use rewardspan_report::text::Summary;
use rewardspan_report::wording::count;

use self::model::{BuiltIn, GenerateOptions, Generated, generate};
use crate::Error;
use crate::cli::console::Console;

const EXAMPLES: &str = "\
Examples:
  rewardspan generate dag --paper --out dag.csv
  rewardspan generate dag --states 1000000 --seed 7 --out large.csv.gz
  rewardspan generate lifegate --original --out lifegate.csv
  rewardspan generate toy --trap-chance 0.1
  rewardspan generate trial --out trial.csv
  rewardspan generate trial --wide --out smart.csv --spec smart.toml
  rewardspan generate icu --out icu.csv";

/// Write a built-in model, a simulated trial or a simulated ICU table
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, subcommand_value_name = "WHAT")]
#[command(subcommand_help_heading = "What to generate")]
pub struct Args {
    #[command(subcommand)]
    what: What,

    /// The file to write, or - for standard output
    #[arg(long, global = true, value_name = "FILE", default_value = "-")]
    out: PathBuf,

    #[command(flatten)]
    options: GenerateOptions,
}

#[derive(Debug, clap::Subcommand)]
enum What {
    #[command(flatten)]
    Model(BuiltIn),
    Trial(trial::Args),
    Icu(icu::Args),
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        match &self.what {
            What::Model(model) => {
                let generated = generate(model, &self.options)?;
                let mut files = console.files([]);
                write_edge_list(&mut files.outputs, &self.out, &generated.mdp)?;
                console.finish(files, &generated, |found| summary(found, &self.out))
            }
            _ if self.options.step_reward.is_some() || self.options.trap_chance.is_some() => {
                let message = "`--step-reward` and `--trap-chance` change a model, and not a trial or a table: leave them out";
                Err(Error::options(message.to_owned()))
            }
            What::Trial(trial) => trial.run(&self.out, console),
            What::Icu(icu) => icu.run(&self.out, console),
        }
    }
}

fn summary(generated: &Generated, out: &Path) -> Summary {
    let mut summary = Summary::default();
    let (states, actions) = (
        count(generated.states, "live state"),
        count(generated.actions, "action"),
    );
    let start = generated
        .start
        .as_ref()
        .map(|state| format!(" --start {state}"));
    let (out, start) = (out.display(), start.unwrap_or_default());
    summary
        .verdict(format!("Wrote {out}: {states} and {actions}."))
        .paragraph(format!("Next: rewardspan audit {out}{start} --gamma 0.9"));
    summary
}
