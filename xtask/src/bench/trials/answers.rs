//! A fit's results as the studies' answers, and the limits on their coverage.

use pwl_fqi::{Contrast, Difference, Effect};

use crate::bench::study::{Answer, Limit};

/// The coverage of a 95% interval where the estimate is asymptotically normal.
pub(super) const REGULAR: Limit = Limit::between(0.93, 0.98);
/// Near a tie between later arms, or with few events, an interval may be wider than it need be.
pub(super) const IRREGULAR: Limit = Limit::at_least(0.93);

fn interval(low: Option<f64>, high: Option<f64>) -> Option<[f64; 2]> {
    Some([low?, high?])
}

pub(super) fn effect(effect: &Effect, truth: f64) -> Answer {
    Answer {
        standard_error: effect.standard_error,
        interval: interval(effect.low, effect.high),
        ..Answer::point(effect.estimate, truth)
    }
}

pub(super) fn contrast(contrast: &Contrast, truth: f64) -> Answer {
    Answer {
        interval: interval(contrast.low, contrast.high),
        ..Answer::point(contrast.estimate, truth)
    }
}

/// The difference between two regimes in the first outcome.
pub(super) fn difference(difference: &Difference, truth: f64) -> Answer {
    Answer {
        standard_error: Some(difference.outcomes[0].standard_error),
        interval: Some(difference.intervals[0]),
        ..Answer::point(difference.outcomes[0].value, truth)
    }
}
