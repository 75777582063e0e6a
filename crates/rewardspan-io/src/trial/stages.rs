//! From what a long table calls its stages to their places in the trial.

use pwl_fqi::limits::STAGES;

use crate::error::Quoted;
use crate::{Error, Labels, Lines};

/// A long table's column of stages.
pub(super) struct StageColumn<'a> {
    name: &'a str,
    lines: &'a Lines,
    labels: Labels,
    /// The number that each label spells.
    numbers: Vec<f64>,
}

impl<'a> StageColumn<'a> {
    /// The column is read as labels, since it may hold anything in a table that needs no stages.
    pub(super) fn new(name: &'a str, labels: Labels, lines: &'a Lines) -> Result<Self, Error> {
        let mut faults = lines.faults();
        lines.require_labels(name, &labels, &mut faults);
        let number = |(label, row): (&str, usize)| {
            let number = label
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite());
            number.unwrap_or_else(|| {
                faults.at(lines.of(row), format_args!(
                    "`{name}` is {}, which is not a number. Number the stages 1, 2, 3 and so on", Quoted(label)
                ));
                0.0
            })
        };
        let numbers = labels
            .names
            .iter()
            .zip(labels.first_rows())
            .map(number)
            .collect();
        faults.check().map(|()| Self {
            name,
            lines,
            labels,
            numbers,
        })
    }

    /// The numbers that occur, in order. They may be months or weeks, as long as all patients share
    /// them.
    pub(super) fn distinct(&self) -> Result<Vec<f64>, Error> {
        let mut distinct = self.numbers.clone();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let mut faults = self.lines.faults();
        if distinct.len() > STAGES {
            let (name, count) = (self.name, distinct.len());
            faults.add(format_args!(
                "`{name}` has {count} different values, which passes the limit of {STAGES} stages. Number each patient's stages 1, 2, 3 and so on"
            ));
        }
        faults.check().map(|()| distinct)
    }

    /// How a table of patients numbers the stages that the trial numbered `own`: in the same way if
    /// it can be so read, and otherwise from 1 or from 0.
    pub(super) fn numbering(&self, own: &[f64]) -> Vec<f64> {
        let from = |first: usize| {
            (first..first + own.len())
                .map(|stage| stage as f64)
                .collect()
        };
        let fits =
            |numbering: &Vec<f64>| self.numbers.iter().all(|number| numbering.contains(number));
        let numberings = [own.to_vec(), from(1), from(0)];
        numberings
            .into_iter()
            .find(fits)
            .unwrap_or_else(|| own.to_vec())
    }

    /// Each row's place among the stages with this `numbering`.
    pub(super) fn places(&self, numbering: &[f64]) -> Result<Vec<u8>, Error> {
        let mut faults = self.lines.faults();
        let known = Vec::from_iter(numbering.iter().map(f64::to_string)).join(", ");
        let place = |(number, row): (&f64, usize)| {
            let place = numbering.iter().position(|other| other == number);
            place.unwrap_or_else(|| {
                faults.at(
                    self.lines.of(row),
                    format_args!("there is no stage {number}: the model has stages {known}"),
                );
                0
            }) as u8
        };
        let places: Vec<u8> = self
            .numbers
            .iter()
            .zip(self.labels.first_rows())
            .map(place)
            .collect();
        faults.check()?;
        Ok(self
            .labels
            .codes
            .iter()
            .map(|&code| places[code as usize])
            .collect())
    }
}
