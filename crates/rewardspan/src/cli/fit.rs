//! `rewardspan fit`.

use std::path::PathBuf;

use rewardspan_io::trial::{StoredModel, fit_tables};
use rewardspan_io::{Outputs, Source};
use rewardspan_report::{page, text};

use super::Console;
use crate::Error;
use crate::commands::{FitOptions, Fitted, fit};

const EXAMPLES: &str = "\
Examples:
  rewardspan generate trial --out trial.csv
  rewardspan fit trial.csv --rewards relief,functioning --features x1,x2,x3 --out trial.model
  rewardspan fit trial.csv --rewards relief,functioning --state severity --delta 0.5 --html fit.html

  rewardspan generate trial --wide --out smart.csv --spec smart.toml
  rewardspan fit smart.csv --spec smart.toml --values --bootstrap 200 --out smart.model";

/// Fit a trial's Q for every trade-off between two outcomes
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A long table (id, stage, action, features, rewards), or a wide one with --spec
    #[arg(id = "TRIAL")]
    trial: PathBuf,

    /// Store the model, for `advise` and `aid`
    #[arg(long, value_name = "MODEL", help_heading = "Outputs")]
    out: Option<PathBuf>,

    /// Write coefficients.csv, shares.csv and, with --values, values.csv
    #[arg(long, value_name = "DIR", help_heading = "Outputs")]
    tables: Option<PathBuf>,

    /// Write a report, as one page that works offline. Implies --values
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    html: Option<PathBuf>,

    #[command(flatten)]
    options: FitOptions,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<(), Error> {
        self.options.values |= self.html.is_some();
        let trial = Source::open(&self.trial)?;
        let Fitted { analysis, layout } = fit(&trial, &self.options, &console.progress())?;
        let spec = self.options.trial.spec.as_ref().and_then(Source::path);
        let mut outputs = Outputs::new(spec.into_iter().chain([self.trial.as_path()]));
        if let Some(path) = &self.out {
            StoredModel::write(&layout, &analysis.model, &mut outputs, path)?;
        }
        if let Some(folder) = &self.tables {
            for table in fit_tables(&analysis) {
                table.write(&mut outputs, folder)?;
            }
        }
        if let Some(path) = &self.html {
            let sources = [&trial].into_iter().chain(&self.options.trial.spec);
            console.write_page(&mut outputs, path, &page::fit(&analysis), sources)?;
        }
        console.finish(outputs, &analysis, |analysis| {
            let mut summary = text::fit(analysis);
            if analysis.values.is_none() {
                summary.paragraph("Add --values to estimate both outcomes under each δ's policy.");
            }
            summary.paragraph(match &self.out {
                Some(path) => format!("Next: rewardspan advise {} PATIENTS", path.display()),
                None => "Add --out MODEL to keep the model for advice.".to_owned(),
            });
            summary
        })
    }
}
