//! One wanted column, while its cells arrive.

use std::collections::TryReserveError;

use mdp_core::NameIndex;
use rewardspan_message::{Message, Remedy, message};

use super::cell::{Cell, Declared, Rows, Speller};
use super::data::ReadColumn;
use super::dictionary::{Dictionary, Placed, lost_letter};
use super::label::canonical_name;
use super::missing::{MissingCodes, is_missing};
use super::number::{NumberReader, Reading, as_typed, yes_or_no};
use super::time::{SECONDS_IN_A_DAY, Time};
use super::value_labels::ValueLabels;
use super::{ColumnId, DecimalMark, Kind, Labels, Lines, Precedent, Table, Values};
use crate::Faults;
use crate::checks::{lookalikes, non_answers};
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
    /// The column's own, or else those of its precedent.
    value_labels: ValueLabels,
    precedent: Option<&'a Precedent>,
    has_own_labels: bool,
    title: String,
    is_single: bool,
    /// The line of the first date, time or duration, and how many there are.
    times: Option<(usize, usize)>,
    pub faults: Faults,
}

impl<'a> Column<'a> {
    pub fn new(table: &'a Table, id: ColumnId, kind: Kind, faults: Faults) -> Self {
        let is_its_name = |name: &str| table.header.matching(name).contains(&id.0);
        let mut missing = table.missing.for_column(is_its_name);
        if kind.is_key() {
            missing = missing.for_keys();
        }
        let precedent = table.precedents.get(&id);
        let precedent = precedent.filter(|_| !kind.keeps_codes());
        let value_labels = precedent.map(|it| it.labels.clone()).unwrap_or_default();
        missing.set_labels(&value_labels);
        Self {
            id,
            name: table.column_name(id),
            kind,
            missing,
            reader: NumberReader::default(),
            numbers: Vec::new(),
            dictionary: Dictionary::default(),
            precedent,
            codes: Vec::new(),
            levels: None,
            value_labels,
            has_own_labels: false,
            title: String::new(),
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
            Declared::Factor(_) if self.kind.is_key() => {}
            Declared::Factor(levels) => {
                if self.kind != Kind::LabelsInAnyCase {
                    self.missing.keep_level_na();
                }
                let known = self.levels.get_or_insert_default();
                for level in levels.iter() {
                    known.number(&canonical_name(level));
                }
            }
            Declared::Title(title) => self.title = canonical_name(title).into_owned(),
            Declared::ValueLabels(labels) => {
                let keeps_codes = self.kind.keeps_codes()
                    || self.precedent.is_some_and(|it| it.had_codes_of(labels));
                if !labels.is_empty() && !keeps_codes {
                    self.missing.set_labels(labels);
                    self.value_labels.clone_from(labels);
                    self.has_own_labels = true;
                }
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
            Cell::Text(text) => self.read_text(text, line),
            Cell::Number(number) => self.finite(number, line),
            Cell::Single(number) => {
                self.is_single = true;
                self.finite(number.into(), line)
            }
            Cell::Time(time) => self.read_time(time, line),
        };
        self.numbers.push(number);
    }

    #[inline]
    fn read_text(&mut self, text: &str, line: usize) -> f64 {
        if !self.value_labels.is_empty()
            && self.kind.takes_codes()
            && let Some(code) = self.value_labels.number_for(text)
        {
            return code;
        }
        match self.reader.read(text, line) {
            Reading::Number(number) => number,
            reading => self.read_other(reading, text, line),
        }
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
            None => self.fault(line, message!(
                "{cell}, which is not a number. Write a plain number, such as 1234.5, or name a code for a missing value with {}",
                Remedy::option("na")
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

    fn fault(&mut self, line: usize, what: impl Into<Message>) {
        let name = self.name;
        self.faults.at(line, message!("`{name}` is {}", what));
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

    pub fn finish(mut self, mark: DecimalMark, lines: &Lines) -> (ReadColumn, Faults) {
        let mut values = self.finish_values(mark, lines);
        let answers = match &mut values {
            Values::Numbers(numbers) => self.count_answers(numbers, lines),
            Values::Labels(_) => None,
        };
        let column = ReadColumn {
            id: self.id,
            name: self.name.to_owned(),
            kind: self.kind,
            values,
            title: self.title,
            labels: self.value_labels,
            answers,
            missing: self.missing,
            range: self.precedent.and_then(|precedent| precedent.range),
        };
        (column, self.faults)
    }

    /// Turns the codes of no and yes into 0 and 1, and returns those codes. New rows keep their
    /// codes if the rows before them did.
    fn count_answers(&mut self, numbers: &mut [f64], lines: &Lines) -> Option<[f64; 2]> {
        match self.precedent {
            Some(precedent) => _ = precedent.labels.no_and_yes()?,
            None => self.value_labels.note_a_scale(numbers),
        }
        let answers = self.value_labels.no_and_yes()?;
        non_answers::check_yes_or_no(
            self.name,
            numbers,
            &self.value_labels,
            lines,
            &mut self.faults,
        );
        for number in numbers.iter_mut().filter(|number| !number.is_nan()) {
            *number = f64::from(*number == answers[1]);
        }
        Some(answers)
    }

    fn finish_values(&mut self, mark: DecimalMark, lines: &Lines) -> Values {
        let mut numbers = self.finish_numbers();
        let has_words = !self.codes.is_empty();
        let may_be_factor = self.kind.may_be_either() && !self.kind.takes_codes();
        if !has_words && may_be_factor && self.value_labels.make_a_factor(&numbers) {
            let mut speller = Speller::default();
            for (row, number) in numbers.drain(..).enumerate() {
                self.add_label(speller.spell(Cell::Number(number)), lines.of(row));
            }
        } else if !has_words {
            return Values::Numbers(numbers);
        }
        let labels = self.finish_labels(mark, lines);
        if numbers.iter().all(|number| number.is_nan()) {
            if !matches!(self.kind, Kind::LabelsInAnyCase | Kind::Codes) {
                lookalikes::check(self.name, &labels, lines, &mut self.faults);
            }
            return Values::Labels(labels);
        }
        // An `NA` that is real in a column of words is still missing among numbers.
        let name = self.name;
        for (word, row) in labels.names.iter().zip(labels.first_rows()) {
            if !is_missing(word) {
                self.fault(lines.of(row), message!(
                    "{} here, but holds numbers elsewhere. Correct the cell, name a code for a missing value with {}, or make the column a factor with {} (`factors` in a spec)",
                    Quoted(word).to_string(),
                    Remedy::option("na"),
                    Remedy::list("factor", [name])
                ));
            }
        }
        Values::Numbers(numbers)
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

    fn finish_labels(&mut self, mark: DecimalMark, lines: &Lines) -> Labels {
        let mut codes = std::mem::take(&mut self.codes);
        codes.resize(lines.rows(), Labels::MISSING);
        codes.shrink_to_fit();
        let names = std::mem::take(&mut self.dictionary).finish(&mut codes, mark);
        let mut labels = Labels {
            names: names.into_names(),
            codes,
            ..Labels::default()
        };
        if self.has_own_labels {
            self.value_labels.set_apart(labels.names.iter());
            self.check_letters(&labels, lines);
        }
        labels.declared = match self.levels.take() {
            Some(levels) => levels.into_names(),
            None if self.kind.may_be_either() => self.value_labels.levels_from_no(),
            None => self.value_labels.levels(),
        };
        if self.missing.names_any() || !self.value_labels.is_empty() {
            labels.rename(|name| {
                (!self.missing.is_named(name)).then(|| self.value_labels.level(name).into_owned())
            });
        }
        let is_truth = |name| matches!(name, "TRUE" | "FALSE");
        if self.value_labels.is_empty() && labels.names.iter().all(is_truth) {
            self.value_labels = ValueLabels::of_truths();
        }
        labels
    }

    /// Refuses the value labels that are about to name a level, and have lost a letter.
    fn check_letters(&mut self, codes: &Labels, lines: &Lines) {
        for (code, row) in codes.names.iter().zip(codes.first_rows()) {
            let label = self.value_labels.label(code).unwrap_or_default();
            if label.contains('\u{fffd}') && !self.missing.is_named(code) {
                let fault = message!("{}, {}", Quoted(label).to_string(), lost_letter());
                self.fault(lines.of(row), fault);
            }
        }
    }
}
