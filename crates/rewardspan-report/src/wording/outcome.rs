//! An outcome as its readers know it: a risk of 22%, and not a reward of −0.22.

use pwl_fqi::{Outcome, OutcomeScale, ValueEstimate};

use super::{fixed, significant};

/// How to show the values of one outcome.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shown<'a> {
    /// The outcome, or the column that it negates.
    pub(crate) name: &'a str,
    unit: Option<&'a str>,
    pub(crate) lower_is_better: bool,
    pub(crate) is_chance: bool,
}

impl<'a> Shown<'a> {
    pub(crate) fn new(outcome: &'a Outcome, scale: &'a OutcomeScale) -> Self {
        Self {
            name: scale.negates.as_deref().unwrap_or(&outcome.name),
            unit: outcome.unit.as_deref().filter(|_| !scale.is_yes_or_no),
            lower_is_better: scale.negates.is_some(),
            is_chance: scale.is_yes_or_no,
        }
    }

    /// Its name with its unit.
    pub(crate) fn title(&self) -> String {
        self.unit.map_or(self.name.to_owned(), |unit| {
            format!("{} ({unit})", self.name)
        })
    }

    /// A value or a difference, with the outcome's own sign.
    pub(crate) fn own(&self, value: f64) -> f64 {
        if self.lower_is_better { -value } else { value }
    }

    /// A mean and its standard error: `22.1% ± 3.7`.
    pub(crate) fn estimate(&self, mean: ValueEstimate) -> String {
        let (factor, sign) = if self.is_chance {
            (100.0, "%")
        } else {
            (1.0, "")
        };
        if mean.is_withheld() {
            return "withheld".to_owned();
        }
        with_error(
            factor * self.own(mean.value),
            factor * mean.standard_error,
            sign,
        )
    }

    /// A difference and its interval, in percentage points for a chance: `-9.5 (-19.8 to 0.8)`.
    pub(crate) fn difference(&self, value: f64, ends: [f64; 2]) -> String {
        if value.is_nan() {
            return "withheld".to_owned();
        }
        let factor = self.own(if self.is_chance { 100.0 } else { 1.0 });
        let [a, b] = ends.map(|end| factor * end);
        let [estimate, low, high] = to_width(factor * value, [a.min(b), a.max(b)]);
        format!("{estimate} ({low} to {high})")
    }
}

/// A mean and its `sign`, such as `%`, to the second digit of its standard error.
pub(crate) fn with_error(value: f64, error: f64, sign: &str) -> String {
    if error <= 1e-9 * value.abs() {
        return format!("{}{sign}", significant(value, 6));
    }
    format!(
        "{}{sign} ± {}",
        fixed(value, decimals(error)),
        fixed(error, decimals(error))
    )
}

/// An estimate and the ends of its interval, to the digits that the interval's width warrants.
pub(crate) fn to_width(value: f64, [low, high]: [f64; 2]) -> [String; 3] {
    [value, low, high].map(|x| match high - low {
        0.0 => significant(x, 6),
        width => fixed(x, decimals(width / 4.0)),
    })
}

/// The decimals that reach the second digit of a standard error.
fn decimals(error: f64) -> usize {
    (1.0 - error.log10().floor()).clamp(0.0, 15.0) as usize
}
