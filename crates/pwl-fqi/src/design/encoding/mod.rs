//! From a patient's cells to the row `x` of a stage's regression.

mod fill;
mod learn;
mod reader;
mod spline;
mod terms;

use serde::Serialize;

pub use self::fill::{Fill, FillValue};
pub(crate) use self::reader::RowReader;
pub use self::spline::Spline;
use crate::{Error, limits};

/// A column that a stage's Q depends on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Feature {
    /// The column.
    pub name: String,
    /// What the analysed patients had in it.
    pub kind: FeatureKind,
}

/// How a feature is read.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FeatureKind {
    /// A number, with its least and greatest value in the trial.
    Number([f64; 2]),
    /// A factor, with its levels.
    Factor(Vec<String>),
    /// A discrete state, with its values. Each has a Q function of its own.
    State(Vec<String>),
}

/// One column of a regression: `(Π parts − centre) / scale`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Regressor {
    /// Its name, such as `age:sex=F`.
    pub name: String,
    /// What is multiplied. The intercept has no parts.
    pub parts: Vec<Part>,
    /// Whether all arms have the same coefficient.
    pub shared: bool,
    /// The product's mean in the trial.
    pub centre: f64,
    /// The product's mean distance from its centre.
    pub scale: f64,
}

/// A number or a function of it, or 1 where a factor has a level and 0 elsewhere.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Part {
    /// The feature's place in [`Encoding::features`].
    pub feature: usize,
    /// The level's place, if the feature is a factor.
    pub level: Option<usize>,
    /// What is applied to a number.
    pub transform: Option<Transform>,
}

/// A function of a number.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transform {
    /// The natural logarithm.
    Log,
    /// The square root.
    Sqrt,
    /// One basis function of a natural cubic spline.
    Spline(Spline),
}

impl Transform {
    /// Its value at `x`, which is not finite where it has none.
    pub fn at(&self, x: f64) -> f64 {
        match self {
            Self::Log => x.ln(),
            Self::Sqrt => x.sqrt(),
            Self::Spline(spline) => spline.at(x),
        }
    }
}

/// The features of one stage and the columns of its regression.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Encoding {
    /// The features.
    pub features: Vec<Feature>,
    /// The intercept, then the columns that differ by arm, then those that the arms share.
    pub regressors: Vec<Regressor>,
    /// The relative size below which a difference between regressors is rounding.
    pub resolution: f64,
    /// The features that a patient may lack.
    pub fills: Vec<Fill>,
}

impl Encoding {
    pub(crate) fn width(&self) -> usize {
        self.regressors.len()
    }

    /// The discrete states, if the stage has them.
    pub fn states(&self) -> Option<&[String]> {
        match &self.features.first()?.kind {
            FeatureKind::State(states) => Some(states),
            _ => None,
        }
    }

    /// How many Q functions the stage has: one for each discrete state, or else one.
    pub(crate) fn strata(&self) -> usize {
        self.states().map_or(1, <[String]>::len)
    }
}

impl Feature {
    /// The name of a level in a [`Group`](crate::Group).
    ///
    /// # Panics
    /// When there is no such level.
    pub fn level_name(&self, level: usize) -> &str {
        (self.levels()).map_or_else(|| ["0", "1"][level], |levels| &levels[level])
    }

    /// The levels of a factor, or the discrete states.
    pub fn levels(&self) -> Option<&[String]> {
        match &self.kind {
            FeatureKind::Number(_) => None,
            FeatureKind::Factor(levels) | FeatureKind::State(levels) => Some(levels),
        }
    }
}

pub(crate) fn check_coefficients(count: usize, stage: usize) -> Result<(), Error> {
    let what = || format!("coefficients at stage {}", stage + 1);
    Error::check_limit(
        count,
        limits::COEFFICIENTS,
        what,
        "use fewer features, or merge levels",
    )
}
