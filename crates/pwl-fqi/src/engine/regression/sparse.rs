//! Regressors most of which are nearly always the same number, as the columns of a large factor are.
//!
//! Less its usual value, such a *rare* column is mostly 0. Rows whose rare columns are 0 in the same
//! places are factorised together, in the few columns that they have. That leaves about one row for
//! each level, and Givens rotations make `R` of those. Taken from the last level to the first, each
//! finds its place in `R` empty. The usual values are multiples of the intercept, and are added back
//! at the end. So `R` is that of the dense method, at the cost of the common columns alone.

use std::collections::HashMap;

use super::blocks::Block;
use super::least_squares::{LeastSquares, triangle};
use crate::engine::rows::Rows;
use crate::engine::vector::{add_scaled, vectorised};

/// A column is rare if fewer than one row in so many departs from its usual value, and the method
/// pays once so many columns are.
const RARITY: usize = 16;

/// A stage's regressors, less their usual values.
#[derive(Debug, Clone)]
pub(crate) struct Sparse {
    /// By regressor. A common one has 0.
    usual: Vec<f64>,
    /// How many are common. The intercept is the first of them.
    common: usize,
    /// Each set of regressors that some row has: its rare ones, and then the common ones.
    patterns: Vec<Vec<usize>>,
    /// By row: its pattern, and where its entries start.
    of_row: Vec<(u32, u32)>,
    entries: Vec<f64>,
}

impl Sparse {
    /// There is none unless many columns are rare, and the first is the constant 1.
    pub(crate) fn of(rows: &Rows) -> Option<Self> {
        let each_row = || rows.x.chunks_exact(rows.width);
        if rows.width <= RARITY || rows.visits.is_empty() || each_row().any(|x| x[0] != 1.0) {
            return None;
        }
        // A value that nearly all rows have is the median of almost any nine.
        let median = |j: usize| {
            let mut some: [f64; 9] = std::array::from_fn(|i| rows.x(i * rows.visits.len() / 9)[j]);
            *some.select_nth_unstable_by(4, f64::total_cmp).1
        };
        let (mut usual, mut departures) = (
            Vec::from_iter((0..rows.width).map(median)),
            vec![0; rows.width],
        );
        for x in each_row() {
            for ((count, x), usual) in departures.iter_mut().zip(x).zip(&usual) {
                *count += usize::from(x != usual);
            }
        }
        let is_rare = |j: &usize| *j > 0 && departures[*j] * RARITY < rows.visits.len();
        let (rare, common): (Vec<_>, Vec<_>) = (0..rows.width).partition(is_rare);
        if rare.len() < RARITY {
            return None;
        }
        common.iter().for_each(|&j| usual[j] = 0.0);
        let (mut numbers, mut patterns, mut own) = (HashMap::new(), Vec::new(), Vec::new());
        let (mut of_row, mut entries) = (Vec::new(), Vec::new());
        for x in each_row() {
            own.clear();
            own.extend(rare.iter().filter(|&&j| x[j] != usual[j]).chain(&common));
            let pattern = numbers.get(&own).copied().unwrap_or_else(|| {
                numbers.insert(own.clone(), patterns.len() as u32);
                patterns.push(own.clone());
                patterns.len() as u32 - 1
            });
            of_row.push((pattern, entries.len() as u32));
            entries.extend(own.iter().map(|&j| x[j] - usual[j]));
        }
        Some(Self {
            usual,
            common: common.len(),
            patterns,
            of_row,
            entries,
        })
    }

    /// The regressors that a row has, and its entries there.
    pub(crate) fn row(&self, row: usize) -> (&[usize], &[f64]) {
        let (pattern, start) = self.of_row[row];
        let pattern = &self.patterns[pattern as usize];
        (pattern, &self.entries[start as usize..][..pattern.len()])
    }

    /// `Σ weight·target·z` over a block's rows, by column and then target. `targets` writes those of a row.
    pub(super) fn sums(
        &self,
        rows: &Rows,
        block: &Block,
        weights: &[f64],
        count: usize,
        mut targets: impl FnMut(usize, &mut [f64]),
    ) -> Vec<f64> {
        let (mut sums, mut own) = (vec![0.0; block.columns() * count], vec![0.0; count]);
        for row in block.members.iter().map(|&row| row as usize) {
            let ((pattern, entries), part) = (self.row(row), block.part(rows, row));
            targets(row, &mut own);
            for (&j, entry) in pattern.iter().zip(entries) {
                let sums = &mut sums[block.column(part, j) * count..];
                add_scaled(sums, weights[row] * entry, &own);
            }
        }
        self.add_usual(block, &mut sums);
        sums
    }

    /// Turns combinations of sparse rows into the same of the design's rows. `z` is by column, then combination.
    fn add_usual(&self, block: &Block, z: &mut [f64]) {
        let count = z.len() / block.columns();
        for (part, k) in (0..block.parts()).flat_map(|part| (0..count).map(move |k| (part, k))) {
            let intercept = z[block.column(part, 0) * count + k];
            if intercept != 0.0 {
                for (j, usual) in self.usual.iter().enumerate() {
                    z[block.column(part, j) * count + k] += intercept * usual;
                }
            }
        }
    }

    /// Moves what the usual values add into the intercept, so that coefficients suit the sparse rows. They are
    /// those of one arm, by regressor and then regression.
    pub(crate) fn absorb_usual(&self, coefficients: &mut [f64]) {
        let count = coefficients.len() / self.usual.len();
        let (intercepts, others) = coefficients.split_at_mut(count);
        for (others, &usual) in others.chunks_exact(count).zip(&self.usual[1..]) {
            add_scaled(intercepts, usual, others);
        }
    }

    /// The block's design. `weight` takes a row.
    pub(super) fn factorise(
        &self,
        rows: &Rows,
        block: &Block,
        weight: impl Fn(usize) -> f64 + Sync,
    ) -> LeastSquares {
        let mut groups = vec![Vec::new(); block.parts() * self.patterns.len()];
        for row in block.members.iter().map(|&row| row as usize) {
            groups[block.part(rows, row) * self.patterns.len() + self.of_row[row].0 as usize]
                .push(row);
        }
        // The rows that are left: each with the first of its rare columns, or with none.
        let (width, mut left) = (block.columns(), Vec::new());
        let mut keep = |part: usize, pattern: &[usize], r: &[f64], count: usize, is_rare: bool| {
            for i in 0..count {
                let entry = |(j, column): (&usize, &[f64])| (block.column(part, *j), column[i]);
                let entries = Vec::from_iter(
                    pattern
                        .iter()
                        .zip(r.chunks_exact(pattern.len()))
                        .map(entry)
                        .skip(i),
                );
                left.push((if is_rare { entries[0].0 } else { width }, entries));
            }
        };
        for (part, groups) in groups.chunks_exact(self.patterns.len()).enumerate() {
            let mut common_rows = Vec::new();
            for (group, pattern) in groups
                .iter()
                .zip(&self.patterns)
                .filter(|(group, _)| !group.is_empty())
            {
                let (size, rare) = (pattern.len(), pattern.len() - self.common);
                let r = triangle(0..group.len(), size, &|i, z| {
                    let root = weight(group[i]).sqrt();
                    (0..)
                        .zip(self.row(group[i]).1)
                        .for_each(|(j, entry)| z.put(j, root * entry));
                });
                keep(part, pattern, &r, rare, true);
                for i in rare..size {
                    common_rows.extend((rare..size).map(|j| r[j * size + i]));
                }
            }
            let r = triangle(0..common_rows.len() / self.common, self.common, &|i, z| {
                (0..self.common).for_each(|j| z.put(j, common_rows[i * self.common + j]));
            });
            let common = &self.patterns[0][self.patterns[0].len() - self.common..];
            keep(part, common, &r, self.common, false);
        }
        left.sort_by_key(|&(first, _)| std::cmp::Reverse(first));
        let (mut r, mut z) = (vec![0.0; width * width], vec![0.0; width]);
        for (_, entries) in left {
            entries.into_iter().for_each(|(j, entry)| z[j] = entry);
            rotate_into(&mut r, &mut z);
        }
        (r.chunks_exact_mut(width)).for_each(|row| self.add_usual(block, row));
        drop_redundant(&mut r, width, rows.resolution);
        for i in 0..width {
            (i + 1..width).for_each(|j| r.swap(i * width + j, j * width + i));
        }
        LeastSquares::of_triangle(&r, width)
    }
}

/// Adds the row `z` to the triangle `r`, which is stored by row, and leaves zeros in `z`.
fn rotate_into(r: &mut [f64], z: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || {
            for (j, row) in r.chunks_exact_mut(z.len()).enumerate() {
                // Below this, the squares underflow.
                if z[j].abs() > 1e-140 {
                    let norm = f64::sqrt(row[j] * row[j] + z[j] * z[j]);
                    let (cosine, sine) = (row[j] / norm, z[j] / norm);
                    for (r, z) in row[j..].iter_mut().zip(&mut z[j..]) {
                        (*r, *z) = (cosine * *r + sine * *z, cosine * *z - sine * *r);
                    }
                }
                z[j] = 0.0;
            }
        },
    );
}

/// Gives a row of zeros to each column that the earlier ones give to within `resolution`.
fn drop_redundant(r: &mut [f64], width: usize, resolution: f64) {
    let (mut squares, mut z) = (vec![0.0; width], vec![0.0; width]);
    for row in r.chunks_exact(width) {
        (squares.iter_mut().zip(row)).for_each(|(sum, entry)| *sum += entry * entry);
    }
    let negligible = resolution * squares.into_iter().fold(0.0, f64::max).sqrt();
    for j in 0..width {
        let row = &mut r[j * width..][..width];
        if row[j] <= negligible {
            add_scaled(&mut z[j + 1..], 1.0, &row[j + 1..]);
            row.fill(0.0);
            rotate_into(r, &mut z);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use crate::Progress;
    use crate::engine::{ArmSet, Problem, Rows, Target, Visit, Weights};

    /// A factor of 30 levels before a number, and then another of 20, all centred. Some arms lack
    /// some levels, and the last column repeats an earlier one.
    fn rows(draws: &mut Pcg64, shared: usize) -> Rows {
        let mut rows = Rows {
            shared,
            ..Rows::new(3, 51)
        };
        for patient in 0..400 {
            let [first, second] = [30, 20].map(|levels| draws.random_range(0..levels));
            let indicators =
                |own, levels| (1..levels).map(move |level| 9.0 * f64::from(level == own) - 0.3);
            let mut x = vec![1.0];
            x.extend(indicators(first, 30).chain([draws.random_range(-1.0..1.0)]));
            x.extend(indicators(second, 20));
            x.push(2.0 * x[3] + 1.0);
            let visit = Visit::new(patient, draws.random_range(0..3), ArmSet::all(3));
            rows.push(&x, visit, &[draws.random(), draws.random()]);
        }
        rows
    }

    #[test]
    fn it_drops_the_columns_and_gives_the_coefficients_of_the_dense_method() {
        let draws = &mut Pcg64::seed_from_u64(1);
        for shared in [0, 20, 50] {
            let dense = rows(draws, shared);
            let sparse = dense.clone().with_sparse();
            assert!(sparse.sparse.is_some());
            let weights = Weights::Common(
                (0..400)
                    .map(|_| f64::from(draws.random_range(0..3)))
                    .collect(),
            );
            let [expected, found] = [dense, sparse].map(|rows| {
                let problem = Problem::new([&rows], Target::Maximum).unwrap();
                let fitted = problem.fit(std::slice::from_ref(&weights), &Progress::default());
                fitted.unwrap().remove(0).remove(0)
            });
            assert!(!expected.redundancies.is_empty());
            assert_eq!(found.redundancies.len(), expected.redundancies.len());
            assert!(
                found
                    .redundancies
                    .iter()
                    .zip(&expected.redundancies)
                    .all(|(a, b)| a.is_same(b))
            );
            for (a, b) in found.coefficients.iter().zip(&expected.coefficients) {
                assert!((a - b).abs() < 1e-9, "{a} is not {b}");
            }
        }
    }

    #[test]
    fn three_stages_at_some_points_agree_with_the_dense_fit_for_every_point() {
        let (draws, points) = (&mut Pcg64::seed_from_u64(2), [0.0, 0.3, 0.55, 1.0]);
        for (shared, target) in [(0, Target::Maximum), (20, Target::Regret)] {
            let mut dense = [(); 3].map(|()| rows(draws, shared));
            for (next, rows) in (1..3).zip(&mut dense) {
                for visit in rows.visits.iter_mut().filter(|it| it.patient % 7 > 0) {
                    *visit = visit.then(next, visit.patient);
                }
            }
            let sparse = dense.clone().map(Rows::with_sparse);
            let weights = dense.each_ref().map(Weights::equal);
            let [whole, pointwise] = [&dense, &sparse].map(|it| Problem::new(it, target).unwrap());
            let [expected, found] = [whole, pointwise.only_at(&points)]
                .map(|problem| problem.fit(&weights, &Progress::default()).unwrap());
            for point in points {
                let [expected, found] =
                    [&expected, &found].map(|it| it[0][0].coefficients_at(point));
                for (a, b) in found.iter().zip(expected) {
                    assert!((a - b).abs() < 1e-8, "{a} is not {b}");
                }
            }
        }
    }
}
