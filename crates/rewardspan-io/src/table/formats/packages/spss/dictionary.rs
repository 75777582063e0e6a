//! The variables of a system file: their names, types, value labels and missing values.

use std::collections::HashMap;
use std::io::{self, Read};

use encoding_rs::{Encoding, WINDOWS_1252};

use super::cases::{SYSTEM_MISSING, Storage};
use super::fields::{Fields, Order};
use crate::limits::{self, Capped};
use crate::table::formats::packages::records::{Holds, Value};
use crate::table::formats::packages::text::{decode, unpadded};
use crate::table::value_labels::ValueLabels;

/// SPSS counts time from 14 October 1582. This is that moment, in seconds since 1970.
const ORIGIN: f64 = -12_219_379_200.0;

/// Values, each with its label, as the file stores them.
type LabelSet = Vec<(Vec<u8>, Vec<u8>)>;

pub(super) struct Dictionary {
    pub storage: Storage,
    variables: Vec<Variable>,
    label_sets: Vec<LabelSet>,
    encoding: &'static Encoding,
}

struct Variable {
    name: Vec<u8>,
    title: Vec<u8>,
    first_slot: usize,
    /// The bytes of a string, or 0 for a number.
    width: usize,
    format: u8,
    /// The values that the user has declared missing. If `has_range`, so are all between the first
    /// two.
    missing: Vec<Vec<u8>>,
    has_range: bool,
    label_set: Option<usize>,
}

impl Dictionary {
    /// Leaves `input` at the first case. `encoding` overrides the file's own.
    pub fn read(input: &mut impl Read, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let mut input = Capped::new(input, limits::DICTIONARY_BYTES);
        let mut header = [0; 176];
        input.read_exact(&mut header)?;
        // The integer after the product's name is 2 or 3.
        let order = Order {
            is_big_endian: header[64] == 0,
        };
        let mut header = Fields {
            input: &header[72..],
            order,
        };
        let (compression, _weight, cases) =
            (header.integer()?, header.integer()?, header.integer()?);
        let mut dictionary = Self {
            storage: Storage {
                order,
                compression,
                bias: order.number(header.input),
                slots: 0,
                cases: cases.try_into().ok(),
            },
            variables: Vec::new(),
            label_sets: Vec::new(),
            encoding: WINDOWS_1252,
        };
        let (mut file, mut extensions) = (Fields { input, order }, HashMap::new());
        loop {
            match file.integer()? {
                2 => dictionary.read_variable(&mut file)?,
                3 => dictionary.read_labels(&mut file)?,
                6 => _ = file.count().and_then(|lines| file.bytes(80 * lines))?,
                7 => {
                    let (kind, size, count) = (file.integer()?, file.count()?, file.count()?);
                    extensions.insert(kind, file.bytes(size * count)?);
                }
                999 => break,
                _ => return Err(io::Error::other("its dictionary has an unknown record")),
            }
        }
        let _filler = file.integer()?;
        dictionary.extend(&extensions)?;
        dictionary.encoding = encoding.unwrap_or(dictionary.encoding);
        Ok(dictionary)
    }

    /// Each slot has such a record. Those after a string's first have a width of −1.
    fn read_variable(&mut self, file: &mut Fields<impl Read>) -> io::Result<()> {
        let (width, has_label, missing) = (file.integer()?, file.integer()?, file.integer()?);
        let (format, _write_format, name) = (file.integer()?, file.integer()?, file.array::<8>()?);
        let length = if has_label == 1 { file.count()? } else { 0 };
        let mut title = file.bytes(length.next_multiple_of(4))?;
        title.truncate(length);
        if !(-1..=255).contains(&width) || !(-3..=3).contains(&missing) || missing == -1 {
            return Err(io::Error::other("a variable has an impossible type"));
        }
        let values = (0..missing.abs())
            .map(|_| file.bytes(8))
            .collect::<Result<_, _>>()?;
        if let Ok(width) = width.try_into() {
            self.variables.push(Variable {
                name: name.trim_ascii_end().to_vec(),
                title,
                first_slot: self.storage.slots,
                width,
                format: (format >> 16) as u8,
                missing: values,
                has_range: missing < 0,
                label_set: None,
            });
        }
        self.storage.slots += 1;
        Ok(())
    }

    /// A set of value labels, and then a record of the slots whose variables have them.
    fn read_labels(&mut self, file: &mut Fields<impl Read>) -> io::Result<()> {
        let mut set = Vec::new();
        for _ in 0..file.count()? {
            let (value, [length]) = (file.bytes(8)?, file.array()?);
            let mut label = file.bytes((usize::from(length) + 1).next_multiple_of(8) - 1)?;
            label.truncate(length.into());
            set.push((value, label));
        }
        if file.integer()? != 4 {
            return Err(io::Error::other("some value labels belong to no variable"));
        }
        for _ in 0..file.count()? {
            let slot = file.count()?;
            if let Ok(index) = (self.variables).binary_search_by_key(&slot, |v| v.first_slot + 1) {
                self.variables[index].label_set = Some(self.label_sets.len());
            }
        }
        self.label_sets.push(set);
        Ok(())
    }

    /// Applies the records that later versions of SPSS added, by their numbers.
    fn extend(&mut self, extensions: &HashMap<i32, Vec<u8>>) -> io::Result<()> {
        let order = self.storage.order;
        let record = |kind| extensions.get(&kind).map_or(&[][..], Vec::as_slice);
        let fields = |input| Fields { input, order };

        let code_page = fields(record(3).get(28..).unwrap_or_default())
            .integer()
            .ok();
        let by_page = || codepage::to_encoding(code_page?.try_into().ok()?);
        let stated = Encoding::for_label(record(20)).or_else(by_page);
        self.encoding = stated.unwrap_or(self.encoding);

        self.join_segments(&pairs(record(14)));
        let long_names = pairs(record(13));
        for variable in &mut self.variables {
            if let Some(name) = long_names.get(&variable.name[..]) {
                variable.name = name.to_vec();
            }
        }

        // Strings of over eight bytes have their labels and their missing values here, by name.
        let names = self.variables.iter().map(|v| v.name.to_ascii_lowercase());
        let places: HashMap<Vec<u8>, usize> = names.zip(0..).collect();
        let mut labels = fields(record(21));
        while !labels.input.is_empty() {
            let (name, _width) = (labels.counted_bytes()?, labels.integer()?);
            let set = (0..labels.count()?)
                .map(|_| Ok((labels.counted_bytes()?, labels.counted_bytes()?)));
            self.label_sets.push(set.collect::<io::Result<_>>()?);
            if let Some(&index) = places.get(&name.to_ascii_lowercase()) {
                self.variables[index].label_set = Some(self.label_sets.len() - 1);
            }
        }
        let mut missing = fields(record(22));
        while !missing.input.is_empty() {
            let (name, [count]) = (missing.counted_bytes()?, missing.array()?);
            let (length, mut values) = (missing.array::<4>()?, Vec::new());
            for _ in 0..count {
                // Some writers repeat the length before each value.
                missing.input = missing.input.strip_prefix(&length).unwrap_or(missing.input);
                values.push(missing.bytes(u32::from_le_bytes(order.swap(length)) as usize)?);
            }
            if let Some(&index) = places.get(&name.to_ascii_lowercase()) {
                let variable = &mut self.variables[index];
                (variable.missing, variable.has_range) = (values, false);
            }
        }
        Ok(())
    }

    /// A string of over 255 bytes is stored as one variable for each 252 bytes of its width.
    fn join_segments(&mut self, widths: &HashMap<&[u8], &[u8]>) {
        let mut segments_left = 0;
        self.variables.retain_mut(|variable| {
            if segments_left > 0 {
                segments_left -= 1;
                return false;
            }
            let digits = widths
                .get(&variable.name[..])
                .map(|digits| String::from_utf8_lossy(digits));
            if let Some(width @ 256..) = digits.and_then(|digits| digits.parse::<u16>().ok()) {
                variable.width = width.into();
                segments_left = width.div_ceil(252) - 1;
            }
            true
        });
    }

    pub fn names(&self) -> Vec<String> {
        self.variables
            .iter()
            .map(|variable| self.text(&variable.name))
            .collect()
    }

    pub fn holds(&self, index: usize) -> Holds {
        match self.variables[index] {
            Variable { width: 1.., .. } => Holds::Text,
            // The formats DATE, DATETIME, ADATE, JDATE, MOYR, QYR, WKYR, EDATE, SDATE and YMDHMS.
            Variable {
                format: 20 | 22..=24 | 28..=30 | 38 | 39 | 41,
                ..
            } => Holds::Times {
                origin: ORIGIN,
                seconds_per_tick: 1.0,
            },
            // The formats TIME, DTIME and MTIME.
            Variable {
                format: 21 | 25 | 40,
                ..
            } => Holds::Seconds,
            _ => Holds::Numbers,
        }
    }

    /// A variable's own label.
    pub fn title(&self, index: usize) -> String {
        self.text(&self.variables[index].title)
    }

    /// The labels of the values that are not missing.
    pub fn value_labels(&self, index: usize) -> ValueLabels {
        let variable = &self.variables[index];
        let set = variable
            .label_set
            .iter()
            .flat_map(|&set| &self.label_sets[set]);
        let set = set.filter(|(value, _)| !self.is_missing(variable, value));
        let order = self.storage.order;
        match variable.width {
            0 => ValueLabels::of_numbers(
                set.map(|(value, label)| (order.number(value), self.text(label))),
            ),
            _ => {
                ValueLabels::of_text(set.map(|(value, label)| (self.text(value), self.text(label))))
            }
        }
    }

    pub fn value(&self, index: usize, case: &[u8]) -> Value<'static> {
        let variable = &self.variables[index];
        let slots = &case[8 * variable.first_slot..];
        // A segment holds 255 bytes of a string, and one of padding.
        let segments = slots
            .chunks(256)
            .flat_map(|segment| segment.iter().take(255));
        let text = Vec::from_iter(segments.take(variable.width).copied());
        match variable.width {
            0 if !self.is_missing(variable, slots) => {
                Value::Number(self.storage.order.number(slots))
            }
            1.. if !self.is_missing(variable, &text) => Value::Text(self.text(&text).into()),
            _ => Value::Number(f64::NAN),
        }
    }

    fn is_missing(&self, variable: &Variable, value: &[u8]) -> bool {
        if variable.width > 0 {
            return (variable.missing.iter()).any(|missing| unpadded(missing) == unpadded(value));
        }
        let number = |bytes: &[u8]| self.storage.order.number(bytes);
        let (value, declared) = (number(value), &variable.missing);
        value == SYSTEM_MISSING
            || declared.iter().any(|missing| number(missing) == value)
            || variable.has_range && (number(&declared[0])..=number(&declared[1])).contains(&value)
    }

    fn text(&self, bytes: &[u8]) -> String {
        decode(unpadded(bytes), self.encoding).into_owned()
    }
}

/// The entries of a record such as `AGE=age_years<tab>SEX=sex`.
fn pairs(record: &[u8]) -> HashMap<&[u8], &[u8]> {
    let entries = record.split(|&byte| byte == b'\t').filter_map(|entry| {
        let (key, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        Some((key, unpadded(&value[1..])))
    });
    entries.collect()
}
