//! What stands in for a feature's empty cell, in the trial and for new patients.

use std::fmt;

use serde::Serialize;

use super::Encoding;
use crate::{Column, Error, Patients};

/// How one feature is read where its cell is empty.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fill {
    /// The feature.
    pub column: String,
    /// What it is read as.
    pub value: FillValue,
    /// The name of a further feature, which is 1 where this one is filled and otherwise 0.
    pub indicator: Option<String>,
}

/// The value of a [`Fill`], which is the same in every arm and is no one patient's own.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum FillValue {
    /// A round number near the median.
    Number(f64),
    /// [`Fill::LEVEL`], or the commonest level.
    Level(String),
}

impl fmt::Display for FillValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Level(level) => f.write_str(level),
        }
    }
}

impl Fill {
    /// The level that those who lack a factor have to themselves.
    pub const LEVEL: &str = "(missing)";

    /// Whether the model tells those who lack the feature from the others.
    pub fn is_marked(&self) -> bool {
        self.indicator.is_some() || self.value == FillValue::Level(Self::LEVEL.to_owned())
    }

    /// The feature's column and its indicator, with the empty cells of those who `qualify` filled.
    pub(crate) fn apply(
        &self,
        patients: &Patients,
        stage: usize,
        qualify: impl Fn(usize) -> bool,
    ) -> Result<(Column, Vec<f64>), Error> {
        let column = patients.column_at(stage, &self.column)?;
        let indicate = |patient| match column.is_empty_at(patient) {
            false => 0.0,
            true if qualify(patient) => 1.0,
            true => f64::NAN,
        };
        let indicator = Vec::from_iter((0..patients.ids().len()).map(indicate));
        let is_filled = |patient: usize| indicator[patient] == 1.0;
        let filled = match &self.value {
            &FillValue::Number(value) => {
                let numbers = patients.numbers(stage, &self.column)?.iter().enumerate();
                let number = |(patient, &own)| if is_filled(patient) { value } else { own };
                Vec::from_iter(numbers.map(number)).into()
            }
            FillValue::Level(level) => {
                let labels = patients.labels(stage, &self.column)?;
                labels.with_label(level, is_filled).into()
            }
        };
        Ok((filled, indicator))
    }
}

impl Encoding {
    /// Whether the feature of this name is no column, but says who lacks one.
    pub fn is_indicator(&self, name: &str) -> bool {
        (self.fills.iter()).any(|fill| fill.indicator.as_deref() == Some(name))
    }

    /// The cells of a feature that is filled, or that says who is.
    pub(super) fn filled_column(
        &self,
        name: &str,
        patients: &Patients,
        stage: usize,
    ) -> Result<Option<Column>, Error> {
        let gives = |fill: &&Fill| fill.column == name || fill.indicator.as_deref() == Some(name);
        let Some(fill) = self.fills.iter().find(gives) else {
            return Ok(None);
        };
        let (filled, indicator) = fill.apply(patients, stage, |_| true)?;
        Ok(Some(match fill.column == name {
            true => filled,
            false => indicator.into(),
        }))
    }

    /// Whether each fill is of one of the features, and could be its value.
    pub(crate) fn fills_fit(&self) -> bool {
        let feature = |name: &str| self.features.iter().find(|feature| feature.name == name);
        let is_number = |name: &str| feature(name).is_some_and(|it| it.levels().is_none());
        self.fills.iter().all(|fill| {
            let is_its_kind = match fill.value {
                FillValue::Number(number) => number.is_finite(),
                FillValue::Level(_) => !is_number(&fill.column),
            };
            feature(&fill.column).is_some()
                && !self.is_indicator(&fill.column)
                && is_its_kind
                && fill.indicator.as_deref().is_none_or(is_number)
        })
    }
}
