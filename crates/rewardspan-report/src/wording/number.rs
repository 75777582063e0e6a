//! Number formats. None of them prints −0, and all use the ASCII minus so that a figure can be
//! pasted into a program.

/// `x` with a fixed number of decimals: `fixed(0.86818, 3)` is `0.868`.
pub fn fixed(x: f64, decimals: usize) -> String {
    if !x.is_finite() {
        return not_finite(x);
    }
    let digits = format!("{:.decimals$}", x.abs());
    let rounds_to_zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
    if x < 0.0 && !rounds_to_zero {
        format!("-{digits}")
    } else {
        digits
    }
}

/// A difference, with its sign unless it rounds to 0: `+0.007`, `-0.007`, `0.000`.
pub(crate) fn signed(x: f64, decimals: usize) -> String {
    let digits = fixed(x, decimals);
    if x > 0.0 && digits != fixed(0.0, decimals) {
        format!("+{digits}")
    } else {
        digits
    }
}

/// A share from 0 to 1 as a percentage: `percent(0.86818, 1)` is `86.8%`.
pub fn percent(share: f64, decimals: usize) -> String {
    format!("{}%", fixed(100.0 * share, decimals))
}

/// `x` to at most `digits` significant digits, for a number of unknown scale: `7`, `1.64`,
/// `2550`, `1.2e-14`.
pub fn significant(x: f64, digits: usize) -> String {
    if !x.is_finite() {
        return not_finite(x);
    }
    let decimals = digits.saturating_sub(1);
    let rounded = format!("{x:.decimals$e}").parse().unwrap_or(x);
    if rounded == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A whole number with its thousands set apart: `1,290,000`.
pub fn thousands(n: usize) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", thousands(n / 1000), n % 1000),
    }
}

fn not_finite(x: f64) -> String {
    match x {
        f64::INFINITY => "∞",
        f64::NEG_INFINITY => "-∞",
        _ => "undefined",
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_rounds_to_zero_has_no_sign() {
        for x in [-0.0, -1e-9, 1e-9] {
            assert_eq!(fixed(x, 3), "0.000");
            assert_eq!(signed(x, 3), "0.000");
            assert_eq!(percent(x, 1), "0.0%");
        }
        assert_eq!(significant(-0.0, 3), "0");
        assert_eq!(fixed(-0.0006, 3), "-0.001");
        assert_eq!(signed(0.0006, 3), "+0.001");
    }

    #[test]
    fn significant_digits_suit_any_scale() {
        let shown = [7.0, 1.6448, 2549.9, -0.99996, 1.234e-14, 3e12].map(|x| significant(x, 3));
        assert_eq!(shown, ["7", "1.64", "2550", "-1", "1.23e-14", "3e12"]);
        assert_eq!(significant(f64::INFINITY, 3), "∞");
    }

    #[test]
    fn thousands_keep_their_inner_zeros() {
        assert_eq!(thousands(999), "999");
        assert_eq!(thousands(1_000_020), "1,000,020");
    }
}
