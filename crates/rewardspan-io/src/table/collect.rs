//! Batches of rows into the wanted columns, with the checks that concern a whole row or table.

use rayon::prelude::*;

use super::batch::{Batch, Row};
use super::cell::{Part, Rows, TextRows};
use super::column::Column;
use super::layout::Layout;
use super::links::{LinkColumns, Links};
use super::number::NumberReader;
use super::{ColumnId, Data, DecimalMark, Kind, Lines, Table};
use crate::checks::delimited::cut_short;
use crate::checks::missing_codes::check_level_na;
use crate::limits::{self, grouped};
use crate::{Error, Faults};

/// A file with this many faults is not what it was taken for, and reading on would tell no more.
const HOPELESS: usize = 100_000;

pub(super) struct Collector<'a> {
    table: &'a Table,
    columns: Vec<Column<'a>>,
    links: Option<LinkColumns<'a>>,
    /// The fewest cells that a row may have.
    least_width: usize,
    /// Whether some row so far has left off its last cell.
    has_short_rows: bool,
    lines: Lines,
    faults: Faults,
}

impl<'a> Collector<'a> {
    pub fn new(
        table: &'a Table,
        wanted: &[(ColumnId, Kind)],
        links: Option<[ColumnId; 2]>,
        used: &[usize],
    ) -> Self {
        let lines = Lines::new(table.name(), table.layout.unit());
        let column = |&(id, kind)| Column::new(table, id, kind, lines.faults());
        let width = table.header.names.len();
        // People who type a file leave off an empty last cell. If that column is wanted, its reader
        // sees the gap. In any other short row, cells may have slid into the wrong columns unseen.
        let least_width = match table.layout {
            Layout::Delimited(_) => width - usize::from(used.contains(&(width - 1))),
            _ => 0,
        };
        Self {
            table,
            columns: wanted.iter().map(column).collect(),
            links: links.map(|ids| {
                LinkColumns::new(ids.map(|id| (id, table.column_name(id))), lines.faults())
            }),
            least_width,
            has_short_rows: false,
            faults: lines.faults(),
            lines,
        }
    }

    pub fn add(&mut self, part: Part) -> Result<(), Error> {
        match part {
            Part::Text(batch) => {
                let rows = self.records(&batch);
                let last_line = batch.rows.last().map_or(0, |row| row.line);
                self.add_rows(&TextRows { batch, rows }, last_line)
            }
            Part::Typed(rows) => {
                rows.lines().for_each(|line| self.lines.push(line));
                self.add_rows(&rows, self.lines.rows())
            }
            Part::Declared(index, declared) => {
                let columns = self.columns.iter_mut();
                (columns.filter(|column| column.id.0 == index))
                    .for_each(|column| column.declare(&declared));
                if let Some(links) = &mut self.links {
                    links.declare(index, &declared);
                }
                Ok(())
            }
        }
    }

    /// The rows of a batch that are data. A row of empty cells is only spacing.
    fn records(&mut self, batch: &Batch) -> Vec<Row> {
        let mut rows = Vec::with_capacity(batch.rows.len());
        for &row in &batch.rows {
            if row.line > self.table.header.line
                && !batch.is_blank(row)
                && self.fits_header(batch, row)
            {
                self.lines.push(row.line);
                rows.push(row);
            }
        }
        rows
    }

    fn add_rows(&mut self, rows: &impl Rows, last_line: usize) -> Result<(), Error> {
        let missing = &self.table.missing;
        let (linked, added) = rayon::join(
            || {
                self.links
                    .iter_mut()
                    .try_for_each(|links| links.add(rows, missing))
            },
            || {
                self.columns
                    .par_iter_mut()
                    .try_for_each(|column| column.add(rows))
            },
        );
        linked
            .and(added)
            .map_err(|_| self.refuse("there is not enough memory to hold it"))?;
        self.check_limits(last_line)?;
        let in_cells = self
            .columns
            .iter()
            .map(|column| &column.faults)
            .chain(self.links.iter().map(|links| &links.faults));
        if self.faults.count() + in_cells.clone().map(Faults::count).sum::<usize>() > HOPELESS {
            in_cells.for_each(|faults| self.faults.merge(faults));
            return Err(Error::Invalid(self.faults.clone()).and("Reading stopped there."));
        }
        Ok(())
    }

    fn fits_header(&mut self, batch: &Batch, row: Row) -> bool {
        let (width, cells) = (self.table.header.names.len(), row.width);
        if cells < width
            && !std::mem::replace(&mut self.has_short_rows, true)
            && batch.unended == Some(row.line)
        {
            self.faults.at(row.line, cut_short(cells, width));
            return false;
        }
        let advice = if cells < self.least_width {
            "Give every column a cell, even an empty one, or remove the row"
        } else if matches!(self.table.layout, Layout::Delimited(_))
            && (width..cells).any(|i| !batch.cell(row, i).is_empty())
        {
            "Name every column, and put quotes around a cell that holds the separator, such as a number with a decimal comma"
        } else {
            return true;
        };
        let noun = if cells == 1 { "cell" } else { "cells" };
        self.faults.at(
            row.line,
            format_args!("this row has {cells} {noun}, but the header has {width}. {advice}"),
        );
        false
    }

    fn check_limits(&self, line: usize) -> Result<(), Error> {
        let rows = self.lines.rows();
        let links = self
            .links
            .iter()
            .flat_map(|links| links.columns.map(|(id, _)| (id, &links.dictionary)));
        let mut columns = self
            .columns
            .iter()
            .map(|column| (column.id, &column.dictionary))
            .chain(links);
        let passed = if rows > limits::ROWS || line > limits::LINES {
            format!("{} rows", grouped(limits::ROWS))
        } else if rows * columns.clone().count() > limits::CELLS {
            format!(
                "{} cells in the columns that are used",
                grouped(limits::CELLS)
            )
        } else if let Some((id, _)) = columns.find(|(_, dictionary)| dictionary.is_too_large()) {
            let (names, megabytes) = (grouped(limits::NAMES), limits::ALL_NAME_BYTES / 1_000_000);
            format!(
                "{names} distinct names, or {megabytes} MB of them, in `{}`",
                self.table.column_name(id)
            )
        } else {
            return Ok(());
        };
        Err(self.refuse(&format!(
            "it passes the limit of {passed}. Use a part of it"
        )))
    }

    fn refuse(&self, message: &str) -> Error {
        Error::invalid(self.table.name(), message)
    }

    pub fn finish(mut self) -> Result<(Data, Option<Links>), Error> {
        if self.lines.rows() == 0 {
            self.faults.check()?;
            return Err(self.refuse("there are no rows below the column names"));
        }
        let mut marks = NumberReader::default();
        self.columns
            .iter()
            .for_each(|column| marks.merge(&column.reader));
        let usual = match self.table.layout {
            Layout::Delimited(b';') => DecimalMark::Comma,
            _ => DecimalMark::Point,
        };
        let mark = marks.settle(self.table.options.decimal, usual, &mut self.faults);
        self.links
            .iter()
            .for_each(|links| self.faults.merge(&links.faults));
        let times = self.columns.iter().filter(|column| column.holds_times());
        let times = times.map(|column| column.id).collect();
        let finish = |column: Column| column.finish(mark, &self.lines);
        let (links, finished) = rayon::join(
            || self.links.map(|links| links.finish(mark)),
            || self.columns.into_par_iter().map(finish).collect::<Vec<_>>(),
        );
        let mut columns = Vec::new();
        for (column, faults) in finished {
            self.faults.merge(&faults);
            check_level_na(&column, &self.lines, &mut self.faults);
            columns.push(column);
        }
        self.faults.check()?;
        Ok((Data::new(columns, times, self.lines), links))
    }
}
