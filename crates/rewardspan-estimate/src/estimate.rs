//! An estimate with its uncertainty, or the reason that there is none.

use serde::Serialize;

use crate::Level;

/// An estimate, its standard error and its interval. What is withheld is `None`, and `null` in
/// JSON. The estimate may stand where only its interval is withheld.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate.
    pub estimate: Option<f64>,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// The interval's lower end.
    pub low: Option<f64>,
    /// The interval's upper end.
    pub high: Option<f64>,
    /// The interval's level.
    pub level: Level,
    /// Why the estimate, or its interval, is withheld.
    pub withheld: Option<String>,
}

impl Estimate {
    /// An estimate with an interval that was found in any way.
    pub fn new(estimate: f64, standard_error: f64, [low, high]: [f64; 2], level: Level) -> Self {
        Self {
            estimate: Some(estimate),
            standard_error: Some(standard_error),
            low: Some(low),
            high: Some(high),
            level,
            withheld: None,
        }
    }

    /// An interval that reaches `quantile` standard errors to each side.
    pub fn symmetric(estimate: f64, standard_error: f64, quantile: f64, level: Level) -> Self {
        let margin = quantile * standard_error;
        let interval = [estimate - margin, estimate + margin];
        Self::new(estimate, standard_error, interval, level)
    }

    /// A normal interval.
    pub fn normal(estimate: f64, standard_error: f64, level: Level) -> Self {
        Self::symmetric(estimate, standard_error, level.normal_quantile(), level)
    }

    /// No figure at all, for this reason.
    pub fn withheld(reason: impl Into<String>, level: Level) -> Self {
        Self {
            estimate: None,
            standard_error: None,
            low: None,
            high: None,
            level,
            withheld: Some(reason.into()),
        }
    }

    /// An estimate whose uncertainty is withheld, for this reason.
    pub fn without_interval(estimate: f64, reason: impl Into<String>, level: Level) -> Self {
        Self {
            estimate: Some(estimate),
            ..Self::withheld(reason, level)
        }
    }

    /// The interval's two ends.
    pub fn interval(&self) -> Option<[f64; 2]> {
        Some([self.low?, self.high?])
    }

    /// Whether there is an interval, and `value` lies outside it.
    pub fn excludes(&self, value: f64) -> bool {
        (self.interval()).is_some_and(|[low, high]| value < low || high < value)
    }

    /// The same quantity in another unit. A negative factor turns the interval round.
    #[must_use]
    pub fn times(&self, factor: f64) -> Self {
        let scaled = |figure: Option<f64>| figure.map(|figure| figure * factor);
        let (low, high) = match factor < 0.0 {
            true => (self.high, self.low),
            false => (self.low, self.high),
        };
        Self {
            estimate: scaled(self.estimate),
            standard_error: self.standard_error.map(|error| error * factor.abs()),
            low: scaled(low),
            high: scaled(high),
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negated_estimate_keeps_its_ends_in_order() {
        let turned = Estimate::new(2.0, 0.5, [1.0, 4.0], Level::default()).times(-10.0);
        let expected = Estimate::new(-20.0, 5.0, [-40.0, -10.0], Level::default());
        assert_eq!(turned, expected);
    }

    #[test]
    fn a_withheld_interval_excludes_nothing() {
        assert!(!Estimate::without_interval(5.0, "no event", Level::default()).excludes(0.0));
    }
}
