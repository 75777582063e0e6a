//! The columns of a table, once read.

use mdp_core::Names;

use super::{ColumnId, Lines};

/// The columns that [`Table::read`](super::Table::read) was asked for. Rows count from 0.
#[derive(Debug)]
pub struct Data {
    pub(super) columns: Vec<(ColumnId, Values)>,
    /// Where each row stands in the file.
    pub(crate) lines: Lines,
}

/// One column.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Finite numbers, with NaN where one is missing.
    Numbers(Vec<f64>),
    /// Names.
    Labels(Labels),
}

/// A column of names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    /// The distinct names, in order of first appearance.
    pub names: Names,
    /// For each row, an index into `names`, or [`Labels::MISSING`].
    pub codes: Vec<u32>,
}

impl Labels {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;

    /// The name in a row, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        let code = self.codes[row];
        (code != Self::MISSING).then(|| &self.names[code as usize])
    }

    /// The row in which each name first appears.
    pub(crate) fn first_rows(&self) -> Vec<usize> {
        first_places(&self.codes)
    }
}

/// Where each code first appears, given that codes are numbered in that order.
pub(crate) fn first_places(codes: &[u32]) -> Vec<usize> {
    let mut places = Vec::new();
    for (place, &code) in codes.iter().enumerate() {
        if code as usize == places.len() {
            places.push(place);
        }
    }
    places
}

impl Data {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.rows()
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
            .position(|(id, values)| *id == column && fits(values));
        self.columns
            .remove(index.expect("a column is taken as it was read, once"))
            .1
    }
}
