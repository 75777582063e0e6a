//! `rewardspan generate icu`.

use std::path::Path;

use envs::Icu;
use mdp_core::{Outcome, Progress};
use rewardspan_io::Cell;
use rewardspan_report::text::Summary;
use rewardspan_report::wording::{count, percent};
use serde::Serialize;
use sparse_rewards::{Beside, Model, Settings, audit_with};

use crate::Error;
use crate::cli::console::Console;

/// A simulated ICU table of vital signs, laboratory values and doses, whose truth is known
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The number of stays
    #[arg(long, value_name = "N", default_value_t = 4000)]
    stays: usize,
    /// The seed of the random draws
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

#[derive(Serialize)]
struct Written {
    stays: usize,
    rows: usize,
    /// The true chance of survival under the clinicians.
    clinicians_p_survival: f64,
    /// The highest true chance of survival, of a policy that sees the true state.
    best_p_survival: f64,
    /// The flags with which `audit` reads the table.
    audit_with: String,
}

impl Args {
    pub fn run(&self, out: &Path, console: &Console) -> Result<(), Error> {
        let icu = Icu::new()?;
        let rows = icu.draw(self.stays, self.seed)?;
        let header = [
            &["id", "step"][..],
            &Icu::FEATURES,
            &Icu::DOSES,
            &["outcome", "true_state"],
        ]
        .concat();
        let mut files = console.files([]);
        files.outputs.csv(out, &header, |table| {
            rows.iter().try_for_each(|row| {
                let mut cells = vec![Cell::Count(row.stay), Cell::Count(row.step)];
                cells.extend(row.features.into_iter().chain(row.doses).map(Cell::Number));
                cells.extend(
                    [
                        row.outcome.map(Outcome::name),
                        Some(icu.mdp.name(row.state)),
                    ]
                    .map(Cell::from),
                );
                table.row(&cells)
            })
        })?;

        let model = Model {
            start: icu.start,
            ..Model::new(icu.mdp)
        };
        let beside = Beside {
            policy: Some(("clinicians", &icu.clinicians)),
            ..Beside::default()
        };
        let truth = audit_with(&model, &Settings::default(), &beside, &Progress::default())
            .map_err(Error::in_model("the simulated ICU"))?;
        let written = Written {
            stays: self.stays,
            rows: rows.len(),
            clinicians_p_survival: truth
                .policy
                .map_or(f64::NAN, |clinicians| clinicians.p_survival),
            best_p_survival: truth.best_p_survival,
            audit_with: format!(
                "--features {} --doses {}",
                Icu::FEATURES.join(","),
                Icu::DOSES.join(",")
            ),
        };
        console.finish(files, &written, |written| summary(written, out))
    }
}

fn summary(written: &Written, out: &Path) -> Summary {
    let (mut summary, out) = (Summary::default(), out.display());
    let [clinicians, best] =
        [written.clinicians_p_survival, written.best_p_survival].map(|chance| percent(chance, 1));
    summary
        .verdict(format!(
            "Wrote {out}: {} in {}.",
            count(written.stays, "simulated stay"),
            count(written.rows, "row")
        ))
        .paragraph(format!(
            "The true survival is {clinicians} under the clinicians, and at best {best}."
        ))
        .paragraph(format!(
            "Next: rewardspan audit {out} {} --gamma 0.99",
            written.audit_with
        ));
    summary
}
