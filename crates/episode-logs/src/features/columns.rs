//! The measured columns that states and actions are made from.

use std::ops::Range;

use mdp_core::Names;

/// A vital sign, a laboratory value or any other fact about the patient, in each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Feature {
    /// Its column's name.
    pub name: String,
    /// Its values.
    pub values: FeatureValues,
}

/// A feature's value in each row.
#[derive(Debug, Clone, PartialEq)]
pub enum FeatureValues {
    /// Finite numbers, with NaN where one is missing.
    Numbers(Vec<f64>),
    /// A factor.
    Levels {
        /// The levels.
        names: Names,
        /// Each row's position among them. One past their end is missing.
        codes: Vec<u32>,
    },
}

impl Feature {
    /// Gives each missing value the last one before it in its stay, if there is one.
    pub fn carry_forward(&mut self, stays: impl Iterator<Item = Range<usize>>) {
        for row in stays.flat_map(|rows| rows.skip(1)) {
            match &mut self.values {
                FeatureValues::Numbers(values) if values[row].is_nan() => {
                    values[row] = values[row - 1]
                }
                FeatureValues::Levels { names, codes } if codes[row] as usize >= names.len() => {
                    codes[row] = codes[row - 1];
                }
                _ => {}
            }
        }
    }

    /// The number of rows that have no value.
    pub fn missing(&self) -> usize {
        (0..self.rows())
            .filter(|&row| self.get(row).is_none())
            .count()
    }

    pub(crate) fn rows(&self) -> usize {
        match &self.values {
            FeatureValues::Numbers(values) => values.len(),
            FeatureValues::Levels { codes, .. } => codes.len(),
        }
    }

    /// A row's number, or the position of its level, unless it is missing.
    pub(crate) fn get(&self, row: usize) -> Option<f64> {
        match &self.values {
            FeatureValues::Numbers(values) => Some(values[row]).filter(|value| !value.is_nan()),
            FeatureValues::Levels { names, codes } => {
                ((codes[row] as usize) < names.len()).then(|| f64::from(codes[row]))
            }
        }
    }
}

/// The amount of one treatment in each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Dose {
    /// Its column's name.
    pub name: String,
    /// Numbers from 0 up. NaN is an empty cell, which counts as none.
    pub amounts: Vec<f64>,
    /// Where to cut the positive doses, in place of their quartiles.
    pub cut_points: Option<Vec<f64>>,
}
