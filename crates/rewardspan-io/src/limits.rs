//! The largest inputs that are read. Anything larger is refused as soon as it passes a limit.

use std::io::{self, Read};

/// Rows of one table, and transitions of one model.
pub const ROWS: usize = 30_000_000;
/// Lines of a text file, the blank ones included.
pub const LINES: usize = 70_000_000;
/// Rows times the columns that are used.
pub const CELLS: usize = 150_000_000;
/// Bytes in one row.
pub const ROW_BYTES: usize = 4_000_000;
/// Distinct names in one column, and so the states of a model.
pub const NAMES: usize = 10_000_000;
/// Bytes in one name.
pub const NAME_BYTES: usize = 1_000;
/// Bytes in all the distinct names of one column.
pub const ALL_NAME_BYTES: usize = 250_000_000;
/// Bytes of one table or array, once it is unpacked.
pub const UNPACKED_BYTES: u64 = 4_000_000_000;
/// Bytes from a pipe, which are held in memory.
pub const PIPED_BYTES: u64 = 1_000_000_000;
/// Unpacked bytes of a workbook's sheets.
pub const SHEET_BYTES: u64 = 1_000_000_000;
/// Unpacked bytes of the rest of a workbook, which is held in memory.
pub const WORKBOOK_BYTES: u64 = 100_000_000;
/// Unpacked bytes of one column in one row group of a Parquet file.
pub const PARQUET_CHUNK_BYTES: u64 = 500_000_000;
/// Bytes of an SPSS file's dictionary, or of one set of labels, note or string in a Stata file.
pub const DICTIONARY_BYTES: u64 = 100_000_000;
/// Actions of a model that is given as arrays.
pub const ACTIONS: usize = 1_000_000;
/// Values that are not 0 in an array by state and action.
pub const PAIRS: usize = 10_000_000;
/// Patients times stages times the columns that are used, in a long trial.
pub const TRIAL_CELLS: usize = 80_000_000;
/// Bytes of a trial's spec.
pub const SPEC_BYTES: u64 = 100_000;
/// Bytes of a stored model, with its bootstrap replicates.
pub const MODEL_BYTES: u64 = 2_000_000_000;

/// A count with its thousands set apart, for messages.
pub(crate) fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A reader that fails once it has given more than a limit, whatever size a header claimed.
pub(crate) struct Capped<R> {
    reader: R,
    given: u64,
    limit: u64,
}

impl<R> Capped<R> {
    pub fn new(reader: R, limit: u64) -> Self {
        Self {
            reader,
            given: 0,
            limit,
        }
    }
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.given += count as u64;
        if self.given > self.limit {
            return Err(too_many_bytes(self.limit));
        }
        Ok(count)
    }
}

pub(crate) fn too_many_bytes(limit: u64) -> io::Error {
    let bytes = grouped(limit as usize);
    let message =
        format!("its content passes the limit of {bytes} bytes. Keep only the part that you need");
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
