//! A result as rows of cells.

use std::io;

use rewardspan_io::Cell;

pub(super) const EMPTY: Cell = Cell::Text("");

pub(super) type Sink<'a> = &'a mut dyn FnMut(&[Cell]) -> io::Result<()>;
type Rows<'a> = Box<dyn Fn(Sink) -> io::Result<()> + 'a>;

/// A table whose rows are made as they are read, for a file or for a data frame.
pub struct ResultTable<'a> {
    /// Its file's name, without `.csv`.
    pub name: &'static str,
    /// The names of its columns.
    pub header: &'static [&'static str],
    rows: Rows<'a>,
}

impl<'a> ResultTable<'a> {
    pub(super) fn new<const WIDTH: usize, I: Iterator<Item = [Cell<'a>; WIDTH]>>(
        name: &'static str,
        header: &'static [&'static str; WIDTH],
        rows: impl Fn() -> I + 'a,
    ) -> Self {
        Self::streamed(name, header, move |sink| {
            rows().try_for_each(|row| sink(&row))
        })
    }

    /// A table whose cells may borrow from text that is made on the way.
    pub(super) fn streamed(
        name: &'static str,
        header: &'static [&'static str],
        rows: impl Fn(Sink) -> io::Result<()> + 'a,
    ) -> Self {
        Self {
            name,
            header,
            rows: Box::new(rows),
        }
    }

    /// Passes each row to `sink`.
    ///
    /// # Errors
    /// When `sink` fails.
    pub fn for_each_row(&self, mut sink: impl FnMut(&[Cell]) -> io::Result<()>) -> io::Result<()> {
        (self.rows)(&mut sink)
    }
}
