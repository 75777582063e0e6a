//! `rewardspan aid`.

use std::path::PathBuf;

use rewardspan_io::Source;
use rewardspan_io::trial::StoredModel;
use rewardspan_report::text::Summary;

use super::console::Console;
use super::flags::Flags;
use crate::Error;
use crate::commands::{AidOptions, aid};

const EXAMPLES: &str = "\
Examples:
  rewardspan generate trial --wide --out smart.csv --spec smart.toml
  rewardspan fit smart.csv --spec smart.toml --out smart.model
  rewardspan aid smart.model --out aid.html
  rewardspan aid smart.model --out aid.html --title 'Simulated SMART' --label 'age=Age in years'";

/// Write a decision aid: one page on which to type a patient's features and see the advice
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model that `fit --out` stored
    model: PathBuf,

    /// The page to write, or - for standard output
    #[arg(long, alias = "html", value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    options: Flags<AidOptions>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (mut options, model) = (self.options.read()?, Source::open(&self.model)?);
        let name = model.path().and_then(|path| path.file_stem());
        options.title = options
            .title
            .or(name.map(|name| name.display().to_string()));
        let aid = aid(&StoredModel::read(&model)?.model, &options)?;
        let mut files = console.files([model]);
        files.page(&self.out, &aid.page)?;
        console.finish(files, &aid, |aid| {
            let mut summary = Summary::default();
            let out = self.out.display();
            summary.verdict(format!(
                "Wrote {out}. Open it in a browser; it works offline."
            ));
            if let Some(warning) = aid.warning() {
                summary.caution(warning);
            }
            summary.append(aid.raw_names());
            summary.append(aid.notes());
            summary
        })
    }
}
