//! The range of δ, cut into segments that threads can walk on their own.
//!
//! The cuts depend only on the model, so no result depends on the number of threads.

use rayon::prelude::*;

use super::walk::{Course, Segment};
use super::{KNOT_TOLERANCE, MAX_WORK, SweepError};
use crate::solve::{Answer, Decomposition};
use crate::{NamedStates, Reward, Solver};

/// Enough for the cores of a laptop.
const MOST_SEGMENTS: usize = 8;

/// A segment starts with a whole solve, which fewer knots than this would not repay.
const FEWEST_KNOTS: usize = 48;

/// Knots crowd against the ends, so no cut comes closer to one than this.
const MARGIN: f64 = 1e-6;

impl Course<'_> {
    /// Walks every segment, in order of δ.
    pub fn segments(&self) -> Result<Vec<Segment>, SweepError> {
        let cuts = cuts(&self.foreseen);
        let spans = cuts.par_windows(2).with_max_len(1);
        let walked: Vec<_> = spans.map(|span| self.walk(span[0], span[1])).collect();
        walked.into_iter().collect()
    }
}

/// A forecast of the knots, in order, from the solution at each end. It refuses a sweep that would pass
/// the limit on work.
pub(super) fn forecast(
    Solver { mdp, decomposition }: &Solver,
    rewards: [&Reward; 2],
    ends: &[Answer; 2],
) -> Result<Vec<f64>, SweepError> {
    let (rows, components) = (decomposition.rows, &decomposition.components);
    let mut foreseen = Vec::new();
    for members in components.iter() {
        let before = foreseen.len();
        let knot = |&state: &u32| foreseen_knot(decomposition, rewards, ends, state as usize);
        foreseen.extend(members.iter().filter_map(knot));
        if (foreseen.len() - before).saturating_mul(rows.size_of(members).1) > MAX_WORK {
            let states = NamedStates::new(mdp, members.to_vec());
            return Err(SweepError::TooLarge(states));
        }
    }
    foreseen.sort_by(f64::total_cmp);
    Ok(foreseen)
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
