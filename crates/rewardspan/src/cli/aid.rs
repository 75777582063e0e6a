//! `rewardspan aid`.

use std::path::PathBuf;

use rewardspan_io::Source;
use rewardspan_io::trial::StoredModel;
use rewardspan_report::page::Aid;
use rewardspan_report::text::Summary;

use super::console::Console;
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  rewardspan generate trial --wide --out smart.csv --spec smart.toml
  rewardspan fit smart.csv --spec smart.toml --bootstrap 200 --out smart.model
  rewardspan aid smart.model --out aid.html";

/// Write a decision aid: one page on which to type a patient's features and see the advice
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model that `fit --out` stored
    model: PathBuf,

    /// The page to write, or - for standard output
    #[arg(long, alias = "html", value_name = "FILE")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let model = Source::open(&self.model)?;
        let aid = Aid::new(&StoredModel::read(&model)?.model);
        let mut files = console.files([model]);
        files.page(&self.out, &aid.page)?;
        console.finish(files, &aid, |aid| {
            let mut summary = Summary::default();
            let out = self.out.display();
            summary
                .verdict(format!(
                    "Wrote {out}. Open it in a browser; it works offline."
                ))
                .append(aid.notes());
            summary
        })
    }
}
