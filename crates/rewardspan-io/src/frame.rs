//! A table in memory, whose columns have types.

use mdp_core::Names;

/// A table in memory, as named columns of one length.
pub type Frame = Vec<(String, FrameColumn)>;

/// One column of a [`Frame`]. In every list of numbers, NaN is a missing value.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum FrameColumn {
    /// Numbers.
    Numbers(Vec<f64>),
    /// Numbers in single precision, whose 0.1 is not the 0.1 of an `f64`.
    Singles(Vec<f32>),
    /// Text, empty where it is missing. Also for integers too large for an `f64`.
    Text(Names),
    /// Dates or timestamps, in seconds since the start of 1970.
    Times(Vec<f64>),
    /// Durations, in seconds.
    Durations(Vec<f64>),
    /// A column that is declared to be a factor, even if its levels are numbers.
    Factor {
        /// The levels, in their order.
        levels: Box<FrameColumn>,
        /// Each row's place among the levels. Any place past the last is a missing value.
        codes: Vec<u32>,
    },
    /// Numbers with value labels, as in Stata and SPSS.
    Labelled {
        /// Each row's number.
        numbers: Vec<f64>,
        /// The numbers that have a label, each with its label.
        labels: Vec<(f64, String)>,
    },
    /// Text with value labels, as in SPSS.
    LabelledText {
        /// Each row's code, empty where it is missing.
        codes: Names,
        /// The codes that have a label, each with its label, in the order of their levels.
        labels: Vec<(String, String)>,
    },
}

impl FrameColumn {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers)
            | Self::Times(numbers)
            | Self::Durations(numbers)
            | Self::Labelled { numbers, .. } => numbers.len(),
            Self::Singles(numbers) => numbers.len(),
            Self::Text(cells) | Self::LabelledText { codes: cells, .. } => cells.len(),
            Self::Factor { codes, .. } => codes.len(),
        }
    }
}
