//! Where the gap between two arms is 0, given that it is monotone between two knots.
//!
//! The secant method finds the one piece where it changes sign. Each look at a knot is a cache miss
//! that depends on the last, so many searches take their steps together, and their misses overlap.

use std::ops::Range;

use crate::engine::q_function::QFunction;

/// After this many secants, a search halves its knots instead.
const MOST_SECANTS: usize = 12;

/// One patient's search.
pub(super) struct Crossing<'a> {
    q: &'a QFunction,
    /// Where the patient's regressors stand in their list.
    regressors: Range<usize>,
    pair: [usize; 2],
    /// The knots around the crossing, and the gap at each.
    knots: [usize; 2],
    gaps: [f64; 2],
    /// The last two knots that were tried, with their gaps.
    latest: [(f64, f64); 2],
}

impl<'a> Crossing<'a> {
    pub(super) fn new(
        q: &'a QFunction,
        regressors: Range<usize>,
        pair: [usize; 2],
        knots: [usize; 2],
        gaps: [f64; 2],
    ) -> Self {
        let latest = [0, 1].map(|end| (knots[end] as f64, gaps[end]));
        Self {
            q,
            regressors,
            pair,
            knots,
            gaps,
            latest,
        }
    }

    fn is_found(&self) -> bool {
        self.knots[1] - self.knots[0] == 1
    }

    /// The knot to try at a step, which lies strictly inside.
    #[inline]
    fn next_knot(&self, step: usize) -> usize {
        let ([from, to], [(before, old), (after, new)]) = (self.knots, self.latest);
        let guess = after - new * (after - before) / (new - old);
        if step < MOST_SECANTS && guess >= from as f64 && guess <= to as f64 {
            ((guess + 0.5) as usize).min(to - 1).max(from + 1)
        } else {
            from.midpoint(to)
        }
    }

    #[inline]
    fn narrow(&mut self, knot: usize, regressors: &[f64]) {
        let gap = self
            .q
            .gap(knot, &regressors[self.regressors.clone()], self.pair);
        self.latest = [self.latest[1], (knot as f64, gap)];
        let end = usize::from((gap > 0.0) != (self.gaps[0] > 0.0));
        (self.knots[end], self.gaps[end]) = (knot, gap);
    }

    /// Where the gap is 0, once [`find_all`] has run.
    pub(super) fn point(&self) -> f64 {
        let [from, to] = self.knots.map(|knot| self.q.knots[knot]);
        from + (to - from) * (self.gaps[0] / (self.gaps[0] - self.gaps[1]))
    }
}

/// Narrows every search to one piece. `open` is room for those that are not there yet, each with
/// the knot that it tries next.
pub(super) fn find_all(
    crossings: &mut [Crossing],
    regressors: &[f64],
    open: &mut Vec<(usize, usize)>,
) {
    open.extend((0..crossings.len()).map(|i| (i, 0)));
    for step in 0.. {
        open.retain(|&(i, _)| !crossings[i].is_found());
        if open.is_empty() {
            return;
        }
        open.iter_mut()
            .for_each(|(i, knot)| *knot = crossings[*i].next_knot(step));
        let touch = |&(i, knot): &(usize, usize)| {
            let coefficients = crossings[i].q.at_knot(knot);
            coefficients[0]
                + coefficients[coefficients.len() / 2]
                + coefficients[coefficients.len() - 1]
        };
        std::hint::black_box(open.iter().map(touch).sum::<f64>());
        open.iter()
            .for_each(|&(i, knot)| crossings[i].narrow(knot, regressors));
    }
}
