//! Policy iteration: evaluate the policy, switch each node to its best choice, and repeat.
//!
//! Where the chain mixes fast, early evaluations are rough, and all nodes switch at once by gains
//! that threads can share. Elsewhere they switch in turn, each by the latest values (Gauss-Seidel).

use super::refine::COARSEST;
use super::{Accuracy, Failure, Iterate, Problem, System};
use crate::linear::SMALL;
use crate::real::Real;

const MAX_ROUNDS: usize = 5_000;
const MAX_ROUGH_ROUNDS: usize = 30;

/// Evaluations are rough while more than this share of the nodes switch.
const UNSETTLED: f64 = 1e-3;

/// A round that switches more than this share of what the last one did is crawling. It may be
/// moving good news by only a node or so.
const CRAWLING: f64 = 0.875;

/// Passes there and back after such a round. A pass costs much less than an evaluation.
const EXTRA_PASSES: usize = 2;

/// A gain becomes a rise in value by a division in `f64`, whatever the arithmetic. Falling short of
/// it keeps every value attainable, and so keeps the policy from closing a costly cycle.
const UNDERSHOOT: f64 = 1.0 - 1e-13;

impl<T: Real> Problem<'_, T> {
    /// Improves a policy that is sure to leak until no choice has a significant gain. Returns the
    /// gain of every choice.
    ///
    /// Gives up, as imprecise, on finding a policy with a value above `ceiling`.
    pub fn optimise(
        &self,
        iterate: &mut Iterate<T>,
        ceiling: Option<T>,
    ) -> Result<Vec<T>, Failure> {
        // Rough values can make a policy that never leaks look good.
        let mut accuracy = if self.system.has_choices() && self.system.always_ends {
            Accuracy::Rough(COARSEST)
        } else {
            Accuracy::Full
        };
        let mut share_before = 1.0;
        for round in 0..MAX_ROUNDS {
            let largest = iterate.largest_value();
            let reached = self.evaluate(iterate, accuracy).map_err(|failure| {
                self.diagnose(failure, largest, |node| iterate.policy[node] as usize)
            })?;
            let is_exact = reached == Accuracy::Full;
            if is_exact && ceiling.is_some_and(|ceiling| iterate.largest_value() > ceiling) {
                return Err(Failure::Imprecise);
            }
            let (switched, gains) = self.improve(iterate);
            tracing::trace!(round, switched, bits = T::BITS, slow = iterate.mixes_slowly);
            if switched == 0 && is_exact {
                return Ok(gains.unwrap_or_else(|| self.gains(&iterate.values)));
            }
            let share = switched as f64 / self.system.nodes() as f64;
            if share > CRAWLING * share_before {
                self.hasten(iterate);
            }
            share_before = share;
            accuracy = match accuracy {
                // The fewer that switch, the smaller the errors that decide the rest.
                Accuracy::Rough(_) if share > UNSETTLED && round < MAX_ROUGH_ROUNDS => {
                    Accuracy::Rough(COARSEST.min(share / 4.0))
                }
                _ => Accuracy::Full,
            };
        }
        Err(Failure::Imprecise)
    }

    /// Returns how many nodes switched, and the gains if they all did so at once.
    fn improve(&self, iterate: &mut Iterate<T>) -> (usize, Option<Vec<T>>) {
        if !self.system.has_choices() {
            return (0, None);
        }
        let nodes = self.system.nodes();
        let gains = (nodes > SMALL && !iterate.mixes_slowly).then(|| self.gains(&iterate.values));
        (self.switch(iterate, 0..nodes, gains.as_deref()), gains)
    }

    fn hasten(&self, iterate: &mut Iterate<T>) {
        let nodes = 0..self.system.nodes();
        for _ in 0..EXTRA_PASSES {
            let backwards = self.switch(iterate, nodes.clone().rev(), None);
            if backwards + self.switch(iterate, nodes.clone(), None) == 0 {
                break;
            }
        }
    }

    /// Gives each node in turn its best choice and that choice's value, by the `known` gains or else
    /// by the latest values. Returns how many switched. Values only rise, and only once a switch has
    /// given them cause to.
    fn switch(
        &self,
        iterate: &mut Iterate<T>,
        nodes: impl Iterator<Item = usize>,
        known: Option<&[T]>,
    ) -> usize {
        let Iterate { policy, values, .. } = iterate;
        let System { rows, rates, .. } = self.system;
        let mut switched = 0;
        for node in nodes {
            let (here, own) = (values[node], policy[node] as usize);
            let own_gain = self.gain_unless(known, own, here, values).larger(T::ZERO);
            let (mut best, mut rise) = (own, own_gain.times(UNDERSHOOT / rates[own].total));
            for choice in rows.choices(node).filter(|&choice| choice != own) {
                let (gain, total) = (
                    self.gain_unless(known, choice, here, values),
                    rates[choice].total,
                );
                let lead = gain - rise.times(total);
                let leads = lead > T::ZERO && lead > gain.times(10.0 * (1.0 - UNDERSHOOT));
                if leads && self.significance(lead, choice, here, values) > 1.0 {
                    (best, rise) = (choice, gain.times(UNDERSHOOT / total));
                }
            }
            switched += usize::from(best != own);
            policy[node] = best as u32;
            if switched > 0 {
                values[node] = here + rise;
            }
        }
        switched
    }

    #[inline(always)]
    fn gain_unless(&self, known: Option<&[T]>, choice: usize, here: T, values: &[T]) -> T {
        match known {
            Some(gains) => gains[choice],
            None => self.gain(choice, here, values),
        }
    }
}
