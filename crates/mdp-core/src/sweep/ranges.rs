//! The ranges of δ over which each choice is optimal, collected knot by knot.

use super::ActionRange;
use super::line::{Span, Standing};
use super::scale::Scale;
use crate::model::Rows;
use crate::{Delta, Mdp, Range};

/// How far a range stops from an end at which it does not hold. It is well within the tolerance of a
/// knot, so that the first and the last piece still have their optimal choices.
const SHORT_OF_END: f64 = 1e-12;

pub(super) struct Ranges {
    /// For each choice that is optimal now, the δ since which it has been.
    since: Vec<Option<f64>>,
    closed: Vec<(usize, Span)>,
    /// Where choices that are not the best still tie with it.
    pub near_ties: Vec<(usize, Span)>,
    /// The choices whose standing has changed at a knot.
    changed: Vec<usize>,
}

impl Ranges {
    /// Starts with the choices that are optimal at δ = 0.
    pub fn new(at_zero: &[bool]) -> Self {
        Self {
            since: at_zero
                .iter()
                .map(|&optimal| optimal.then_some(0.0))
                .collect(),
            closed: Vec::new(),
            near_ties: Vec::new(),
            changed: Vec::new(),
        }
    }

    pub fn record(&mut self, choice: usize, standing: Standing, delta: f64) {
        let since = &mut self.since[choice];
        match (*since, standing) {
            // A choice that is optimal at δ = 0 itself has been since the start.
            (None, Standing::Optimal) => *since = Some(delta.max(SHORT_OF_END)),
            (None, Standing::Touching) if delta > 0.0 => self.closed.push((choice, [delta; 2])),
            (Some(from), Standing::Touching | Standing::Worse) => {
                *since = None;
                self.closed.push((choice, [from, delta]));
            }
            _ => return,
        }
        self.changed.extend((delta > 0.0).then_some(choice));
    }

    /// Whether each state has a choice whose standing changes at a knot.
    pub fn changing(&self, rows: &Rows) -> Vec<bool> {
        let mut changes = vec![false; rows.states()];
        (self.changed.iter()).for_each(|&choice| changes[rows.state_of(choice)] = true);
        changes
    }

    /// Ends with the choices that are optimal at δ = 1.
    pub fn finish(self, mdp: &Mdp, at_one: &[bool], scale: Scale) -> Vec<ActionRange> {
        let mut spans = self.closed;
        let inside = |(choice, span): (usize, Span)| {
            (
                choice,
                span.map(|end| end.clamp(SHORT_OF_END, 1.0 - SHORT_OF_END)),
            )
        };
        spans.extend(self.near_ties.into_iter().map(inside));
        for (choice, &optimal) in at_one.iter().enumerate() {
            let to = if optimal { 1.0 } else { 1.0 - SHORT_OF_END };
            let since = self.since[choice].or(optimal.then_some(1.0));
            spans.extend(since.map(|since| (choice, [since, to.max(since)])));
        }
        spans.sort_by(|a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0])));
        spans.dedup_by(|(choice, [from, to]), (earlier, [_, reach])| {
            let meets = choice == earlier && *from <= *reach + 2.0 * SHORT_OF_END;
            *reach = if meets { reach.max(*to) } else { *reach };
            meets
        });
        // In the rewards' own units, what stops short of 1 could round to it.
        let delta = |end: f64| match scale.delta(end) {
            Delta::ONE if end < 1.0 => Delta::clamped(1.0_f64.next_down()),
            delta => delta,
        };
        let mut ranges = Vec::with_capacity(spans.len());
        let mut rest = &spans[..];
        for state in mdp.live_states() {
            let end = mdp.rows.choices(state.index()).end;
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|it| it.0 < end).count());
            for pair in mdp.pairs(state) {
                let first = own.partition_point(|it| it.0 < mdp.choice(pair));
                for (_, span) in own[first..]
                    .iter()
                    .take_while(|it| it.0 == mdp.choice(pair))
                {
                    let [from, to] = span.map(delta);
                    let range = Range { from, to };
                    ranges.push(ActionRange { state, pair, range });
                }
            }
        }
        ranges
    }
}
