//! A table of results as columns, from which Python makes a data frame.

use pyo3::prelude::*;
use rewardspan::bindings::{self, ColumnType};
use rewardspan::tables::ResultTable;

#[derive(IntoPyObject)]
pub struct Column {
    name: &'static str,
    dtype: &'static str,
    /// A native `f64` for each row: its number, or its place among the labels. NaN is missing.
    cells: Vec<u8>,
    labels: Vec<String>,
}

pub fn columns(table: &ResultTable) -> Vec<Column> {
    let convert = |column: bindings::Column| Column {
        name: column.name,
        dtype: match column.kind {
            ColumnType::Number => "float64",
            ColumnType::Count => "int64",
            ColumnType::Truth => "bool",
            ColumnType::Text => "str",
        },
        cells: column.cells.iter().flat_map(|x| x.to_ne_bytes()).collect(),
        labels: column.labels.names().iter().map(str::to_owned).collect(),
    };
    bindings::columns(table).into_iter().map(convert).collect()
}
