//! How far an answer is from its reference.

/// The largest difference between two lists. It is not a number if any is not, or one list is short.
pub fn error(found: &[f64], reference: &[f64]) -> f64 {
    let differences = found.iter().zip(reference).map(|(a, b)| (a - b).abs());
    let largest = differences.max_by(f64::total_cmp);
    largest
        .filter(|_| found.len() == reference.len())
        .unwrap_or(f64::NAN)
}
