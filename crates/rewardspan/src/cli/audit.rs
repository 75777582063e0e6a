//! `rewardspan audit`.

use super::console::Console;
use super::flags::Flags;
use super::solved::Paths;
use crate::Error;
use crate::commands::{AuditOptions, audit};

const EXAMPLES: &str = "\
Examples:
  rewardspan audit model.csv --gamma 0.99 --html audit.html
  rewardspan audit model.csv --gamma 1,0.99,0.9 --start admitted --out tables
  rewardspan audit model.csv --gamma 0.5..1
  rewardspan audit model.csv --design cautious=1,-5 --step-reward -0.01 --horizon 20
  rewardspan audit stays.csv --gamma 0.99 --patient subject_id
  rewardspan audit icu.csv --features pressure,lactate --doses fluids --save-policy icu.policy
  rewardspan audit dynamics.npz --survival 714 --death 713 --policy logged --json";

/// Check whether the survival-only, death-only and mixed rewards give the same policy
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("out", |out| out.help("Write states.csv, actions.csv and risk.csv to this folder, for a range of γ gamma_pieces.csv, and for a log scores.csv and clinician_chances.csv")))]
#[command(mut_arg("save_policy", |policy| policy.help("For a log: store its states, actions and each design's policy, which `advise` applies")))]
pub struct Args {
    #[command(flatten)]
    paths: Paths,

    #[command(flatten)]
    options: Flags<AuditOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        self.paths.run(console, self.options.read()?, audit)
    }
}
