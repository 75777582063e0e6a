//! The range of δ, cut into segments that threads can walk on their own.
//!
//! The cuts depend only on the model, so no result depends on the number of threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::batch::Moves;
use super::line::Standing;
use super::ranges::Ranges;
use super::walk::{Course, Segment};
use super::{KNOT_TOLERANCE, MAX_WORK, Piece, Sweep, SweepError};
use crate::graph::Predecessors;
use crate::solve::{Answer, Decomposition};
use crate::{Delta, Mdp, NamedStates, Range, Reward, Start};

const MOST_SEGMENTS: usize = 8;

/// A segment starts with a whole solve, which fewer knots than this would not repay.
const FEWEST_KNOTS: usize = 48;

/// Knots crowd against the ends, so no cut comes closer to one than this.
const MARGIN: f64 = 1e-6;

/// Sweeps a model, given its solution at each end.
pub(super) fn sweep(
    mdp: &Mdp,
    decomposition: &Decomposition,
    rewards: [&Reward; 2],
    start: &Start,
    ends: [Answer; 2],
) -> Result<Sweep, SweepError> {
    let Decomposition {
        rows, components, ..
    } = decomposition;
    let mut foreseen = Vec::new();
    for members in components.iter() {
        let before = foreseen.len();
        let knot = |&state: &u32| foreseen_knot(decomposition, rewards, &ends, state as usize);
        foreseen.extend(members.iter().filter_map(knot));
        if (foreseen.len() - before).saturating_mul(rows.size_of(members).1) > MAX_WORK {
            return Err(SweepError::TooLarge(NamedStates::new(
                mdp,
                members.to_vec(),
            )));
        }
    }
    foreseen.sort_by(f64::total_cmp);
    let course = Course {
        mdp,
        decomposition,
        rewards,
        start,
        at_zero: &ends[0].tied,
        predecessors: Predecessors::new(rows, |_| true),
        component_of: components.by_state(),
        moves: OnceLock::<(Moves, Vec<f64>)>::new(),
        foreseen: &foreseen,
        passed: AtomicUsize::new(0),
        work: AtomicUsize::new(0),
    };
    let cuts = cuts(&foreseen);
    let spans = cuts.par_windows(2).with_max_len(1);
    let walked: Vec<_> = spans.map(|span| course.walk(span[0], span[1])).collect();
    tracing::debug!(segments = walked.len(), work = course.work.load(Relaxed));
    let segments = walked.into_iter().collect::<Result<_, _>>()?;
    Ok(joined(mdp, segments, &ends))
}

/// Where a state would switch if its loss by each end's choice were a line in δ.
fn foreseen_knot(
    Decomposition { rows, gamma, .. }: &Decomposition,
    rewards: [&Reward; 2],
    ends: &[Answer; 2],
    state: usize,
) -> Option<f64> {
    if rows
        .choices(state)
        .any(|c| ends[0].tied[c] && ends[1].tied[c])
    {
        return None;
    }
    let loss = |end: usize| {
        let (values, choice) = (&ends[end].values, ends[1 - end].policy[state] as usize);
        let onward = rows
            .edges(choice)
            .filter_map(|(t, p)| Some(p * values.get(t)?));
        values[state] - rewards[end].of(rows, choice).expected - gamma * onward.sum::<f64>()
    };
    let inside = KNOT_TOLERANCE..1.0 - KNOT_TOLERANCE;
    Some(loss(0) / (loss(0) + loss(1))).filter(|knot| inside.contains(knot))
}

/// The ends of segments that have about as many of the `foreseen` knots each.
fn cuts(foreseen: &[f64]) -> Vec<f64> {
    let count = (foreseen.len() / FEWEST_KNOTS).clamp(1, MOST_SEGMENTS);
    let mut cuts = vec![0.0];
    for place in (1..count).map(|part| part * foreseen.len() / count) {
        // An irrational share of the way keeps a cut off the round numbers where knots often lie.
        let (below, above) = (foreseen[place - 1], foreseen[place]);
        let cut = below + (above - below + MARGIN) / std::f64::consts::E;
        if cut > cuts[cuts.len() - 1] + MARGIN && cut < 1.0 - MARGIN {
            cuts.push(cut);
        }
    }
    cuts.push(1.0);
    cuts
}

fn joined(mdp: &Mdp, segments: Vec<Segment>, ends: &[Answer; 2]) -> Sweep {
    let (mut ranges, mut lines) = (Ranges::new(&ends[0].tied), Vec::new());
    for Segment { optimal, knots } in segments {
        // Two walks can judge a tie at the edge of its tolerance differently. Such a change belongs
        // to the next knot, since a cut is none.
        if let Some(first) = knots.first() {
            for (choice, &optimal) in optimal.iter().enumerate() {
                let standing = if optimal {
                    Standing::Optimal
                } else {
                    Standing::Worse
                };
                ranges.record(choice, standing, first.delta);
            }
        }
        for knot in knots {
            for (choice, standing) in knot.changes {
                ranges.record(choice, standing, knot.delta);
            }
            lines.push((Delta::clamped(knot.delta), knot.means));
        }
    }
    let knots: Vec<Delta> = lines.iter().skip(1).map(|&(delta, _)| delta).collect();
    let pieces = lines.iter().zip(knots.iter().chain([&Delta::ONE])).map(
        |(&(from, [first, last, survival]), &to)| Piece {
            range: Range { from, to },
            value_from: from.mix(first, last) + 0.0,
            value_to: to.mix(first, last) + 0.0,
            p_survival: survival.clamp(0.0, 1.0),
        },
    );
    Sweep {
        pieces: pieces.collect(),
        knots,
        ranges: ranges.finish(mdp, &ends[1].tied),
    }
}
