//! The upper envelope of one patient's Q over the arms, found without looking at every knot.
//!
//! Q need not be convex, so an arm can be best on several separate ranges. The search is branch
//! and bound: it halves the knots, and discards an arm wherever it trails by more than the
//! [`bounds`] allow. Once two arms are left and their gap is monotone, all that remains is to
//! find one [crossing](crossings). Where every gap is a line to within the tolerance of a tie, the
//! knots in between are not looked at. That matters where an outcome comes many stages later, since
//! the arms then differ by little more than rounding.

mod bounds;
mod crossings;
mod segments;

use rayon::prelude::*;

use self::bounds::ChordBounds;
use self::crossings::Crossing;
pub(crate) use self::segments::{Batch, Segment};
use super::arms::ArmSet;
use super::q_function::QFunction;
use super::vector::{dot, unrolled};
use crate::limits::TIE;

/// A Q function that is ready to be searched.
pub(crate) struct Envelope<'a> {
    pub(crate) q: &'a QFunction,
    bounds: ChordBounds,
    /// Each regressor's largest coefficient, over the arms, at either end of δ.
    largest: Vec<f64>,
}

impl<'a> Envelope<'a> {
    fn new(q: &'a QFunction, arms: usize) -> Self {
        let mut largest = vec![0.0_f64; q.stride / arms];
        for knot in [0, q.knots.len() - 1] {
            for (k, coefficient) in q.at_knot(knot).iter().enumerate() {
                let largest = &mut largest[k % (q.stride / arms)];
                *largest = largest.max(coefficient.abs());
            }
        }
        Self {
            q,
            bounds: ChordBounds::new(q, arms),
            largest,
        }
    }

    pub(crate) fn of_each(
        strata: impl IntoParallelIterator<Item = &'a QFunction>,
        arms: usize,
    ) -> Vec<Self> {
        strata.into_par_iter().map(|q| Self::new(q, arms)).collect()
    }

    /// One patient's envelope over `arms`. Many patients take less time as one batch.
    pub(crate) fn segments<'b>(
        &self,
        x: &[f64],
        arms: ArmSet,
        batch: &'b mut Batch<'a>,
    ) -> &'b [Segment] {
        batch.clear();
        self.search(x, arms, batch);
        batch.segments(0)
    }

    /// Adds a patient to a batch, with at least one of `arms`.
    pub(crate) fn search(&self, x: &[f64], arms: ArmSet, batch: &mut Batch<'a>) {
        batch.add_patient(x);
        let size: f64 = x
            .iter()
            .zip(&self.largest)
            .map(|(x, largest)| x.abs() * largest)
            .sum();
        let tie = TIE * (1.0 + size);
        let mut search = Search {
            envelope: self,
            x,
            tie,
            batch,
        };
        let last = self.q.knots.len() - 1;
        let ends = [search.push_values(0), search.push_values(last)];
        search.among_arms(Node { from: 0, to: last }, ends, arms);
    }
}

/// The pieces between two knots.
#[derive(Clone, Copy)]
struct Node {
    from: usize,
    to: usize,
}

impl Node {
    fn is_piece(self) -> bool {
        self.to - self.from == 1
    }

    fn level(self) -> u32 {
        usize::BITS - (self.to - self.from - 1).leading_zeros()
    }

    fn halves(self) -> [Self; 2] {
        let middle = self.from + (1 << (self.level() - 1));
        [
            Self { to: middle, ..self },
            Self {
                from: middle,
                ..self
            },
        ]
    }
}

struct Search<'s, 'a> {
    envelope: &'s Envelope<'a>,
    x: &'s [f64],
    tie: f64,
    batch: &'s mut Batch<'a>,
}

impl Search<'_, '_> {
    /// Stacks each arm's Q at a knot, and returns where.
    fn push_values(&mut self, knot: usize) -> usize {
        let start = self.batch.values.len();
        let (q, x) = (self.envelope.q, self.x);
        let (values, coefficients) = (&mut self.batch.values, q.at_knot(knot));
        unrolled(
            x.len(),
            #[inline(always)]
            |width| {
                values.extend(
                    coefficients
                        .chunks_exact(width)
                        .map(|beta| dot(&x[..width], beta)),
                );
            },
        );
        if !q.is_linear() {
            for (arm, value) in values[start..].iter_mut().enumerate() {
                *value += q.bent_part(knot, x, arm);
            }
        }
        start
    }

    fn gaps(&self, ends: [usize; 2], a: usize, b: usize) -> [f64; 2] {
        ends.map(|end| self.batch.values[end + a] - self.batch.values[end + b])
    }

    #[inline]
    fn deviation(&self, node: Node, a: usize, b: usize) -> f64 {
        self.envelope
            .bounds
            .deviation(node.level(), node.from, [a, b], self.x)
    }

    /// Finds the envelope over a node among any number of arms, whose Q is stacked at `ends`.
    fn among_arms(&mut self, node: Node, ends: [usize; 2], arms: ArmSet) {
        if node.is_piece() {
            return self.cross_lines(node, ends, arms);
        }
        let leader =
            arms.best(|arm| self.batch.values[ends[0] + arm] + self.batch.values[ends[1] + arm]);
        let (mut tied, mut rivals) = (ArmSet::only(leader), ArmSet::default());
        let mut is_straight = true;
        for other in (arms - tied).iter() {
            let ([first, last], deviation) = (
                self.gaps(ends, leader, other),
                self.deviation(node, leader, other),
            );
            if first.abs().max(last.abs()) + deviation <= self.tie {
                tied = tied | ArmSet::only(other);
            } else if first.min(last) <= deviation + self.tie {
                rivals = rivals | ArmSet::only(other);
                is_straight &= deviation <= self.tie;
            }
        }
        let arms = tied | rivals;
        if rivals.is_empty() {
            self.start_at_knot(node.from, tied);
        } else if is_straight {
            self.cross_lines(node, ends, arms);
        } else if arms.len() == 2 {
            let pair = [leader, rivals.first()];
            self.between_two(node, pair, self.gaps(ends, pair[0], pair[1]));
        } else {
            let [left, right] = node.halves();
            let middle = self.push_values(left.to);
            self.among_arms(left, [ends[0], middle], arms);
            self.among_arms(right, [middle, ends[1]], arms);
            self.batch.values.truncate(middle);
        }
    }

    /// The same for two arms, given the gap between them at both ends.
    fn between_two(&mut self, node: Node, pair: [usize; 2], gaps: [f64; 2]) {
        let [first, last] = gaps.map(f64::abs);
        let leaders = gaps.map(|gap| ArmSet::only(pair[usize::from(gap <= 0.0)]));
        let both = ArmSet::from_iter(pair);
        if node.is_piece() {
            return self.cross_two_lines(node, both);
        }
        if first.min(last) > self.tie
            && self
                .envelope
                .bounds
                .is_monotone(node.level(), node.from, pair, self.x)
        {
            self.start_at_knot(node.from, leaders[0]);
            if leaders[0] != leaders[1] {
                let end = self.batch.regressors.len();
                let (regressors, knots) = (end - self.x.len()..end, [node.from, node.to]);
                let crossing = Crossing::new(self.envelope.q, regressors, pair, knots, gaps);
                self.batch.start_at(leaders[1], crossing);
            }
            return;
        }
        let deviation = self.deviation(node, pair[0], pair[1]);
        if leaders[0] == leaders[1] && first.min(last) > deviation + self.tie {
            return self.start_at_knot(node.from, leaders[0]);
        }
        if first.max(last) + deviation <= self.tie {
            return self.start_at_knot(node.from, both);
        }
        if deviation <= self.tie {
            return self.cross_two_lines(node, both);
        }
        let [left, right] = node.halves();
        let middle = self.envelope.q.gap(left.to, self.x, pair);
        self.between_two(left, pair, [gaps[0], middle]);
        self.between_two(right, pair, [middle, gaps[1]]);
    }

    fn cross_two_lines(&mut self, node: Node, both: ArmSet) {
        let ends = [node.from, node.to].map(|knot| self.push_values(knot));
        self.cross_lines(node, ends, both);
        self.batch.values.truncate(ends[0]);
    }

    /// The upper envelope over a node on which the arms' gaps are lines.
    fn cross_lines(&mut self, piece: Node, ends: [usize; 2], arms: ArmSet) {
        let (from, to) = (
            self.envelope.q.knots[piece.from],
            self.envelope.q.knots[piece.to],
        );
        let top = arms.best(|arm| self.batch.values[ends[0] + arm]);
        let level_with_top =
            arms.filter(|arm| arm == top || self.gaps(ends, top, arm)[0] <= self.tie);
        let mut next = Some((
            0.0,
            level_with_top.best(|arm| self.batch.values[ends[1] + arm]),
        ));
        while let Some((share, leader)) = next.take() {
            let mut tied = ArmSet::only(leader);
            for other in (arms - tied).iter() {
                let [first, last] = self.gaps(ends, leader, other);
                if last < -self.tie {
                    let crossing = if first > 0.0 {
                        (first / (first - last)).max(share)
                    } else {
                        share
                    };
                    if next.is_none_or(|(earliest, _)| crossing < earliest) {
                        next = Some((crossing, other));
                    }
                } else if first.abs().max(last) <= self.tie {
                    tied = tied | ArmSet::only(other);
                }
            }
            self.batch.start(tied, || from + share * (to - from));
        }
    }

    fn start_at_knot(&mut self, knot: usize, arms: ArmSet) {
        self.batch.start(arms, || self.envelope.q.knots[knot]);
    }
}
