//! Records, read one at a time, into batches of typed columns.

use std::borrow::Cow;

use mdp_core::Names;

use crate::FrameColumn;
use crate::table::cell::{Declared, Part, PartSink, TYPED_ROWS, TypedRows, bounded};
use crate::table::time::SECONDS_IN_A_DAY;

/// Stata and SAS count time from the start of 1960. This is that moment, in seconds since 1970.
pub(super) const START_OF_1960: f64 = -3653.0 * SECONDS_IN_A_DAY;

/// What a variable holds. These packages store a time as a number, and tell it by its format.
#[derive(Debug, Clone, Copy)]
pub(super) enum Holds {
    Numbers,
    Singles,
    Text,
    /// Ticks since `origin`, which is in seconds since 1970.
    Times {
        origin: f64,
        seconds_per_tick: f64,
    },
    Seconds,
}

pub(super) enum Value<'a> {
    /// NaN if it is missing.
    Number(f64),
    Text(Cow<'a, str>),
}

struct Variable {
    index: usize,
    holds: Holds,
    numbers: Vec<f64>,
    text: Names,
}

impl Variable {
    fn push(&mut self, value: Value) {
        match (self.holds, value) {
            (Holds::Text, Value::Text(text)) => {
                self.text
                    .push(&String::from_utf8_lossy(bounded(text.as_bytes())));
            }
            (Holds::Text, Value::Number(_)) => self.text.push(""),
            (_, Value::Number(number)) => self.numbers.push(number),
            (_, Value::Text(_)) => self.numbers.push(f64::NAN),
        }
    }

    fn take(&mut self) -> (usize, FrameColumn) {
        let numbers = std::mem::take(&mut self.numbers);
        let column = match self.holds {
            Holds::Numbers => FrameColumn::Numbers(numbers),
            Holds::Singles => FrameColumn::Singles(numbers.iter().map(|&x| x as f32).collect()),
            Holds::Text => FrameColumn::Text(std::mem::take(&mut self.text)),
            Holds::Times {
                origin,
                seconds_per_tick,
            } => {
                let seconds = numbers
                    .iter()
                    .map(|ticks| origin + ticks * seconds_per_tick);
                FrameColumn::Times(seconds.collect())
            }
            Holds::Seconds => FrameColumn::Durations(numbers),
        };
        (self.index, column)
    }
}

/// The variables that are used, for the records since the last batch.
pub(super) struct Records<'a, 'b> {
    variables: Vec<Variable>,
    sink: &'a mut PartSink<'b>,
    sent: usize,
    waiting: usize,
}

impl<'a, 'b> Records<'a, 'b> {
    pub fn new(used: &[usize], holds: impl Fn(usize) -> Holds, sink: &'a mut PartSink<'b>) -> Self {
        let variable = |&index: &usize| Variable {
            index,
            holds: holds(index),
            numbers: Vec::new(),
            text: Names::default(),
        };
        Self {
            variables: used.iter().map(variable).collect(),
            sink,
            sent: 0,
            waiting: 0,
        }
    }

    /// Says what the file calls each variable in words.
    pub fn titled<'t>(self, title: impl Fn(usize) -> Cow<'t, str>) -> Self {
        for &Variable { index, .. } in &self.variables {
            let title = String::from_utf8_lossy(bounded(title(index).as_bytes())).into_owned();
            (self.sink)(Part::Declared(index, Declared::Title(title)));
        }
        self
    }

    /// Adds a record, given its value for each variable. Answers whether more are wanted.
    pub fn add<'v, E>(&mut self, value: impl Fn(usize) -> Result<Value<'v>, E>) -> Result<bool, E> {
        for variable in &mut self.variables {
            variable.push(value(variable.index)?);
        }
        self.waiting += 1;
        Ok(self.waiting < TYPED_ROWS || self.send())
    }

    /// Hands on the last records, and counts them all.
    pub fn finish(mut self) -> usize {
        self.send();
        self.sent
    }

    fn send(&mut self) -> bool {
        let columns = self.variables.iter_mut().map(Variable::take).collect();
        let rows = TypedRows::of(columns, self.sent, self.waiting);
        self.sent += std::mem::take(&mut self.waiting);
        (self.sink)(Part::Typed(rows))
    }
}
