//! `rewardspan generate trial`.

use std::path::{Path, PathBuf};

use envs::trials::{LongTrial, Smart};
use rewardspan_io::Outputs;
use rewardspan_io::trial::{write_long, write_wide};
use rewardspan_report::text::Summary;
use rewardspan_report::wording::count;
use serde::Serialize;

use crate::Error;
use crate::cli::console::Console;

/// A simulated trial: long, of the size that Lizotte, Bowling and Murphy report on, or wide
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The number of patients [default: 1290, or 600 with --wide]
    #[arg(long, value_name = "N")]
    patients: Option<usize>,
    /// The number of decisions
    #[arg(long, value_name = "N", default_value_t = LongTrial::POSTER.stages, conflicts_with = "wide")]
    stages: usize,
    /// The number of arms at each
    #[arg(long, value_name = "N", default_value_t = LongTrial::POSTER.arms, conflicts_with = "wide")]
    arms: usize,
    /// The number of numeric features
    #[arg(long, value_name = "N", default_value_t = LongTrial::POSTER.features, conflicts_with = "wide")]
    features: usize,
    /// Write a wide two-stage trial, in which non-responders are randomised again or drop out
    #[arg(long)]
    wide: bool,
    /// Also write the spec that describes the wide trial to `fit`
    #[arg(long, value_name = "FILE", requires = "wide")]
    spec: Option<PathBuf>,
    /// The chance that a typical non-responder drops out of the wide trial
    #[arg(long, value_name = "P", default_value_t = Smart::TUTORIAL.dropout, requires = "wide")]
    dropout: f64,
    /// The seed of the random draws
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

#[derive(Serialize)]
struct Written {
    patients: usize,
    /// The flags with which `fit` reads the trial.
    fit_with: String,
}

impl Args {
    pub fn run(&self, out: &Path, console: &Console) -> Result<(), Error> {
        let mut files = console.files([]);
        let written = if self.wide {
            self.write_wide(&mut files.outputs, out)?
        } else {
            self.write_long(&mut files.outputs, out)?
        };
        console.finish(files, &written, |Written { patients, fit_with }| {
            let (mut summary, out) = (Summary::default(), out.display());
            summary.verdict(format!(
                "Wrote {out}: a simulated trial of {}.",
                count(*patients, "patient")
            ));
            summary.paragraph(format!("Next: rewardspan fit {out} {fit_with}"));
            summary
        })
    }

    fn write_long(&self, outputs: &mut Outputs, out: &Path) -> Result<Written, Error> {
        let Self {
            stages,
            arms,
            features,
            ..
        } = *self;
        let patients = self.patients.unwrap_or(LongTrial::POSTER.patients);
        let design = LongTrial {
            patients,
            stages,
            arms,
            features,
        };
        let (records, names) = (design.generate(self.seed)?, design.feature_names());
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let columns = [&["action"][..], &names, &["severity"], &LongTrial::OUTCOMES].concat();
        write_long(outputs, out, &records, stages, &columns)?;
        let fit_with = format!(
            "--rewards {} --features {}",
            LongTrial::OUTCOMES.join(","),
            names.join(",")
        );
        Ok(Written { patients, fit_with })
    }

    fn write_wide(&self, outputs: &mut Outputs, out: &Path) -> Result<Written, Error> {
        let patients = self.patients.unwrap_or(Smart::TUTORIAL.patients);
        let design = Smart {
            patients,
            dropout: self.dropout,
            ..Smart::TUTORIAL
        };
        write_wide(outputs, out, &design.generate(self.seed)?, &Smart::COLUMNS)?;
        let Some(spec) = &self.spec else {
            return Ok(Written {
                patients,
                fit_with: "--spec SPEC (add --spec SPEC here to write one)".to_owned(),
            });
        };
        outputs.write(spec, |file| file.write_all(Smart::SPEC.as_bytes()))?;
        Ok(Written {
            patients,
            fit_with: format!("--spec {}", spec.display()),
        })
    }
}
