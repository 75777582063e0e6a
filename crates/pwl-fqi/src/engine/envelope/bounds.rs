//! A segment tree that bounds how far the difference between two arms' coefficients lies from
//! its chord, and bounds its slope.
//!
//! Node `i` of level `ℓ` covers the `2^ℓ` pieces from `i·2^ℓ` on. For a patient `x`, the gap
//! between two arms is within `Σ_j |x_j|·offset_j` of its chord all over the node. Bounding
//! differences, and not each arm, lets whatever the arms share cancel, so that even arms that tie
//! everywhere are settled at the root.

use mdp_core::{larger, smaller};
use rayon::prelude::*;

use crate::engine::q_function::QFunction;
use crate::engine::vector::{add_scaled, unrolled};

/// Bounds on one difference of two coefficients, over one node.
#[derive(Clone, Copy)]
struct Bound {
    /// From the chord.
    offset: f64,
    least_slope: f64,
    most_slope: f64,
}

impl Bound {
    const NONE: Self = Self {
        offset: 0.0,
        least_slope: f64::INFINITY,
        most_slope: f64::NEG_INFINITY,
    };
}

pub(crate) struct ChordBounds {
    width: usize,
    /// Entries in a node: one for each pair of arms and each regressor.
    node_size: usize,
    /// The lowest level that is stored.
    floor: u32,
    levels: Vec<Vec<Bound>>,
}

impl ChordBounds {
    pub(crate) fn new(q: &QFunction, arms: usize) -> Self {
        let (width, pieces) = (q.stride / arms, q.knots.len() - 1);
        let node_size = (arms * (arms - 1) / 2).max(1) * width;
        // Pairs outnumber arms, so leaves grow with the arms to keep the tree smaller than `q`.
        let floor = arms.next_power_of_two().ilog2().max(2) + if pieces < 1 << 14 { 2 } else { 4 };
        let mut bounds = Self {
            width,
            node_size,
            floor,
            levels: Vec::new(),
        };
        // A single piece is settled by its ends alone.
        let top = if pieces == 1 {
            0
        } else {
            pieces.next_power_of_two().ilog2().max(floor)
        };
        for level in floor..=top {
            let mut nodes = vec![Bound::NONE; pieces.div_ceil(1 << level) * node_size];
            let tasks = nodes
                .par_chunks_exact_mut(node_size)
                .enumerate()
                .with_min_len(64);
            tasks.for_each_init(
                || vec![0.0; q.stride],
                |scratch, (index, node)| bounds.measure(q, level, index, node, scratch),
            );
            bounds.levels.push(nodes);
        }
        bounds
    }

    /// A leaf looks at each of its knots. Any other node's offset is at most its middle knot's,
    /// plus the larger of its children's.
    fn measure(
        &self,
        q: &QFunction,
        level: u32,
        index: usize,
        node: &mut [Bound],
        scratch: &mut [f64],
    ) {
        let from = index << level;
        let to = (from + (1 << level)).min(q.knots.len() - 1);
        let step = if level == self.floor {
            1
        } else {
            1 << (level - 1)
        };
        for knot in (from + step..to).step_by(step) {
            q.chord(from, to, q.knots[knot], scratch);
            add_scaled(scratch, -1.0, q.at_knot(knot));
            self.for_each_difference(node, scratch, |bound, offset| {
                bound.offset = larger(offset.abs(), bound.offset)
            });
        }
        let Some(below) = self.levels.last() else {
            return (from..to).for_each(|piece| self.add_slopes(q, piece, node, scratch));
        };
        let children = below[2 * index * self.node_size..]
            .chunks_exact(self.node_size)
            .take(2);
        for (k, bound) in node.iter_mut().enumerate() {
            let children = children.clone().map(|child| child[k]);
            bound.offset += children.clone().map(|child| child.offset).fold(0.0, larger);
            bound.least_slope = children
                .clone()
                .map(|child| child.least_slope)
                .fold(f64::INFINITY, smaller);
            bound.most_slope = children
                .map(|child| child.most_slope)
                .fold(f64::NEG_INFINITY, larger);
        }
    }

    fn add_slopes(&self, q: &QFunction, piece: usize, node: &mut [Bound], slopes: &mut [f64]) {
        let per_width = (q.knots[piece + 1] - q.knots[piece]).recip();
        for (slope, (first, last)) in slopes
            .iter_mut()
            .zip(q.at_knot(piece).iter().zip(q.at_knot(piece + 1)))
        {
            *slope = (last - first) * per_width;
        }
        self.for_each_difference(node, slopes, |bound, slope| {
            bound.least_slope = smaller(slope, bound.least_slope);
            bound.most_slope = larger(slope, bound.most_slope);
        });
    }

    /// Visits each entry of a node with its lower arm's value minus its higher arm's.
    fn for_each_difference(
        &self,
        node: &mut [Bound],
        by_arm: &[f64],
        visit: impl Fn(&mut Bound, f64),
    ) {
        let (width, mut entry, mut higher) = (self.width, 0, self.width);
        while higher < by_arm.len() {
            let mut lower = 0;
            while lower < higher {
                let values = by_arm[lower..][..width]
                    .iter()
                    .zip(&by_arm[higher..][..width]);
                for (bound, (lower, higher)) in node[entry..][..width].iter_mut().zip(values) {
                    visit(bound, lower - higher);
                }
                (entry, lower) = (entry + width, lower + width);
            }
            higher += width;
        }
    }

    /// The bounds for arms `a` and `b` over the node of `level` that starts at knot `from`, or
    /// over the leaf that holds it.
    #[inline]
    fn of(&self, level: u32, from: usize, a: usize, b: usize) -> &[Bound] {
        let (lower, higher, level) = (a.min(b), a.max(b), level.max(self.floor));
        let start =
            (from >> level) * self.node_size + (higher * (higher - 1) / 2 + lower) * self.width;
        &self.levels[(level - self.floor) as usize][start..][..self.width]
    }

    /// How far a patient's gap between two arms can be from its chord, over a node.
    #[inline]
    pub(crate) fn deviation(&self, level: u32, from: usize, [a, b]: [usize; 2], x: &[f64]) -> f64 {
        let bounds = self.of(level, from, a, b);
        let deviation = unrolled(
            x.len(),
            #[inline(always)]
            |n| {
                bounds[..n]
                    .iter()
                    .zip(&x[..n])
                    .fold(0.0, |sum, (bound, x)| sum + bound.offset * x.abs())
            },
        );
        // Below a leaf, both the gap and the node's own chord lie within the leaf's bound of the
        // leaf's chord, so they are at most twice that far apart.
        if level < self.floor {
            2.0 * deviation
        } else {
            deviation
        }
    }

    /// Whether that gap is sure to rise on every piece of the node, or to fall on every piece.
    pub(crate) fn is_monotone(
        &self,
        level: u32,
        from: usize,
        [a, b]: [usize; 2],
        x: &[f64],
    ) -> bool {
        let (mut least, mut most) = (0.0, 0.0);
        for (bound, x) in self.of(level, from, a, b).iter().zip(x) {
            let ends = [bound.least_slope * x, bound.most_slope * x];
            least += smaller(ends[1], ends[0]);
            most += larger(ends[1], ends[0]);
        }
        least > 0.0 || most < 0.0
    }
}
