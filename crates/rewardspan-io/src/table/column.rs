//! One wanted column, while its cells arrive.

use std::collections::TryReserveError;
use std::fmt::Display;

use mdp_core::NameIndex;

use super::cell::{Cell, Declared, Rows, Speller};
use super::dictionary::{Dictionary, Placed};
use super::label::{canonical_name, lookalike_fault, lookalikes};
use super::missing::{MissingCodes, is_missing};
use super::number::{NumberReader, Reading, as_typed, yes_or_no};
use super::time::{SECONDS_IN_A_DAY, Time};
use super::value_labels::ValueLabels;
use super::{ColumnId, DecimalMark, Kind, Labels, Lines, Values};
use crate::Faults;
use crate::error::Quoted;

pub(super) struct Column<'a> {
    pub id: ColumnId,
    name: &'a str,
    pub kind: Kind,
    missing: MissingCodes,
    pub reader: NumberReader,
    numbers: Vec<f64>,
    pub dictionary: Dictionary,
    /// For a column that may be numbers or labels, this stays empty until a word appears.
    codes: Vec<u32>,
    /// The levels, if the column is declared to be a factor.
    levels: Option<NameIndex>,
    value_labels: ValueLabels,
    is_single: bool,
    /// The line of the first date, time or duration, and how many there are.
    times: Option<(usize, usize)>,
    pub faults: Faults,
}

impl<'a> Column<'a> {
    pub fn new(
        id: ColumnId,
        name: &'a str,
        kind: Kind,
        missing: &MissingCodes,
        faults: Faults,
    ) -> Self {
        Self {
            id,
            name,
            kind,
            missing: if kind.is_key() {
                missing.for_keys()
            } else {
                missing.clone()
            },
            reader: NumberReader::default(),
            numbers: Vec::new(),
            dictionary: Dictionary::default(),
            codes: Vec::new(),
            levels: None,
            value_labels: ValueLabels::default(),
            is_single: false,
            times: None,
            faults,
        }
    }

    pub fn holds_times(&self) -> bool {
        self.times.is_some()
    }

    pub fn declare(&mut self, declared: &Declared) {
        match declared {
            Declared::Factor(_) if self.kind == Kind::Ids => {}
            Declared::Factor(levels) => {
                let known = self.levels.get_or_insert_default();
                for level in levels.iter() {
                    known.number(&canonical_name(level));
                }
            }
            Declared::ValueLabels(labels) => {
                for (code, label) in labels.pairs() {
                    self.missing.add_labelled(code, label);
                }
                self.value_labels.clone_from(labels);
            }
        }
    }

    pub fn add(&mut self, rows: &impl Rows) -> Result<(), TryReserveError> {
        let cells = rows.cells(self.id.0);
        let is_factor = self.kind.may_be_either() && self.levels.is_some();
        if self.kind.may_be_numbers() && !is_factor {
            self.numbers.try_reserve(rows.count())?;
            cells.for_each(|(cell, line)| self.add_number(cell, line));
        } else {
            self.codes.try_reserve(rows.count())?;
            let mut speller = Speller::default();
            cells.for_each(|(cell, line)| self.add_label(speller.spell(cell), line));
        }
        Ok(())
    }

    #[inline]
    fn add_number(&mut self, cell: Cell, line: usize) {
        let number = match cell {
            Cell::Text(text) => match self.reader.read(text, line) {
                Reading::Number(number) => number,
                reading => self.read_other(reading, text, line),
            },
            Cell::Number(number) => self.finite(number, line),
            Cell::Single(number) => {
                self.is_single = true;
                self.finite(number.into(), line)
            }
            Cell::Time(time) => self.read_time(time, line),
        };
        self.numbers.push(number);
    }

    fn finite(&mut self, number: f64, line: usize) -> f64 {
        if number.is_infinite() {
            return self.read_other(Reading::Infinite, &number.to_string(), line);
        }
        number
    }

    /// The number for a cell that is not plainly one. A word in a column that may hold labels is
    /// kept as a label.
    fn read_other(&mut self, reading: Reading, text: &str, line: usize) -> f64 {
        let may_be_label = self.kind.may_be_either();
        if reading == Reading::Missing && !(may_be_label && self.missing.is_real(text))
            || self.missing.is_named(text)
        {
            return f64::NAN;
        }
        if let Some(number) = yes_or_no(text).filter(|_| self.kind == Kind::Numbers) {
            return number;
        }
        let clock = || Time::parse_clock(text).filter(|_| self.kind == Kind::Times);
        let cell = Quoted(text);
        match Time::parse(text).or_else(clock) {
            Some(time) => return self.read_time(time, line),
            None if reading == Reading::Infinite => {
                self.fault(line, format_args!("{cell}, but it must be a finite number"));
            }
            None if may_be_label => {
                self.codes.resize(self.numbers.len(), Labels::MISSING);
                self.add_label(text, line);
            }
            None if self.kind == Kind::Times => self.fault(line, format_args!(
                "{cell}, which is not a number or a time. Write a plain number, or a time with its year first, such as 2020-12-31 13:30"
            )),
            None => self.fault(line, format_args!(
                "{cell}, which is not a number. Write a plain number, such as 1234.5, or name a code for a missing value with `--na`"
            )),
        }
        f64::NAN
    }

    fn read_time(&mut self, time: Time, line: usize) -> f64 {
        let (_, count) = self.times.get_or_insert((line, 0));
        *count += 1;
        let is_first = *count == 1;
        match time {
            _ if self.kind == Kind::Times => time.seconds(),
            Time::Duration(seconds) => seconds / SECONDS_IN_A_DAY,
            Time::Instant(_) => {
                if is_first {
                    self.fault(line, format_args!(
                        "a date, {time}, which has no value as a number. Give a column of the days since some start instead"
                    ));
                }
                f64::NAN
            }
        }
    }

    fn fault(&mut self, line: usize, what: impl Display) {
        let name = self.name;
        self.faults.at(line, format_args!("`{name}` is {what}"));
    }

    #[inline]
    fn add_label(&mut self, text: &str, line: usize) {
        let cell = Placed {
            text,
            column: self.name,
            line,
        };
        let code = self.dictionary.code(cell, &self.missing, &mut self.faults);
        self.codes.push(code);
    }

    pub fn finish(mut self, mark: DecimalMark, lines: &Lines) -> (Values, Faults) {
        let mut numbers = self.finish_numbers();
        let has_words = !self.codes.is_empty();
        if !has_words && self.kind.may_be_either() && self.value_labels.make_a_factor(&numbers) {
            let mut speller = Speller::default();
            for (row, number) in numbers.drain(..).enumerate() {
                self.add_label(speller.spell(Cell::Number(number)), lines.of(row));
            }
        } else if !has_words {
            return (Values::Numbers(numbers), self.faults);
        }
        let labels = self.finish_labels(mark, lines.rows());
        if numbers.iter().all(|number| number.is_nan()) {
            self.check_lookalikes(&labels, lines);
            return (Values::Labels(labels), self.faults);
        }
        // An `NA` that is real in a column of words is still missing among numbers.
        let name = self.name;
        for (word, row) in labels.names.iter().zip(labels.first_rows()) {
            if !is_missing(word) {
                self.fault(lines.of(row), format_args!(
                    "{} here, but holds numbers elsewhere. Correct the cell, name a code for a missing value with `--na`, or make the column a factor with `--factor {name}` (`factors` in a spec)",
                    Quoted(word)
                ));
            }
        }
        (Values::Numbers(numbers), self.faults)
    }

    fn finish_numbers(&mut self) -> Vec<f64> {
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.shrink_to_fit();
        if let Some((line, count)) = self.times {
            if numbers.iter().filter(|number| !number.is_nan()).count() > count {
                let fault =
                    "a time here, but a plain number elsewhere. Write every cell in one way";
                self.fault(line, fault);
            }
        } else if self.missing.names_any() {
            let cells = numbers.iter_mut();
            (cells.filter(|number| self.missing.is_named_number(**number)))
                .for_each(|number| *number = f64::NAN);
        }
        let typed = self.is_single.then(|| as_typed(&numbers));
        typed.flatten().unwrap_or(numbers)
    }

    fn finish_labels(&mut self, mark: DecimalMark, rows: usize) -> Labels {
        let mut codes = std::mem::take(&mut self.codes);
        codes.resize(rows, Labels::MISSING);
        codes.shrink_to_fit();
        let names = std::mem::take(&mut self.dictionary).finish(&mut codes, mark);
        let declared = self.levels.take().map(NameIndex::into_names);
        let mut labels = Labels {
            names: names.into_names(),
            codes,
            declared: declared.unwrap_or_else(|| self.value_labels.levels.clone()),
        };
        if self.missing.names_any() || !self.value_labels.is_empty() {
            labels.rename(|name| {
                (!self.missing.is_named(name)).then(|| self.value_labels.of(name).to_owned())
            });
        }
        labels
    }

    fn check_lookalikes(&mut self, labels: &Labels, lines: &Lines) {
        if self.kind == Kind::LabelsInAnyCase {
            return;
        }
        let (name, mut first_rows) = (self.name, None);
        for (earlier, later) in lookalikes(&labels.names) {
            let rows = first_rows.get_or_insert_with(|| labels.first_rows());
            let place = lines.place(rows[earlier]);
            let fault = lookalike_fault(&labels.names[later], &labels.names[earlier], &place);
            (self.faults).at(lines.of(rows[later]), format_args!("in `{name}`, {fault}"));
        }
    }
}
