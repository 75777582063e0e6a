//! Products and sums of slices, in an order that is the same on every machine.

use mdp_core::{larger, smaller};

/// Runs `work` with the widest vector instructions that the processor has, as far as it is inlined.
/// No sum is reordered or fused, so the result is the same without them.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Runs `work` with a length that is a constant, if it is one of the few that most regressions
/// have. The compiler can then unroll its loops, which otherwise cost more than their arithmetic.
#[inline(always)]
pub(crate) fn unrolled<T>(length: usize, mut work: impl FnMut(usize) -> T) -> T {
    match length {
        2 => work(2),
        3 => work(3),
        4 => work(4),
        5 => work(5),
        _ => work(length),
    }
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    #[inline(never)]
    fn wide(a: &[f64], b: &[f64]) -> f64 {
        long_dot(a, b)
    }
    match a.len().min(b.len()) {
        // One running sum would wait for each addition.
        length @ 32.. => wide(&a[..length], &b[..length]),
        _ => short_dot(a, b),
    }
}

#[inline(always)]
fn short_dot(a: &[f64], b: &[f64]) -> f64 {
    unrolled(
        a.len().min(b.len()),
        #[inline(always)]
        |n| {
            a[..n]
                .iter()
                .zip(&b[..n])
                .fold(0.0, |sum, (a, b)| sum + a * b)
        },
    )
}

/// `sum += factor·values`.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// A dot product in sixteen sums, which the compiler can keep in vector registers.
#[inline(always)]
pub(crate) fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for k in 0..16 {
            sums[k] += a[k] * b[k];
        }
    }
    let mut quarters = [0.0; 4];
    for k in 0..16 {
        quarters[k % 4] += sums[k];
    }
    quarters.iter().sum::<f64>() + short_dot(a_rest, b_rest)
}

/// The least and the greatest of some numbers, apart from any NaN.
pub(crate) fn extremes(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, most]: [f64; 2], x| [smaller(least, x), larger(most, x)];
    numbers.fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}
