//! Which format, separator or sheet holds the table.

use std::cmp::Reverse;

use rewardspan_message::{Remedy, message};

use super::batch::{Batch, Sink};
use super::cell::{Part, PartSink};
use super::formats::workbook::{self, Sheet, Workbook};
use super::formats::{frame, packages, parquet};
use super::guard::guarded;
use super::header::Header;
use super::{TableOptions, delimited};
use crate::container::{Container, Package};
use crate::source::Content;
use crate::{Error, Source};

#[derive(Debug)]
pub(super) enum Layout {
    Delimited(u8),
    Sheet(Sheet),
    Parquet,
    Package(Package),
    Frame,
}

impl Layout {
    pub fn find(
        source: &Source,
        options: &TableOptions,
        expected: &[&str],
    ) -> Result<(Self, Header), Error> {
        if let Content::Frame(frame) = &source.content {
            return Ok((
                Self::Frame,
                Header::given(frame.iter().map(|(name, _)| name)),
            ));
        }
        let find = || match source.container()? {
            Container::Parquet => Ok((
                Self::Parquet,
                Header::given(parquet::column_names(source)?.iter()),
            )),
            Container::Package(package) => {
                let names =
                    packages::column_names(package, source, options.text_encoding(source)?)?;
                Ok((Self::Package(package), Header::given(names.iter())))
            }
            Container::Zip => find_sheet(source, options, expected),
            Container::Plain | Container::Gzip => find_separator(source, options, expected),
        };
        guarded(source, find)
    }

    /// Gives `sink` every row. A format that stores columns apart fills only those in `used`.
    pub fn scan(
        &self,
        source: &Source,
        options: &TableOptions,
        header: &Header,
        used: &[usize],
        sink: &mut PartSink,
    ) -> Result<(), Error> {
        match (self, &source.content) {
            (_, Content::Frame(columns)) => frame::scan(source.name(), columns, used, sink),
            (Self::Delimited(separator), _) => {
                delimited::scan(source, options, *separator, &mut |batch| {
                    sink(Part::Text(batch))
                })
            }
            (Self::Sheet(sheet), _) => {
                Workbook::open(source)?.scan(sheet, Some((header, used)), &mut |batch| {
                    sink(Part::Text(batch))
                })
            }
            (&Self::Package(package), _) => {
                packages::scan(package, source, options.text_encoding(source)?, used, sink)
            }
            (Self::Parquet | Self::Frame, _) => parquet::scan(source, used, sink),
        }
    }

    /// What a user calls the place of a record.
    pub fn unit(&self) -> &'static str {
        match self {
            Self::Delimited(_) => "line",
            _ => "row",
        }
    }
}

fn first_batch(scan: impl FnOnce(&mut Sink) -> Result<(), Error>) -> Result<Batch, Error> {
    let mut first = Batch::default();
    scan(&mut |batch| {
        first = batch;
        false
    })?;
    Ok(first)
}

fn find_separator(
    source: &Source,
    options: &TableOptions,
    expected: &[&str],
) -> Result<(Layout, Header), Error> {
    let mut candidates = Vec::new();
    let mut failure = None;
    for separator in delimited::SEPARATORS {
        match first_batch(|sink| delimited::scan(source, options, separator, sink)) {
            Ok(batch) => {
                let header = Header::find(&batch, expected, separator != b',');
                // Any title splits at spaces, so they count only where they reveal the columns.
                let header = header.filter(|header| separator != b' ' || header.matches > 1);
                candidates.extend(header.map(|header| (Layout::Delimited(separator), header)));
            }
            Err(error @ Error::Read { .. }) => return Err(error),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    let best = candidates
        .into_iter()
        .min_by_key(|(_, header)| Reverse(header.fit()));
    match (best, failure) {
        (Some((_, header)), Some(error)) if header.matches < 2 && header.names.len() < 2 => {
            Err(error)
        }
        (Some((_, header)), _) if header.names.iter().any(|name| name.contains('\0')) => {
            let message = message!(
                "this is not UTF-8 text. If it is a table, name its encoding, as in {}",
                Remedy::word("encoding", "utf-16le")
            );
            Err(Error::invalid(source.name(), message))
        }
        (Some(best), _) => Ok(best),
        (None, failure) => Err(failure.unwrap_or_else(|| empty(source))),
    }
}

fn find_sheet(
    source: &Source,
    options: &TableOptions,
    expected: &[&str],
) -> Result<(Layout, Header), Error> {
    workbook::check_size(source)?;
    let mut book = Workbook::open(source)?;
    let mut candidates = Vec::new();
    for sheet in book.sheets(options.sheet.as_deref())? {
        let batch = first_batch(|sink| book.scan(&sheet, None, sink))?;
        candidates.extend(Header::find(&batch, expected, false).map(|header| (sheet, header)));
    }
    let most = candidates.iter().map(|(_, header)| header.matches).max();
    candidates.retain(|(_, header)| Some(header.matches) == most);
    if candidates.len() > 1 {
        let names: Vec<String> = candidates
            .iter()
            .map(|(sheet, _)| format!("`{}`", sheet.name))
            .collect();
        let message = message!(
            "the table could be on any of the sheets {}. Choose one with {}",
            names.join(", "),
            Remedy::option("sheet")
        );
        return Err(Error::invalid(source.name(), message));
    }
    let (sheet, header) = candidates.pop().ok_or_else(|| empty(source))?;
    Ok((Layout::Sheet(sheet), header))
}

fn empty(source: &Source) -> Error {
    Error::invalid(
        source.name(),
        "it is empty. A table needs a row of column names, and rows below it",
    )
}
