//! The vocabulary of a trade-off between two rewards, `r(δ) = (1 − δ)·r0 + δ·r1`.

use serde::{Deserialize, Serialize};

/// A δ that is not a number from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("δ is {0}, but it must be a number from 0 to 1")]
pub struct DeltaOutOfRange(pub f64);

/// The weight of the second reward: 0 counts only `r0`, and 1 only `r1`.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Delta(f64);

impl Delta {
    /// Only the first reward counts.
    pub const ZERO: Self = Self(0.0);
    /// Only the second reward counts.
    pub const ONE: Self = Self(1.0);

    /// Checks a weight.
    ///
    /// # Errors
    /// When `weight` is not a number from 0 to 1.
    pub fn new(weight: f64) -> Result<Self, DeltaOutOfRange> {
        if (0.0..=1.0).contains(&weight) {
            Ok(Self::clamped(weight))
        } else {
            Err(DeltaOutOfRange(weight))
        }
    }

    /// The nearest δ to a computed weight, which rounding may have pushed past an end.
    pub fn clamped(weight: f64) -> Self {
        Self(if weight > 0.0 { weight.min(1.0) } else { 0.0 })
    }

    /// The weight as a number.
    pub fn get(self) -> f64 {
        self.0
    }

    /// `(1 − δ)·r0 + δ·r1`.
    pub fn mix(self, r0: f64, r1: f64) -> f64 {
        (1.0 - self.0) * r0 + self.0 * r1
    }

    /// What one unit of `r1` is worth at this δ.
    pub fn exchange_rate(self) -> ExchangeRate {
        ExchangeRate(self.0 / (1.0 - self.0))
    }
}

impl TryFrom<f64> for Delta {
    type Error = DeltaOutOfRange;

    fn try_from(weight: f64) -> Result<Self, Self::Error> {
        Self::new(weight)
    }
}

impl From<Delta> for f64 {
    fn from(delta: Delta) -> Self {
        delta.0
    }
}

/// The units of `r0` that one unit of `r1` is worth: `δ/(1 − δ)`, and infinite at δ = 1.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct ExchangeRate(f64);

impl TryFrom<f64> for ExchangeRate {
    type Error = &'static str;

    fn try_from(rate: f64) -> Result<Self, Self::Error> {
        (rate >= 0.0)
            .then_some(Self(rate.abs()))
            .ok_or("an exchange rate is a number, 0 or more")
    }
}

impl ExchangeRate {
    /// The δ at which the rewards are exchanged at this rate.
    pub fn delta(self) -> Delta {
        match self.0 {
            f64::INFINITY => Delta::ONE,
            rate => Delta(rate / (1.0 + rate)),
        }
    }

    /// Units of `r0` per unit of `r1`.
    pub fn get(self) -> f64 {
        self.0
    }

    /// Units of `r1` per unit of `r0`.
    pub fn inverse(self) -> f64 {
        self.0.recip()
    }
}

/// The δ from `from` to `to`, both included.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// The lower end.
    pub from: Delta,
    /// The upper end.
    pub to: Delta,
}

impl Range {
    /// Every δ.
    pub const WHOLE: Self = Self {
        from: Delta::ZERO,
        to: Delta::ONE,
    };

    /// Whether `delta` lies in the range.
    pub fn contains(self, delta: Delta) -> bool {
        self.from <= delta && delta <= self.to
    }

    /// `to − from`.
    pub fn width(self) -> f64 {
        self.to.0 - self.from.0
    }

    /// The δ halfway along.
    pub fn middle(self) -> Delta {
        Delta(f64::midpoint(self.from.0, self.to.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_outside_the_unit_interval_cannot_be_built() {
        for weight in [-0.1, 1.1, f64::NAN, f64::INFINITY] {
            assert!(Delta::new(weight).is_err());
        }
    }

    #[test]
    fn at_seven_eighths_one_unit_of_r1_is_worth_seven_of_r0() {
        let delta = Delta::new(0.875).unwrap();
        assert_eq!(delta.exchange_rate().get(), 7.0);
        assert_eq!(delta.mix(7.0, 0.0), delta.mix(0.0, 1.0));
    }
}
