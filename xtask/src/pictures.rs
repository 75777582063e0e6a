//! `cargo xtask pictures`: the README's two pictures, taken from the product's own pages.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use envs::trials::LongTrial;
use mdp_core::{Discount, Progress};
use pwl_fqi::{Extras, Trial};
use rewardspan::commands::{
    AuditOptions, ModelInput, ModelOptions, Solved, SweepOptions, audit, sweep,
};
use rewardspan_report::page::{self, Page};
use rewardspan_report::plot::Figure;

/// Draw the README's pictures again, in docs/images
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file dynamics.npz from the icu-sepsis package
    icu_sepsis: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/images");
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("icu-sepsis.svg"), icu_sepsis(&self.icu_sepsis)?)?;
        fs::write(folder.join("simulated-trial.svg"), simulated_trial()?)?;
        println!("Wrote docs/images/icu-sepsis.svg and docs/images/simulated-trial.svg");
        Ok(())
    }
}

fn figure(page: &Page, title: &str) -> Result<Figure> {
    let found = page.figure(title).cloned();
    found.with_context(|| format!("the page has no figure `{title}`"))
}

fn icu_sepsis(path: &Path) -> Result<String> {
    let (input, progress) = (ModelInput::open(path)?, Progress::default());
    let mut model = ModelOptions::default();
    model.read.outcomes.survival.push("714".to_owned());
    model.read.outcomes.death.push("713".to_owned());
    let audit_options = AuditOptions {
        model: model.clone(),
        ..AuditOptions::default()
    };
    let gamma = vec![Discount::new(0.99)?];
    let sweep_options = SweepOptions {
        model,
        gamma,
        ..SweepOptions::default()
    };
    let figures = [
        figure(
            &audit(&input, &audit_options, &progress)?.page(&progress)?,
            "Survival against γ",
        )?,
        figure(
            &sweep(&input, &sweep_options, &progress)?.page(&progress)?,
            "Survival along the exchange rate",
        )?,
    ];
    Ok(Figure::sheet(
        "ICU-Sepsis (Choudhary, Gupta and Thomas, 2024)",
        &figures,
    ))
}

fn simulated_trial() -> Result<String> {
    let design = LongTrial::POSTER;
    let extras = Extras {
        values: true,
        ..Extras::default()
    };
    let trial = Trial::new(design.plan(), design.generate(1)?)?;
    let page = page::fit(&trial.analyse(extras, &Progress::default())?);
    let figures = [
        figure(&page, "Who is advised")?,
        figure(&page, "What each regime")?,
    ];
    Ok(Figure::sheet(
        "A simulated trial: 1,290 patients, 3 arms, 3 stages",
        &figures,
    ))
}
