//! Which arms are best for one patient along δ, without looking at every knot.
//!
//! Q need not be convex, so an arm can lead on several separate ranges. The search halves the
//! knots, and sets an arm aside wherever it trails by more than the [strays](super::strays) allow.
//! Once two arms are left and their gap is monotone, all that remains is one
//! [crossing](super::crossings).

use rayon::prelude::*;

use super::crossings::Crossing;
use super::leads::{Batch, Lead};
use super::q_function::{QFunction, q_value};
use super::strays::Strays;
use crate::arms::ArmSet;
use crate::limits::TIE;

/// A Q function that is ready to be searched.
pub(crate) struct Envelope<'a> {
    pub(crate) q: &'a QFunction,
    arms: usize,
    strays: Strays,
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
            arms,
            strays: Strays::new(q, arms),
            largest,
        }
    }

    pub(crate) fn of_each(
        strata: impl IntoParallelIterator<Item = &'a QFunction>,
        arms: usize,
    ) -> Vec<Self> {
        strata.into_par_iter().map(|q| Self::new(q, arms)).collect()
    }

    /// One patient's leads among `arms`. Many patients take less time as one batch.
    pub(crate) fn leads<'b>(
        &self,
        x: &[f64],
        arms: ArmSet,
        batch: &'b mut Batch<'a>,
    ) -> &'b [Lead] {
        batch.clear();
        self.search(x, arms, batch);
        batch.leads(0)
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
        let ends = [search.push_values(0, arms), search.push_values(last, arms)];
        search.contest(Node { from: 0, to: last }, ends, arms);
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
    /// Stacks the Q of `arms` at a knot, and returns where.
    fn push_values(&mut self, knot: usize, arms: ArmSet) -> usize {
        let start = self.batch.values.len();
        let coefficients = self.envelope.q.at_knot(knot);
        let value = |arm| {
            if arms.contains(arm) {
                q_value(coefficients, self.x, arm)
            } else {
                0.0
            }
        };
        self.batch.values.extend((0..self.envelope.arms).map(value));
        start
    }

    fn gaps(&self, ends: [usize; 2], a: usize, b: usize) -> [f64; 2] {
        ends.map(|end| self.batch.values[end + a] - self.batch.values[end + b])
    }

    fn slack(&self, node: Node, a: usize, b: usize) -> f64 {
        self.envelope
            .strays
            .slack(node.level(), node.from, [a, b], self.x)
    }

    /// Finds the leads over a node among any number of arms, whose Q is stacked at `ends`.
    fn contest(&mut self, node: Node, ends: [usize; 2], arms: ArmSet) {
        if node.is_piece() {
            return self.cross_lines(node, ends, arms);
        }
        let leader =
            arms.best(|arm| self.batch.values[ends[0] + arm] + self.batch.values[ends[1] + arm]);
        let (mut tied, mut rivals) = (ArmSet::only(leader), ArmSet::default());
        for other in (arms - tied).iter() {
            let ([first, last], slack) = (
                self.gaps(ends, leader, other),
                self.slack(node, leader, other),
            );
            if first.abs().max(last.abs()) + slack <= self.tie {
                tied = tied | ArmSet::only(other);
            } else if first.min(last) <= slack + self.tie {
                rivals = rivals | ArmSet::only(other);
            }
        }
        let arms = tied | rivals;
        if rivals.is_empty() {
            self.lead_from_knot(node.from, tied);
        } else if arms.len() == 2 {
            let pair = [leader, rivals.first()];
            self.duel(node, pair, self.gaps(ends, pair[0], pair[1]));
        } else {
            let [left, right] = node.halves();
            let middle = self.push_values(left.to, arms);
            self.contest(left, [ends[0], middle], arms);
            self.contest(right, [middle, ends[1]], arms);
            self.batch.values.truncate(middle);
        }
    }

    /// The same for two arms, given the gap between them at both ends.
    fn duel(&mut self, node: Node, pair: [usize; 2], gaps: [f64; 2]) {
        let [first, last] = gaps.map(f64::abs);
        let leaders = gaps.map(|gap| ArmSet::only(pair[usize::from(gap <= 0.0)]));
        let both = ArmSet::from_iter(pair);
        if node.is_piece() {
            let ends = [node.from, node.to].map(|knot| self.push_values(knot, both));
            self.cross_lines(node, ends, both);
            return self.batch.values.truncate(ends[0]);
        }
        if first.min(last) > self.tie
            && self
                .envelope
                .strays
                .is_monotone(node.level(), node.from, pair, self.x)
        {
            self.lead_from_knot(node.from, leaders[0]);
            if leaders[0] != leaders[1] {
                let end = self.batch.regressors.len();
                let (regressors, knots) = (end - self.x.len()..end, [node.from, node.to]);
                let crossing = Crossing::new(self.envelope.q, regressors, pair, knots, gaps);
                self.batch.start_at(leaders[1], crossing);
            }
            return;
        }
        let slack = self.slack(node, pair[0], pair[1]);
        if leaders[0] == leaders[1] && first.min(last) > slack + self.tie {
            return self.lead_from_knot(node.from, leaders[0]);
        }
        if first.max(last) + slack <= self.tie {
            return self.lead_from_knot(node.from, both);
        }
        let [left, right] = node.halves();
        let middle = self.envelope.q.gap(left.to, self.x, pair);
        self.duel(left, pair, [gaps[0], middle]);
        self.duel(right, pair, [middle, gaps[1]]);
    }

    /// The upper envelope of the arms' lines over one piece.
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

    fn lead_from_knot(&mut self, knot: usize, arms: ArmSet) {
        self.batch.start(arms, || self.envelope.q.knots[knot]);
    }
}
