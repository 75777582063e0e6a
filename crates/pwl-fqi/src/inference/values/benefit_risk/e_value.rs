//! The E-value of an effect (VanderWeele and Ding, 2017).

use rewardspan_estimate::Estimate;
use serde::Serialize;

use crate::Kind;

/// The least risk ratio, with both the arm and the outcome, that an unrecorded confounder would need
/// in order to explain an effect away.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EValue {
    /// To move the estimate to 0.
    pub estimate: f64,
    /// To make its interval reach 0. It is 1 if the interval already does.
    pub interval: f64,
}

impl EValue {
    /// `reference` is the outcome's mean under the reference regime, and `deviation` its standard
    /// deviation between patients.
    pub(super) fn of(
        effect: &Estimate,
        kind: Kind,
        reference: f64,
        deviation: f64,
    ) -> Option<Self> {
        let of = |difference: f64| {
            let ratio = kind.risk_ratio(difference, reference, deviation);
            let ratio = ratio.max(ratio.recip());
            Some(ratio + f64::sqrt(ratio * (ratio - 1.0))).filter(|value| value.is_finite())
        };
        let [low, high] = effect.interval().filter(|[low, high]| low <= high)?;
        Some(Self {
            estimate: of(effect.estimate?)?,
            interval: of(0_f64.clamp(low, high))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use rewardspan_estimate::Level;

    use super::*;

    #[test]
    fn a_risk_ratio_of_three_point_nine_has_the_published_e_value() {
        // The paper's example: 3.9, with 1.8 as the nearer end of its interval, gives 7.26 and 3.0.
        let effect = Estimate::new(0.029, 0.01, [0.008, 0.077], Level::default());
        let found = EValue::of(&effect, Kind::YesOrNo, 0.01, 0.1).unwrap();
        assert!((found.estimate - 7.26).abs() < 0.005 && (found.interval - 3.0).abs() < 1e-9);
    }

    #[test]
    fn an_interval_with_an_undefined_end_has_no_e_value() {
        for ends in [[f64::NAN, 0.077], [0.008, f64::NAN]] {
            let effect = Estimate::new(0.029, 0.01, ends, Level::default());
            assert_eq!(EValue::of(&effect, Kind::YesOrNo, 0.01, 0.1), None);
        }
    }
}
