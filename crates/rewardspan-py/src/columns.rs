//! A table of results as columns, from which Python makes a data frame.

use mdp_core::NameIndex;
use pyo3::prelude::*;
use rewardspan::tables::ResultTable;
use rewardspan_io::Cell;

#[derive(IntoPyObject)]
pub struct Column {
    name: &'static str,
    /// `float64`, `int64`, `bool` or `str`.
    dtype: &'static str,
    /// A native `f64` for each row: its number, or its place among the labels. NaN is missing.
    cells: Vec<u8>,
    labels: Vec<String>,
}

pub fn columns(table: &ResultTable) -> Vec<Column> {
    let mut builders: Vec<_> = table.header.iter().map(|_| Builder::default()).collect();
    let filled = table.for_each_row(|row| {
        for (builder, &cell) in builders.iter_mut().zip(row) {
            builder.push(cell);
        }
        Ok(())
    });
    filled.expect("only a sink can fail");
    let named = builders.into_iter().zip(table.header);
    named.map(|(builder, name)| builder.finish(name)).collect()
}

#[derive(Default)]
struct Builder {
    dtype: Option<&'static str>,
    cells: Vec<u8>,
    labels: NameIndex,
}

impl Builder {
    fn push(&mut self, cell: Cell) {
        let (dtype, number) = match cell {
            Cell::Text("") => (self.dtype, f64::NAN),
            Cell::Text(label) => (Some("str"), self.labels.number(label).into()),
            // Adding 0 turns −0 into 0.
            Cell::Number(number) => (Some("float64"), number + 0.0),
            Cell::Count(count) => (Some("int64"), count as f64),
            Cell::Truth(truth) => (Some("bool"), truth.into()),
        };
        self.dtype = dtype;
        self.cells.extend(number.to_ne_bytes());
    }

    fn finish(self, name: &'static str) -> Column {
        Column {
            name,
            dtype: self.dtype.unwrap_or("float64"),
            cells: self.cells,
            labels: self.labels.names().iter().map(str::to_owned).collect(),
        }
    }
}
