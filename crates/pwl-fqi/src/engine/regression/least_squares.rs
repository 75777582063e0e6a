//! Weighted least squares that finds its redundant columns.
//!
//! With `√W·Z = QR`, the solution is `β = Σ_i w_i·y_i`, where `w_i = R⁻¹·R⁻ᵀ·z_i·W_ii`. Only `R`
//! is needed, and modified Gram–Schmidt gives it as accurately as Householder's method does
//! (Björck and Paige, 1992). Columns are not pivoted, so that of two redundant columns it is
//! always the later one that is dropped.

use std::ops::Range;

use crate::engine::vector::{add_scaled, dot, long_dot, unrolled, vectorised};

/// Rows that are factorised at once: few enough to stay in the cache.
const BLOCK: usize = 512;
/// A pivot that is this small a share of its diagonal entry is what rounding has left of 0.
const CANCELLED: f64 = 1e-13;

/// The factorised design of one regression.
#[derive(Clone)]
pub(crate) struct LeastSquares {
    width: usize,
    /// The columns of `R⁻¹`, with zeros for the redundant ones.
    pub(super) inverse: Vec<f64>,
    /// Each redundant column, with a direction that leaves every fitted value unchanged.
    pub(crate) redundant: Vec<(usize, Vec<f64>)>,
}

/// One row of a design that is stored by column.
pub(crate) struct Row<'a> {
    from_first: &'a mut [f64],
    height: usize,
}

impl Row<'_> {
    #[inline(always)]
    pub(crate) fn put(&mut self, column: usize, entry: f64) {
        self.from_first[column * self.height] = entry;
    }
}

impl LeastSquares {
    /// `row(i, z)` puts the entries of row `i` that are not 0 in `z`, times the root of its weight. The
    /// columns have a size near 1, and one is redundant if the earlier ones give it to within
    /// `resolution`.
    pub(crate) fn new(
        rows: usize,
        width: usize,
        resolution: f64,
        row: &(impl Fn(usize, &mut Row) + Sync),
    ) -> Self {
        let mut whole = triangle(0..rows, width, row);
        let norms = whole
            .chunks_exact(width)
            .map(|column| dot(column, column).sqrt());
        let size = norms.fold(0.0, f64::max);
        Self::of_triangle(&orthogonalise(&mut whole, width, resolution * size), width)
    }

    /// The same from `ZᵀWZ`, by Cholesky's method, which loses twice as many digits. Column `j` of
    /// `cells` is read down to its diagonal.
    pub(super) fn of_cross_products(mut cells: Vec<f64>, width: usize) -> Self {
        for j in 0..width {
            let (earlier, column) = cells.split_at_mut(j * width);
            for (k, r) in earlier.chunks_exact(width).enumerate() {
                let rest = column[k] - dot(&r[..k], column);
                column[k] = if r[k] > 0.0 { rest / r[k] } else { 0.0 };
            }
            let rest = column[j] - dot(&column[..j], column);
            column[j] = if rest > CANCELLED * column[j] {
                rest.sqrt()
            } else {
                0.0
            };
        }
        Self::of_triangle(&cells, width)
    }

    /// Inverts `R`, whose diagonal has a 0 for each redundant column.
    pub(super) fn of_triangle(r: &[f64], width: usize) -> Self {
        let mut inverse = vec![0.0; width * width];
        let mut redundant = Vec::new();
        for (j, r) in r.chunks_exact(width).enumerate() {
            let (earlier, rest) = inverse.split_at_mut(j * width);
            let direction = &mut rest[..width];
            direction[j] = 1.0;
            vectorised(
                #[inline(always)]
                || {
                    for (k, (column, &r)) in earlier.chunks_exact(width).zip(r).enumerate() {
                        add_scaled(&mut direction[..=k], -r, column);
                    }
                },
            );
            if r[j] == 0.0 {
                redundant.push((j, direction.to_vec()));
                direction.fill(0.0);
            } else {
                direction.iter_mut().for_each(|entry| *entry /= r[j]);
            }
        }
        Self {
            width,
            inverse,
            redundant,
        }
    }

    /// `zᵀ·(ZᵀWZ)⁻¹·z`, which times a row's weight is its leverage.
    pub(crate) fn inverse_form(&self, z: &[f64]) -> f64 {
        let columns = self.inverse.chunks_exact(self.width).enumerate();
        columns
            .map(|(j, column)| dot(&column[..=j], z).powi(2))
            .sum()
    }

    /// Combinations of the columns that are orthonormal and span them all.
    pub(super) fn basis(&self) -> impl Iterator<Item = &[f64]> {
        let columns = self.inverse.chunks_exact(self.width).enumerate();
        columns
            .filter(|(j, column)| column[*j] > 0.0)
            .map(|(j, column)| &column[..=j])
    }

    /// The columns' coefficients, given those of the [basis](Self::basis).
    pub(super) fn combine_basis(&self, factors: &[f64]) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.width];
        for (combination, &factor) in self.basis().zip(factors) {
            add_scaled(&mut coefficients, factor, combination);
        }
        coefficients
    }

    /// `log det(ZᵀWZ)`, without the redundant columns.
    pub(crate) fn log_determinant(&self) -> f64 {
        let diagonal = self.inverse.iter().step_by(self.width + 1);
        diagonal
            .filter(|entry| **entry > 0.0)
            .map(|entry| -2.0 * entry.ln())
            .sum()
    }

    /// `R⁻¹·R⁻ᵀ·z` for several `z`. Both are laid out by column, and then by `z`.
    pub(super) fn solve_each(&self, sums: &[f64]) -> Vec<f64> {
        let count = sums.len() / self.width;
        let (mut solved, mut along) = (vec![0.0; sums.len()], vec![0.0; count]);
        vectorised(
            #[inline(always)]
            || {
                unrolled(
                    count,
                    #[inline(always)]
                    |count| {
                        let along = &mut along[..count];
                        for column in self.basis() {
                            along.fill(0.0);
                            for (sums, &entry) in sums.chunks_exact(count).zip(column) {
                                add_scaled(along, entry, sums);
                            }
                            for (solved, &entry) in solved.chunks_exact_mut(count).zip(column) {
                                add_scaled(solved, entry, along);
                            }
                        }
                    },
                );
            },
        );
        solved
    }

    /// Adds `factor·R⁻¹·R⁻ᵀ·z` to `sum`.
    pub(crate) fn add_influence(&self, sum: &mut [f64], factor: f64, z: &[f64]) {
        unrolled(
            self.width,
            #[inline(always)]
            |width| {
                let (inverse, sum, z) = (
                    &self.inverse[..width * width],
                    &mut sum[..width],
                    &z[..width],
                );
                for j in 0..width {
                    let column = &inverse[j * width..][..=j];
                    add_scaled(sum, factor * dot(column, z), column);
                }
            },
        );
    }
}

/// The columns of `R` for some rows. Halves are factorised apart, and then their stacked `R`s.
pub(super) fn triangle(
    rows: Range<usize>,
    width: usize,
    row: &(impl Fn(usize, &mut Row) + Sync),
) -> Vec<f64> {
    let height = rows.len();
    if height > BLOCK.max(4 * width) {
        let middle = rows.start + height / 2;
        let (top, bottom) = rayon::join(
            || triangle(rows.start..middle, width, row),
            || triangle(middle..rows.end, width, row),
        );
        let pairs = top.chunks_exact(width).zip(bottom.chunks_exact(width));
        let mut stacked: Vec<f64> = pairs
            .flat_map(|(a, b)| a.iter().chain(b))
            .copied()
            .collect();
        return orthogonalise(&mut stacked, width, 0.0);
    }
    let mut columns = vec![0.0; height * width];
    for (place, i) in rows.enumerate() {
        let from_first = &mut columns[place..];
        row(i, &mut Row { from_first, height });
    }
    orthogonalise(&mut columns, width, 0.0)
}

/// The columns of `R`. A column with at most `negligible` left of it gets a row of zeros.
fn orthogonalise(columns: &mut [f64], width: usize, negligible: f64) -> Vec<f64> {
    let height = columns.len() / width;
    let mut r = vec![0.0; width * width];
    vectorised(
        #[inline(always)]
        || {
            for j in 0..width {
                let (column, later) = columns[j * height..].split_at_mut(height);
                let norm = long_dot(column, column).sqrt();
                // Below this, the squares underflow and the norm has no correct digits.
                if norm <= negligible.max(1e-140) {
                    continue;
                }
                r[j * width + j] = norm;
                for (k, other) in (j + 1..).zip(later.chunks_exact_mut(height)) {
                    let along = long_dot(column, other) / norm;
                    r[k * width + j] = along;
                    add_scaled(other, -along / norm, column);
                }
            }
        },
    );
    r
}
