//! The δ at which a value is not finite.
//!
//! A cycle's best mean reward is convex in δ, so inside (0, 1) the finite values form one range,
//! and bisection finds its ends.

use super::SweepError;
use crate::solve::Decomposition;
use crate::values::Need;
use crate::{Delta, Mdp, Range, Reward, SolveError};

/// The δ that are tried in search of a finite value. Each takes a solve, and only a message rests on them.
const PROBES: u32 = 32;

/// Enough for the six decimals that the message gives.
const HALVINGS: usize = 24;

fn is_infinite(error: &SolveError) -> bool {
    use SolveError::{EndlessReward, NoWayOut};
    matches!(error, EndlessReward(_) | NoWayOut(_))
}

/// Adds the ranges of δ to an error that says that a value is not finite.
pub(super) fn locate(
    error: SweepError,
    mdp: &Mdp,
    decomposition: &Decomposition,
    rewards: [&Reward; 2],
) -> SweepError {
    let cause = match error {
        SweepError::Solve(cause) if is_infinite(&cause) => cause,
        other => return other,
    };
    let is_finite = |delta: f64| {
        let terms = [(1.0 - delta, rewards[0]), (delta, rewards[1])];
        let answer = decomposition.solve(&Reward::sum(decomposition.rows, &terms), Need::Values);
        !answer.is_err_and(|refusal| is_infinite(&refusal.named(mdp)))
    };
    let border = |mut finite: f64, mut infinite: f64| {
        for _ in 0..HALVINGS {
            let middle = finite.midpoint(infinite);
            match is_finite(middle) {
                true => finite = middle,
                false => infinite = middle,
            }
        }
        Delta::clamped(finite.midpoint(infinite))
    };
    let mut probes = (1..PROBES)
        .map(|i| f64::from(i) / f64::from(PROBES))
        .chain([0.0, 1.0]);
    let mut ranges = Vec::new();
    if let Some(anchor) = probes.find(|&delta| is_finite(delta)) {
        ranges.extend((!is_finite(0.0)).then(|| Range {
            from: Delta::ZERO,
            to: border(anchor, 0.0),
        }));
        ranges.extend((!is_finite(1.0)).then(|| Range {
            from: border(anchor, 1.0),
            to: Delta::ONE,
        }));
    }
    if ranges.is_empty() {
        ranges.push(Range::WHOLE);
    }
    SweepError::NotFinite { ranges, cause }
}

pub(super) fn describe(ranges: &[Range]) -> String {
    let rounded = |delta: Delta| (delta.get() * 1e6).round() / 1e6;
    let phrases = ranges
        .iter()
        .map(|range| format!("from {} to {}", rounded(range.from), rounded(range.to)));
    phrases.collect::<Vec<_>>().join(" and ")
}
