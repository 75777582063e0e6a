//! The segments, joined into pieces with a bound on their error.
//!
//! The optimal value is convex in δ and a policy's value is a line, so their gap is largest at an end of
//! any stretch. The walks bound it from just after each step up to the next. At a step itself, the
//! new line is as close to the optimum as the last one was, but for the distance between the two.

use super::line::Standing;
use super::ranges::Ranges;
use super::scale::Scale;
use super::walk::{Course, Segment, Step};
use super::{Piece, Sweep, SweepError};
use crate::graph::EndComponents;
use crate::values::larger;
use crate::{Delta, Range, Strategies};

impl Course<'_> {
    pub fn join(&self, segments: Vec<Segment>, scale: Scale) -> Result<Sweep, SweepError> {
        let rows = self.decomposition.rows;
        let (mut ranges, mut steps) = (Ranges::new(&self.ends[0].tied), Vec::new());
        let (mut error, mut strategies) = (0.0, Strategies::new());
        for segment in segments {
            // Two walks can judge a tie at the edge of its tolerance differently. Such a change belongs
            // to the next knot, since a cut is none.
            if let Some(first) = segment.steps.iter().find(|step| step.is_knot()) {
                for (choice, &optimal) in segment.optimal.iter().enumerate() {
                    ranges.record(choice, Standing::of(optimal), first.delta);
                }
            }
            for step in &segment.steps {
                for &(choice, standing) in &step.changes {
                    ranges.record(choice, standing, step.delta);
                }
            }
            ranges.near_ties.extend(segment.near_ties);
            steps.extend(segment.steps);
            error = larger(error, segment.error);
            for (strategy, states) in segment.strategies {
                *strategies.entry(strategy).or_default() += states;
            }
        }
        let by_piece = Vec::from_iter(steps.chunk_by(|_, next| !next.is_knot()));
        let ends = by_piece
            .iter()
            .skip(1)
            .map(|piece| piece[0].delta)
            .chain([1.0]);
        let pieces = by_piece.iter().zip(ends);
        let (pieces, bends): (Vec<_>, Vec<_>) = pieces
            .map(|(steps, to)| self.piece(steps, to, scale))
            .unzip();
        if pieces.iter().any(|piece| piece.range.width() <= 0.0) {
            return Err(SweepError::Lopsided(scale.0[0] / scale.0[1]));
        }
        let gap =
            |pair: &[Step]| (pair[0].value(pair[1].delta) - pair[1].value(pair[1].delta)).abs();
        let at_steps = error + steps.windows(2).map(gap).fold(0.0, larger);
        let at_ends = larger(
            self.gap_at(0, &steps[0]),
            self.gap_at(1, &steps[steps.len() - 1]),
        );
        let error_bound = scale.largest() * larger(at_steps, at_ends);
        let changes = ranges.changing(rows);
        Ok(Sweep {
            knots: pieces.iter().skip(1).map(|it| it.range.from).collect(),
            pieces,
            error_bound: error_bound + bends.into_iter().fold(0.0, larger),
            ranges: ranges.finish(self.mdp, &self.ends[1].tied, scale),
            strategies,
            changes,
        })
    }

    /// The piece that some steps make up, and how far its line can be from theirs. They differ by
    /// rounding, and by steps that only swap actions which tie.
    fn piece(&self, steps: &[Step], to: f64, scale: Scale) -> (Piece, f64) {
        let rewards = |step: &Step| [0, 1].map(|end| step.values[end] * scale.0[end] + 0.0);
        let value = |step: &Step, delta: Delta| delta.mix(rewards(step)[0], rewards(step)[1]) + 0.0;
        let (first, last) = (&steps[0], &steps[steps.len() - 1]);
        let (from, to) = (scale.delta(first.delta), scale.delta(to));
        let names = self.totals.iter().map(|total| total.name.clone());
        let piece = Piece {
            range: Range { from, to },
            value_from: value(first, from),
            value_to: value(last, to),
            rewards: rewards(first),
            totals: names.zip(first.totals.iter().copied()).collect(),
        };
        let ends = steps
            .iter()
            .skip(1)
            .map(|step| scale.delta(step.delta))
            .chain([to]);
        let bend = |(step, to): (&Step, Delta)| {
            let gap = |delta| (piece.value_at(delta) - value(step, delta)).abs();
            // A few roundings of the mean, of δ, and of the line.
            let rounding = 8.0 * f64::EPSILON * rewards(step).map(f64::abs).iter().sum::<f64>();
            larger(gap(scale.delta(step.delta)), gap(to)) + rounding
        };
        let bend = steps.iter().zip(ends).map(bend).fold(0.0, larger);
        (piece, bend)
    }

    /// How far a step's line can be from the optimum at an end. That is left out where the optimum may jump:
    /// at γ = 1, if staying forever avoids a cost there, and costs without end at any δ inside.
    fn gap_at(&self, end: usize, step: &Step) -> f64 {
        let rows = self.decomposition.rows;
        let pays = |end: usize, choice| self.rewards[end].of(rows, choice).expected;
        let choices = || 0..rows.choice_count();
        if self.decomposition.gamma == 1.0 && choices().any(|choice| pays(end, choice) < 0.0) {
            let free = EndComponents::new(rows, |choice| pays(end, choice) == 0.0);
            if choices().any(|choice| free.stays[choice] && pays(1 - end, choice) != 0.0) {
                return 0.0;
            }
        }
        let solved = &self.ends[end];
        (self.start.mean(&solved.values) - step.values[end]).abs() + solved.error
    }
}
