//! The net benefit `d0 + rate·d1` of two effects, and the rates at which it may be 0.

use rewardspan_estimate::Level;
use serde::Serialize;

/// The rate at which two regimes tie, in units of the first reward for one of the second.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BreakEven {
    /// Its estimate, unless the estimates favour one regime on both outcomes.
    pub rate: Option<f64>,
    /// The least rate that the data do not rule out.
    pub low: f64,
    /// The greatest, unless there is no limit.
    pub high: Option<f64>,
}

impl BreakEven {
    pub(super) const UNKNOWN: Self = Self {
        rate: None,
        low: 0.0,
        high: None,
    };

    /// Whether its interval rules out no rate.
    pub fn is_unbounded(&self) -> bool {
        self.low == 0.0 && self.high.is_none()
    }
}

/// The estimates of two effects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Pair {
    effects: [f64; 2],
    errors: [f64; 2],
    correlation: f64,
    freedom: f64,
}

impl Pair {
    /// `followers` is the number of patients, or of clusters, behind the less followed regime.
    pub(super) fn new(
        effects: [f64; 2],
        errors: [f64; 2],
        covariance: f64,
        followers: usize,
    ) -> Self {
        let correlation = covariance / errors[0] / errors[1];
        Self {
            effects,
            errors,
            correlation: if correlation.is_finite() {
                correlation.clamp(-1.0, 1.0)
            } else {
                0.0
            },
            freedom: followers.max(2) as f64 - 1.0,
        }
    }

    /// The net benefit at a rate, and its variance.
    pub(super) fn at(self, rate: f64) -> (f64, f64) {
        let (first, second) = (self.errors[0], rate * self.errors[1]);
        let variance = first * first + 2.0 * self.correlation * first * second + second * second;
        (self.effects[0] + rate * self.effects[1], variance.max(0.0))
    }

    /// `√(2·F)`, where `F` is the quantile with 2 degrees of freedom in its numerator, which has a
    /// closed form.
    pub(super) fn scheffe(self, level: Level) -> f64 {
        f64::sqrt(self.freedom * (-2.0 * (-level.get()).ln_1p() / self.freedom).exp_m1())
    }

    /// A point of the ellipse that lies `reach` standard errors from the estimates.
    pub(super) fn on_ellipse(self, reach: f64, angle: f64) -> [f64; 2] {
        let offsets = [angle.cos(), (angle - self.correlation.acos()).cos()];
        [0, 1].map(|k| self.effects[k] + reach * self.errors[k] * offsets[k])
    }

    /// Fieller's interval: the rates from 0 up with `(d0 + rate·d1)² ≤ t²·Var(d0 + rate·d1)`, which
    /// is `a·rate² + 2·b·rate + c ≤ 0`. They may be none, one piece or two, and this encloses them.
    pub(super) fn break_even(self, t: f64) -> Option<BreakEven> {
        // In these units every term is near 1, whatever the outcomes' own are.
        let units = [0, 1].map(|k| self.effects[k].hypot(self.errors[k]).max(f64::MIN_POSITIVE));
        let [d0, d1] = [0, 1].map(|k| self.effects[k] / units[k]);
        let [m0, m1] = [0, 1].map(|k| t * self.errors[k] / units[k]);
        let (a, b, c) = (
            d1 * d1 - m1 * m1,
            d0 * d1 - self.correlation * m0 * m1,
            d0 * d0 - m0 * m0,
        );
        let (reaches_zero, has_no_limit) = (c <= 0.0, a < 0.0 || (a == 0.0 && b <= 0.0));
        let is_opposed = d0 * d1 <= 0.0;
        if !(reaches_zero || has_no_limit || is_opposed) {
            return None;
        }
        let root = (b * b - a * c).max(0.0).sqrt();
        let in_units = |rate: f64| rate.max(0.0) * units[0] / units[1];
        Some(BreakEven {
            rate: (is_opposed && d1 != 0.0).then(|| in_units(-d0 / d1) + 0.0),
            low: if reaches_zero {
                0.0
            } else {
                in_units(c / (root - b))
            },
            high: (!has_no_limit).then(|| {
                in_units(if b > 0.0 {
                    -c / (root + b)
                } else {
                    (root - b) / a
                })
            }),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn the_interval_encloses_just_the_rates_that_a_test_at_each_does_not_reject() {
        let draws = &mut Pcg64::seed_from_u64(1);
        let rates = Vec::from_iter((-1200..=1200).map(|step| 10_f64.powf(f64::from(step) / 200.0)));
        for _ in 0..300 {
            let [d0, d1, covariance] =
                [5.0, 5.0, 0.95].map(|most: f64| draws.random_range(-most..most));
            let pair = Pair::new([30.0 * d0, d1], [30.0, 1.0], 30.0 * covariance, 100);
            let is_kept = |rate: &&f64| pair.at(**rate).0.powi(2) <= 4.0 * pair.at(**rate).1;
            let kept = Vec::from_iter(rates.iter().filter(is_kept));
            let Some(found) = pair.break_even(2.0) else {
                assert!(kept.is_empty());
                continue;
            };
            let ends = [found.low.max(1e-6), found.high.unwrap_or(1e6).min(1e6)];
            for (end, searched) in ends.into_iter().zip([kept[0], kept[kept.len() - 1]]) {
                assert!((end / searched).ln().abs() < 0.012, "{found:?}");
            }
        }
    }

    #[test]
    fn scheffes_multiplier_is_that_of_the_tables() {
        // The 95% point of F with 2 and 10 degrees of freedom is 4.103.
        let multiplier = Pair::new([0.0; 2], [1.0; 2], 0.0, 11).scheffe(Level::default());
        assert!((multiplier * multiplier / 2.0 - 4.103).abs() < 1e-3);
    }
}
