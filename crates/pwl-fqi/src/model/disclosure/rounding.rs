//! Round numbers in place of patients' own values.

/// `digits·10^exponent`, as the number that would be typed.
fn decimal(digits: f64, exponent: f64) -> f64 {
    format!("{}e{exponent}", digits + 0.0)
        .parse()
        .unwrap_or(digits)
}

/// Round numbers that enclose a range, since its ends are some patient's own values.
pub fn rounded_outward([least, most]: [f64; 2]) -> [f64; 2] {
    let widths = [(most - least) / 2.0, most.abs(), 1.0].into_iter();
    let mut exponents = widths.map(|width| width.log10().floor());
    let exponent = exponents.find(|e| e.is_finite()).unwrap_or_default();
    let step = decimal(1.0, exponent);
    [(least / step).floor(), (most / step).ceil()].map(|steps| decimal(steps, exponent))
}

/// A spline's knots, with the outer two rounded outward. Each of the others moves by at most a
/// quarter of the way to a neighbour, so they keep their order.
pub(super) fn rounded_knots(knots: &[f64]) -> Vec<f64> {
    let [first, last] = rounded_outward([knots[0], knots[knots.len() - 1]]);
    let inner = knots.windows(3).map(|three| {
        let exponent = ((three[1] - three[0]).min(three[2] - three[1]) / 2.0)
            .log10()
            .floor();
        decimal((three[1] / decimal(1.0, exponent)).round(), exponent)
    });
    [first].into_iter().chain(inner).chain([last]).collect()
}

/// A bound, rounded up to two digits.
pub(super) fn rounded_up(bound: f64) -> f64 {
    let exponent = bound.log10().floor() - 1.0;
    if exponent.is_finite() {
        decimal((bound / decimal(1.0, exponent)).ceil(), exponent)
    } else {
        bound
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_grows_to_round_numbers() {
        assert_eq!(rounded_outward([18.0, 77.0]), [10.0, 80.0]);
        assert_eq!(rounded_outward([-0.237, 0.61]), [-0.3, 0.7]);
        assert_eq!(rounded_outward([43.0, 43.0]), [40.0, 50.0]);
        assert_eq!(rounded_outward([0.0, 0.0]), [0.0, 0.0]);
    }

    #[test]
    fn knots_that_lie_close_keep_the_digits_that_part_them() {
        assert_eq!(
            rounded_knots(&[18.4, 45.37, 58.61, 89.2]),
            [10.0, 45.0, 59.0, 90.0]
        );
        assert_eq!(
            rounded_knots(&[0.021, 0.337, 1.12, 5412.0]),
            [0.0, 0.3, 1.1, 6000.0]
        );
    }
}
