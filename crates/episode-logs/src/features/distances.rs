//! Squared distances between points and centres, as `|x − c|² = |x|² − 2·x·c + |c|²`.
//!
//! A block of points meets two centres at a time, and their products never leave the registers. With few
//! features, storing a matrix of products would cost several times its arithmetic.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// The points of a block. With two centres, their products fill half of AVX2's registers.
const BLOCK: usize = 32;
/// Enough blocks to be worth another thread.
const BLOCKS_PER_TASK: usize = 64;

/// One number for each point of a block.
type Lanes<T = f32> = [T; BLOCK];

/// Points, stored one coordinate after another.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Points {
    pub count: usize,
    pub coordinates: Vec<f32>,
}

/// The nearest centre to a point, and the squared distance to it less the point's squared length.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nearest {
    pub centre: u32,
    pub excess: f32,
}

impl Points {
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.coordinates.chunks(self.count.max(1))
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let mut coordinates = Vec::with_capacity(rows.len() * self.columns().len());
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

    /// Each point's nearest centre, or the first of several.
    pub fn nearest(&self, centres: &Self) -> Vec<Nearest> {
        let (pairs, arch) = (centres.in_pairs(), Arch::new());
        let mut nearest = vec![Nearest::default(); self.count];
        let search = |block: &mut Vec<Lanes>, (number, nearest): (usize, &mut [Nearest])| {
            self.copy_block(number, block);
            let (found, least) = arch.dispatch(Least(block, &pairs));
            for (nearest, (centre, excess)) in nearest.iter_mut().zip(found.into_iter().zip(least))
            {
                *nearest = Nearest { centre, excess };
            }
        };
        let blocks = nearest.par_chunks_mut(BLOCK).enumerate();
        (blocks.with_min_len(BLOCKS_PER_TASK)).for_each_init(Vec::new, search);
        nearest
    }

    /// Each coordinate of a block's points, with 0 past the last point.
    fn copy_block(&self, number: usize, block: &mut Vec<Lanes>) {
        block.clear();
        block.extend(self.columns().map(|column| {
            let rest = &column[number * BLOCK..];
            let padded = || std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0.0));
            rest.first_chunk().copied().unwrap_or_else(padded)
        }));
    }

    /// The last of an odd number is paired with itself.
    fn in_pairs(&self) -> Vec<Pair> {
        let lengths = self.squared_lengths();
        let pair = |first: usize| {
            let both = [first, (first + 1).min(self.count - 1)];
            let factors = |column: &[f32]| both.map(|centre| -2.0 * column[centre]);
            Pair {
                factors: self.columns().map(factors).collect(),
                lengths: both.map(|centre| lengths[centre]),
            }
        };
        (0..self.count).step_by(2).map(pair).collect()
    }
}

/// Points that are kept in blocks, to meet a few centres again and again.
pub(super) struct Blocks(Vec<Vec<Lanes>>);

impl Blocks {
    pub fn new(points: &Points) -> Self {
        let mut blocks = vec![Vec::new(); points.count.div_ceil(BLOCK)];
        for (number, block) in blocks.iter_mut().enumerate() {
            points.copy_block(number, block);
        }
        Self(blocks)
    }

    /// Makes a list for each centre, of `−2·x·c` for every point. It may be followed by padding.
    pub fn products(&self, centres: &Points, lists: &mut Vec<Vec<f32>>) {
        let pairs = centres.in_pairs();
        lists.resize_with(2 * pairs.len(), || vec![0.0; BLOCK * self.0.len()]);
        for (pair, lists) in pairs.iter().zip(lists.as_chunks_mut().0) {
            Arch::new().dispatch(Products(self, pair, lists));
        }
    }
}

/// Two centres.
struct Pair {
    /// `−2·c`, by coordinate.
    factors: Vec<[f32; 2]>,
    /// `|c|²`.
    lengths: [f32; 2],
}

impl Pair {
    /// `−2·x·c` for each centre and each point of a block.
    #[inline(always)]
    fn products<S: Simd>(&self, simd: S, block: &[Lanes]) -> [Lanes; 2] {
        let mut products = [[0.0; BLOCK]; 2];
        for (coordinates, factors) in block.iter().zip(&self.factors) {
            let coordinates = S::as_simd_f32s(coordinates).0;
            for centre in 0..2 {
                let factor = simd.splat_f32s(factors[centre]);
                let sums = S::as_mut_simd_f32s(&mut products[centre]).0;
                for vector in 0..BLOCK / S::F32_LANES {
                    sums[vector] = simd.mul_add_e_f32s(coordinates[vector], factor, sums[vector]);
                }
            }
        }
        products
    }
}

/// [`Pair::products`] for every block.
struct Products<'a>(&'a Blocks, &'a Pair, &'a mut [Vec<f32>; 2]);

impl WithSimd for Products<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(Blocks(blocks), pair, lists) = self;
        let [first, second] = lists.each_mut().map(|list| list.as_chunks_mut().0);
        for (block, (first, second)) in blocks.iter().zip(first.iter_mut().zip(second)) {
            [*first, *second] = pair.products(simd, block);
        }
    }
}

/// For each point of a block, the first centre with the least `−2·x·c + |c|²`, and that least.
struct Least<'a>(&'a [Lanes], &'a [Pair]);

impl WithSimd for Least<'_> {
    type Output = (Lanes<u32>, Lanes);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self(block, pairs) = self;
        let (mut found, mut least) = ([0; BLOCK], [f32::INFINITY; BLOCK]);
        let (founds, leasts) = (
            S::as_mut_simd_u32s(&mut found).0,
            S::as_mut_simd_f32s(&mut least).0,
        );
        for (first, pair) in (0..).step_by(2).zip(pairs) {
            let products = pair.products(simd, block);
            for (side, products) in products.iter().enumerate() {
                let centre = simd.splat_u32s(first + side as u32);
                let length = simd.splat_f32s(pair.lengths[side]);
                let products = S::as_simd_f32s(products).0;
                for vector in 0..BLOCK / S::F32_LANES {
                    let excess = simd.add_f32s(products[vector], length);
                    let is_nearer = simd.less_than_f32s(excess, leasts[vector]);
                    founds[vector] = simd.select_u32s(is_nearer, centre, founds[vector]);
                    leasts[vector] = simd.min_f32s(excess, leasts[vector]);
                }
            }
        }
        (found, least)
    }
}
