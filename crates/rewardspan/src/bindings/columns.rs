//! A table of results as columns, from which a data frame is made.

use mdp_core::NameIndex;
use rewardspan_io::Cell;

use crate::tables::ResultTable;

/// One column of a [`ResultTable`].
#[derive(Debug)]
pub struct Column {
    /// Its header.
    pub name: &'static str,
    /// What its cells stand for.
    pub kind: ColumnType,
    /// Each row's number, or its place among the labels. NaN is missing.
    pub cells: Vec<f64>,
    /// The distinct texts.
    pub labels: NameIndex,
}

/// What the cells of a [`Column`] stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    /// Real numbers. So is a column with nothing in it.
    Number,
    /// Whole numbers.
    Count,
    /// 1 for true and 0 for false.
    Truth,
    /// Places among the labels, from 0.
    Text,
}

/// Every column of `table`.
pub fn columns(table: &ResultTable) -> Vec<Column> {
    let empty = |&name| Column {
        name,
        kind: ColumnType::Number,
        cells: Vec::new(),
        labels: NameIndex::default(),
    };
    let mut columns = Vec::from_iter(table.header.iter().map(empty));
    let filled = table.for_each_row(|row| {
        (columns.iter_mut().zip(row)).for_each(|(column, &cell)| column.push(cell));
        Ok(())
    });
    filled.expect("only a sink can fail");
    columns
}

impl Column {
    fn push(&mut self, cell: Cell) {
        let (kind, number) = match cell {
            Cell::Text("") => (self.kind, f64::NAN),
            Cell::Text(label) => (ColumnType::Text, self.labels.number(label).into()),
            // Adding 0 turns −0 into 0.
            Cell::Number(number) => (ColumnType::Number, number + 0.0),
            Cell::Count(count) => (ColumnType::Count, count as f64),
            Cell::Truth(truth) => (ColumnType::Truth, truth.into()),
        };
        self.kind = kind;
        self.cells.push(number);
    }
}
