//! A [`System`] with a right-hand side, in one arithmetic.

use rayon::prelude::*;

use super::{Failure, Method, System};
use crate::Progress;
use crate::linear::Inverse;
use crate::real::Real;
use crate::values::StateValue;

/// An advantage below this many epsilons of its magnitude may be rounding noise. A sum of a few
/// terms, each from a value that was itself rounded, errs by up to a quarter of that.
pub(crate) const NOISE: f64 = 16.0;

#[derive(Clone, Copy)]
pub(crate) struct Problem<'a, T> {
    pub system: &'a System,
    /// `b`, by choice.
    pub reward: &'a [T],
    /// The sum of the sizes of the terms of `b`, by choice.
    pub absolute: &'a [f64],
    /// The share of its magnitude within which an advantage is noise.
    pub resolution: T,
    /// An advantage for each move that is too small to matter, whatever the size of the values.
    pub slack: T,
    /// The same by choice, in place of `slack`, unless it is empty.
    pub slacks: &'a [T],
    /// The inverse of the chain that is to be evaluated, if it is known.
    pub inverse: Option<&'a Inverse>,
    pub progress: &'a Progress,
}

/// A choice and a value for each node.
#[derive(Clone)]
pub(crate) struct Iterate<T> {
    pub policy: Vec<u32>,
    pub values: Vec<T>,
    /// The first method that has not stalled on this system yet.
    pub method: Method,
}

impl<T: Real> Iterate<T> {
    pub fn new(system: &System, policy: Vec<u32>) -> Self {
        Self {
            values: vec![T::ZERO; policy.len()],
            policy,
            method: Method::first(system),
        }
    }

    /// A start for another problem on the same nodes.
    pub fn restarted<U: Real>(&self, policy: Vec<u32>) -> Iterate<U> {
        Iterate {
            values: vec![U::ZERO; policy.len()],
            policy,
            method: self.method,
        }
    }

    /// The same start in another arithmetic.
    pub fn converted<U: Real>(&self) -> Iterate<U> {
        let values = self.values.iter().map(|value| U::of(value.to_f64()));
        Iterate {
            policy: self.policy.clone(),
            values: values.collect(),
            method: self.method,
        }
    }

    /// The same with `amount` added to every value.
    pub fn shifted(mut self, amount: f64) -> Self {
        self.values
            .iter_mut()
            .for_each(|value| *value += T::of(amount));
        self
    }

    /// Each node's [`StateValue::size`], in this arithmetic.
    pub fn sizes(&self, entries: &[StateValue]) -> Vec<T> {
        self.values
            .iter()
            .zip(entries)
            .map(|(value, entry)| value.abs().larger(T::of(entry.floor)))
            .collect()
    }

    pub fn largest_value(&self) -> T {
        T::largest(&self.values)
    }
}

impl<'a, T: Real> Problem<'a, T> {
    /// A problem without slack: each value is to be accurate relative to its own size.
    pub fn new(
        system: &'a System,
        reward: &'a [T],
        absolute: &'a [f64],
        progress: &'a Progress,
    ) -> Self {
        Self {
            system,
            reward,
            absolute,
            resolution: T::EPSILON.times(NOISE),
            slack: T::ZERO,
            slacks: &[],
            inverse: None,
            progress,
        }
    }

    /// `Q − V` for a choice of a node whose value is `here`, as `b − leak·V(s) + Σ w·(V(t) − V(s))`.
    #[inline(always)]
    pub fn advantage(&self, choice: usize, here: T, values: &[T]) -> T {
        let (next, weight) = self.system.rows.row(choice);
        self.reward[choice] - here.times(self.system.rates[choice].leak)
            + T::drift(next, weight, values, here)
    }

    /// The advantage of every choice.
    pub fn advantages(&self, values: &[T]) -> Vec<T> {
        let rows = &self.system.rows;
        let mut advantages = vec![T::ZERO; rows.choice_count()];
        let per_task = rows.worth_a_task(advantages.len());
        advantages
            .par_chunks_mut(per_task)
            .enumerate()
            .for_each(|(task, advantages)| {
                let mut node = rows.state_of(task * per_task);
                for (choice, advantage) in (task * per_task..).zip(advantages) {
                    node += usize::from(choice == rows.choices(node).end);
                    *advantage = self.advantage(choice, values[node], values);
                }
            });
        advantages
    }

    /// `Σ p·(|r| + γ·|V|)` over the edges that leave a node, given the size of each node's value.
    #[inline]
    pub fn magnitude(&self, choice: usize, sizes: &[T]) -> T {
        let own =
            T::of(self.absolute[choice]) + T::NEGLIGIBLE.times(self.system.rates[choice].total);
        let (next, weight) = self.system.rows.row(choice);
        own + T::weighted_sum(next, weight, |next| sizes[next].abs())
    }

    /// The sizes of the terms of an advantage: those of the ways out, and `Σ w·|V(t) − V(s)|`.
    pub fn spread(&self, choice: usize, here: T, values: &[T]) -> (T, T) {
        let ways_out =
            T::of(self.absolute[choice]) + here.abs().times(self.system.rates[choice].leak);
        let (next, weight) = self.system.rows.row(choice);
        let moves = T::weighted_sum(next, weight, |next| (values[next] - here).abs());
        (ways_out, moves)
    }

    /// The largest advantage that rounding may cause, given the size of each node's value.
    #[inline]
    pub fn noise(&self, choice: usize, here: T, sizes: &[T]) -> T {
        let magnitude = self
            .magnitude(choice, sizes)
            .larger(here.abs().times(self.system.rates[choice].total));
        self.resolution * magnitude
    }

    #[inline(always)]
    pub fn slack(&self, choice: usize) -> T {
        self.slacks.get(choice).copied().unwrap_or(self.slack)
    }

    /// The size of `advantage` as a multiple of the largest that is slack or noise. It is 0 for any advantage
    /// within half the slack.
    #[inline]
    pub fn significance(&self, advantage: T, choice: usize, here: T, values: &[T]) -> f64 {
        let slack = self.slack(choice).times(self.system.rates[choice].total);
        if advantage.abs() <= slack.times(0.5) {
            return 0.0;
        }
        advantage
            .abs()
            .ratio(slack.larger(self.noise(choice, here, values)))
    }

    /// What it means that an improved policy stays among some nodes forever. Their rewards average
    /// 0 or more but for rounding, which is a fault of the model unless rounding could have hidden
    /// a cost. Where there are costs, `f64` is never trusted to say.
    pub fn diagnose(&self, failure: Failure, largest_value: T) -> Failure {
        let Failure::Closed(cycle) = failure else {
            return failure;
        };
        let mut rewards = cycle.iter().map(|&choice| self.reward[choice as usize]);
        let is_endless = if rewards.clone().all(|reward| reward >= T::ZERO) {
            rewards.any(|reward| reward > T::ZERO)
        } else {
            T::BITS > 53 && rewards.any(|reward| reward > (T::EPSILON * largest_value).times(1e20))
        };
        if is_endless {
            Failure::Endless(cycle)
        } else {
            Failure::Closed(cycle)
        }
    }
}
