//! The cells of one column in one row group, by what their bits mean.

use half::f16;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescriptor;

use super::metadata::ArrowType;
use crate::FrameColumn;
use crate::table::cell::bounded;
use crate::table::time::{SECONDS_IN_A_DAY, seconds};

/// An `f64` holds every integer up to this size.
const LARGEST_EXACT: u128 = 1 << 53;

pub(super) struct ColumnCells {
    reader: ColumnReader,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    Decimal {
        scale: u32,
    },
    Date,
    Timestamp {
        ticks_per_second: i64,
    },
    Duration {
        ticks_per_second: i64,
    },
    /// Months, days and milliseconds.
    Interval,
    Half,
    Uuid,
}

impl Meaning {
    fn of(column: &ColumnDescriptor, arrow: &ArrowType) -> Self {
        use ConvertedType as Old;

        let ticks_in = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        let timestamp = |ticks_per_second| Self::Timestamp { ticks_per_second };
        let duration = |ticks_per_second| Self::Duration { ticks_per_second };
        // Older writers give only a converted type, and newer types have none.
        match (arrow, column.logical_type_ref(), column.converted_type()) {
            (
                &ArrowType::Duration { ticks_per_second },
                None | Some(LogicalType::Integer(_)),
                _,
            ) => duration(ticks_per_second),
            (_, Some(LogicalType::Timestamp(time)), _) => timestamp(ticks_in(&time.unit)),
            (_, Some(LogicalType::Time(time)), _) => duration(ticks_in(&time.unit)),
            (_, Some(LogicalType::Float16), _) => Self::Half,
            (_, Some(LogicalType::Uuid), _) => Self::Uuid,
            (.., Old::TIMESTAMP_MILLIS) => timestamp(1_000),
            (.., Old::TIMESTAMP_MICROS) => timestamp(1_000_000),
            (.., Old::TIME_MILLIS) => duration(1_000),
            (.., Old::TIME_MICROS) => duration(1_000_000),
            (.., Old::DATE) => Self::Date,
            (.., Old::INTERVAL) => Self::Interval,
            (.., Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (.., Old::DECIMAL) => Self::Decimal {
                scale: column.type_scale().unsigned_abs(),
            },
            _ => Self::Plain,
        }
    }

    /// `bits` is the width in which the integers were stored.
    fn integers(self, cells: Vec<Option<i64>>, bits: u32) -> FrameColumn {
        let times = |ticks_per_second| numbers(&cells, |&ticks| seconds(ticks, ticks_per_second));
        match self {
            Self::Date => FrameColumn::Times(numbers(&cells, |&day| day as f64 * SECONDS_IN_A_DAY)),
            Self::Timestamp { ticks_per_second } => FrameColumn::Times(times(ticks_per_second)),
            Self::Duration { ticks_per_second } => FrameColumn::Durations(times(ticks_per_second)),
            Self::Decimal { scale } => decimals(mapped(cells, BigInt::from), scale),
            Self::Unsigned => integers(mapped(cells, |n| i128::from(n).rem_euclid(1 << bits))),
            _ => integers(mapped(cells, i128::from)),
        }
    }

    fn bytes(self, cells: Vec<Option<impl AsRef<[u8]>>>) -> Result<FrameColumn> {
        let cells: Vec<Option<&[u8]>> = (cells.iter())
            .map(|cell| cell.as_ref().map(AsRef::as_ref))
            .collect();
        let wrong = |what: &str| Err(ParquetError::General(what.to_owned()));
        let lengths_are = |fits: fn(usize) -> bool| cells.iter().flatten().all(|c| fits(c.len()));
        Ok(match self {
            Self::Decimal { scale } if lengths_are(|length| length <= 32) => {
                decimals(mapped(cells, BigInt::from_signed_bytes_be), scale)
            }
            Self::Decimal { .. } => return wrong("a decimal has more than 76 digits"),
            Self::Half if lengths_are(|length| length == 2) => {
                let half = |bytes: &&[u8]| f16::from_le_bytes([bytes[0], bytes[1]]).to_f64();
                FrameColumn::Numbers(numbers(&cells, half))
            }
            Self::Interval if lengths_are(|length| length == 12) => text(cells, interval),
            Self::Uuid => text(cells, uuid),
            _ => text(cells, |bytes| String::from_utf8_lossy(bounded(bytes))),
        })
    }
}

impl ColumnCells {
    pub fn new(group: &dyn RowGroupReader, leaf: usize, arrow: &ArrowType) -> Result<Self> {
        Ok(Self {
            meaning: Meaning::of(group.metadata().column(leaf).column_descr(), arrow),
            reader: group.get_column_reader(leaf)?,
        })
    }

    /// The next `count` cells.
    pub fn next(&mut self, count: usize) -> Result<FrameColumn> {
        use ColumnReader::*;

        let meaning = self.meaning;
        Ok(match &mut self.reader {
            BoolColumnReader(reader) => {
                text(
                    read(reader, count)?,
                    |truth| if truth { "TRUE" } else { "FALSE" },
                )
            }
            Int32ColumnReader(reader) => {
                meaning.integers(mapped(read(reader, count)?, i64::from), 32)
            }
            Int64ColumnReader(reader) => meaning.integers(read(reader, count)?, 64),
            Int96ColumnReader(reader) => {
                FrameColumn::Times(numbers(&read(reader, count)?, |time| {
                    seconds(time.to_micros(), 1_000_000)
                }))
            }
            FloatColumnReader(reader) => {
                let cells = read(reader, count)?.into_iter();
                FrameColumn::Singles(cells.map(|cell| cell.unwrap_or(f32::NAN)).collect())
            }
            DoubleColumnReader(reader) => {
                FrameColumn::Numbers(numbers(&read(reader, count)?, |&x| x))
            }
            ByteArrayColumnReader(reader) => meaning.bytes(read(reader, count)?)?,
            FixedLenByteArrayColumnReader(reader) => meaning.bytes(read(reader, count)?)?,
        })
    }
}

/// Only the values that are present are stored. A definition level of 0 marks each that is not.
fn read<T: DataType>(reader: &mut ColumnReaderImpl<T>, count: usize) -> Result<Vec<Option<T::T>>> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (rows, ..) = reader.read_records(count, Some(&mut levels), None, &mut values)?;
    if rows != count {
        return Err(ParquetError::EOF("a column has too few rows".to_owned()));
    }
    let mut values = values.into_iter();
    let cell = |row| (levels.get(row) != Some(&0)).then(|| values.next())?;
    Ok((0..count).map(cell).collect())
}

fn mapped<T, U>(cells: Vec<Option<T>>, convert: impl Fn(T) -> U) -> Vec<Option<U>> {
    cells.into_iter().map(|cell| cell.map(&convert)).collect()
}

fn numbers<T>(cells: &[Option<T>], convert: impl Fn(&T) -> f64) -> Vec<f64> {
    let number = |cell: &Option<T>| cell.as_ref().map_or(f64::NAN, &convert);
    cells.iter().map(number).collect()
}

fn text<T, S: AsRef<str> + Default>(cells: Vec<Option<T>>, spell: impl Fn(T) -> S) -> FrameColumn {
    let cells = cells.into_iter();
    FrameColumn::Text(
        cells
            .map(|cell| cell.map(&spell).unwrap_or_default())
            .collect(),
    )
}

/// Integers too large for an `f64` are likely to be ids, so they keep all their digits as text.
pub(super) fn integers(cells: Vec<Option<i128>>) -> FrameColumn {
    if (cells.iter().flatten()).all(|integer| integer.unsigned_abs() <= LARGEST_EXACT) {
        FrameColumn::Numbers(numbers(&cells, |&integer| integer as i64 as f64))
    } else {
        text(cells, |integer| integer.to_string())
    }
}

/// Each cell is its integer over `10^scale`.
fn decimals(cells: Vec<Option<BigInt>>, scale: u32) -> FrameColumn {
    let scale = scale.min(400) as usize;
    let exact = |unscaled: &BigInt| {
        let (mut unscaled, mut scale) = (i128::try_from(unscaled).ok()?, scale);
        while scale > 0 && unscaled % 10 == 0 {
            (unscaled, scale) = (unscaled / 10, scale - 1);
        }
        // With both parts exact, the division rounds only once.
        (unscaled.unsigned_abs() <= LARGEST_EXACT && scale <= 22)
            .then(|| unscaled as f64 / 10_u128.pow(scale as u32) as f64)
    };
    let exact = cells
        .iter()
        .map(|cell| cell.as_ref().map_or(Some(f64::NAN), exact));
    if let Some(numbers) = exact.collect() {
        return FrameColumn::Numbers(numbers);
    }
    text(cells, |unscaled| {
        let sign = if unscaled < BigInt::ZERO { "-" } else { "" };
        let digits = format!("{:0>1$}", unscaled.magnitude().to_string(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            fraction => format!("{sign}{whole}.{fraction}"),
        }
    })
}

/// A month has no fixed length, so an interval that has any is not spelled as a duration.
fn interval(bytes: &[u8]) -> String {
    let (parts, _) = bytes.as_chunks();
    let [months, days, milliseconds] = [0, 1, 2].map(|i| u32::from_le_bytes(parts[i]));
    let (minutes, seconds) = (
        milliseconds / 60_000,
        f64::from(milliseconds % 60_000) / 1e3,
    );
    let duration = format!("{days} days {}:{:02}:{seconds}", minutes / 60, minutes % 60);
    match months {
        0 => duration,
        _ => format!("{months} months {duration}"),
    }
}

fn uuid(bytes: &[u8]) -> String {
    let digits = |(i, byte): (usize, &u8)| {
        let dash = if [4, 6, 8, 10].contains(&i) { "-" } else { "" };
        format!("{dash}{byte:02x}")
    };
    bytes.iter().enumerate().map(digits).collect()
}
