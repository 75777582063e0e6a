//! The arithmetic that a solve runs in: `f64`, or a wider float where that is not enough.

mod wide;

use std::borrow::Cow;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

pub(crate) use wide::Wide;

pub(crate) trait Real:
    'static
    + Copy
    + Default
    + Send
    + Sync
    + PartialOrd
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const ZERO: Self;
    /// A bound on one operation's error, relative to the largest of its operands and its result.
    const EPSILON: Self;
    /// A size below which numbers lose digits, and are not told apart.
    const NEGLIGIBLE: Self;
    const BITS: usize;

    fn of(x: f64) -> Self;

    fn list(numbers: &[f64]) -> Cow<'_, [Self]> {
        numbers.iter().map(|&x| Self::of(x)).collect()
    }

    fn to_f64(self) -> f64;

    /// `self / divisor`, to the precision of `f64`.
    fn ratio(self, divisor: Self) -> f64;

    fn times(self, factor: f64) -> Self;

    fn abs(self) -> Self;

    /// A wide float neither overflows nor has a NaN.
    fn is_finite(self) -> bool {
        Self::BITS > 53 || self.to_f64().is_finite()
    }

    #[inline]
    fn larger(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    #[inline]
    fn smaller(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    /// The largest size in a list.
    fn largest(list: &[Self]) -> Self {
        in_lanes(list, |most, x| most.larger(x.abs()))
    }

    /// `Σ weight·term(next)`.
    fn weighted_sum(next: &[u32], weight: &[f64], term: impl Fn(usize) -> Self) -> Self {
        let terms = next.iter().zip(weight);
        terms.fold(Self::ZERO, |sum, (&t, &w)| sum + term(t as usize).times(w))
    }

    /// `Σ weight·(values[next] − here)`.
    #[inline(always)]
    fn drift(next: &[u32], weight: &[f64], values: &[Self], here: Self) -> Self {
        Self::weighted_sum(next, weight, |next| values[next] - here)
    }
}

/// Folds a list from 0 in eight running parts, none of which waits for another.
#[inline(always)]
pub(crate) fn in_lanes<T: Real>(list: &[T], fold: impl Fn(T, T) -> T) -> T {
    let (eights, rest) = list.as_chunks::<8>();
    let step = |parts: [T; 8], next: &[T; 8]| std::array::from_fn(|i| fold(parts[i], next[i]));
    let parts = eights.iter().fold([T::ZERO; 8], step);
    parts.iter().chain(rest).copied().fold(T::ZERO, fold)
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const EPSILON: Self = f64::EPSILON;
    const NEGLIGIBLE: Self = 1e-290;
    const BITS: usize = 53;

    fn of(x: f64) -> Self {
        x
    }

    fn list(numbers: &[f64]) -> Cow<'_, [Self]> {
        Cow::Borrowed(numbers)
    }

    fn to_f64(self) -> f64 {
        self
    }

    fn ratio(self, divisor: Self) -> f64 {
        self / divisor
    }

    fn times(self, factor: f64) -> Self {
        self * factor
    }

    fn abs(self) -> Self {
        f64::abs(self)
    }

    /// Four running sums, which the compiler keeps in the vector registers that every x86-64 and ARM64
    /// processor has. The order of the sums is the same on all of them.
    #[inline(always)]
    fn weighted_sum(next: &[u32], weight: &[f64], term: impl Fn(usize) -> f64) -> f64 {
        let term = |next: u32, weight: f64| weight * term(next as usize);
        let (next_fours, next_rest) = next.as_chunks::<4>();
        let (weight_fours, weight_rest) = weight.as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (next, weight) in next_fours.iter().zip(weight_fours) {
            (0..4).for_each(|lane| sums[lane] += term(next[lane], weight[lane]));
        }
        let rest = next_rest.iter().zip(weight_rest).map(|(&t, &w)| term(t, w));
        rest.fold((sums[0] + sums[2]) + (sums[1] + sums[3]), Add::add)
    }
}
