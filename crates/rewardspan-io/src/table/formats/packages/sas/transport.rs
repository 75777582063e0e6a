//! SAS transport files, which do not state their encoding.

use std::io::{self, Seek, SeekFrom};

use encoding_rs::{Encoding, UTF_8};
use sas_xport::sas::SasVariableType;
use sas_xport::sas::xport::{XportDataset, XportError, XportReader, XportSchema, XportValue};

use super::holds;
use crate::source::Seekable;
use crate::table::cell::PartSink;
use crate::table::formats::packages::records::{Holds, Records, Value};
use crate::table::formats::packages::text::{EVERY_BYTE, transcode};
use crate::{Error, Source};

const TRANSPORT: &str = "SAS transport file";

/// A transport file is made of cards of this many bytes. Its rows run on from one to the next.
const CARD: usize = 80;

/// How the card before the first row starts.
const BEFORE_ROWS: &[u8] = b"HEADER RECORD*******OBS";

fn open(source: &Source) -> Result<XportDataset<Box<dyn Seekable>>, Error> {
    let length = source.reader()?.seek(SeekFrom::End(0));
    if length.map_err(|cause| source.unreadable(cause))? % CARD as u64 != 0 {
        return Err(damaged(source, "it ends within a record"));
    }
    let mut options = XportReader::options();
    let file = options.encoding(EVERY_BYTE).from_reader(source.reader()?);
    let data = file.and_then(XportReader::next_dataset);
    data.map_err(|cause| damaged(source, cause))?
        .ok_or_else(|| Error::invalid(source.name(), "this SAS transport file holds no data set"))
}

pub(in crate::table::formats::packages) fn column_names(
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<String>, Error> {
    let (data, encoding) = (open(source)?, encoding.unwrap_or(UTF_8));
    let variables = data.schema().variables().iter();
    let names = variables.map(|variable| transcode(variable.full_name(), encoding));
    Ok(names.map(String::from).collect())
}

pub(in crate::table::formats::packages) fn scan(
    source: &Source,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let (mut data, encoding) = (open(source)?, encoding.unwrap_or(UTF_8));
    let (schema, fault) = (data.schema().clone(), |cause: XportError| {
        damaged(source, cause)
    });
    let holds = |index: usize| match &schema.variables()[index] {
        variable if variable.value_type() == SasVariableType::Character => Holds::Text,
        variable => holds(variable.full_format()),
    };
    let mut records = Records::new(used, holds, sink)
        .titled(|index| transcode(schema.variables()[index].full_label(), encoding));
    while let Some(record) = data.next_lazy_record().map_err(fault)? {
        let value = |index| {
            Ok(match record.get(index).transpose()? {
                Some(XportValue::Character(text)) => Value::Text(transcode(text, encoding)),
                Some(XportValue::Number(number)) => Value::Number(number),
                None => Value::Number(f64::NAN),
            })
        };
        if !records.add(value).map_err(fault)? {
            return Ok(());
        }
    }
    let rows = records.finish() as u64;
    if data.next_dataset().map_err(fault)?.is_some() {
        let message =
            "this SAS transport file holds several data sets. Export the one that you need";
        return Err(Error::invalid(source.name(), message));
    }
    if let Some(stated) = schema.record_count().filter(|&stated| stated > rows) {
        return Err(damaged(
            source,
            format_args!("it has {rows} of the {stated} rows that it states"),
        ));
    }
    match ends_after(rows, &schema, source.reader()?) {
        Ok(true) => Ok(()),
        Ok(false) => Err(damaged(
            source,
            format_args!("it ends within row {}", rows + 1),
        )),
        Err(cause) => Err(source.unreadable(cause)),
    }
}

/// Whether only the blanks that fill the last card follow this many `rows`. The library takes part
/// of a row for the end of the file.
fn ends_after(rows: u64, schema: &XportSchema, mut file: impl Seekable) -> io::Result<bool> {
    let mut card = [0; CARD];
    while !card.starts_with(BEFORE_ROWS) {
        file.read_exact(&mut card)?;
    }
    let widths = schema
        .variables()
        .iter()
        .map(|it| u64::from(it.value_length()));
    let end = file.stream_position()? + rows * widths.sum::<u64>();
    file.seek(SeekFrom::Start(end))?;
    let mut rest = file.bytes().skip_while(|byte| matches!(byte, Ok(b' ')));
    Ok(rest.next().transpose()?.is_none())
}

fn damaged(source: &Source, cause: impl std::fmt::Display) -> Error {
    Error::damaged(source.name(), TRANSPORT, cause)
}
