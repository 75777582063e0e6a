//! The kinds of outcome, and what follows from each.

use serde::{Deserialize, Serialize};

use super::Period;

/// What sort of values a patient's outcome can have.
///
/// A stored model holds a kind by its place here, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Any number, such as a score or a cost.
    Amount,
    /// 0 or 1, so that its mean is a chance.
    YesOrNo,
    /// The time free of events, which is at most the horizon.
    Time,
}

impl Kind {
    /// The kind of a measure that is no time, from the patients' values. NaN is an unknown one.
    pub(crate) fn of(mut values: impl Iterator<Item = f64>) -> Self {
        match values.all(|value| value == 0.0 || value == 1.0 || value.is_nan()) {
            true => Self::YesOrNo,
            false => Self::Amount,
        }
    }

    /// The least and the greatest value that a patient can have.
    pub(super) fn bounds(self, period: &Period) -> Option<[f64; 2]> {
        match (self, period) {
            (Self::YesOrNo, _) => Some([0.0, 1.0]),
            (Self::Time, Period::Horizon { until, .. }) => Some([0.0, *until]),
            (Self::Amount | Self::Time, _) => None,
        }
    }

    /// A difference from the mean `reference` as a ratio of risks. For anything but a chance it is
    /// VanderWeele and Ding's approximation, from the difference in standard deviations.
    pub(crate) fn risk_ratio(self, difference: f64, reference: f64, deviation: f64) -> f64 {
        match self {
            Self::YesOrNo => (1.0 + difference / reference).max(0.0),
            Self::Amount | Self::Time => f64::exp(0.91 * difference / deviation),
        }
    }

    /// The variance of a mean over `patients` who all have the same value, which their own spread
    /// would put at 0. For a chance it is that of Agresti and Caffo (2000), who add one yes and one
    /// no. Nothing limits how far an amount could vary.
    pub(crate) fn unseen_variance(self, patients: usize) -> Option<f64> {
        let count = patients as f64 + 2.0;
        match self {
            Self::YesOrNo => Some((1.0 - 1.0 / count) / (count * count)),
            Self::Amount | Self::Time => None,
        }
    }
}
