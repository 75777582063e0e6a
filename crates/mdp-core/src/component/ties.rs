//! Which choices are optimal.
//!
//! A choice ties with the best when it loses at most [`TIE`] of their magnitude. But a policy of
//! tied choices pays its losses at every step, so the tolerance shrinks until no such policy can lose
//! more than `TIE·TIE_STEPS` in all.

use super::certificate::Toll;
use super::{Failure, Iterate, Problem};
use crate::real::Real;
use crate::values::{StateValue, TIE, TIE_STEPS};

/// Every step is taken to lose at least this share of the tolerance, which keeps the sum of the
/// losses within reach of the arithmetic.
const LEAST_LOSS: f64 = 1e-4;

impl<T: Real> Problem<'_, T> {
    /// Whether each choice is optimal, given its gain at certified values. `sizes` are those of
    /// the values of `iterate`, and `entries` hold the true values, which may have another origin.
    pub fn ties(
        &self,
        iterate: &Iterate<T>,
        gains: &[T],
        sizes: &[T],
        entries: &[StateValue],
    ) -> Result<Vec<bool>, Failure> {
        let mut tied = vec![false; gains.len()];
        // The choices that tie only for a large enough tolerance, each with the least that will do.
        let mut doubtful = Vec::new();
        let largest = sizes
            .iter()
            .copied()
            .fold(T::NEGLIGIBLE, T::larger)
            .to_f64();
        for (node, &own) in iterate.policy.iter().enumerate() {
            for choice in self.system.rows.choices(node) {
                let loss = -gains[choice];
                if choice == own as usize || loss <= T::ZERO {
                    tied[choice] = true;
                } else if loss
                    <= T::of(
                        TIE * (self.absolute[choice] + self.absolute[own as usize] + 2.0 * largest),
                    )
                {
                    let margins = self.margins(node, choice, iterate, sizes, entries[node]);
                    tied[choice] = loss <= margins.harmless;
                    if !tied[choice] && loss <= margins.unit.times(TIE) {
                        doubtful.push((choice, loss / margins.unit));
                    }
                }
            }
        }
        self.admit(iterate, &mut tied, doubtful)?;
        Ok(tied)
    }

    /// Marks as tied those of the `doubtful` choices whose losses cannot add up, the smallest first.
    fn admit(
        &self,
        iterate: &Iterate<T>,
        tied: &mut [bool],
        mut doubtful: Vec<(usize, T)>,
    ) -> Result<(), Failure> {
        let mut tolerance = T::of(TIE);
        while !doubtful.is_empty() {
            let least = tolerance.times(LEAST_LOSS);
            let mut losses: Vec<_> = tied.iter().map(|&tied| tied.then_some(least)).collect();
            doubtful
                .iter()
                .for_each(|&(choice, loss)| losses[choice] = Some(loss.larger(least)));
            if self.sums_to_at_most(iterate, |choice| losses[choice], T::of(TIE * TIE_STEPS))? {
                doubtful.iter().for_each(|&(choice, _)| tied[choice] = true);
                break;
            }
            // A digit at a time down to the noise of `f64`, and then twice as many each time.
            tolerance = tolerance * tolerance.times(10.0 / TIE).smaller(T::of(0.1));
            doubtful.retain(|&(_, loss)| loss <= tolerance);
        }
        Ok(())
    }

    /// How close to the policy's own a choice of `node` must come to tie with it.
    fn margins(
        &self,
        node: usize,
        choice: usize,
        iterate: &Iterate<T>,
        sizes: &[T],
        entry: StateValue,
    ) -> Margins<T> {
        let with_self_loop = |choice: usize| {
            let stays = (1.0 - self.system.rates[choice].total).max(0.0);
            self.magnitude(choice, sizes) + sizes[node].times(stays)
        };
        let mut magnitude =
            with_self_loop(choice).larger(with_self_loop(iterate.policy[node] as usize));
        if T::of(2.0 * entry.size() + f64::NEGLIGIBLE) < sizes[node] {
            magnitude = T::of(entry.size());
        }
        let unit = magnitude.times(self.step(choice));
        let (ways_out, moves) = self.spread(choice, iterate.values[node], &iterate.values);
        let local = unit.smaller(ways_out + moves).times(TIE);
        Margins {
            unit,
            harmless: local.larger(self.noise(choice, sizes[node], sizes)),
        }
    }

    /// Whether no policy is expected to pay more than `limit`, given what each step of a choice costs.
    /// A choice without a cost may not be taken.
    pub fn sums_to_at_most(
        &self,
        iterate: &Iterate<T>,
        cost: impl Fn(usize) -> Option<T>,
        limit: T,
    ) -> Result<bool, Failure> {
        let toll = |choice: usize| {
            let reward = cost(choice)?.times(self.step(choice));
            Some(Toll {
                choice,
                reward,
                spare: reward.times(0.2),
            })
        };
        let mut tolls = (0..self.reward.len()).filter_map(toll);
        if tolls.all(|toll| toll.reward <= limit.times(self.system.rates[toll.choice].leak * 1.001))
        {
            return Ok(true);
        }
        let tolls: Vec<_> = (0..self.reward.len()).filter_map(toll).collect();
        match self.longest_sum(iterate, &tolls, limit) {
            Ok(_) => Ok(true),
            Err(Failure::Imprecise | Failure::Closed(_) | Failure::Endless(_)) => Ok(false),
            Err(other) => Err(other),
        }
    }

    /// What one step of a choice counts for. A run of self-loops counts as [`TIE_STEPS`] at most,
    /// and the choice's own tolerance shrinks to match.
    fn step(&self, choice: usize) -> f64 {
        (TIE_STEPS * self.system.rates[choice].total).min(1.0)
    }
}

/// The losses within which one choice ties.
struct Margins<T> {
    /// The choice's magnitude, of which the tolerance is a share.
    unit: T,
    /// A loss that cannot add up: the certificate covers it as noise, or it is a share [`TIE`] of
    /// how far the choice moves the value, which is large only if it seldom returns.
    harmless: T,
}
