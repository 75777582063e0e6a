//! `rewardspan audit`.

use std::path::PathBuf;

use rewardspan_io::Outputs;
use rewardspan_io::results::{action_table, risk_table, state_table};

use super::Console;
use crate::Error;
use crate::commands::{AuditOptions, Audited, ModelInput, audit};

const EXAMPLES: &str = "\
Examples:
  rewardspan audit model.csv --gamma 0.99 --html audit.html
  rewardspan audit model.csv --gamma 1,0.99,0.9 --start admitted --out tables
  rewardspan audit model.csv --design cautious=1,-5 --step-reward -0.01 --horizon 20
  rewardspan audit stays.csv --gamma 0.99 --patient subject_id
  rewardspan audit dynamics.npz --survival 714 --death 713 --policy logged --json";

/// Check whether the survival-only, death-only and mixed rewards give the same policy
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An edge list, a NumPy .npz, the ICU-Sepsis folder or a patient log; - for standard input
    #[arg(value_name = "MODEL")]
    input: PathBuf,

    /// Write states.csv, actions.csv and risk.csv to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Write a report, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    options: AuditOptions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (options, progress) = (&self.options, console.progress());
        let input = ModelInput::open(&self.input)?;
        let audited = audit(&input, options, &progress)?;
        let mut outputs = Outputs::new(options.model.inputs(&self.input, options.policy.as_ref()));
        if let Some(folder) = &self.out {
            let (mdp, risk) = (&audited.model.mdp, audited.risk(&progress)?);
            for table in [
                state_table(mdp, &audited.audit),
                action_table(mdp, &audited.audit),
                risk_table(mdp, &risk),
            ] {
                table.write(&mut outputs, folder)?;
            }
        }
        if let Some(path) = &self.html {
            let sources = input
                .source()
                .into_iter()
                .chain(options.model.sources(options.policy.as_ref()));
            console.write_page(&mut outputs, path, &audited.page(&progress)?, sources)?;
        }
        console.finish(outputs, &audited, Audited::summary)
    }
}
