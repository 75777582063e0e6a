//! Where a table's rows stand in its file.

use super::Labels;
use crate::Faults;

/// The line of the file on which each row starts, for messages.
#[derive(Debug, Clone)]
pub(crate) struct Lines {
    input: String,
    unit: &'static str,
    /// A row and its line, wherever that is not the line after the previous row's.
    jumps: Vec<(usize, usize)>,
    rows: usize,
}

impl Lines {
    pub(super) fn new(input: &str, unit: &'static str) -> Self {
        Self {
            input: input.to_owned(),
            unit,
            jumps: Vec::new(),
            rows: 0,
        }
    }

    pub(super) fn push(&mut self, line: usize) {
        if self
            .jumps
            .last()
            .is_none_or(|&(row, start)| start + (self.rows - row) != line)
        {
            self.jumps.push((self.rows, line));
        }
        self.rows += 1;
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// The line of `row`, for [`Faults::at`].
    pub fn of(&self, row: usize) -> usize {
        let (first, line) = self.jumps[self.jumps.partition_point(|&(first, _)| first <= row) - 1];
        line + (row - first)
    }

    /// Such as "line 7", or "row 7" in a workbook, to point at a second row in a message.
    pub fn place(&self, row: usize) -> String {
        format!("{} {}", self.unit, self.of(row))
    }

    /// The rows that have a missing cell in `labels`, as faults of the column `name`.
    pub fn require_labels(&self, name: &str, labels: &Labels, faults: &mut Faults) {
        self.require(
            name,
            labels.codes.iter().map(|&code| code == Labels::MISSING),
            faults,
        );
    }

    /// The rows that have a missing cell in `numbers`, as faults of the column `name`.
    pub fn require_numbers(&self, name: &str, numbers: &[f64], faults: &mut Faults) {
        self.require(name, numbers.iter().map(|number| number.is_nan()), faults);
    }

    pub fn require(&self, name: &str, is_missing: impl Iterator<Item = bool>, faults: &mut Faults) {
        for (row, _) in is_missing.enumerate().filter(|&(_, is_missing)| is_missing) {
            faults.at(
                self.of(row),
                format_args!("`{name}` is empty or NA. Fill it in, or remove the row"),
            );
        }
    }

    /// An empty list of this table's faults.
    pub fn faults(&self) -> Faults {
        Faults::counting(&self.input, self.unit)
    }
}
