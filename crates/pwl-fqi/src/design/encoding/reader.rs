//! An encoding applied to patients, whether the trial's or new ones.

use std::borrow::Cow;

use super::{Encoding, Feature, FeatureKind, Part, Transform};
use crate::design::eligibility::Unreadable;
use crate::{Column, Error, Labels, Patients, limits};

impl Encoding {
    /// Prepares to read the rows of `patients`.
    pub(crate) fn reader<'a>(
        &'a self,
        patients: &'a Patients,
        stage: usize,
    ) -> Result<RowReader<'a>, Error> {
        let bind = |feature: &Feature| {
            let column = match self.filled_column(&feature.name, patients, stage)? {
                Some(filled) => Cow::Owned(filled),
                None => Cow::Borrowed(patients.column_at(stage, &feature.name)?),
            };
            Ok::<_, Error>(match (feature.levels(), column) {
                (None, Cow::Owned(Column::Numbers(numbers))) => Cells::Numbers(numbers.into()),
                (None, _) => Cells::Numbers(patients.numbers(stage, &feature.name)?.into()),
                (Some(levels), column) => {
                    let labels = match column {
                        Cow::Borrowed(column) => column.labels(),
                        Cow::Owned(column) => Cow::Owned(column.labels().into_owned()),
                    };
                    let places = labels.places(levels);
                    Cells::Levels(labels, places)
                }
            })
        };
        let cells = self.features.iter().map(bind).collect::<Result<_, _>>()?;
        Ok(RowReader {
            encoding: self,
            cells,
        })
    }
}

/// An encoding, bound to some patients' columns.
pub(crate) struct RowReader<'a> {
    encoding: &'a Encoding,
    cells: Vec<Cells<'a>>,
}

/// A regressor that is too large for a patient, or takes a logarithm or a root that does not exist.
pub(crate) struct Unusable<'a> {
    pub(crate) patient: usize,
    pub(crate) name: &'a str,
    pub(crate) is_undefined: bool,
}

enum Cells<'a> {
    Numbers(Cow<'a, [f64]>),
    /// The labels, and the level of each code.
    Levels(Cow<'a, Labels>, Vec<Option<usize>>),
}

impl Cells<'_> {
    fn level(&self, patient: usize) -> Option<usize> {
        match self {
            Self::Numbers(_) => None,
            Self::Levels(labels, places) => places[labels.code(patient)?],
        }
    }
}

impl RowReader<'_> {
    /// The patient's cells that are empty, or have a level that the trial never had.
    pub(crate) fn unreadable(&self, patient: usize) -> impl Iterator<Item = Unreadable<'_>> {
        let features = self.encoding.features.iter().zip(&self.cells);
        features.filter_map(move |(feature, cells)| {
            let value = match cells {
                Cells::Numbers(numbers) => numbers[patient].is_nan().then_some(None)?,
                Cells::Levels(labels, _) => cells
                    .level(patient)
                    .is_none()
                    .then(|| labels.get(patient))?,
            };
            Some(Unreadable {
                column: &feature.name,
                value,
            })
        })
    }

    /// The features in which the patient lies outside the range of the trial.
    pub(crate) fn outside(&self, patient: usize) -> impl Iterator<Item = &str> {
        let features = self.encoding.features.iter().zip(&self.cells);
        features.filter_map(move |(feature, cells)| {
            let is_inside = match (&feature.kind, cells) {
                (FeatureKind::Number([least, most]), Cells::Numbers(numbers)) => {
                    (*least..=*most).contains(&numbers[patient])
                }
                _ => cells.level(patient).is_some(),
            };
            (!is_inside).then_some(feature.name.as_str())
        })
    }

    /// Which of the stage's Q functions a readable patient has.
    pub(crate) fn stratum(&self, patient: usize) -> usize {
        let state = self
            .encoding
            .states()
            .and_then(|_| self.cells[0].level(patient));
        state.unwrap_or(0)
    }

    /// Writes a readable patient's row, unless a regressor has no value that can be used.
    pub(crate) fn fill(&self, patient: usize, x: &mut [f64]) -> Result<(), Unusable<'_>> {
        self.fill_each(&[patient as u32], x)
    }

    /// The same for several patients, whose rows follow each other.
    pub(crate) fn fill_each(&self, patients: &[u32], x: &mut [f64]) -> Result<(), Unusable<'_>> {
        let regressors = &self.encoding.regressors;
        x.fill(1.0);
        for (j, regressor) in regressors.iter().enumerate() {
            for part in &regressor.parts {
                let column = x.chunks_exact_mut(regressors.len()).map(|row| &mut row[j]);
                column
                    .zip(patients)
                    .for_each(|(x, &i)| *x *= self.value(part, i as usize));
            }
            // The trial's own rows are read before they are scaled.
            if (regressor.centre, regressor.scale) != (0.0, 1.0) {
                for row in x.chunks_exact_mut(regressors.len()) {
                    row[j] = (row[j] - regressor.centre) / regressor.scale;
                }
            }
        }
        let Some(place) = x
            .iter()
            .position(|x| x.is_nan() || x.abs() > limits::MAGNITUDE)
        else {
            return Ok(());
        };
        let (patient, regressor) = (
            patients[place / regressors.len()] as usize,
            &regressors[place % regressors.len()],
        );
        let is_undefined = |part: &Part| {
            matches!(part.transform, Some(Transform::Log | Transform::Sqrt))
                && !self.value(part, patient).is_finite()
        };
        Err(Unusable {
            patient,
            name: &regressor.name,
            is_undefined: regressor.parts.iter().any(is_undefined),
        })
    }

    #[inline(always)]
    fn value(&self, part: &Part, patient: usize) -> f64 {
        match (&self.cells[part.feature], &part.transform) {
            (Cells::Numbers(numbers), None) => numbers[patient],
            (Cells::Numbers(numbers), Some(transform)) => transform.at(numbers[patient]),
            (cells, _) => f64::from(cells.level(patient) == part.level),
        }
    }
}
