//! What an audit and a sweep both give.

use std::collections::BTreeMap;
use std::path::Path;

use mdp_core::Progress;
use rewardspan_io::log::StoredPolicy;
use rewardspan_io::model::ModelFile;
use rewardspan_report::page::Page;
use rewardspan_report::text::Summary;

use crate::tables::ResultTable;
use crate::{Error, Files};

/// The views of a result that speaks of each state and action of a model.
pub trait Solved {
    /// The model, which gives names to the result's lists by state and by pair.
    fn file(&self) -> &ModelFile;

    /// The readable form.
    fn summary(&self) -> Summary;

    /// The tables that take no more solving.
    fn tables(&self) -> Vec<ResultTable<'_>>;

    /// The tables that take more solving.
    ///
    /// # Errors
    /// When one needs a value that cannot be proved.
    fn further_tables(&self, _: &Progress) -> Result<Vec<ResultTable<'_>>, Error> {
        Ok(Vec::new())
    }

    /// The tables that go in folders of their own, by each folder's name.
    fn table_folders(&self) -> BTreeMap<String, Vec<ResultTable<'_>>> {
        BTreeMap::new()
    }

    /// The report.
    ///
    /// # Errors
    /// When `progress` asks to stop.
    fn page(&self, progress: &Progress) -> Result<Page, Error>;

    /// A log's states, actions and policies, to store and to apply to new rows. An audit has each
    /// design's at the first γ. A sweep has the one at the chosen rate, or else at the best.
    ///
    /// # Errors
    /// For a model, under a horizon, when no state has five patients, or when a value cannot be proved.
    fn stored_policy(&self, progress: &Progress) -> Result<StoredPolicy, Error>;

    /// Adds to `files` each of these that has a path: all the tables, and the report.
    ///
    /// # Errors
    /// When one cannot be made or written.
    fn write(
        &self,
        files: &mut Files,
        tables: Option<&Path>,
        html: Option<&Path>,
        progress: &Progress,
    ) -> Result<(), Error> {
        if let Some(folder) = tables {
            let mut tables = self.tables();
            tables.extend(self.further_tables(progress)?);
            files.tables(folder, &tables)?;
            for (name, tables) in self.table_folders() {
                files.tables(&folder.join(name), &tables)?;
            }
        }
        html.map_or(Ok(()), |path| files.page(path, &self.page(progress)?))
    }
}
