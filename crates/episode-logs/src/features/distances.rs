//! Squared distances between points and centres, as `|x − c|² = |x|² − 2·x·c + |c|²`.
//!
//! Neighbouring points are kept in a box, and are compared only with the centres that can be nearest
//! somewhere in it. That is the test of Kanungo et al. (2002), and it changes no result. A block of points
//! then meets two centres at a time, so that their products never leave the registers.

use std::array::from_fn;
use std::iter::zip;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::points::Points;

/// The points of a block. With two centres, their products fill half of AVX2's registers.
const BLOCK: usize = 32;
/// The points of a box. Finding its centres costs as much as comparing a few points with all of them.
const BOX: usize = 4 * BLOCK;
/// Enough boxes to be worth another thread.
const BOXES_PER_TASK: usize = 16;
/// With fewer centres than this, comparing every point with all of them costs less than sorting the points.
const WORTH_SORTING: usize = 100;

/// One number for each point of a block.
type Lanes<T = f32> = [T; BLOCK];

/// The nearest centre to a point, and the squared distance to it less the point's squared length.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nearest {
    pub centre: u32,
    pub excess: f32,
}

/// Points that are laid out to meet centres again and again.
pub(super) struct Blocks {
    /// The point at each place.
    order: Vec<u32>,
    /// Each block's coordinates in turn. The last point is repeated to fill its box.
    lanes: Vec<Lanes>,
    width: usize,
    /// For each box and coordinate, its middle and half its side. There are none unless the points are sorted.
    boxes: Vec<Vec<[f32; 2]>>,
}

impl Blocks {
    /// The points as they come, or sorted into boxes if they are to meet enough `centres` at once.
    pub fn new(points: &Points, centres: usize) -> Self {
        let (width, is_sorted) = (points.columns().len(), centres >= WORTH_SORTING);
        let mut order = match is_sorted {
            true => points.in_z_order((points.count / 8).clamp(1, 1 << 16).ilog2()),
            false => Vec::from_iter(0..points.count as u32),
        };
        let last = order.last().copied().unwrap_or(0);
        order.resize(points.count.next_multiple_of(BOX), last);
        let mut lanes = vec![[0.0; BLOCK]; order.len() / BLOCK * width];
        for (i, column) in points.columns().enumerate() {
            for (block, rows) in order.as_chunks::<BLOCK>().0.iter().enumerate() {
                lanes[block * width + i] = rows.map(|row| column[row as usize]);
            }
        }
        let side = |blocks: &[Lanes], i: usize| {
            let numbers = || blocks[i..].iter().step_by(width);
            let [low, high] = [-1.0, 1.0].map(|sign: f32| {
                let larger = |a: f32, b: f32| if b > a { b } else { a };
                let most = |most: Lanes, x: &Lanes| from_fn(|i| larger(most[i], sign * x[i]));
                sign * (numbers().fold([f32::MIN; BLOCK], most).into_iter()).fold(f32::MIN, larger)
            });
            [low.midpoint(high), (high - low) / 2.0]
        };
        let boxes = lanes
            .chunks(width.max(1) * BOX / BLOCK)
            .take_while(|_| is_sorted);
        order.truncate(points.count);
        Self {
            boxes: Vec::from_iter(boxes.map(|it| (0..width).map(|i| side(it, i)).collect())),
            order,
            lanes,
            width,
        }
    }

    fn block(&self, number: usize) -> &[Lanes] {
        &self.lanes[number * self.width..][..self.width]
    }

    /// Each point's nearest centre, or the first of several.
    pub fn nearest(&self, centres: &Points) -> Vec<Nearest> {
        let (centres, arch) = (Centres::new(centres), Arch::new());
        let all = Vec::from_iter(0..centres.lengths.len() as u32);
        let mut by_place = vec![Nearest::default(); self.order.len()];
        let search = |(number, nearest): (usize, &mut [Nearest])| {
            let near = (self.boxes.get(number)).map(|sides| {
                arch.dispatch(
                    #[inline(always)]
                    || centres.near(sides),
                )
            });
            for (block, nearest) in (number * BOX / BLOCK..).zip(nearest.chunks_mut(BLOCK)) {
                let least = Least(self.block(block), &centres, near.as_ref().unwrap_or(&all));
                let (found, least) = arch.dispatch(least);
                for (nearest, (centre, excess)) in nearest.iter_mut().zip(zip(found, least)) {
                    *nearest = Nearest { centre, excess };
                }
            }
        };
        let boxes = by_place.par_chunks_mut(BOX).enumerate();
        boxes.with_min_len(BOXES_PER_TASK).for_each(search);
        if self.boxes.is_empty() {
            return by_place;
        }
        let mut by_point = vec![Nearest::default(); by_place.len()];
        zip(&self.order, by_place).for_each(|(&point, nearest)| by_point[point as usize] = nearest);
        by_point
    }

    /// Makes a list for each centre, of `−2·x·c` at every place. It may be followed by padding.
    pub fn products(&self, centres: &Points, lists: &mut Vec<Vec<f32>>) {
        let (last, padded) = (centres.count - 1, self.order.len().next_multiple_of(BLOCK));
        lists.resize_with(centres.count.next_multiple_of(2), || vec![0.0; padded]);
        let centres = Centres::new(centres);
        for (first, lists) in (0..).step_by(2).zip(lists.as_chunks_mut().0) {
            let pair = [first, last.min(first + 1)].map(|it| centres.factors(it));
            Arch::new().dispatch(Products(self, pair, lists));
        }
    }
}

struct Centres<'a> {
    points: &'a Points,
    /// `−2·c`, one centre after another.
    factors: Vec<f32>,
    width: usize,
    /// `|c|²`.
    lengths: Vec<f32>,
}

impl<'a> Centres<'a> {
    fn new(points: &'a Points) -> Self {
        let factors = |centre: usize| points.columns().map(move |column| -2.0 * column[centre]);
        Self {
            points,
            factors: (0..points.count).flat_map(factors).collect(),
            width: points.columns().len(),
            lengths: points.squared_lengths(),
        }
    }

    #[inline(always)]
    fn factors(&self, centre: usize) -> &[f32] {
        &self.factors[centre * self.width..][..self.width]
    }

    /// The centres, in order, less those that are further from every point of a box than the centre that is
    /// nearest to its middle. The difference of two squared distances is linear, so a corner decides.
    #[inline(always)]
    fn near(&self, sides: &[[f32; 2]]) -> Vec<u32> {
        let mut excess = self.lengths.clone();
        for (column, [middle, _]) in self.points.columns().zip(sides) {
            zip(&mut excess, column).for_each(|(excess, c)| *excess -= 2.0 * middle * c);
        }
        let (mut best, mut least) = (0, f32::INFINITY);
        for (centre, &excess) in excess.iter().enumerate() {
            if excess < least {
                (best, least) = (centre, excess);
            }
        }
        for (column, [_, half]) in self.points.columns().zip(sides) {
            let own = column[best];
            zip(&mut excess, column).for_each(|(it, c)| *it -= 2.0 * half * (c - own).abs());
        }
        // A centre stays if rounding, here or in a point's own distances, could make it the nearest.
        let corner: f32 = sides
            .iter()
            .map(|[at, half]| (at.abs() + half).powi(2))
            .sum();
        let rounding = 8.0 * (self.width + 4) as f32 * f32::EPSILON;
        let limit = least + rounding * (corner + self.lengths[best]);
        let (mut near, mut count) = (vec![0; excess.len()], 0);
        for (centre, (excess, length)) in (0..).zip(zip(excess, &self.lengths)) {
            near[count] = centre;
            count += usize::from(excess <= limit + rounding * length);
        }
        near.truncate(count);
        near
    }
}

/// `−2·x·c` for each point of a block, given the [factors](Centres::factors()) of two centres.
#[inline(always)]
fn products<S: Simd>(simd: S, block: &[Lanes], [first, second]: [&[f32]; 2]) -> [Lanes; 2] {
    let mut products = [[0.0; BLOCK]; 2];
    for (coordinates, (&first, &second)) in zip(block, zip(first, second)) {
        let coordinates = S::as_simd_f32s(coordinates).0;
        for (products, factor) in zip(&mut products, [first, second]) {
            let (sums, factor) = (S::as_mut_simd_f32s(products).0, simd.splat_f32s(factor));
            for vector in 0..BLOCK / S::F32_LANES {
                sums[vector] = simd.mul_add_e_f32s(coordinates[vector], factor, sums[vector]);
            }
        }
    }
    products
}

/// [`products`] for every block.
struct Products<'a>(&'a Blocks, [&'a [f32]; 2], &'a mut [Vec<f32>; 2]);

impl WithSimd for Products<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(blocks, pair, lists) = self;
        let [first, second] = lists.each_mut().map(|list| list.as_chunks_mut().0);
        for (number, (first, second)) in zip(first, second).enumerate() {
            [*first, *second] = products(simd, blocks.block(number), pair);
        }
    }
}

/// For each point of a block, the first of some centres with the least `−2·x·c + |c|²`, and that least.
struct Least<'a>(&'a [Lanes], &'a Centres<'a>, &'a [u32]);

impl WithSimd for Least<'_> {
    type Output = (Lanes<u32>, Lanes);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self(block, centres, near) = self;
        let (mut found, mut least) = ([0; BLOCK], [f32::INFINITY; BLOCK]);
        let founds = S::as_mut_simd_u32s(&mut found).0;
        let leasts = S::as_mut_simd_f32s(&mut least).0;
        for pair in near.chunks(2) {
            let pair = [pair[0] as usize, pair[pair.len() - 1] as usize];
            let factors = [centres.factors(pair[0]), centres.factors(pair[1])];
            for (centre, products) in zip(pair, &products(simd, block, factors)) {
                let length = simd.splat_f32s(centres.lengths[centre]);
                let (centre, products) =
                    (simd.splat_u32s(centre as u32), S::as_simd_f32s(products).0);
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn boxes_leave_each_point_the_first_of_its_nearest_centres() {
        let rng = &mut Pcg64::seed_from_u64(1);
        for (count, width, centres) in [(1, 1, 100), (3001, 2, 151), (5000, 4, 300), (700, 9, 7)] {
            // Whole numbers make every distance exact, and many of them equal.
            let mut draw = |count: usize| Points {
                count,
                coordinates: Vec::from_iter(
                    (0..count * width).map(|_| rng.random_range(-9..9) as f32),
                ),
            };
            let (points, centres) = (draw(count), draw(centres));
            let found = Blocks::new(&points, centres.count).nearest(&centres);
            assert_eq!(found.len(), count);
            for (point, found) in found.into_iter().enumerate() {
                let distance = |&centre: &usize| {
                    let both = zip(points.columns(), centres.columns());
                    both.map(|(x, c)| (x[point] - c[centre]).powi(2) as u32)
                        .sum::<u32>()
                };
                assert_eq!(
                    Some(found.centre as usize),
                    (0..centres.count).min_by_key(distance)
                );
            }
        }
    }
}
