//! The columns of a table, once read.

use super::missing::MissingCodes;
use super::{ColumnId, Kind, Labels, Lines, Values, nines};
use crate::Error;

/// The columns that [`Table::read`](super::Table::read) was asked for. Rows count from 0.
#[derive(Debug)]
pub struct Data {
    pub(super) columns: Vec<ReadColumn>,
    /// The columns that held dates, times or durations.
    pub(super) times: Vec<ColumnId>,
    pub(super) missing: MissingCodes,
    /// Where each row stands in the file.
    pub(crate) lines: Lines,
}

#[derive(Debug)]
pub(super) struct ReadColumn {
    pub id: ColumnId,
    pub name: String,
    pub kind: Kind,
    pub values: Values,
}

impl Data {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    /// Whether a column held dates, times or durations, which are now seconds if it was read as
    /// [`Kind::Times`] and otherwise days.
    pub fn holds_times(&self, column: ColumnId) -> bool {
        self.times.contains(&column)
    }

    /// Refuses values that look like codes for "missing", such as an age of 999, in the columns
    /// that have not been taken. It suits records of patients, and not a model that someone wrote.
    ///
    /// `usual` may give a range in which a column's values are known to be real.
    ///
    /// # Errors
    /// With the first line of each such code.
    pub fn refuse_missing_codes(
        &self,
        usual: impl Fn(ColumnId) -> Option<[f64; 2]>,
    ) -> Result<(), Error> {
        let mut faults = self.lines.faults();
        let mut screened = Vec::new();
        for ReadColumn {
            id,
            name,
            kind,
            values,
        } in &self.columns
        {
            if screened.contains(id) || self.holds_times(*id) {
                continue;
            }
            for suspect in nines::suspects(values, *kind, usual(*id), &self.missing) {
                screened.push(*id);
                faults.at(
                    self.lines.of(suspect.row),
                    format_args!("`{name}` {suspect}"),
                );
            }
        }
        faults.check()
    }

    /// Moves a column out.
    ///
    /// # Panics
    /// When it was not read, or has been taken as often as it was listed.
    pub fn take(&mut self, column: ColumnId) -> Values {
        self.take_if(column, |_| true)
    }

    /// Moves out a column that was read as numbers.
    ///
    /// # Panics
    /// When there is no such column left.
    pub fn take_numbers(&mut self, column: ColumnId) -> Vec<f64> {
        match self.take_if(column, |values| matches!(values, Values::Numbers(_))) {
            Values::Numbers(numbers) => numbers,
            Values::Labels(_) => unreachable!("only numbers were looked for"),
        }
    }

    /// Moves out a column that was read as labels.
    ///
    /// # Panics
    /// When there is no such column left.
    pub fn take_labels(&mut self, column: ColumnId) -> Labels {
        match self.take_if(column, |values| matches!(values, Values::Labels(_))) {
            Values::Labels(labels) => labels,
            Values::Numbers(_) => unreachable!("only labels were looked for"),
        }
    }

    fn take_if(&mut self, column: ColumnId, fits: fn(&Values) -> bool) -> Values {
        let index = self
            .columns
            .iter()
            .position(|read| read.id == column && fits(&read.values));
        self.columns
            .remove(index.expect("a column is taken as it was read, once"))
            .values
    }
}
