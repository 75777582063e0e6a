//! Stata's `.dta` files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error as AnyError;
use std::io::{self, Read, Seek, SeekFrom};

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::characteristic_reader::CharacteristicReader;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::release::Release;
use dta::stata::dta::value::Value as Stored;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::records::{Holds, Records, START_OF_1960, Value};
use super::text::{EVERY_BYTE, decode, transcode};
use crate::source::Seekable;
use crate::table::cell::{Declared, Part, PartSink, bounded};
use crate::table::time::SECONDS_IN_A_DAY;
use crate::table::value_labels::ValueLabels;
use crate::{Error, Source, limits};

/// Stata's own limit.
const VARIABLES: u32 = 120_000;

type Fault = Box<dyn AnyError>;

pub(super) fn column_names(
    source: &Source,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<String>, Error> {
    let file = File(source.reader()?.into());
    let (dictionary, encoding) = file
        .open(encoding)
        .map_err(|cause| damaged(source, cause))?;
    let variables = dictionary.schema().variables().iter();
    Ok(variables
        .map(|variable| transcode(variable.name(), encoding).into_owned())
        .collect())
}

pub(super) fn scan(
    source: &Source,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Error> {
    let file = File(source.reader()?.into());
    read(&file, encoding, used, sink).map_err(|cause| damaged(source, cause))
}

fn read(
    file: &File,
    encoding: Option<&'static Encoding>,
    used: &[usize],
    sink: &mut PartSink,
) -> Result<(), Fault> {
    let (notes, encoding) = file.open(encoding)?;
    let variables = notes.schema().variables().to_vec();
    let (release, order) = (notes.header().release(), notes.header().byte_order());

    // Since Stata 13, a map at the start of the file tells where the records are.
    if (Release::V110..Release::V117).contains(&release) {
        file.check_expansion_fields(order)?;
    }
    let mut rows = notes.seek_records()?;

    let mut long_strings = HashMap::new();
    if (used.iter()).any(|&index| variables[index].variable_type() == VariableType::LongString) {
        let mut section = rows.seek_long_strings()?;
        let before_length = if release == Release::V117 { 9 } else { 13 };
        loop {
            file.check_length(&["<strls>", "GSO"], before_length, order)?;
            let Some(text) = section.read_long_string()? else {
                break;
            };
            let content = decode(bounded(text.data()), encoding);
            long_strings.insert((text.variable(), text.observation()), content.into_owned());
        }
        rows = section.seek_records()?;
    }

    let mut section = rows.seek_value_labels()?;
    loop {
        if release >= Release::V108 {
            file.check_length(&["<value_labels>", "<lbl>"], 0, order)?;
        }
        let Some(set) = section.read_value_label_set()? else {
            break;
        };
        for &index in (used.iter()).filter(|&&i| variables[i].value_label_name() == set.name()) {
            // Larger codes stand for the missing values `.` to `.z`.
            let entries = set
                .entries()
                .iter()
                .filter(|entry| entry.value() <= 2_147_483_620);
            let labels = entries.map(|entry| {
                (
                    entry.value().into(),
                    transcode(entry.label(), encoding).into_owned(),
                )
            });
            sink(Part::Declared(
                index,
                Declared::ValueLabels(ValueLabels::of_numbers(labels)),
            ));
        }
    }

    let mut rows = section.seek_records()?;
    let mut records = Records::new(used, |index| holds(&variables[index]), sink)
        .titled(|index| transcode(variables[index].label(), encoding));
    while let Some(record) = rows.read_lazy_record()? {
        let number = |number: Option<f64>| Value::Number(number.unwrap_or(f64::NAN));
        let value = |index| -> Result<Value, Fault> {
            Ok(match record.value(index)? {
                Stored::Byte(stored) => number(stored.present().map(f64::from)),
                Stored::Int(stored) => number(stored.present().map(f64::from)),
                Stored::Long(stored) => number(stored.present().map(f64::from)),
                Stored::Float(stored) => number(stored.present().map(f64::from)),
                Stored::Double(stored) => number(stored.present()),
                Stored::String(text) => Value::Text(transcode(text, encoding)),
                Stored::LongStringRef(place) => {
                    let text = long_strings.get(&(place.variable(), place.observation()));
                    Value::Text(text.map_or("", String::as_str).into())
                }
            })
        };
        if !records.add(value)? {
            return Ok(());
        }
    }
    records.finish();
    Ok(())
}

fn holds(variable: &Variable) -> Holds {
    let times = |seconds_per_tick| Holds::Times {
        origin: START_OF_1960,
        seconds_per_tick,
    };
    let time = TemporalKind::from_format(&variable.format().replacen("%-", "%", 1));
    match (variable.variable_type(), time) {
        (VariableType::FixedString(_) | VariableType::LongString, _) => Holds::Text,
        (_, Some(TemporalKind::Date)) => times(SECONDS_IN_A_DAY),
        (_, Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap)) => times(1e-3),
        (VariableType::Float, _) => Holds::Singles,
        _ => Holds::Numbers,
    }
}

/// A file that the library reads while we look ahead. The library sets memory aside for any length
/// that the file claims, so each is checked first.
struct File(RefCell<Box<dyn Seekable>>);

impl File {
    /// Also gives the encoding of its text, which is the user's if they named one.
    fn open(
        &self,
        encoding: Option<&'static Encoding>,
    ) -> Result<(CharacteristicReader<&Self>, &'static Encoding), Fault> {
        let reader = DtaReader::new().encoding(EVERY_BYTE);
        let schema = reader.from_reader(self).read_header()?;
        if schema.header().variable_count() > VARIABLES {
            return Err("it claims more variables than Stata allows".into());
        }
        // Stata 14 was the first to write UTF-8.
        let is_unicode = schema.header().release() >= Release::V118;
        let usual = if is_unicode { UTF_8 } else { WINDOWS_1252 };
        Ok((schema.read_schema()?, encoding.unwrap_or(usual)))
    }

    /// Checks the lengths of the fields before the records. Each has a type, a length and its
    /// content, and the last has type 0.
    fn check_expansion_fields(&self, order: ByteOrder) -> Result<(), Fault> {
        let (mut file, mut kind) = (self, [1]);
        let start = file.stream_position()?;
        while kind != [0] {
            let length = self.check_length(&[], kind.len(), order)?;
            file.read_exact(&mut kind)?;
            file.seek_relative(size_of::<u32>() as i64 + i64::from(length))?;
        }
        file.seek(SeekFrom::Start(start))?;
        Ok(())
    }

    /// Checks and returns the length that comes next, after any of the `tags` and then `gap` bytes.
    fn check_length(&self, tags: &[&str], gap: usize, order: ByteOrder) -> Result<u32, Fault> {
        let (mut file, mut ahead) = (self.0.borrow_mut(), Vec::new());
        (&mut *file).take(32).read_to_end(&mut ahead)?;
        file.seek_relative(-(ahead.len() as i64))?;
        // The library takes part of a length for the end of the file.
        if (1..4).contains(&ahead.len()) {
            return Err("it ends too soon".into());
        }
        let rest = (tags.iter()).fold(&ahead[..], |rest, tag| {
            rest.strip_prefix(tag.as_bytes()).unwrap_or(rest)
        });
        let closes = rest.starts_with(b"</value_labels>") || rest.starts_with(b"</strls>");
        let length = match (rest.get(gap..).and_then(<[u8]>::first_chunk), order) {
            (Some(&bytes), ByteOrder::LittleEndian) if !closes => u32::from_le_bytes(bytes),
            (Some(&bytes), ByteOrder::BigEndian) if !closes => u32::from_be_bytes(bytes),
            _ => 0,
        };
        if u64::from(length) > limits::DICTIONARY_BYTES {
            return Err("a label, a note or a string claims a vast length".into());
        }
        Ok(length)
    }
}

impl Read for &File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer)
    }
}

impl Seek for &File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.borrow_mut().seek(to)
    }
}

fn damaged(source: &Source, cause: Fault) -> Error {
    Error::damaged(source.name(), "Stata file", cause)
}
