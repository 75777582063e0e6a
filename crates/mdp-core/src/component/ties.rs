//! Which choices are optimal.
//!
//! A choice ties with the best when it loses at most [`TIE`] of their magnitude. But a policy of
//! tied choices pays its losses at every step, so the tolerance shrinks until no such policy can lose
//! more than `TIE·TIE_STEPS` in all.

use super::certificate::Residual;
use super::{Failure, Iterate, Problem, System};
use crate::Progress;
use crate::real::Real;
use crate::values::{StateValue, TIE, TIE_STEPS};

/// Every step is taken to lose at least this share of the tolerance, which keeps the sum of the
/// losses within reach of the arithmetic.
const LEAST_LOSS: f64 = 1e-4;

impl<T: Real> Problem<'_, T> {
    /// Whether each choice is optimal, given its advantage at certified values. `sizes` are those of
    /// the values of `iterate`, and `entries` hold the true values, which may have another origin.
    ///
    /// A choice that `is_decided` on other grounds is in no policy of tied ones, and ties only if its
    /// loss may be rounding.
    pub fn ties(
        &self,
        iterate: &Iterate<T>,
        advantages: &[T],
        sizes: &[T],
        entries: &[StateValue],
        is_decided: impl Fn(usize, usize) -> bool,
    ) -> Result<Vec<bool>, Failure> {
        let (mut tied, mut decided) = (vec![false; advantages.len()], Vec::new());
        // The choices that tie only for a large enough tolerance, each with the least that will do.
        let mut near_ties = Vec::new();
        let largest = T::largest(sizes).larger(T::NEGLIGIBLE).to_f64();
        for (node, &own) in iterate.policy.iter().enumerate() {
            for choice in self.system.rows.choices(node) {
                let loss = -advantages[choice];
                if choice == own as usize {
                    tied[choice] = true;
                } else if loss <= self.widest_tie(choice, own as usize, largest) {
                    let margins = || self.margins(node, choice, iterate, sizes, entries[node]);
                    let harmful = (loss > T::ZERO)
                        .then(margins)
                        .filter(|it| loss > it.harmless);
                    match (harmful, is_decided(node, choice)) {
                        (None, false) => tied[choice] = true,
                        (None, true) => decided.push(choice),
                        (Some(Margins { unit, .. }), false) if loss <= unit.times(TIE) => {
                            near_ties.push((choice, loss / unit));
                        }
                        _ => {}
                    }
                }
            }
        }
        let within = |tolerance: T| {
            Vec::from_iter(
                near_ties
                    .iter()
                    .copied()
                    .filter(|&(_, loss)| loss <= tolerance),
            )
        };
        let admitted = within(self.safe_tolerance(iterate, &tied, within)?);
        for choice in admitted.into_iter().map(|it| it.0).chain(decided) {
            tied[choice] = true;
        }
        Ok(tied)
    }

    /// No larger loss against the policy's `own` choice is a tie, given the size of the `largest` value.
    #[inline]
    pub fn widest_tie(&self, choice: usize, own: usize, largest: f64) -> T {
        T::of(TIE * (self.absolute[choice] + self.absolute[own] + 2.0 * largest))
    }

    /// The widest tolerance, of [`TIE`] or less, whose losses cannot add up. `losses` gives the choices
    /// that a tolerance would add to the `tied` ones, each with its loss as a share of its [unit](Margins).
    pub fn safe_tolerance(
        &self,
        iterate: &Iterate<T>,
        tied: &[bool],
        losses: impl Fn(T) -> Vec<(usize, T)>,
    ) -> Result<T, Failure> {
        let mut tolerance = T::of(TIE);
        loop {
            let (near_ties, least) = (losses(tolerance), tolerance.times(LEAST_LOSS));
            if near_ties.is_empty() {
                return Ok(tolerance);
            }
            let mut costs: Vec<_> = tied.iter().map(|&tied| tied.then_some(least)).collect();
            for (choice, loss) in near_ties {
                costs[choice] = Some(loss.larger(least));
            }
            if self.sums_to_at_most(iterate, |choice| costs[choice], T::of(TIE * TIE_STEPS))? {
                return Ok(tolerance);
            }
            // A digit at a time down to the noise of `f64`, and then twice as many each time.
            tolerance = tolerance * tolerance.times(10.0 / TIE).smaller(T::of(0.1));
        }
    }

    /// How close to the policy's own a choice of `node` must come to tie with it.
    pub fn margins(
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
        let unit = magnitude.times(self.system.step(choice));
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
        let residual = |choice: usize| {
            let reward = cost(choice)?.times(self.system.step(choice));
            Some(Residual {
                choice,
                reward,
                spare: reward.times(0.2),
            })
        };
        let residuals = Vec::from_iter((0..self.reward.len()).filter_map(residual));
        let (system, progress) = (self.system, self.progress);
        let allowed = |choice: usize| limit.times(system.rates[choice].leak * 1.001);
        if residuals.iter().all(|it| it.reward <= allowed(it.choice)) {
            return Ok(true);
        }
        // Each cost has a fifth to spare, and then `f64` can tell, whatever the float of the values.
        let fits = |it: &Residual<T>| it.spare.ratio(limit) > 1e-13 && it.spare.to_f64() > 1e-200;
        let failure = if T::BITS > 53 && residuals.iter().all(fits) {
            let narrow = |it: &Residual<T>| Residual {
                choice: it.choice,
                reward: it.reward.to_f64(),
                spare: it.spare.to_f64(),
            };
            let narrow = Vec::from_iter(residuals.iter().map(narrow));
            let from = Iterate::new(system, iterate.policy.clone());
            (system.longest_sum(&from, &narrow, limit.to_f64(), progress)).err()
        } else {
            (system.longest_sum(iterate, &residuals, limit, progress)).err()
        };
        match failure {
            Some(cause @ (Failure::Intractable | Failure::Overflow | Failure::Stopped)) => {
                Err(cause)
            }
            other => Ok(other.is_none()),
        }
    }
}

impl System {
    /// A bound on the moves that any policy is expected to make, unless that is past `limit`.
    pub fn most_moves(&self, limit: f64, progress: &Progress) -> Option<f64> {
        let by_leak = self.rates.iter().map(|rates| rates.total / rates.leak);
        let most = by_leak.fold(0.0, f64::larger);
        if most <= limit {
            return Some(most);
        }
        // Each move counts a quarter more, which is to spare.
        let residual = |choice: usize| Residual {
            choice,
            reward: 1.25 * self.rates[choice].total,
            spare: 0.25 * self.rates[choice].total,
        };
        let residuals = Vec::from_iter((0..self.rates.len()).map(residual));
        let firsts = (0..self.nodes()).map(|node| self.rows.choices(node).start as u32);
        let from = Iterate::new(self, firsts.collect());
        self.is_proper(&from.policy).then_some(())?;
        let sums = self.longest_sum(&from, &residuals, limit, progress);
        Some(sums.ok()?.largest_value())
    }
}

/// The losses within which one choice ties.
pub(crate) struct Margins<T> {
    /// The choice's magnitude, of which the tolerance is a share.
    pub unit: T,
    /// A loss that cannot add up: the certificate covers it as noise, or it is a share [`TIE`] of
    /// how far the choice moves the value, which is large only if it seldom returns.
    harmless: T,
}
