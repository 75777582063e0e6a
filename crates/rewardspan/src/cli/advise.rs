//! `rewardspan advise`.

use std::path::PathBuf;

use rewardspan_io::trial::{StoredModel, advice_table, contrast_table};
use rewardspan_io::{Outputs, Source};
use rewardspan_report::text;

use super::Console;
use crate::Error;
use crate::commands::{AdviseOptions, advise};

const EXAMPLES: &str = "\
Examples:
  rewardspan advise trial.model patients.csv
  rewardspan advise trial.model patients.csv --stage 1 --delta 0.5
  rewardspan advise trial.model trial.csv --out advice.csv";

/// Say which treatment is best for each patient, at which trade-offs
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model from `fit --out`
    model: PathBuf,

    /// A table in the trial's layout. It needs the features, and no rewards
    patients: PathBuf,

    /// Write the advice as CSV, and print only an overview
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write each contrast at --delta, with its interval, as CSV
    #[arg(long, value_name = "FILE", requires = "delta")]
    contrasts: Option<PathBuf>,

    #[command(flatten)]
    options: AdviseOptions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let stored = StoredModel::read(&Source::open(&self.model)?)?;
        if self.contrasts.is_some() && stored.model.replicates() == 0 {
            return Err(Error::Options(
                "`--contrasts` needs a model that was fitted with `--bootstrap`".to_owned(),
            ));
        }
        let advice = advise(
            &stored,
            &Source::open(&self.patients)?,
            &self.options,
            &console.progress(),
        )?;
        let mut outputs = Outputs::new([&self.model, &self.patients]);
        if let Some(path) = &self.out {
            advice_table(&advice).write_as(&mut outputs, path)?;
        }
        if let Some(path) = &self.contrasts {
            contrast_table(&advice).write_as(&mut outputs, path)?;
        }
        console.finish(
            outputs,
            &advice,
            match self.out {
                Some(_) => text::advice_overview,
                None => text::advise,
            },
        )
    }
}
