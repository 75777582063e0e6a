//! The policies that are evaluated: the fitted one at some δ, and fixed sequences of arms.

use super::score::Choices;
use crate::design::Trial;
use crate::engine::ArmSet;
use crate::engine::QFunctions;

/// With more sequences than this, only those that keep to one arm are evaluated.
const MOST_SEQUENCES: usize = 64;
/// Arms often tie at an end of δ, where one outcome counts for nothing. The policy there is the
/// one just inside, which lets that outcome break the tie.
const INSIDE: f64 = 1e-7;

pub(super) enum Policy {
    /// The best arm at this scaled δ.
    Fitted(f64),
    /// One arm for each stage, and the number of patients whose treatment agrees with it.
    Fixed(Vec<usize>, usize),
}

impl Policy {
    /// Where a policy has no arm for a patient, it takes their first open one.
    pub(super) fn choices(&self, trial: &Trial, fitted: &QFunctions) -> Choices {
        let at_stage = |t: usize| {
            let stage = &trial.stages[t];
            match self {
                Self::Fixed(arms, _) => {
                    let arm = |open: ArmSet| {
                        if open.contains(arms[t]) {
                            arms[t]
                        } else {
                            open.first()
                        }
                    };
                    stage
                        .rows
                        .visits
                        .iter()
                        .map(|visit| arm(visit.open) as u8)
                        .collect()
                }
                Self::Fitted(point) => {
                    let at_point: Vec<_> = fitted[t]
                        .iter()
                        .map(|q| q.at(point.clamp(INSIDE, 1.0 - INSIDE)))
                        .collect();
                    let best = stage.rows.visits.iter().enumerate().map(|(row, visit)| {
                        let (x, stratum) = (stage.rows.x(row), usize::from(visit.stratum));
                        let arms =
                            fitted[t][stratum].estimable(x, visit.open, stage.encoding.resolution);
                        if arms.is_empty() {
                            visit.open.first()
                        } else {
                            arms.best(|arm| at_point[stratum].value(x, arm))
                        }
                    });
                    best.map(|arm| arm as u8).collect()
                }
            }
        };
        (0..trial.stages.len()).map(at_stage).collect()
    }
}

/// The sequences of arms that the trial can speak to.
pub(super) fn fixed_sequences(trial: &Trial) -> Vec<Policy> {
    let count = trial.stages.iter().fold(1_usize, |count, stage| {
        count.saturating_mul(stage.arms.len())
    });
    let sequences: Vec<Vec<usize>> = if count <= MOST_SEQUENCES {
        trial
            .stages
            .iter()
            .fold(vec![Vec::new()], |sequences, stage| {
                let extend = |start: Vec<usize>| {
                    (0..stage.arms.len()).map(move |arm| [&start[..], &[arm]].concat())
                };
                sequences.into_iter().flat_map(extend).collect()
            })
    } else {
        let always = |name| {
            trial
                .stages
                .iter()
                .map(|stage| stage.arms.iter().position(|arm| arm == name))
                .collect()
        };
        trial.stages[0].arms.iter().filter_map(always).collect()
    };
    let with_followers =
        |arms: Vec<usize>| followers(trial, &arms).map(|count| Policy::Fixed(arms, count));
    sequences.into_iter().filter_map(with_followers).collect()
}

/// How many patients follow a sequence to their end. There is no answer if it leads anybody to a
/// closed arm, or to a stage where none of those who followed it so far took its arm.
fn followers(trial: &Trial, arms: &[usize]) -> Option<usize> {
    let (mut reached, mut taken) = (vec![false; arms.len()], vec![false; arms.len()]);
    let mut count = 0;
    for (patient, entry) in trial.entries().enumerate() {
        let mut next = entry.next();
        while let Some((t, row)) = next {
            let visit = &trial.stages[t].rows.visits[row];
            if !visit.open.contains(arms[t]) {
                return None;
            }
            reached[t] = true;
            if usize::from(visit.arm) != arms[t] {
                break;
            }
            taken[t] = true;
            next = visit.onward().next();
        }
        count += usize::from(next.is_none() && trial.courses.is_analysed(patient));
    }
    (reached == taken).then_some(count)
}
