//! A look at some columns that holds none of them, and stops when it has seen enough.

use super::cell::{Part, Rows, Speller, TextRows};
use super::guard::guarded;
use super::missing::is_missing;
use super::{ColumnId, Table};
use crate::Error;

/// Takes a column's cells in turn.
pub(crate) trait Watcher {
    /// Sees a cell that is not missing, and answers whether it wants more.
    fn see(&mut self, cell: &str, line: usize) -> bool;
}

impl Table {
    /// Shows each watcher its column, and returns those that wanted all of it. Text above the
    /// header is shown too.
    ///
    /// # Errors
    /// When one of the columns cannot be read.
    pub(crate) fn watch<W: Watcher>(
        &self,
        mut watchers: Vec<(ColumnId, W)>,
    ) -> Result<Vec<(ColumnId, W)>, Error> {
        let used = Vec::from_iter(watchers.iter().map(|(column, _)| column.0));
        let mut sink = |part| {
            match part {
                Part::Text(batch) => {
                    let rows = batch.rows.clone();
                    show(&TextRows { batch, rows }, &mut watchers);
                }
                Part::Typed(rows) => show(&rows, &mut watchers),
                Part::Declared(..) => {}
            }
            !watchers.is_empty()
        };
        guarded(&self.source, || {
            (self.layout).scan(&self.source, &self.options, &self.header, &used, &mut sink)
        })?;
        Ok(watchers)
    }
}

fn show<W: Watcher>(rows: &impl Rows, watchers: &mut Vec<(ColumnId, W)>) {
    let mut speller = Speller::default();
    watchers.retain_mut(|(column, watcher)| {
        rows.cells(column.0).all(|(cell, line)| {
            let cell = speller.spell(cell);
            is_missing(cell) || watcher.see(cell, line)
        })
    });
}
