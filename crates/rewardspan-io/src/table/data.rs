//! The columns of a table, once read.

use super::missing::MissingCodes;
use super::{Codebook, ColumnId, Kind, Labels, Lines, ValueLabels, Values};
use crate::Error;
use crate::checks::missing_codes::{self, Held};

/// The columns that [`Table::read`](super::Table::read) was asked for. Rows count from 0.
#[derive(Debug)]
pub struct Data {
    columns: Vec<ReadColumn>,
    /// The value labels of each column that has them, with its name.
    labels: Vec<(ColumnId, String, ValueLabels)>,
    /// What the columns that have been taken may hold.
    taken: Vec<Held>,
    /// The columns that held dates, times or durations.
    times: Vec<ColumnId>,
    /// Where each row stands in the file.
    pub(crate) lines: Lines,
}

#[derive(Debug)]
pub(crate) struct ReadColumn {
    pub id: ColumnId,
    pub name: String,
    /// What the file calls it in words. It may be empty.
    pub title: String,
    pub kind: Kind,
    pub values: Values,
    pub labels: ValueLabels,
    /// The codes of no and yes, if they have become 0 and 1.
    pub answers: Option<[f64; 2]>,
    pub missing: MissingCodes,
    /// The range of the column's [`Precedent`](super::Precedent).
    pub range: Option<[f64; 2]>,
}

impl Data {
    pub(super) fn new(columns: Vec<ReadColumn>, times: Vec<ColumnId>, lines: Lines) -> Self {
        let labelled = columns.iter().filter(|column| !column.labels.is_empty());
        let labels = labelled.map(|it| (it.id, it.name.clone(), it.labels.clone()));
        Self {
            labels: labels.collect(),
            columns,
            taken: Vec::new(),
            times,
            lines,
        }
    }

    /// The value labels by which a column was read, even if it has been taken.
    pub fn value_labels(&self, column: ColumnId) -> ValueLabels {
        let own = self.labels.iter().find(|(id, ..)| *id == column);
        own.map(|(.., labels)| labels.clone()).unwrap_or_default()
    }

    /// The value labels of some columns, under the names that the table gives them.
    pub fn codebook(&self, columns: &[ColumnId]) -> Codebook {
        let labelled = self.labels.iter().filter(|(id, ..)| columns.contains(id));
        let entries = labelled.map(|(_, name, labels)| (name.clone(), labels.to_pairs()));
        entries.collect()
    }

    /// The columns that have not been taken.
    pub(crate) fn columns(&self) -> &[ReadColumn] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    /// Whether a column held dates, times or durations, which are now seconds if it was read as
    /// [`Kind::Times`] and otherwise days.
    pub fn holds_times(&self, column: ColumnId) -> bool {
        self.times.contains(&column)
    }

    /// Refuses values that look like codes for "missing", such as an age of 999 or a pH of −1, in the columns
    /// that have not been taken. It suits records of patients, and not a model that someone wrote.
    ///
    /// `usual` may give a range in which a column's values are known to be real.
    ///
    /// # Errors
    /// With the first line of each column that has such codes.
    pub fn refuse_missing_codes(
        &self,
        usual: impl Fn(ColumnId) -> Option<[f64; 2]>,
    ) -> Result<(), Error> {
        let judged = self.columns.iter().filter(|it| !self.holds_times(it.id));
        let judged = judged.map(|column| (column, usual(column.id).or(column.range)));
        missing_codes::check(&Vec::from_iter(judged), &self.taken, &self.lines)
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
        let taken = (self.columns).remove(index.expect("a column is taken as it was read, once"));
        self.taken.extend(Held::of(&taken));
        taken.values
    }
}
