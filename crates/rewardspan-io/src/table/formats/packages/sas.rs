//! SAS data files (`.sas7bdat`) and transport files (`.xpt`). Neither holds value labels.

use std::convert::Infallible;
use std::io::{Seek, SeekFrom};
use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8};
use sas_xport::sas::SasVariableType;
use sas_xport::sas::xport::{XportDataset, XportError, XportErrorKind, XportReader, XportValue};
use sas7bdat::{CellValue, Dataset, LogicalType, TemporalDecodeOptions};

use super::records::{Holds, Records, START_OF_1960, Value};
use crate::source::Seekable;
use crate::table::cell::PartSink;
use crate::table::time::SECONDS_IN_A_DAY;
use crate::{Error, Source, limits};

const DATA: &str = "SAS data file";
const TRANSPORT: &str = "SAS transport file";

/// A transport file is made of records of this many bytes.
const CARD: u64 = 80;

/// What a numeric variable holds, by the name of its format.
fn holds(format: &str) -> Holds {
    let name = format
        .trim()
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let name = name.to_ascii_uppercase();
    let starts = |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    // The ISO formats start with B, E or IS.
    let iso = name.split_once("8601").map_or("", |(_, rest)| rest);
    let times = |seconds_per_tick| Holds::Times {
        origin: START_OF_1960,
        seconds_per_tick,
    };
    if starts("DATETIME DATEAMPM DTDATE MDYAMPM NLDATM") || ["DT", "DZ", "DN", "DX"].contains(&iso)
    {
        times(1.0)
    } else if starts("DATE DDMMYY MMDDYY YYMM MMYY MONYY YYMON YYQ WEEKDAT WORDDAT NLDATE JULIAN")
        || iso == "DA"
    {
        times(SECONDS_IN_A_DAY)
    } else if starts("TIME TOD HHMM MMSS HOUR NLTIM") || ["TM", "TZ", "LZ"].contains(&iso) {
        Holds::Seconds
    } else {
        Holds::Numbers
    }
}

fn open_data(source: &Source) -> Result<Dataset, Error> {
    let data = match source.path() {
        Some(path) => Dataset::open(path),
        None => Dataset::from_bytes(source.bytes(limits::PIPED_BYTES)?),
    };
    data.map_err(|cause| Error::damaged(source.name(), DATA, cause))
}

pub(super) fn data_column_names(source: &Source) -> Result<Vec<String>, Error> {
    let data = open_data(source)?;
    Ok(data
        .columns()
        .iter()
        .map(|column| column.name.clone())
        .collect())
}

pub(super) fn scan_data(source: &Source, used: &[usize], sink: &mut PartSink) -> Result<(), Error> {
    let data = open_data(source)?;
    let damaged = |cause| Error::damaged(source.name(), DATA, cause);
    let holds = |index: usize| match &data.columns()[index] {
        column if matches!(column.logical_type, LogicalType::String) => Holds::Text,
        column => holds(column.format.as_deref().unwrap_or_default()),
    };
    let mut records = Records::new(used, holds, sink);
    let projection = (used.iter()).fold(data.projection(), |kept, &index| kept.column_idx(index));
    let projection = projection.build().map_err(damaged)?;
    let as_numbers = TemporalDecodeOptions::builder()
        .decode_dates(false)
        .decode_datetimes(false)
        .decode_times(false);
    let scan = data.scan().with_projection(&projection);
    let mut goes_on = true;
    let scanned = scan
        .with_temporal_options(as_numbers.build())
        .visit_rows(|row| {
            let Ok(is_wanted) = records.add(|index| {
                Ok::<_, Infallible>(
                    match row.get(used.partition_point(|&other| other < index)) {
                        Some(&CellValue::Str(text)) => Value::Text(text.into()),
                        Some(&CellValue::Float64(number)) => Value::Number(number),
                        Some(&CellValue::Int32(number)) => Value::Number(number.into()),
                        Some(&CellValue::Int64(number)) => Value::Number(number as f64),
                        _ => Value::Number(f64::NAN),
                    },
                )
            });
            goes_on = is_wanted;
            Ok(if goes_on {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        });
    scanned.map_err(damaged)?;
    let stated = (data.metadata().row_count).saturating_sub(data.metadata().deleted_row_count);
    if goes_on && records.finish() as u64 != stated {
        let cause = format!("it does not have the {stated} rows that it states");
        return Err(Error::damaged(source.name(), DATA, cause));
    }
    Ok(())
}

fn open_transport(
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<XportDataset<Box<dyn Seekable>>, Error> {
    let length = source.reader()?.seek(SeekFrom::End(0));
    if length.map_err(|cause| source.unreadable(cause))? % CARD != 0 {
        return Err(Error::damaged(
            source.name(),
            TRANSPORT,
            "it ends within a record",
        ));
    }
    let mut options = XportReader::options();
    let file = options
        .encoding(encoding.unwrap_or(UTF_8))
        .from_reader(source.reader()?);
    let data = file.and_then(XportReader::next_dataset);
    data.map_err(|cause| transport_fault(source, &cause))?
        .ok_or_else(|| Error::invalid(source.name(), "this SAS transport file holds no data set"))
}

pub(super) fn transport_column_names(
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<String>, Error> {
    let data = open_transport(source, encoding)?;
    let variables = data.schema().variables().iter();
    Ok(variables
        .map(|variable| variable.full_name().to_owned())
        .collect())
}

pub(super) fn scan_transport(
    source: &Source,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let mut data = open_transport(source, encoding)?;
    let fault = |cause| transport_fault(source, &cause);
    let holds = |index: usize| match &data.schema().variables()[index] {
        variable if variable.value_type() == SasVariableType::Character => Holds::Text,
        variable => holds(variable.full_format()),
    };
    let mut records = Records::new(used, holds, sink);
    while let Some(record) = data.next_lazy_record().map_err(fault)? {
        let value = |index| {
            Ok(match record.get(index).transpose()? {
                Some(XportValue::Character(text)) => Value::Text(text),
                Some(XportValue::Number(number)) => Value::Number(number),
                None => Value::Number(f64::NAN),
            })
        };
        if !records.add(value).map_err(fault)? {
            return Ok(());
        }
    }
    records.finish();
    if data.next_dataset().map_err(fault)?.is_some() {
        let message =
            "this SAS transport file holds several data sets. Export the one that you need";
        return Err(Error::invalid(source.name(), message));
    }
    Ok(())
}

/// A transport file does not state its encoding.
fn transport_fault(source: &Source, cause: &XportError) -> Error {
    if matches!(cause.kind(), XportErrorKind::Encoding) {
        let message = "its text is not UTF-8. Name its encoding, as in `--encoding windows-1252`";
        return Error::invalid(source.name(), message);
    }
    Error::damaged(source.name(), TRANSPORT, cause)
}
