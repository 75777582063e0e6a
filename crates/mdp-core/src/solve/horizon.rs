//! Backward induction, for stays that are cut off after a number of transitions.

use std::num::NonZeroUsize;

use super::chain::q_values;
use super::error::{Refusal, SolveError};
use super::fate::Fate;
use super::ledger::{CANCELLATION, Entry, TIE, TIE_STEPS, larger, rounding};
use super::solver::{Solution, pairs};
use crate::model::{Pay, Rows};
use crate::real::Real;
use crate::{Mdp, Outcome, Progress, Reward};

/// The most transitions that one induction may pass over.
const MAX_WORK: usize = 20_000_000_000;

/// What a state, or a choice, leads to with some number of transitions left.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Prospect {
    entry: Entry,
    survival: f64,
    death: f64,
    neither: f64,
    steps: f64,
    worst_survival: f64,
}

/// The first decision of a stay.
pub(super) struct Induction {
    pub values: Vec<f64>,
    /// The values with one transition fewer.
    pub later_values: Vec<f64>,
    pub fate: Fate,
    worst_survival: Vec<f64>,
    policy: Vec<u32>,
    tied: Vec<bool>,
    error: f64,
}

pub(super) fn solve(
    mdp: &Mdp,
    reward: &Reward,
    gamma: f64,
    horizon: NonZeroUsize,
    progress: &Progress,
) -> Result<Solution, SolveError> {
    let first = induct(mdp, &mdp.rows, reward, gamma, horizon, progress)?;
    Ok(Solution {
        q: q_values(mdp, reward, gamma, &first.later_values),
        optimal: mdp.by_pair(first.tied),
        actions: pairs(mdp, first.policy),
        values: first.values,
        error_bound: first.error,
        fate: first.fate,
        worst_survival: first.worst_survival,
    })
}

/// Solves `rows`, which has the states of `mdp`.
pub(super) fn induct(
    mdp: &Mdp,
    rows: &Rows,
    reward: &Reward,
    gamma: f64,
    horizon: NonZeroUsize,
    progress: &Progress,
) -> Result<Induction, SolveError> {
    let _span = tracing::info_span!("backward induction", horizon).entered();
    let steps = horizon
        .get()
        .min(mdp.longest_stay().map_or(usize::MAX, |longest| longest + 1));
    let limit = MAX_WORK / (rows.next.len() + 100);
    if steps > limit {
        return Err(SolveError::HorizonTooLong {
            horizon: horizon.get(),
            limit,
        });
    }
    let tolerance = larger(
        TIE * (TIE_STEPS / steps as f64).min(1.0),
        16.0 * f64::EPSILON,
    );
    let mut now: Vec<Prospect> = (0..mdp.state_names().len())
        .map(|state| at_the_cut(mdp, state))
        .collect();
    let mut later = now.clone();
    let (mut policy, mut tied) = (vec![0; rows.states()], vec![false; rows.choice_count()]);
    let mut choices = Vec::new();
    for step in 0..steps {
        progress.advance("working back from the horizon", step, steps)?;
        std::mem::swap(&mut now, &mut later);
        for state in 0..rows.states() {
            let range = rows.choices(state);
            choices.clear();
            choices.extend(
                range
                    .clone()
                    .map(|choice| back_up(rows, reward, gamma, &later, state, choice)),
            );
            let (best, prospect) = decide(&choices, tolerance, &mut tied[range.clone()]);
            (now[state], policy[state]) = (prospect, (range.start + best) as u32);
        }
    }
    let list = |prospects: &[Prospect], get: fn(&Prospect) -> f64| -> Vec<f64> {
        prospects[..rows.states()]
            .iter()
            .map(|prospect| get(prospect) + 0.0)
            .collect()
    };
    let values = list(&now, |p| p.entry.value);
    if let Some(state) = values.iter().position(|value| !value.is_finite()) {
        return Err(Refusal::At(SolveError::Overflow, vec![state as u32]).named(mdp));
    }
    Ok(Induction {
        values,
        later_values: list(&later, |p| p.entry.value),
        fate: Fate {
            survival: list(&now, |p| p.survival.min(1.0)),
            death: list(&now, |p| p.death.min(1.0)),
            neither: list(&now, |p| p.neither.min(1.0)),
            steps: list(&now, |p| p.steps),
        },
        worst_survival: list(&now, |p| p.worst_survival.min(1.0)),
        policy,
        tied,
        error: now
            .iter()
            .map(|prospect| prospect.entry.reported_error())
            .fold(0.0, larger),
    })
}

fn at_the_cut(mdp: &Mdp, state: usize) -> Prospect {
    let survival = f64::from(mdp.ends_in(state, Outcome::Survival));
    let death = f64::from(mdp.ends_in(state, Outcome::Death));
    Prospect {
        survival,
        death,
        neither: 1.0 - survival - death,
        worst_survival: survival,
        ..Prospect::default()
    }
}

/// A choice's prospect and its magnitude. Values are summed as differences from that of the
/// likeliest next state, so that a slow exit does not lose its digits at each of many steps.
fn back_up(
    rows: &Rows,
    reward: &Reward,
    gamma: f64,
    later: &[Prospect],
    state: usize,
    choice: usize,
) -> (Prospect, f64) {
    let likeliest = rows
        .edges(choice)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(state, |(next, _)| next);
    let base = later[likeliest].entry.value;
    let mut sum = Prospect {
        steps: 1.0,
        ..Prospect::default()
    };
    let (mut size, mut spread) = (0.0, 0.0);
    for (next, chance) in rows.edges(choice) {
        let next = &later[next];
        sum.entry.value += chance * (next.entry.value - base);
        sum.entry.floor += chance * next.entry.floor;
        sum.entry.error += chance * next.entry.error;
        sum.survival += chance * next.survival;
        sum.death += chance * next.death;
        sum.neither += chance * next.neither;
        sum.steps += chance * next.steps;
        sum.worst_survival += chance * next.worst_survival;
        size += chance * next.entry.size();
        spread += chance * (next.entry.value - base).abs();
    }
    let Pay { expected, gross } = reward.of(rows, choice);
    let magnitude = gross + gamma * size + f64::NEGLIGIBLE;
    let rounding = rounding(rows.edge_range(choice).len() as u32);
    sum.entry = Entry {
        value: expected + gamma * (base + sum.entry.value),
        floor: CANCELLATION * gross + gamma * sum.entry.floor,
        error: gamma * sum.entry.error
            + rounding * (gross + gamma * spread)
            + 2.0 * f64::EPSILON * magnitude,
    };
    (sum, magnitude)
}

/// Marks the ties, and returns the tied choice with the highest survival and the state's prospect.
fn decide(choices: &[(Prospect, f64)], tolerance: f64, tied: &mut [bool]) -> (usize, Prospect) {
    let value = |i: usize| choices[i].0.entry.value;
    let top = (0..choices.len()).fold(0, |top, i| if value(i) > value(top) { i } else { top });
    let (mut best, mut worst_survival, mut error) = (top, f64::INFINITY, 0.0);
    for (i, (choice, magnitude)) in choices.iter().enumerate() {
        let loss = value(top) - value(i);
        tied[i] = loss <= tolerance * larger(*magnitude, choices[top].1);
        error = larger(error, choice.entry.error - loss);
        if tied[i] {
            worst_survival = worst_survival.min(choice.worst_survival);
            if choice.survival > choices[best].0.survival {
                best = i;
            }
        }
    }
    let error = larger(
        error,
        choices[best].0.entry.error + (value(top) - value(best)),
    );
    (
        best,
        Prospect {
            entry: Entry {
                error,
                ..choices[top].0.entry
            },
            worst_survival,
            ..choices[best].0
        },
    )
}
