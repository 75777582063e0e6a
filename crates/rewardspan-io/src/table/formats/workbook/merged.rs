//! Merged cells. A sheet stores the value in the first cell of a range, and shows it across all.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use calamine::Dimensions;

/// The last row and column of each merged range, by its first. Both count from 0.
#[derive(Debug)]
pub(super) struct MergedRanges(HashMap<(u32, u32), (u32, u32)>);

impl MergedRanges {
    pub fn new(ranges: Vec<Dimensions>) -> Self {
        Self(
            ranges
                .iter()
                .map(|range| (range.start, range.end))
                .collect(),
        )
    }

    pub fn end(&self, start: (u32, u32)) -> Option<(u32, u32)> {
        self.0.get(&start).copied()
    }
}

/// The merged values that reach down or across to other cells, while a sheet is read in order.
#[derive(Default)]
pub(super) struct Shown {
    /// By column: the last row that shows a value, and the value.
    columns: Vec<Option<(u32, Rc<str>)>>,
}

impl Shown {
    pub fn add(&mut self, columns: RangeInclusive<usize>, last_row: u32, text: &str) {
        if self.columns.len() <= *columns.end() {
            self.columns.resize(columns.end() + 1, None);
        }
        self.columns[columns].fill(Some((last_row, text.into())));
    }

    pub fn at(&self, row: u32, column: usize) -> Option<&str> {
        let (last_row, text) = self.columns.get(column)?.as_ref()?;
        (row <= *last_row).then_some(text)
    }

    /// How many of a row's cells may show a merged value.
    pub fn width(&mut self, row: u32) -> usize {
        while !self.columns.is_empty() && self.at(row, self.columns.len() - 1).is_none() {
            self.columns.pop();
        }
        self.columns.len()
    }
}
