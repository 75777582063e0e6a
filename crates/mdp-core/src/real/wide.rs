//! A binary float with a mantissa of several words and an exponent that does not overflow.
//!
//! The arbitrary-precision crates allocate for every result, which is too slow for a component of
//! a million states. This type is `Copy`. It truncates, and has no infinity and no NaN.

use std::array::from_fn;
use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use super::Real;

/// `±0.mantissa × 2^exponent`, with the most significant word first and its top bit set.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Wide<const WORDS: usize> {
    negative: bool,
    exponent: i64,
    mantissa: [u64; WORDS],
}

impl<const WORDS: usize> Wide<WORDS> {
    const fn power_of_two(power: i64) -> Self {
        let mut mantissa = [0; WORDS];
        mantissa[0] = 1 << 63;
        Self {
            negative: false,
            exponent: power + 1,
            mantissa,
        }
    }

    fn is_zero(&self) -> bool {
        self.mantissa[0] == 0
    }

    /// Whether the size is less than that of `other`, by a subtraction and so without a branch.
    #[inline(always)]
    fn is_smaller(&self, other: &Self) -> bool {
        let subtract =
            |borrow, i: usize| self.mantissa[i].borrowing_sub(other.mantissa[i], borrow).1;
        let borrow = (0..WORDS).rev().fold(false, subtract);
        self.exponent < other.exponent + i64::from(borrow)
    }

    /// Word by word, so that all stay in registers.
    #[inline(always)]
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        Self {
            negative: select_unpredictable(condition, yes.negative, no.negative),
            exponent: select_unpredictable(condition, yes.exponent, no.exponent),
            mantissa: from_fn(|i| select_unpredictable(condition, yes.mantissa[i], no.mantissa[i])),
        }
    }

    /// Shifts the mantissa left until its top bit is set, filling up from the word `below`.
    #[inline(always)]
    fn normalised(self, below: u64) -> Self {
        let (mut exponent, mut mantissa, mut below) = (self.exponent, self.mantissa, below);
        let after = |words: &[u64; WORDS], i: usize, below| *words.get(i + 1).unwrap_or(&below);
        while mantissa[0] == 0 {
            if (0..WORDS).all(|i| mantissa[i] == 0) {
                return Self::ZERO;
            }
            mantissa = from_fn(|i| after(&mantissa, i, below));
            (exponent, below) = (exponent - 64, 0);
        }
        let bits = mantissa[0].leading_zeros() % 64;
        let next = |i: usize| after(&mantissa, i, below);
        Self {
            negative: self.negative,
            exponent: exponent - i64::from(bits),
            mantissa: from_fn(|i| (join(mantissa[i], next(i)) << bits >> 64) as u64),
        }
    }

    /// The product with a number whose mantissa has `words` words.
    #[inline(always)]
    fn product(self, negative: bool, exponent: i64, words: &[u64]) -> Self {
        // Long multiplication from the lowest word up. Each pass shifts one word out.
        let mut mantissa = [0; WORDS];
        let mut below = 0;
        for &factor in words.iter().rev() {
            let mut carry = 0;
            for i in (0..WORDS).rev() {
                let (low, high) = self.mantissa[i].carrying_mul_add(factor, mantissa[i], carry);
                *mantissa.get_mut(i + 1).unwrap_or(&mut below) = low;
                carry = high;
            }
            mantissa[0] = carry;
        }
        let exponent = self.exponent.saturating_add(exponent);
        Self {
            negative: self.negative != negative,
            exponent,
            mantissa,
        }
        .normalised(below)
    }
}

fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// `words` divided by `2^shift`.
#[inline(always)]
fn shifted_right<const WORDS: usize>(mut words: [u64; WORDS], shift: usize) -> [u64; WORDS] {
    let before = |words: &[u64; WORDS], i: usize| if i > 0 { words[i - 1] } else { 0 };
    for _ in 0..shift / 64 {
        words = from_fn(|i| before(&words, i));
    }
    from_fn(|i| (join(before(&words, i), words[i]) >> (shift % 64)) as u64)
}

impl<const WORDS: usize> Real for Wide<WORDS> {
    const ZERO: Self = Self {
        negative: false,
        exponent: i64::MIN / 2,
        mantissa: [0; WORDS],
    };
    const EPSILON: Self = Self::power_of_two(4 - 64 * WORDS as i64);
    const NEGLIGIBLE: Self = Self::ZERO;
    const BITS: usize = 64 * WORDS;

    #[inline(always)]
    fn of(x: f64) -> Self {
        let biased = (x.to_bits() >> 52 & 0x7ff) as i64;
        let mut mantissa = [0; WORDS];
        mantissa[0] = x.to_bits() << 12 >> 1 | u64::from(biased != 0) << 63;
        Self {
            negative: x < 0.0,
            exponent: biased.max(1) - 1022,
            mantissa,
        }
        .normalised(0)
    }

    fn to_f64(self) -> f64 {
        // Two factors, since 2^exponent alone may be out of range while the result is not.
        let power = (self.exponent - 64).clamp(-2000, 2000);
        let two_to = |power: i64| f64::from_bits(((power + 1023) as u64) << 52);
        let size = self.mantissa[0] as f64 * two_to(power / 2) * two_to(power - power / 2);
        if self.negative { -size } else { size }
    }

    fn ratio(self, divisor: Self) -> f64 {
        let scaled = |x: Self| {
            Self {
                exponent: x.exponent - divisor.exponent,
                ..x
            }
            .to_f64()
        };
        scaled(self) / scaled(divisor)
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        let factor = Wide::<1>::of(factor);
        self.product(factor.negative, factor.exponent, &factor.mantissa)
    }

    fn abs(self) -> Self {
        Self {
            negative: false,
            ..self
        }
    }
}

impl<const WORDS: usize> Default for Wide<WORDS> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<const WORDS: usize> PartialOrd for Wide<WORDS> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let by_size = other.is_smaller(self).cmp(&self.is_smaller(other));
        Some(match (self.negative, other.negative) {
            (false, false) => by_size,
            (true, true) => by_size.reverse(),
            _ => other.negative.cmp(&self.negative),
        })
    }
}

impl<const WORDS: usize> Neg for Wide<WORDS> {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            negative: !self.negative & !self.is_zero(),
            ..self
        }
    }
}

impl<const WORDS: usize> Add for Wide<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // Which term is the larger, and whether their signs agree, is as good as random.
        let swaps = self.is_smaller(&other);
        let (mut sum, small) = (
            Self::select(swaps, other, self),
            Self::select(swaps, self, other),
        );
        let gap = sum.exponent - small.exponent;
        if gap >= Self::BITS as i64 {
            return sum;
        }
        let aligned = shifted_right(small.mantissa, gap as usize);
        let subtracts = sum.negative != small.negative;
        let (mask, mut carry) = (u64::from(subtracts).wrapping_neg(), subtracts);
        // The compiler unrolls a loop over indices, and not one over zipped arrays.
        for i in (0..WORDS).rev() {
            (sum.mantissa[i], carry) = sum.mantissa[i].carrying_add(aligned[i] ^ mask, carry);
        }
        let overflows = carry != subtracts;
        sum.mantissa = shifted_right(sum.mantissa, overflows.into());
        sum.mantissa[0] |= u64::from(overflows) << 63;
        sum.exponent += i64::from(overflows);
        sum.normalised(0)
    }
}

impl<const WORDS: usize> AddAssign for Wide<WORDS> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const WORDS: usize> Sub for Wide<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<const WORDS: usize> Mul for Wide<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.product(other.negative, other.exponent, &other.mantissa)
    }
}

impl<const WORDS: usize> Div for Wide<WORDS> {
    type Output = Self;

    /// Multiplies by the reciprocal, which Newton's method finds. The divisor must not be 0.
    fn div(self, divisor: Self) -> Self {
        let fraction = Self {
            exponent: 0,
            ..divisor
        };
        let mut reciprocal = Self::of(fraction.to_f64().recip());
        let mut good_bits = 51;
        while good_bits < Self::BITS + 2 {
            reciprocal += reciprocal * (Self::power_of_two(0) - fraction * reciprocal);
            good_bits *= 2;
        }
        reciprocal.exponent -= divisor.exponent;
        self * reciprocal
    }
}

#[cfg(test)]
mod tests {
    use dashu_ratio::RBig;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn exact<const WORDS: usize>(x: Wide<WORDS>) -> RBig {
        if x.is_zero() {
            return RBig::ZERO;
        }
        let base = RBig::from(1u128 << 64);
        let fraction = x
            .mantissa
            .iter()
            .rev()
            .fold(RBig::ZERO, |sum, &word| (sum + RBig::from(word)) / &base);
        let power = RBig::from(2).pow(x.exponent.unsigned_abs() as _);
        let size = if x.exponent < 0 {
            fraction / power
        } else {
            fraction * power
        };
        if x.negative { -size } else { size }
    }

    fn size(x: &RBig) -> RBig {
        x.clone().max(-x.clone())
    }

    fn check_against_rationals<const WORDS: usize>() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
        let epsilon = exact(Wide::<WORDS>::EPSILON);
        for case in 0..150 {
            let mut draw = || {
                let x = rng.random_range(-1.0..1.0) * 2f64.powi(rng.random_range(-90..90));
                Wide::<WORDS>::of(x) / Wide::of(rng.random_range(1.0..3.0))
            };
            let a = draw();
            let b = if case % 3 == 0 {
                a + a * draw()
            } else {
                draw()
            };
            let (x, y) = (exact(a), exact(b));
            let larger = size(&x).max(size(&y)) * RBig::from(2);
            assert!(size(&(exact(a + b) - (&x + &y))) <= &epsilon * &larger);
            assert!(size(&(exact(a - b) - (&x - &y))) <= &epsilon * &larger);
            assert!(size(&(exact(a * b) - &x * &y)) <= &epsilon * size(&(&x * &y)));
            assert!(size(&(exact(a / b) - &x / &y)) <= &epsilon * size(&(&x / &y)));
            assert_eq!(a.times(0.3), a * Wide::of(0.3));
            assert_eq!(a.partial_cmp(&b), Some(x.cmp(&y)));
        }
    }

    #[test]
    fn each_operation_is_within_epsilon_of_the_exact_result() {
        check_against_rationals::<2>();
        check_against_rationals::<5>();
        check_against_rationals::<20>();
    }

    #[test]
    fn every_kind_of_f64_converts_and_comes_back() {
        for x in [
            0.0,
            1.0,
            -0.1,
            5e-324,
            3e-310,
            f64::MIN_POSITIVE,
            f64::MAX,
            -1e300,
        ] {
            assert_eq!(Wide::<2>::of(x).to_f64(), x);
        }
    }

    #[test]
    fn zero_behaves_as_zero() {
        let (zero, x) = (Wide::<2>::ZERO, Wide::<2>::of(-2.5));
        assert_eq!(
            [
                x - x,
                zero * x,
                x * zero,
                zero * zero,
                zero / x,
                -zero,
                zero + zero
            ],
            [zero; 7]
        );
        assert_eq!(x + zero, x);
        assert!(x < zero && zero < -x);
    }
}
