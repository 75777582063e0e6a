//! `rewardspan sweep`.

use super::console::Console;
use super::flags::Flags;
use super::solved::Paths;
use crate::Error;
use crate::commands::{SweepOptions, sweep};

const EXAMPLES: &str = "\
Examples:
  rewardspan sweep model.csv --gamma 0.99 --html sweep.html
  rewardspan sweep model.csv --rewards survival,steps --out tables
  rewardspan sweep model.csv --design cautious=1,-5 --rewards cautious,comfort --json
  rewardspan sweep stays.csv --rewards survival,steps --rate 0.01 --save-policy stays.policy";

/// Solve every mixture of two rewards, (1 − δ)·A + δ·B, exactly
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("out", |out| out.help("Write ranges.csv and pieces.csv to this folder, and for a log scores.csv and clinician_chances.csv")))]
#[command(mut_arg("save_policy", |policy| policy.help("For a log: store its policy at --rate, or else at the best δ, which `advise` applies")))]
pub struct Args {
    #[command(flatten)]
    paths: Paths,

    #[command(flatten)]
    options: Flags<SweepOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        self.paths.run(console, self.options.read()?, sweep)
    }
}
