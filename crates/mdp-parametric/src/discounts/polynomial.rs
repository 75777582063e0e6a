//! Where a polynomial of low degree crosses a level. Coefficients start with the constant.

pub(super) fn value(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, c| sum * x + c)
}

/// The first `x` in `[0, end]` at which the polynomial passes `level`, which is positive, and the last one
/// before that at which it is 0 or less. That is 0 if there is none.
pub(super) fn first_rise(coefficients: &[f64], level: f64, end: f64) -> Option<Rise> {
    let rising = coefficients[1..]
        .iter()
        .rev()
        .fold(0.0, |sum, c| (sum + c.max(0.0)) * end);
    if coefficients[0] + rising <= level {
        return None;
    }
    let ends = monotone_pieces(coefficients, end);
    let at = |i: usize| value(coefficients, ends[i]);
    let above = (0..ends.len()).find(|&i| at(i) > level)?;
    let crossing = |level, i: usize| crossing(coefficients, level, [ends[i], ends[i + 1]]);
    Some(Rise {
        root: (0..above)
            .rfind(|&i| at(i) <= 0.0)
            .map_or(0.0, |i| crossing(0.0, i)),
        clear: above.checked_sub(1).map_or(0.0, |i| crossing(level, i)),
    })
}

/// Where a polynomial turns positive.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Rise {
    pub root: f64,
    /// Where it has passed the level.
    pub clear: f64,
}

/// 0, each turning point, and `end`.
fn monotone_pieces(coefficients: &[f64], end: f64) -> Vec<f64> {
    let slope = Vec::from_iter((1..coefficients.len()).map(|k| k as f64 * coefficients[k]));
    let bend = slope
        .iter()
        .skip(1)
        .rev()
        .fold(0.0, |sum, c| (sum + c.abs()) * end);
    let mut ends = vec![0.0];
    if slope.first().is_some_and(|first| first.abs() < bend) {
        for piece in monotone_pieces(&slope, end).windows(2) {
            if (value(&slope, piece[0]) > 0.0) != (value(&slope, piece[1]) > 0.0) {
                ends.push(crossing(&slope, 0.0, [piece[0], piece[1]]));
            }
        }
    }
    ends.push(end);
    ends
}

/// Just past the place where a polynomial crosses `level`, between two places on either side of it.
fn crossing(coefficients: &[f64], level: f64, [mut low, mut high]: [f64; 2]) -> f64 {
    let side = value(coefficients, low) > level;
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        if (value(coefficients, middle) > level) == side {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rise_that_comes_and_goes_is_found_unless_it_stays_below_the_level() {
        // −(x − 0.4)(x − 0.41) peaks at 2.5e-5.
        let bump = [-0.164, 0.81, -1.0];
        assert!((first_rise(&bump, 1e-9, 1.0).unwrap().root - 0.4).abs() < 1e-13);
        assert_eq!(first_rise(&bump, 3e-5, 1.0), None);
        assert_eq!(first_rise(&bump, 1e-9, 0.39), None);
    }
}
