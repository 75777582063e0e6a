//! CSV and its relatives, plain or in gzip.

use std::io::{self, BufRead, BufReader, Read};

use csv_core::ReadRecordResult;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rewardspan_message::{Message, Remedy, message};

use super::TableOptions;
use super::batch::{BATCH_BYTES, Batch, Sink};
use crate::limits::{self, Capped, grouped};
use crate::{Error, Source};

/// In order of preference, where several split the header equally well.
pub(super) const SEPARATORS: [u8; 5] = *b",;\t| ";

pub(super) fn scan(
    source: &Source,
    options: &TableOptions,
    separator: u8,
    sink: &mut Sink,
) -> Result<(), Error> {
    let mut splitter = Splitter {
        source,
        // With a last line end, only an open quote can leave a row unfinished.
        text: BufReader::with_capacity(
            1 << 16,
            Box::new(decoded(source, options)?.chain(&b"\n"[..])),
        ),
        parser: csv_core::ReaderBuilder::new().delimiter(separator).build(),
        separator,
        line: 1,
        after_return: false,
        bytes: Vec::new(),
        filled: 0,
        ends: vec![0; 64],
    };
    loop {
        let batch = splitter.next_batch()?;
        if batch.rows.is_empty() || !sink(batch) {
            return Ok(());
        }
    }
}

fn decoded(source: &Source, options: &TableOptions) -> Result<impl Read + use<>, Error> {
    let bytes = source.unpacked()?;
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(options.text_encoding(source)?)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(Capped::new(bytes, limits::UNPACKED_BYTES)))
}

struct Splitter<'a> {
    source: &'a Source,
    text: BufReader<Box<dyn Read>>,
    parser: csv_core::Reader,
    separator: u8,
    /// The line of the next byte.
    line: usize,
    after_return: bool,
    /// The cells of the batch so far are `bytes[..filled]`.
    bytes: Vec<u8>,
    filled: usize,
    ends: Vec<usize>,
}

impl Splitter<'_> {
    fn next_batch(&mut self) -> Result<Batch, Error> {
        let mut batch = Batch::default();
        self.bytes = vec![0; BATCH_BYTES + 1024];
        self.filled = 0;
        while self.filled + batch.bounds.len() < BATCH_BYTES && self.skip_line_ends()? {
            self.split_row(&mut batch)?;
        }
        self.bytes.truncate(self.filled);
        match String::from_utf8(std::mem::take(&mut self.bytes)) {
            Ok(text) => Ok(Batch { text, ..batch }),
            Err(error) => {
                let offset = error.utf8_error().valid_up_to();
                let rows = batch
                    .rows
                    .partition_point(|row| batch.bounds[row.first_cell] <= offset);
                let message = message!(
                    "this is not UTF-8 text. Name its encoding, as in {}, or save it as CSV UTF-8",
                    Remedy::word("encoding", "windows-1252")
                );
                Err(self.fault(batch.rows[rows - 1].line, message))
            }
        }
    }

    /// Moves to the start of a row, and answers whether there is one. The parser would skip
    /// these bytes too, but without telling on which line the row starts.
    fn skip_line_ends(&mut self) -> Result<bool, Error> {
        loop {
            let input = self
                .text
                .fill_buf()
                .map_err(|cause| self.source.unreadable(cause))?;
            let available = input.len();
            let mut skipped = 0;
            for &byte in input
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
            {
                self.line += usize::from(byte == b'\r' || !self.after_return);
                self.after_return = byte == b'\r';
                skipped += 1;
            }
            self.text.consume(skipped);
            if self.line > limits::LINES {
                let message = format!("it passes the limit of {} lines", grouped(limits::LINES));
                return Err(self.source.unreadable(io::Error::other(message)));
            } else if skipped < available || available == 0 {
                return Ok(available > 0);
            }
        }
    }

    fn split_row(&mut self, batch: &mut Batch) -> Result<(), Error> {
        let (start, feeds_before) = (self.filled, self.parser.line());
        let mut width = 0;
        loop {
            let input = self
                .text
                .fill_buf()
                .map_err(|cause| self.source.unreadable(cause))?;
            if input.is_empty() {
                return Err(self.open_quote());
            }
            let (result, read, written, ended) = self.parser.read_record(
                input,
                &mut self.bytes[self.filled..],
                &mut self.ends[width..],
            );
            self.after_return = input[..read].last() == Some(&b'\r');
            self.text.consume(read);
            self.filled += written;
            width += ended;
            if self.filled - start + width > limits::ROW_BYTES {
                let limit = grouped(limits::ROW_BYTES);
                let message = format!(
                    "this row passes the limit of {limit} bytes. Look for a quote (\") that is never closed"
                );
                return Err(self.fault(self.line, &message));
            }
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break,
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
            }
        }
        batch
            .bounds
            .extend(self.ends[..width].iter().map(|end| start + end));
        batch.end_row(self.line);
        // Only the line end that `scan` adds can be the last byte.
        let rest = self.text.fill_buf();
        if rest
            .map_err(|cause| self.source.unreadable(cause))?
            .is_empty()
        {
            batch.unended = Some(self.line);
        }
        let feeds = (self.parser.line() - feeds_before) as usize;
        let inner_lines = feeds.saturating_sub(usize::from(!self.after_return));
        if inner_lines > 0
            && self.swallowed_rows(&self.bytes[start..self.filled], width, inner_lines)
        {
            return Err(self.open_quote());
        }
        self.line += inner_lines + 1;
        Ok(())
    }

    /// Two stray quotes in a column make one cell of all that lies between them. That cell has
    /// exactly one row's separators for each line end, which a real note seldom does.
    fn swallowed_rows(&self, cells: &[u8], width: usize, lines: usize) -> bool {
        let separators = cells.iter().filter(|&&byte| byte == self.separator);
        width > 3 && separators.count() == (width - 1) * lines
    }

    fn open_quote(&self) -> Error {
        let message = "a quote (\") opens here and runs on into the rows below. Close or remove it";
        self.fault(self.line, message)
    }

    fn fault(&self, line: usize, message: impl Into<Message>) -> Error {
        Error::at(self.source.name(), "line", line, message)
    }
}
