//! Products and sums of slices, in an order that is the same on every machine.

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// `sum += factor·values`.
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
