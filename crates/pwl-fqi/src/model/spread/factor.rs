//! The Cholesky factor of a mean square error, rounded to its own sampling error.
//!
//! With ν degrees of freedom, each entry of the factor is uncertain by about `1/√ν`, once it is
//! written in terms of the factor's later columns. Rounding it there to steps of that size moves a
//! standard error by less than its noise, however collinear the regressors are. It leaves about
//! one bit in each entry that depends on the patients.

use crate::engine::vector::{add_scaled, dot};

/// This share of each variance is added to it, so that a singular matrix has a factor too.
const RIDGE: f64 = 1e-12;
/// Outliers are drawn in for at most this many rounds. Two or three are usual.
const ROUNDS: usize = 100;

/// The relative step to which a figure with so many degrees of freedom is rounded.
pub(super) fn step(freedom: f64) -> f64 {
    freedom.sqrt().recip().min(0.25)
}

/// The nearest power of `e^step`, or 0 for 0.
fn to_step(size: f64, step: f64) -> f64 {
    ((size.ln() / step).round() * step).exp()
}

/// The factor of `Σ v·vᵀ`, on those coordinates in which some `v` is not 0.
struct Cholesky {
    live: Vec<usize>,
    columns: Vec<Vec<f64>>,
}

impl Cholesky {
    /// `vectors` holds one `v` of this `length` after another. `floor` gives, for the number of
    /// coordinates, the least share of its variance that a pivot keeps.
    fn new(vectors: &[f64], length: usize, floor: impl Fn(usize) -> f64) -> Self {
        let is_live = |&j: &usize| vectors.iter().skip(j).step_by(length).any(|&x| x != 0.0);
        let live = Vec::from_iter((0..length).filter(is_live));
        let mut columns = vec![vec![0.0; live.len()]; live.len()];
        for vector in vectors.chunks_exact(length) {
            let own = Vec::from_iter(live.iter().map(|&j| vector[j]));
            for (j, column) in columns.iter_mut().enumerate() {
                add_scaled(&mut column[j..], own[j], &own[j..]);
            }
        }
        let least = floor(live.len()).max(RIDGE);
        for j in 0..live.len() {
            let (earlier, rest) = columns.split_at_mut(j);
            let column = &mut rest[0][j..];
            let variance = column[0];
            for other in earlier {
                add_scaled(column, -other[j], &other[j..]);
            }
            column[0] = (column[0] + RIDGE * variance).max(least * variance);
            let pivot = column[0].max(f64::MIN_POSITIVE).sqrt();
            column.iter_mut().for_each(|x| *x /= pivot);
            column[0] = pivot;
        }
        Self { live, columns }
    }

    /// Mahalanobis' distance of a vector from 0.
    fn distance(&self, vector: &[f64]) -> f64 {
        let mut rest = Vec::from_iter(self.live.iter().map(|&j| vector[j]));
        for (j, column) in self.columns.iter().enumerate() {
            rest[j] /= column[j];
            let times = -rest[j];
            add_scaled(&mut rest[j + 1..], times, &column[j + 1..]);
        }
        dot(&rest, &rest).sqrt()
    }

    fn round(&mut self, step: f64) {
        for j in (0..self.columns.len()).rev() {
            let (earlier, later) = self.columns.split_at_mut(j + 1);
            let mut rest = std::mem::take(&mut earlier[j]);
            let pivot = to_step(rest[j], step);
            let stretch = pivot / rest[j];
            rest.iter_mut().for_each(|x| *x *= stretch);
            let mut rounded = vec![0.0; rest.len()];
            rounded[j] = pivot;
            for (k, column) in (j + 1..).zip(later) {
                let times = rest[k] / column[k];
                add_scaled(&mut rest[k..], -times, &column[k..]);
                add_scaled(
                    &mut rounded[k..],
                    (times / step).round() * step,
                    &column[k..],
                );
            }
            earlier[j] = rounded;
        }
    }
}

/// The columns of the rounded factor of `Σ v·vᵀ`, one after another, each of the vectors' `length`.
///
/// Where the `rank` cannot be full, each pivot keeps a step of its standard deviation. The exact
/// span of a few replicates would be as many equations as the replicates themselves.
pub(super) fn rounded(vectors: &[f64], length: usize, rank: usize, freedom: f64) -> Vec<f64> {
    let floor = |size| f64::from(rank < size) * step(freedom).powi(2);
    let mut factor = Cholesky::new(vectors, length, floor);
    factor.round(step(freedom));
    let mut columns = vec![0.0; factor.live.len() * length];
    for (whole, column) in columns.chunks_exact_mut(length).zip(&factor.columns) {
        (factor.live.iter().zip(column)).for_each(|(&j, &x)| whole[j] = x);
    }
    columns
}

/// Divides some replicates' `errors` by the root of their number, so that their sum of squares is
/// their mean square.
///
/// A resample that is nearly singular has a huge error, which would swamp a mean square though it
/// hardly moves a tail point. So an error is first drawn in to a distance of `√d + 3`, which a
/// normal error in `d` dimensions all but never passes.
fn tamed(mut errors: Vec<f64>, length: usize) -> Vec<f64> {
    let root = ((errors.len() / length) as f64).sqrt();
    errors.iter_mut().for_each(|error| *error /= root);
    for _ in 0..ROUNDS {
        let (factor, mut is_settled) = (Cholesky::new(&errors, length, |_| 0.0), true);
        let radius = ((factor.live.len() as f64).sqrt() + 3.0) / root;
        for error in errors.chunks_exact_mut(length) {
            let excess = factor.distance(error) / radius;
            if excess > 1.02 {
                error.iter_mut().for_each(|x| *x /= excess);
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    errors
}

/// The rounded factor of the mean square of some replicates' `errors`.
pub(super) fn of_errors(errors: Vec<f64>, length: usize, freedom: f64) -> Vec<f64> {
    let replicates = errors.len() / length;
    rounded(&tamed(errors, length), length, replicates, freedom)
}

/// The same for the errors at each of several δ, as multiples of one factor. That takes a third of
/// the numbers that depend on the patients, or fewer.
pub(super) fn of_one_shape(by_delta: Vec<Vec<f64>>, length: usize, freedom: f64) -> Vec<Vec<f64>> {
    let replicates = by_delta[0].len() / length;
    let by_delta = Vec::from_iter(by_delta.into_iter().map(|errors| tamed(errors, length)));
    let varying = || by_delta.iter().filter(|errors| dot(errors, errors) > 0.0);
    let mut pooled = Vec::new();
    for errors in varying() {
        let size = (dot(errors, errors) * varying().count() as f64).sqrt();
        pooled.extend(errors.iter().map(|error| error / size));
    }
    let (shape, step) = (rounded(&pooled, length, replicates, freedom), step(freedom));
    let metric = Cholesky::new(&pooled, length, |_| 0.0);
    let squares = |errors: &[f64]| -> f64 {
        errors
            .chunks_exact(length)
            .map(|error| metric.distance(error).powi(2))
            .sum()
    };
    let unit = squares(&pooled);
    let multiple = |errors: &Vec<f64>| {
        let times = to_step((squares(errors) / unit).sqrt(), step);
        shape.iter().map(|entry| times * entry).collect()
    };
    by_delta.iter().map(multiple).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    fn norm(columns: &[f64], g: [f64; 3]) -> f64 {
        let squares = columns.chunks(3).map(|column| dot(column, &g).powi(2));
        squares.sum::<f64>().sqrt()
    }

    /// The first two coordinates are almost the same.
    fn collinear(count: usize) -> Vec<f64> {
        let mut draws = Pcg64::seed_from_u64(1);
        let vector = |_| {
            let [a, b, c] = [(); 3].map(|()| draws.random_range(-1.0..1.0));
            [1e3 * a, 1e3 * a + b, 1e-3 * c]
        };
        (0..count).flat_map(vector).collect()
    }

    #[test]
    fn rounding_moves_every_standard_error_by_under_a_step_despite_collinearity() {
        let vectors = collinear(200);
        let factor = rounded(&vectors, 3, 200, 400.0);
        for g in [
            [1.0, 0.0, 0.0],
            [1.0, -1.0, 0.0],
            [1.0, -1.0, 1e3],
            [0.0, 0.0, 1.0],
        ] {
            assert!((norm(&factor, g) / norm(&vectors, g) - 1.0).abs() < 0.05);
        }
    }

    #[test]
    fn errors_that_differ_only_in_size_keep_their_sizes_under_one_shape() {
        let (errors, g) = (collinear(200), [1.0, -1.0, 0.0]);
        let sizes = [0.0, 1.0, 300.0];
        let by_delta = sizes.map(|size| Vec::from_iter(errors.iter().map(|error| size * error)));
        for (factor, size) in of_one_shape(by_delta.into(), 3, 400.0).iter().zip(sizes) {
            let expected = size * norm(&errors, g) / 200_f64.sqrt();
            assert!((norm(factor, g) - expected).abs() <= 0.06 * expected);
        }
    }

    #[test]
    fn one_wild_replicate_hardly_moves_the_factor() {
        let (mut errors, g) = (collinear(200), [1.0, -1.0, 0.0]);
        errors[1] += 1e4;
        // A uniform error from −1 to 1 has a root mean square of 1/√3.
        let ratio = norm(&of_errors(errors, 3, 400.0), g) * 3_f64.sqrt();
        assert!((ratio - 1.0).abs() < 0.15, "{ratio}");
    }
}
