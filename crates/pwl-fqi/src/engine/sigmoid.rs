//! The logistic function and its logarithm, without a branch or a call, so that a loop over them
//! is vectorised. A bootstrap of a logistic fit takes them some thousands of times for each patient.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// `1/(1 + exp(−x))`, and 1 minus that. Each is accurate relative to its own size, down to 1e-304.
#[inline(always)]
pub(crate) fn sigmoid(x: f64) -> [f64; 2] {
    let odds = exp_of_minus(x.abs());
    let likelier = 1.0 / (1.0 + odds);
    match x > 0.0 {
        true => [likelier, odds * likelier],
        false => [odds * likelier, likelier],
    }
}

/// The logarithm of the sigmoid of `x`, given that of the `likelier` of its two chances.
#[inline(always)]
pub(super) fn ln_sigmoid(x: f64, likelier: f64) -> f64 {
    /// `1/(2k + 1)`.
    const ATANH: [f64; 12] = {
        let (mut terms, mut k) = ([0.0; 12], 0);
        while k < terms.len() {
            terms[k] = 1.0 / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };
    // ln(p/c) = 2·atanh((p − c)/(p + c)), and this c is in the middle of the range of p.
    let s = (likelier - FRAC_1_SQRT_2) / (likelier + FRAC_1_SQRT_2);
    (if x < 0.0 { x } else { 0.0 }) + 2.0 * s * polynomial(&ATANH, s * s) - LN_2 / 2.0
}

/// `exp(−x) = 2⁻ⁿ·exp(n·ln 2 − x)`, by Taylor's series (Cody and Waite, 1980).
#[inline(always)]
fn exp_of_minus(x: f64) -> f64 {
    /// Adding it rounds to a whole number, which is then in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    /// The first 32 bits of ln 2, whose multiples are exact, and the rest of it.
    const HEAD: f64 = f64::from_bits(LN_2.to_bits() >> 21 << 21);
    const TAIL: f64 = 1.908_214_929_270_587_7e-10;
    /// `1/k!`.
    const TAYLOR: [f64; 16] = {
        let (mut terms, mut k) = ([1.0; 16], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let x = if x > 700.0 { 700.0 } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let halvings = rounded - ROUNDER;
    let rest = (halvings * HEAD - x) + halvings * TAIL;
    polynomial(&TAYLOR, rest) * f64::from_bits(1023_u64.wrapping_sub(rounded.to_bits()) << 52)
}

/// Four terms at a time (Estrin's scheme), since each step of Horner's waits for the last.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let (square, mut sum) = (x * x, 0.0);
    for [a, b, c, d] in coefficients.as_chunks().0.iter().rev() {
        sum = a + (b * x + (c + d * x) * square + sum * (square * square));
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_library_to_a_few_ulps() {
        for x in (-69_000..=69_000).map(|step| f64::from(step) * 0.010_1) {
            let chances = sigmoid(x);
            for (found, x) in chances.into_iter().zip([x, -x]) {
                let expected = 1.0 / (1.0 + (-x).exp());
                assert!((found / expected - 1.0).abs() < 4.0 * f64::EPSILON, "{x}");
            }
            let expected = -(-x).exp().ln_1p();
            let found = ln_sigmoid(x, chances[0].max(chances[1]));
            assert!(
                (found - expected).abs() < 4.0 * f64::EPSILON * (1.0 - expected),
                "{x}"
            );
        }
    }

    #[test]
    fn far_out_the_chances_are_all_but_0_and_1() {
        let [sure, rest] = sigmoid(f64::INFINITY);
        assert!(sure == 1.0 && rest > 0.0 && rest < 1e-300);
        assert!(sigmoid(f64::NAN)[0].is_nan());
    }
}
