//! `rewardspan advise`.

use std::path::PathBuf;

use rewardspan_io::Source;
use rewardspan_io::log::StoredPolicy;
use rewardspan_io::trial::StoredModel;
use rewardspan_message::{Remedy, message};
use rewardspan_report::{page, text};

use super::console::Console;
use super::flags::Flags;
use crate::Error;
use crate::commands::{AdviseOptions, RowAdvice, advise, advise_rows};
use crate::tables::{advice_table, contrast_table};

const EXAMPLES: &str = "\
Examples:
  rewardspan advise trial.model patients.csv
  rewardspan advise trial.model patients.csv --stage 1 --rate 2
  rewardspan advise trial.model patients.csv --worth bleed=0.5
  rewardspan advise trial.model trial.csv --out advice.csv
  rewardspan advise icu.policy rows.csv --out advice.csv";

/// Say which treatment is best for each patient, at which trade-offs
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model from `fit --out`, or a policy from `audit --save-policy`
    model: PathBuf,

    /// A table in the trial's or the log's layout. It needs the features, and no rewards or outcomes
    patients: PathBuf,

    /// Write the advice as CSV, and print only an overview
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write each contrast at --delta or --rate, with its interval, as CSV
    #[arg(long, value_name = "FILE")]
    contrasts: Option<PathBuf>,

    /// Write a trial's first 50 answers, with a figure for each, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    options: Flags<AdviseOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (options, model) = (self.options.read()?, Source::open(&self.model)?);
        if StoredPolicy::is_in(&model)? {
            if self.contrasts.is_some() {
                return Err(Error::options(message!(
                    "{} needs a trial's model, and this is a log's policy",
                    Remedy::option("contrasts")
                )));
            }
            return self.apply_policy(model, &options, console);
        }
        let stored = StoredModel::read(&model)?;
        if self.contrasts.is_some() && stored.model.replicates() == 0 {
            return Err(Error::options(message!(
                "{} needs a model with intervals. Fit it with {}",
                Remedy::option("contrasts"),
                Remedy::word("bootstrap", 200)
            )));
        }
        let patients = Source::open(&self.patients)?;
        let advice = advise(&stored, &patients, &options, &console.progress())?;
        if self.contrasts.is_some() && advice.delta.is_none() {
            return Err(Error::options(message!(
                "{} needs {} or {}",
                Remedy::option("contrasts"),
                Remedy::option("delta"),
                Remedy::option("rate")
            )));
        }
        let mut files = console.files([model, patients]);
        if let Some(path) = &self.out {
            files.table(path, &advice_table(&advice))?;
        }
        if let Some(path) = &self.html {
            files.page(path, &page::advice(&advice))?;
        }
        if let Some(path) = &self.contrasts {
            files.table(path, &contrast_table(&advice))?;
        }
        console.finish(
            files,
            &advice,
            match self.out {
                Some(_) => text::advice_overview,
                None => text::advise,
            },
        )
    }

    fn apply_policy(
        &self,
        policy: Source,
        options: &AdviseOptions,
        console: &Console,
    ) -> Result<(), Error> {
        if self.html.is_some() {
            return Err(Error::options(message!(
                "{} needs a trial's model, and this is a log's policy",
                Remedy::option("html")
            )));
        }
        let (stored, rows) = (StoredPolicy::read(&policy)?, Source::open(&self.patients)?);
        let advice = advise_rows(&stored, &rows, options, &console.progress())?;
        let mut files = console.files([policy, rows]);
        if let Some(path) = &self.out {
            files.table(path, &advice.table())?;
        }
        let summary = if self.out.is_some() {
            RowAdvice::overview
        } else {
            RowAdvice::summary
        };
        console.finish(files, &advice, summary)
    }
}
