//! Backward induction, for stays that are cut off after a number of transitions.

use std::num::NonZeroUsize;

use super::absorption::Fate;
use super::solution::{Solution, pairs, q_values};
use crate::error::{Refusal, SolveError};
use crate::model::{ExpectedReward, Rows};
use crate::real::Real;
use crate::values::{CANCELLATION, StateValue, TIE, TIE_STEPS, larger, rounding};
use crate::{Mdp, Outcome, PairId, Progress, Reward, StateId};

/// The most transitions that one induction may pass over. They take some minutes.
const MAX_WORK: usize = 20_000_000_000;

/// The most states times steps of a policy that depends on time, which then takes 1 GB.
const MAX_DECISIONS: usize = 250_000_000;

/// What a state, or a choice, leads to with some number of transitions left.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Backup {
    entry: StateValue,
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
    later_values: Vec<f64>,
    /// The γ that they are discounted by.
    gamma: f64,
    pub fate: Fate,
    worst_survival: Vec<f64>,
    policy: Vec<u32>,
    tied: Vec<bool>,
    error: f64,
}

impl Induction {
    /// The Q of the first decision, by pair.
    pub fn q(&self, mdp: &Mdp, reward: &Reward) -> Vec<f64> {
        q_values(mdp, reward, self.gamma, &self.later_values)
    }
}

pub(super) fn solve(
    mdp: &Mdp,
    reward: &Reward,
    gamma: f64,
    horizon: NonZeroUsize,
    progress: &Progress,
) -> Result<Solution, SolveError> {
    let first = induct(mdp, &mdp.rows, reward, gamma, horizon, progress, |_| ())?;
    Ok(Solution {
        q: first.q(mdp, reward),
        optimal: mdp.by_pair(first.tied),
        actions: pairs(mdp, first.policy),
        values: first.values,
        error_bound: first.error,
        fate: first.fate,
        worst_survival: first.worst_survival,
        ..Solution::default()
    })
}

/// The optimal policy at each step, from the first decision on.
pub(super) fn schedule(
    mdp: &Mdp,
    reward: &Reward,
    gamma: f64,
    horizon: NonZeroUsize,
    progress: &Progress,
) -> Result<Vec<Vec<PairId>>, SolveError> {
    steps_within(mdp, horizon, MAX_DECISIONS / mdp.live_count())?;
    let mut policies = Vec::new();
    let keep = |policy: &[u32]| policies.push(pairs(mdp, policy.to_vec()));
    induct(mdp, &mdp.rows, reward, gamma, horizon, progress, keep)?;
    policies.reverse();
    Ok(policies)
}

/// The number of steps to work back. In an acyclic model, steps past the longest stay change nothing.
fn steps_within(mdp: &Mdp, horizon: NonZeroUsize, limit: usize) -> Result<usize, SolveError> {
    let horizon = horizon.get();
    let steps = horizon.min(mdp.longest_stay().map_or(usize::MAX, |longest| longest + 1));
    if steps > limit {
        return Err(SolveError::HorizonTooLong { horizon, limit });
    }
    Ok(steps)
}

/// Solves `rows`, which has the states of `mdp`. `on_step` sees each step's policy, the last first.
pub(super) fn induct(
    mdp: &Mdp,
    rows: &Rows,
    reward: &Reward,
    gamma: f64,
    horizon: NonZeroUsize,
    progress: &Progress,
    mut on_step: impl FnMut(&[u32]),
) -> Result<Induction, SolveError> {
    let _span = tracing::info_span!("backward induction", horizon).entered();
    let steps = steps_within(mdp, horizon, MAX_WORK / (rows.next.len() + 100))?;
    let tolerance = larger(
        TIE * (TIE_STEPS / steps as f64).min(1.0),
        16.0 * f64::EPSILON,
    );
    // A single transition is never discounted, even where γ is 0.
    let gamma = if horizon.get() == 1 { 1.0 } else { gamma };
    let survives = mdp.survives_the_cut();
    // The last transition pays it, so it is one step less discounted than a value at the cut.
    let last_value = if gamma > 0.0 {
        reward.at_the_cut / gamma
    } else {
        0.0
    };
    let at_the_cut = |state: usize| match mdp.outcome(StateId::new(state)) {
        None => Backup::ended(survives.then_some(Outcome::Survival), last_value),
        outcome => Backup::ended(outcome, 0.0),
    };
    let mut now = Vec::from_iter((0..mdp.state_names().len()).map(at_the_cut));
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
            let (best, backup) = decide(&choices, tolerance, &mut tied[range.clone()]);
            (now[state], policy[state]) = (backup, (range.start + best) as u32);
        }
        on_step(&policy);
    }
    let list = |backups: &[Backup], get: fn(&Backup) -> f64| -> Vec<f64> {
        backups[..rows.states()]
            .iter()
            .map(|backup| get(backup) + 0.0)
            .collect()
    };
    let values = list(&now, |p| p.entry.value);
    if let Some(state) = values.iter().position(|value| !value.is_finite()) {
        return Err(Refusal::At(SolveError::Overflow, vec![state as u32]).named(mdp));
    }
    Ok(Induction {
        values,
        later_values: list(&later, |p| p.entry.value),
        gamma,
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
            .map(|backup| backup.entry.reported_error())
            .fold(0.0, larger),
    })
}

impl Backup {
    fn ended(outcome: Option<Outcome>, value: f64) -> Self {
        let survival = f64::from(outcome == Some(Outcome::Survival));
        let death = f64::from(outcome == Some(Outcome::Death));
        Self {
            entry: StateValue {
                value,
                floor: CANCELLATION * value.abs(),
                error: f64::EPSILON * value.abs(),
            },
            survival,
            death,
            neither: 1.0 - survival - death,
            worst_survival: survival,
            steps: 0.0,
        }
    }
}

/// A choice's backup and its magnitude. Values are summed as differences from that of the
/// likeliest next state, so that a slow exit does not lose its digits at each of many steps.
fn back_up(
    rows: &Rows,
    reward: &Reward,
    gamma: f64,
    later: &[Backup],
    state: usize,
    choice: usize,
) -> (Backup, f64) {
    let likeliest = rows
        .edges(choice)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(state, |(next, _)| next);
    let base = later[likeliest].entry.value;
    let mut sum = Backup {
        steps: 1.0,
        ..Backup::default()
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
    let ExpectedReward { expected, absolute } = reward.of(rows, choice);
    let magnitude = absolute + gamma * size + f64::NEGLIGIBLE;
    let rounding = rounding(rows.edge_range(choice).len() as u32);
    sum.entry = StateValue {
        value: expected + gamma * (base + sum.entry.value),
        floor: CANCELLATION * absolute + gamma * sum.entry.floor,
        error: gamma * sum.entry.error
            + rounding * (absolute + gamma * spread)
            + 2.0 * f64::EPSILON * magnitude,
    };
    (sum, magnitude)
}

/// Marks the ties, and returns the tied choice with the highest survival and the state's backup.
fn decide(choices: &[(Backup, f64)], tolerance: f64, tied: &mut [bool]) -> (usize, Backup) {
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
        Backup {
            entry: StateValue {
                error,
                ..choices[top].0.entry
            },
            worst_survival,
            ..choices[best].0
        },
    )
}
