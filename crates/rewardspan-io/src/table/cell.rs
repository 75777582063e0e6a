//! What a format hands to the reader: rows of cells, and what it declares about its columns.

use std::ops::Range;
use std::sync::Arc;

use mdp_core::Names;

use super::batch::{Batch, Row, is_padding};
use super::time::Time;
use super::value_labels::ValueLabels;
use crate::{Frame, FrameColumn, limits};

/// Typed rows are handed on this many at a time.
pub(super) const TYPED_ROWS: usize = 1 << 14;

/// Takes each part in turn, and answers whether it wants more.
pub(super) type PartSink<'a> = dyn FnMut(Part) -> bool + 'a;

pub(super) enum Part {
    Text(Batch),
    Typed(TypedRows),
    /// About the column at this index. A factor must be declared before its first row.
    Declared(usize, Declared),
}

pub(super) enum Declared {
    /// With some or all of its levels, in order.
    Factor(Names),
    ValueLabels(ValueLabels),
    /// What the file calls it in words: the variable label of Stata, SPSS and SAS.
    Title(String),
}

/// A missing cell is empty text, or NaN.
#[derive(Debug, Clone, Copy)]
pub(super) enum Cell<'a> {
    Text(&'a str),
    Number(f64),
    Single(f32),
    Time(Time),
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn of(column: &'a FrameColumn, row: usize) -> Self {
        match column {
            FrameColumn::Numbers(numbers) | FrameColumn::Labelled { numbers, .. } => {
                Self::Number(numbers[row])
            }
            FrameColumn::Singles(numbers) => Self::Single(numbers[row]),
            FrameColumn::Text(cells) | FrameColumn::LabelledText { codes: cells, .. } => {
                Self::Text(cells[row].trim_matches(is_padding))
            }
            FrameColumn::Times(times) if !times[row].is_nan() => {
                Self::Time(Time::Instant(times[row]))
            }
            FrameColumn::Durations(times) if !times[row].is_nan() => {
                Self::Time(Time::Duration(times[row]))
            }
            FrameColumn::Factor { levels, codes } if (codes[row] as usize) < levels.rows() => {
                Self::of(levels, codes[row] as usize)
            }
            _ => Self::Text(""),
        }
    }
}

/// Spells cells as names. A number gets the shortest text that reads back as itself.
#[derive(Default)]
pub(super) struct Speller {
    digits: ryu::Buffer,
    text: String,
}

impl Speller {
    #[inline]
    pub fn spell<'a>(&'a mut self, cell: Cell<'a>) -> &'a str {
        // Adding 0 turns −0 into 0.
        let number = match cell {
            Cell::Text(text) => return text,
            Cell::Time(time) => {
                self.text = time.to_string();
                return &self.text;
            }
            Cell::Number(number) if !number.is_nan() => self.digits.format(number + 0.0),
            Cell::Single(number) if !number.is_nan() => self.digits.format(number + 0.0),
            _ => "",
        };
        number.strip_suffix(".0").unwrap_or(number)
    }
}

/// Text that is too long to be a name is cut to a length at which it is still refused, since a
/// compressed format could repeat a vast cell in every row.
pub(super) fn bounded(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    &text[..text.len().min(2 * limits::NAME_BYTES)]
}

/// Some records of a table.
pub(super) trait Rows: Sync {
    fn count(&self) -> usize;

    /// The cells of the column at `index`, each with its line.
    fn cells(&self, index: usize) -> impl Iterator<Item = (Cell<'_>, usize)>;
}

pub(super) struct TextRows {
    pub batch: Batch,
    pub rows: Vec<Row>,
}

impl Rows for TextRows {
    fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn cells(&self, index: usize) -> impl Iterator<Item = (Cell<'_>, usize)> {
        (self.rows.iter()).map(move |&row| (Cell::Text(self.batch.cell(row, index)), row.line))
    }
}

/// Some rows of a frame. Unlike a row of text, one whose cells are all missing is a record.
pub(super) struct TypedRows {
    pub frame: Arc<Frame>,
    pub rows: Range<usize>,
    /// How many of the table's rows come before the frame's first.
    pub offset: usize,
}

impl TypedRows {
    /// The `count` rows after a table's first `offset`, from only the columns that are used.
    pub fn of(columns: Vec<(usize, FrameColumn)>, offset: usize, count: usize) -> Self {
        let width = columns.iter().map(|&(index, _)| index + 1).max();
        let unused = (String::new(), FrameColumn::Numbers(Vec::new()));
        let mut frame = vec![unused; width.unwrap_or(0)];
        for (index, column) in columns {
            frame[index].1 = column;
        }
        Self {
            frame: Arc::new(frame),
            rows: 0..count,
            offset,
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.rows.clone().map(|row| self.offset + row + 1)
    }
}

impl Rows for TypedRows {
    fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn cells(&self, index: usize) -> impl Iterator<Item = (Cell<'_>, usize)> {
        let column = &self.frame[index].1;
        let cells = self.rows.clone().map(move |row| Cell::of(column, row));
        cells.zip(self.lines())
    }
}
