//! Excel workbooks.

mod formulas;
mod merged;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use self::formulas::{Formulas, awaits_calculation};
use self::merged::{MergedRanges, Shown};
use crate::source::Seekable;
use crate::table::batch::{Batch, Sink};
use crate::table::cell::{Cell, Speller};
use crate::table::header::Header;
use crate::{Error, Source, did_you_mean, limits};

/// Excel's own limit.
const COLUMNS: usize = 16_384;

#[derive(Debug)]
pub(in crate::table) struct Sheet {
    pub name: String,
    merged: MergedRanges,
}

pub(in crate::table) struct Workbook<'a> {
    source: &'a Source,
    book: Xlsx<Box<dyn Seekable>>,
}

impl<'a> Workbook<'a> {
    pub fn open(source: &'a Source) -> Result<Self, Error> {
        let book = Xlsx::new(source.reader()?).map_err(|cause| damaged(source, cause))?;
        Ok(Self { source, book })
    }

    /// The sheet that the user chose, or else all that they can see.
    pub fn sheets(&mut self, chosen: Option<&str>) -> Result<Vec<Sheet>, Error> {
        let names = self.sheet_names(chosen)?;
        let sheet = |name: String| {
            let ranges = self.book.merge_cells_by_sheet_name(&name);
            let merged = MergedRanges::new(ranges.map_err(|cause| damaged(self.source, cause))?);
            Ok(Sheet { name, merged })
        };
        names.into_iter().map(sheet).collect()
    }

    fn sheet_names(&self, chosen: Option<&str>) -> Result<Vec<String>, Error> {
        let sheets = self.book.sheets_metadata();
        let Some(chosen) = chosen else {
            let shown = sheets
                .iter()
                .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible);
            return Ok(shown.map(|sheet| sheet.name.clone()).collect());
        };
        let by_name = sheets
            .iter()
            .find(|sheet| sheet.name.trim().to_lowercase() == chosen.trim().to_lowercase());
        let by_number = || sheets.get(chosen.parse::<usize>().ok()?.checked_sub(1)?);
        by_name
            .or_else(by_number)
            .map(|sheet| vec![sheet.name.clone()])
            .ok_or_else(|| {
                let hint = did_you_mean(chosen, sheets.iter().map(|sheet| sheet.name.as_str()));
                Error::invalid(
                    self.source.name(),
                    format!("there is no sheet `{chosen}`. {hint}"),
                )
            })
    }

    /// Goes cell by cell, since a sheet's claimed dimensions may be vast. `table` is the header and
    /// the columns that are used, once they are known.
    pub fn scan(
        &mut self,
        sheet: &Sheet,
        table: Option<(&Header, &[usize])>,
        sink: &mut Sink,
    ) -> Result<(), Error> {
        let source = self.source;
        let header_line = table.map_or(usize::MAX, |(header, _)| header.line);
        let used = table.map_or(&[][..], |(_, used)| used);
        let mut formulas = Formulas::new(used, awaits_calculation(&settings(source)?));
        let mut cells = (self.book.worksheet_cells_reader(&sheet.name))
            .map_err(|cause| damaged(source, cause))?;
        let mut rows = SheetRows::default();
        while let Some(cell) =
            (cells.next_cell_with_formula_metadata()).map_err(|cause| damaged(source, cause))?
        {
            let (row, column) = (cell.pos.0, cell.pos.1 as usize);
            let is_data = row as usize >= header_line;
            if cell.formula.is_some() && is_data {
                formulas.add(row as usize + 1, column, &cell.value);
            }
            if cell.value == DataRef::Empty || rows.shown.at(row, column).is_some() {
                continue;
            }
            if row > rows.row && !rows.end_row(sink) {
                return Ok(());
            }
            let (last_row, last_column) = sheet.merged.end(cell.pos).unwrap_or(cell.pos);
            if row < rows.row
                || column < rows.batch.open_cells()
                || !(column..COLUMNS).contains(&(last_column as usize))
            {
                return Err(damaged(source, "its cells are out of order"));
            }
            rows.row = row;
            rows.fill_to(column);
            let text = spelled(&cell.value);
            rows.batch.push(&text);
            if (last_row, last_column) != cell.pos {
                // A title or a heading that spans columns does not name each of them.
                let last_column = if is_data {
                    last_column as usize
                } else {
                    column
                };
                let text = &text[..text.floor_char_boundary(2 * limits::NAME_BYTES)];
                rows.shown.add(column..=last_column, last_row, text);
            }
            if rows.batch.text.len() > 2 * limits::ROW_BYTES {
                return Err(source.unreadable(limits::too_many_bytes(limits::ROW_BYTES as u64)));
            }
        }
        if let Some(((column, line), (header, _))) = formulas.uncalculated().zip(table) {
            let message = format!(
                "`{}` is a formula that has not been calculated. Open the workbook in a spreadsheet program, recalculate it and save it, or write values in place of formulas",
                header.names[column]
            );
            return Err(Error::at(source.name(), "row", line, message));
        }
        if rows.end_row(sink) {
            sink(rows.batch);
        }
        Ok(())
    }
}

/// A sheet's rows as it shows them. A row that has no cell of its own is left out.
#[derive(Default)]
struct SheetRows {
    batch: Batch,
    /// The row that is being filled, from 0.
    row: u32,
    shown: Shown,
}

impl SheetRows {
    /// Adds the cells before `column` that the sheet does not store.
    fn fill_to(&mut self, column: usize) {
        for column in self.batch.open_cells()..column {
            (self.batch).push(self.shown.at(self.row, column).unwrap_or_default());
        }
    }

    /// Answers whether more rows are wanted.
    fn end_row(&mut self, sink: &mut Sink) -> bool {
        if self.batch.open_cells() == 0 {
            return true;
        }
        let width = self.shown.width(self.row);
        self.fill_to(width);
        self.batch.end_row_into(self.row as usize + 1, sink)
    }
}

fn spelled<'a>(value: &'a DataRef) -> Cow<'a, str> {
    let number = |number| {
        Speller::default()
            .spell(Cell::Number(number))
            .to_owned()
            .into()
    };
    match value {
        DataRef::Empty => "".into(),
        DataRef::Int(integer) => integer.to_string().into(),
        DataRef::Float(float) => number(*float),
        DataRef::Bool(truth) => truth.to_string().into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.into()
        }
        DataRef::Error(error) => error.to_string().into(),
        DataRef::DateTime(time) if time.is_duration() => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            let (days, seconds) = (seconds.div_euclid(86_400), seconds.rem_euclid(86_400));
            let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
            format!("{days} days {hours:02}:{minutes:02}:{:02}", seconds % 60).into()
        }
        // Excel turns a typed 1.5 or 1-2 into a date. Its serial number must not pass for data.
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").into()
        }
    }
}

/// The text of the part that holds the workbook's settings.
fn settings(source: &Source) -> Result<String, Error> {
    let mut archive = ZipArchive::new(source.reader()?).map_err(|cause| damaged(source, cause))?;
    let mut bytes = Vec::new();
    if let Ok(mut part) = archive.by_name("xl/workbook.xml") {
        (part.read_to_end(&mut bytes)).map_err(|cause| damaged(source, cause))?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Unpacks every part once, to nowhere, before the library holds any of them in memory.
pub(in crate::table) fn check_size(source: &Source) -> Result<(), Error> {
    let mut archive = ZipArchive::new(source.reader()?).map_err(|cause| damaged(source, cause))?;
    let has = |part| archive.index_for_name(part).is_some();
    let other = if has("content.xml") {
        Some("this is an OpenDocument file, such as .ods. Save it as .xlsx or CSV")
    } else if has("xl/workbook.bin") {
        Some("this is an .xlsb workbook. Save it as .xlsx or CSV")
    } else if !has("[Content_Types].xml") {
        Some(
            "this zip archive is not an .xlsx workbook. Unpack it, or save the table as .xlsx or CSV",
        )
    } else {
        None
    };
    if let Some(message) = other {
        return Err(Error::invalid(source.name(), message));
    }
    let limits = [limits::WORKBOOK_BYTES, limits::SHEET_BYTES];
    let mut unpacked = [0, 0];
    for index in 0..archive.len() {
        let is_sheet = |name: &str| name.contains("worksheets/") && name.ends_with(".xml");
        let kind =
            usize::from(matches!(archive.name_for_index(index), Some(Ok(name)) if is_sheet(&name)));
        let part = archive
            .by_index(index)
            .map_err(|cause| damaged(source, cause))?;
        let copied = io::copy(
            &mut part.take(limits[kind] - unpacked[kind] + 1),
            &mut io::sink(),
        );
        unpacked[kind] += copied.map_err(|cause| damaged(source, cause))?;
        if unpacked[kind] > limits[kind] {
            return Err(source.unreadable(limits::too_many_bytes(limits[kind])));
        }
    }
    Ok(())
}

fn damaged(source: &Source, cause: impl Display) -> Error {
    Error::damaged(source.name(), ".xlsx workbook", cause)
}
