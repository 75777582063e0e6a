//! `rewardspan fit`.

use std::path::PathBuf;

use rewardspan_io::Source;
use rewardspan_report::text;

use super::console::Console;
use super::flags::Flags;
use crate::Error;
use crate::commands::{FitOptions, fit};
use crate::options::Options;

const EXAMPLES: &str = "\
Examples:
  rewardspan generate trial --out trial.csv
  rewardspan fit trial.csv --rewards relief,functioning --features x1,x2,x3 --out trial.model
  rewardspan fit trial.csv --rewards relief,functioning --state severity --delta 0.5 --html fit.html

  rewardspan generate trial --wide --out smart.csv --spec smart.toml
  rewardspan fit smart.csv --spec smart.toml --values --out smart.model";

/// Find a trial's benefits and risks, and the best treatment at every trade-off between its outcomes
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A long table (id, stage, action, features, rewards), or a wide one with --spec
    #[arg(id = "TRIAL")]
    trial: PathBuf,

    /// Store the model, for `advise` and `aid`
    #[arg(long, value_name = "MODEL", help_heading = "Outputs")]
    out: Option<PathBuf>,

    /// Write coefficients.csv, shares.csv, benefit_risk.csv, with --delta effects.csv, and with --values values.csv
    /// and differences.csv
    #[arg(long, value_name = "DIR", help_heading = "Outputs")]
    tables: Option<PathBuf>,

    /// Write a report, as one page that works offline. Implies --values
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    html: Option<PathBuf>,

    #[command(flatten)]
    options: Flags<FitOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (mut options, trial) = (self.options.read()?, Source::open(&self.trial)?);
        options.estimates.values |= self.html.is_some();
        let fitted = fit(&trial, &options, &console.progress())?;
        let mut files = console.files([trial].into_iter().chain(options.sources()));
        let [out, tables, html] = [&self.out, &self.tables, &self.html].map(Option::as_deref);
        fitted.write(&mut files, out, tables, html)?;
        console.finish(files, &fitted.analysis, |analysis| {
            let mut summary = text::fit(analysis);
            summary.paragraph(match &self.out {
                Some(path) => format!("Next: rewardspan advise {} PATIENTS", path.display()),
                None => "Add --out MODEL to keep the model for advice.".to_owned(),
            });
            summary
        })
    }
}
