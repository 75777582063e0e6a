//! k-means: greedy k-means++ seeding (Arthur and Vassilvitskii, 2007), then Lloyd's iterations.
//!
//! Distances come from `|x − c|² = |x|² − 2·x·c + |c|²`, so most of the work is a matrix product.
//! Each block of rows is multiplied on one thread, which keeps results the same on any number.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use mdp_core::{Progress, Stopped};
use pulp::{Arch, Simd, WithSimd};
use rand::RngExt;
use rand_pcg::Pcg64;
use rayon::prelude::*;

/// The rows, and the centres, whose products are held at once. They then fit in the fastest cache.
const BLOCK: usize = 128;
const TILE: usize = 48;
/// The vectors of rows that are compared with one centre after another, without leaving the registers.
const VECTORS: usize = 4;

/// Lloyd's iterations stop when one lowers the inertia by less than this share.
const TOLERANCE: f64 = 1e-3;

/// Points, stored one coordinate after another.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Points {
    pub count: usize,
    pub coordinates: Vec<f32>,
}

/// The nearest centre to a point, and the squared distance to it less the point's squared length.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearest {
    pub centre: u32,
    pub excess: f32,
}

impl Points {
    pub fn columns(&self) -> impl Iterator<Item = &[f32]> {
        self.coordinates.chunks(self.count.max(1))
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let mut coordinates = Vec::with_capacity(rows.len() * self.columns().count());
        for column in self.columns() {
            coordinates.extend(rows.iter().map(|&row| column[row as usize]));
        }
        Self {
            count: rows.len(),
            coordinates,
        }
    }

    pub fn squared_lengths(&self) -> Vec<f32> {
        let mut lengths = vec![0.0; self.count];
        for column in self.columns() {
            lengths
                .iter_mut()
                .zip(column)
                .for_each(|(sum, x)| *sum += x * x);
        }
        lengths
    }

    fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_column_major_slice(&self.coordinates, self.count, self.columns().count())
    }

    /// Each point's nearest centre, or the first of several.
    pub fn nearest(&self, centres: &Self) -> Vec<Nearest> {
        let (lengths, arch) = (centres.squared_lengths(), Arch::new());
        let mut nearest = vec![
            Nearest {
                centre: 0,
                excess: 0.0
            };
            self.count
        ];
        let search = |products: &mut Vec<f32>, (block, nearest): (usize, &mut [Nearest])| {
            let points = self.matrix().subrows(block * BLOCK, nearest.len());
            let (mut least, mut found) = ([f32::INFINITY; BLOCK], [0; BLOCK]);
            for (first, lengths) in (0..).step_by(TILE).zip(lengths.chunks(TILE)) {
                let tile = centres.matrix().subrows(first, lengths.len());
                minus_twice_the_products(points, tile, BLOCK, products);
                arch.dispatch(Least {
                    products,
                    lengths,
                    first: first as u32,
                    least: &mut least,
                    found: &mut found,
                });
            }
            for (nearest, (centre, excess)) in nearest.iter_mut().zip(found.into_iter().zip(least))
            {
                *nearest = Nearest { centre, excess };
            }
        };
        let blocks = nearest.par_chunks_mut(BLOCK).enumerate().with_min_len(16);
        blocks.for_each_init(Vec::new, search);
        nearest
    }

    /// Up to `wanted` of the points, far apart. Each is the best of a few that are drawn with chances
    /// in proportion to their squared distance from the earlier ones.
    pub fn seeds(&self, wanted: usize, rng: &mut Pcg64) -> Self {
        let (lengths, draws) = (self.squared_lengths(), 2 + (wanted as f64).ln() as usize);
        let (mut distances, arch) = (vec![f32::MAX; self.count], Arch::new());
        let mut candidates = vec![rng.random_range(0..self.count) as u32];
        let (mut chosen, mut trials, mut running) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            minus_twice_the_products(
                self.matrix(),
                self.select(&candidates).matrix(),
                self.count,
                &mut trials,
            );
            let try_candidate = |(trial, &row): (&mut [f32], &u32)| {
                arch.dispatch(
                    #[inline(always)]
                    || {
                        to_distances(trial, lengths[row as usize], &lengths, &distances);
                        sum_in_lanes(trial)
                    },
                )
            };
            let inertias = trials
                .chunks_mut(self.count)
                .zip(&candidates)
                .map(try_candidate);
            let best = inertias.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            let best = best.map_or(0, |(best, _)| best);
            chosen.push(candidates[best]);
            distances.copy_from_slice(&trials[best * self.count..][..self.count]);

            // Rounding leaves a point slightly away from itself, and it must not be drawn again.
            let mut total = 0.0;
            running.clear();
            running.extend(distances.iter().zip(&lengths).map(|(&distance, length)| {
                total += f64::from(if distance > 1e-5 * length {
                    distance
                } else {
                    0.0
                });
                total
            }));
            if chosen.len() == wanted || total == 0.0 {
                return self.select(&chosen);
            }
            let draw = |_| {
                let drawn = total * rng.random::<f64>();
                running
                    .partition_point(|&sum| sum <= drawn)
                    .min(self.count - 1) as u32
            };
            candidates = (0..draws).map(draw).collect();
        }
    }

    /// Moves each centre to the mean of its points, at most `iterations` times.
    pub fn refine(
        &self,
        centres: &mut Self,
        iterations: usize,
        progress: &Progress,
    ) -> Result<(), Stopped> {
        let lengths: f64 = self.squared_lengths().into_iter().map(f64::from).sum();
        let mut previous = f64::INFINITY;
        for _ in 0..iterations {
            progress.tick("clustering")?;
            let nearest = self.nearest(centres);
            let mut members = vec![0.0; centres.count];
            nearest
                .iter()
                .for_each(|nearest| members[nearest.centre as usize] += 1.0);
            for (means, column) in centres
                .coordinates
                .chunks_mut(centres.count)
                .zip(self.columns())
            {
                let mut sums = vec![0.0; means.len()];
                for (nearest, &x) in nearest.iter().zip(column) {
                    sums[nearest.centre as usize] += f64::from(x);
                }
                for ((mean, sum), &members) in means.iter_mut().zip(sums).zip(&members) {
                    *mean = if members > 0.0 {
                        (sum / members) as f32
                    } else {
                        *mean
                    };
                }
            }
            let inertia = lengths
                + nearest
                    .iter()
                    .map(|nearest| f64::from(nearest.excess))
                    .sum::<f64>();
            if inertia >= (1.0 - TOLERANCE) * std::mem::replace(&mut previous, inertia) {
                break;
            }
        }
        Ok(())
    }
}

/// For each point of a block, lowers the least so far of its products plus a centre's squared
/// length, and keeps the first centre that has it.
struct Least<'a> {
    products: &'a [f32],
    lengths: &'a [f32],
    /// The number of the first of these centres.
    first: u32,
    least: &'a mut [f32; BLOCK],
    found: &'a mut [u32; BLOCK],
}

impl WithSimd for Least<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let leasts = S::as_mut_simd_f32s(self.least)
            .0
            .as_chunks_mut::<VECTORS>()
            .0;
        let founds = S::as_mut_simd_u32s(self.found)
            .0
            .as_chunks_mut::<VECTORS>()
            .0;
        let (products, parts) = (
            S::as_simd_f32s(self.products).0.as_chunks::<VECTORS>().0,
            leasts.len(),
        );
        for (part, (leasts, founds)) in leasts.iter_mut().zip(founds).enumerate() {
            let (mut least, mut found) = (*leasts, *founds);
            for (place, &length) in self.lengths.iter().enumerate() {
                let (centre, length) = (
                    simd.splat_u32s(self.first + place as u32),
                    simd.splat_f32s(length),
                );
                let products = &products[place * parts + part];
                for lane in 0..VECTORS {
                    let excess = simd.add_f32s(products[lane], length);
                    let is_nearer = simd.less_than_f32s(excess, least[lane]);
                    found[lane] = simd.select_u32s(is_nearer, centre, found[lane]);
                    least[lane] = simd.min_f32s(excess, least[lane]);
                }
            }
            (*leasts, *founds) = (least, found);
        }
    }
}

/// Fills `products` with `−2·x·c` for all points, one centre after another. Each has `room` for so many.
fn minus_twice_the_products(
    points: MatRef<'_, f32>,
    centres: MatRef<'_, f32>,
    room: usize,
    products: &mut Vec<f32>,
) {
    products.resize(room * centres.nrows(), 0.0);
    let products = MatMut::from_column_major_slice_mut(products, room, centres.nrows())
        .subrows_mut(0, points.nrows());
    matmul(
        products,
        Accum::Replace,
        points,
        centres.transpose(),
        -2.0,
        Par::Seq,
    );
}

/// Turns each point's product with a candidate, whose squared length is `own`, into its squared
/// distance from the nearest seed once that candidate is among them.
#[inline(always)]
fn to_distances(products: &mut [f32], own: f32, lengths: &[f32], known: &[f32]) {
    for ((product, length), &known) in products.iter_mut().zip(lengths).zip(known) {
        let distance = *product + length + own;
        *product = if distance < known { distance } else { known };
    }
}

#[inline(always)]
fn sum_in_lanes(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let add = |sums: [f32; 8], block: &[f32; 8]| std::array::from_fn(|i| sums[i] + block[i]);
    blocks.iter().fold([0.0; 8], add).iter().chain(rest).sum()
}
