//! Products and sums of slices, in an order that is the same on every machine.

/// Runs `work` with a length that is a constant, if it is one of the few that most regressions
/// have. The compiler can then unroll its loops, which otherwise cost more than their arithmetic.
#[inline(always)]
pub(super) fn unrolled<T>(length: usize, mut work: impl FnMut(usize) -> T) -> T {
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
#[inline]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// A dot product in four sums, which the compiler can keep in vector registers.
pub(super) fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let add = |sums: [f64; 4], (a, b): (&[f64; 4], &[f64; 4])| {
        std::array::from_fn(|k| sums[k] + a[k] * b[k])
    };
    a.iter().zip(b).fold([0.0; 4], add).iter().sum::<f64>() + dot(a_rest, b_rest)
}
