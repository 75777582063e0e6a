//! SAS data files.

use std::convert::Infallible;
use std::ops::ControlFlow;

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8};
use sas7bdat::{CellValue, Dataset, LogicalType, TemporalDecodeOptions};

use super::holds;
use crate::table::cell::PartSink;
use crate::table::formats::packages::records::{Holds, Records, Value};
use crate::table::formats::packages::text::{decode, transcode, unpadded};
use crate::table::options::by_code_page;
use crate::{Error, Source, limits};

const DATA: &str = "SAS data file";

/// Where the header states the encoding, and its number for Windows-1252.
const ENCODING: (usize, u8) = (70, 62);

fn open(source: &Source) -> Result<Dataset, Error> {
    let data = match source.path() {
        Some(path) => Dataset::open(path),
        None => Dataset::from_bytes(source.bytes(limits::PIPED_BYTES)?),
    };
    data.map_err(|cause| Error::damaged(source.name(), DATA, cause))
}

/// The encoding of the file's text, unless the library is left to decode it. That takes no encoding
/// from its caller, and knows few of SAS's names for those of Asia.
fn own_encoding(data: &Dataset, given: Option<&'static Encoding>) -> Option<&'static Encoding> {
    given.or_else(|| match data.metadata().encoding.as_deref()? {
        "UTF-8" => Some(UTF_8),
        "CP942" | "SHIFT_JISX0213" => Some(SHIFT_JIS),
        "BIG-5" => by_code_page("cp950"),
        stated if stated.starts_with("WINDOWS-12") => None,
        stated => by_code_page(stated),
    })
}

pub(in crate::table::formats::packages) fn column_names(
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<String>, Error> {
    let data = open(source)?;
    let names = Vec::from_iter(data.columns().iter().map(|column| column.name.clone()));
    let is_stated =
        |own: &&'static Encoding| data.metadata().encoding.as_deref() == Some(own.name());
    let own = own_encoding(&data, encoding).filter(|own| !is_stated(own));
    let Some(own) = own.filter(|_| !names.iter().all(|name| name.is_ascii())) else {
        return Ok(names);
    };
    // The library keeps the bytes of names only if the header claims a letter for every byte.
    let mut bytes = source.bytes(limits::PIPED_BYTES)?;
    bytes[ENCODING.0] = ENCODING.1;
    let data = open(&Source::from_bytes(source.name(), bytes))?;
    let names = data
        .columns()
        .iter()
        .map(|column| transcode(&column.name, own));
    Ok(names.map(String::from).collect())
}

pub(in crate::table::formats::packages) fn scan(
    source: &Source,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let mut data = open(source)?;
    let damaged = |cause| Error::damaged(source.name(), DATA, cause);
    let is_text = |kind| matches!(kind, LogicalType::String | LogicalType::Bytes);
    let encoding = own_encoding(&data, encoding);
    if encoding.is_some() {
        let texts = data
            .columns()
            .iter()
            .filter(|column| is_text(column.logical_type));
        let as_bytes =
            Vec::from_iter(texts.map(|column| (column.name.clone(), LogicalType::Bytes)));
        data.apply_schema_overrides(as_bytes).map_err(damaged)?;
    }
    let holds = |index: usize| match &data.columns()[index] {
        column if is_text(column.logical_type) => Holds::Text,
        column => holds(column.format.as_deref().unwrap_or_default()),
    };
    // The library decodes a label itself, which garbles one that is in another encoding.
    let is_stated =
        encoding.is_none_or(|own| data.metadata().encoding.as_deref() == Some(own.name()));
    let title = |index: usize| {
        let label = data.columns()[index].label.as_deref();
        let label = label.filter(|label| is_stated || label.is_ascii());
        label.unwrap_or_default().into()
    };
    let mut records = Records::new(used, holds, sink).titled(title);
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
                        Some(&CellValue::Bytes(bytes)) => {
                            Value::Text(decode(unpadded(bytes), encoding.unwrap_or(UTF_8)))
                        }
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
