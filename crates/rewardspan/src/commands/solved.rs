//! What an audit and a sweep both give.

use std::path::Path;

use mdp_core::Progress;
use rewardspan_io::Outputs;
use rewardspan_io::model::ModelFile;
use rewardspan_io::results::ResultTable;
use rewardspan_report::page::Page;
use rewardspan_report::text::Summary;

use crate::Error;

/// The views of a result that speaks of each state and action of a model.
pub trait Solved {
    /// The model, which gives names to the result's lists by state and by pair.
    fn file(&self) -> &ModelFile;

    /// The readable form.
    fn summary(&self) -> Summary;

    /// The tables that take no more solving.
    fn tables(&self) -> Vec<ResultTable<'_>>;

    /// Adds every table to `outputs`, as a CSV file in `folder`.
    ///
    /// # Errors
    /// When one cannot be written, or needs a value that cannot be proved.
    fn write_tables(
        &self,
        outputs: &mut Outputs,
        folder: &Path,
        progress: &Progress,
    ) -> Result<(), Error>;

    /// The report.
    ///
    /// # Errors
    /// When `progress` asks to stop.
    fn page(&self, progress: &Progress) -> Result<Page, Error>;
}
