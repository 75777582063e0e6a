//! Backward induction, for stays that are cut off after a number of transitions.

use std::num::NonZeroUsize;

use super::absorption::Fate;
use super::solution::{Solution, pairs, q_values};
use crate::error::{Refusal, SolveError};
use crate::model::{ExpectedReward, Rows};
use crate::real::Real;
use crate::values::{CANCELLATION, StateValue, TIE, TIE_STEPS, larger, rounding};
use crate::{Mdp, Outcome, PairId, Progress, Reward, Solver, StateId};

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

impl Solver<'_> {
    /// As [`Solver::solve`], when a stay is cut off after `horizon` transitions. The policy may
    /// depend on time; `q`, `optimal` and `actions` describe its first decision.
    ///
    /// # Errors
    /// When the horizon times the number of transitions is past 2e10, or a value overflows.
    pub fn solve_within(
        &self,
        reward: &Reward,
        horizon: NonZeroUsize,
    ) -> Result<Solution, SolveError> {
        let (mut first, policy) = self.induct(reward, horizon, |_| ())?;
        first.optimal = self.mdp.by_pair(first.optimal);
        first.actions = pairs(self.mdp, policy);
        Ok(first)
    }

    /// The policy of [`Solver::solve_within`] at every step, from the first decision on. In an acyclic
    /// model it stops one step past the longest stay, if that comes before the horizon.
    ///
    /// # Errors
    /// As for [`Solver::solve_within`], or when the steps times the states are past 2.5e8.
    pub fn schedule(
        &self,
        reward: &Reward,
        horizon: NonZeroUsize,
    ) -> Result<Vec<Vec<PairId>>, SolveError> {
        steps_within(self.mdp, horizon, MAX_DECISIONS / self.mdp.live_count())?;
        let mut policies = Vec::new();
        let keep = |policy: &[u32]| policies.push(pairs(self.mdp, policy.to_vec()));
        self.induct(reward, horizon, keep)?;
        policies.reverse();
        Ok(policies)
    }

    fn induct(
        &self,
        reward: &Reward,
        horizon: NonZeroUsize,
        on_step: impl FnMut(&[u32]),
    ) -> Result<(Solution, Vec<u32>), SolveError> {
        SolveError::unless_own(self.mdp, reward)?;
        let (own, whole) = (&self.decomposition, (&self.mdp.rows, reward));
        let model = (self.mdp, reward);
        induct(model, whole, own.gamma, horizon, own.progress, on_step)
    }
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

/// Solves a model's own `rows`, or those of one of its chains, each with its reward. `on_step` sees each
/// step's policy, the last first. Returns the first decision, whose ties and policy are by choice of `rows`.
pub(super) fn induct(
    (mdp, model_reward): (&Mdp, &Reward),
    (rows, reward): (&Rows, &Reward),
    gamma: f64,
    horizon: NonZeroUsize,
    progress: &Progress,
    mut on_step: impl FnMut(&[u32]),
) -> Result<(Solution, Vec<u32>), SolveError> {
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
            let backup = |choice| back_up(rows, reward, gamma, &later, choice);
            choices.extend(range.clone().map(backup));
            let (best, backup) = decide(&choices, tolerance, &mut tied[range.clone()]);
            (now[state], policy[state]) = (backup, (range.start + best) as u32);
        }
        on_step(&policy);
    }
    let list = |backups: &[Backup], get: fn(&Backup) -> f64| {
        Vec::from_iter(backups[..rows.states()].iter().map(|it| get(it) + 0.0))
    };
    let values = list(&now, |p| p.entry.value);
    if let Some(state) = values.iter().position(|value| !value.is_finite()) {
        return Err(Refusal::At(SolveError::Overflow, vec![state as u32]).named(mdp));
    }
    let errors = now.iter().map(|backup| backup.entry.reported_error());
    let first = Solution {
        values,
        q: q_values(mdp, model_reward, gamma, &list(&later, |p| p.entry.value)),
        fate: Fate {
            survival: list(&now, |p| p.survival.min(1.0)),
            death: list(&now, |p| p.death.min(1.0)),
            neither: list(&now, |p| p.neither.min(1.0)),
            steps: list(&now, |p| p.steps),
        },
        worst_survival: list(&now, |p| p.worst_survival.min(1.0)),
        optimal: tied,
        error_bound: errors.fold(0.0, larger),
        ..Solution::default()
    };
    Ok((first, policy))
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
    choice: usize,
) -> (Backup, f64) {
    let likeliest = rows.edges(choice).max_by(|a, b| a.1.total_cmp(&b.1));
    let base = likeliest.map_or(0.0, |(next, _)| later[next].entry.value);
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
    let mut backup = choices[best].0;
    error = larger(error, backup.entry.error + (value(top) - value(best)));
    (backup.entry, backup.worst_survival) = (choices[top].0.entry, worst_survival);
    backup.entry.error = error;
    (best, backup)
}
