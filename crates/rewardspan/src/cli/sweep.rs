//! `rewardspan sweep`.

use super::console::Console;
use super::flags::Flags;
use super::solved::Paths;
use crate::Error;
use crate::commands::{SweepOptions, sweep};

const EXAMPLES: &str = "\
Examples:
  rewardspan sweep model.csv --gamma 0.99 --html sweep.html
  rewardspan sweep model.csv --end dead --rewards -cost,qaly --discount-rate 3% --rate 50000
  rewardspan sweep model.csv --rewards qaly,-cost,-falls --at-most cost=9000 --at-most falls=0.1
  rewardspan sweep model.csv --rewards survival,steps --out tables
  rewardspan sweep model.csv --design cautious=1,-5 --rewards cautious,comfort --json
  rewardspan sweep stays.csv --rewards survival,steps --rate 0.01 --save-policy stays.policy";

/// Find the best policy for every trade-off between two to eight rewards
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("out", |out| out.help("Write front.csv to this folder, with two rewards ranges.csv and pieces.csv, for --rate policy.csv, for limits mixture.csv, and for a log scores.csv and clinician_chances.csv. With several γ, each also has a folder such as gamma-0.9")))]
#[command(mut_arg("save_policy", |policy| policy.help("For a log: store its policy at --rate, or else at the best rate, which `advise` applies")))]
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
