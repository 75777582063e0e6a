//! The ranges of δ over which each choice is optimal, collected knot by knot.

use super::ActionRange;
use super::line::Standing;
use crate::{Delta, Mdp, Range};

/// How far a range stops from an end at which it does not hold. It is well within the tolerance of a
/// knot, so that the first and the last piece still have their optimal choices.
const SHORT_OF_END: f64 = 1e-12;

pub(super) struct Ranges {
    /// For each choice that is optimal now, the δ since which it has been.
    since: Vec<Option<f64>>,
    closed: Vec<(usize, Range)>,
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
        }
    }

    pub fn record(&mut self, choice: usize, standing: Standing, delta: f64) {
        match (self.since[choice], standing) {
            // A choice that is optimal at δ = 0 itself has been since the start.
            (None, Standing::Optimal) => self.since[choice] = Some(delta.max(SHORT_OF_END)),
            (None, Standing::Touching) if delta > 0.0 => self.close(choice, delta, delta),
            (Some(since), Standing::Touching | Standing::Worse) => self.close(choice, since, delta),
            _ => {}
        }
    }

    fn close(&mut self, choice: usize, from: f64, to: f64) {
        self.since[choice] = None;
        self.closed.push((
            choice,
            Range {
                from: Delta::clamped(from),
                to: Delta::clamped(to),
            },
        ));
    }

    /// Ends with the choices that are optimal at δ = 1.
    pub fn finish(mut self, mdp: &Mdp, at_one: &[bool]) -> Vec<ActionRange> {
        for (choice, &optimal) in at_one.iter().enumerate() {
            if let Some(since) = self.since[choice].or(optimal.then_some(1.0)) {
                let to = if optimal { 1.0 } else { 1.0 - SHORT_OF_END };
                self.close(choice, since, to.max(since));
            }
        }
        self.closed.sort_by_key(|&(choice, _)| choice);
        let mut ranges = Vec::with_capacity(self.closed.len());
        let mut rest = &self.closed[..];
        for state in mdp.live_states() {
            let end = mdp.rows.choices(state.index()).end;
            let own;
            (own, rest) =
                rest.split_at(rest.iter().take_while(|&&(choice, _)| choice < end).count());
            for pair in mdp.pairs(state) {
                let first = own.partition_point(|&(choice, _)| choice < mdp.choice(pair));
                let same = own[first..]
                    .iter()
                    .take_while(|&&(choice, _)| choice == mdp.choice(pair));
                ranges.extend(same.map(|&(_, range)| ActionRange { state, pair, range }));
            }
        }
        ranges
    }
}
