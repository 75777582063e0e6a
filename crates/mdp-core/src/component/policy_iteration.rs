//! Policy iteration, with Gauss-Seidel sweeps between evaluations.

use super::refine::COARSEST;
use super::{Accuracy, Iterate, Problem, Setback, System};
use crate::linear::SMALL;
use crate::real::Real;

const MAX_ROUNDS: usize = 5_000;
const MAX_ROUGH_ROUNDS: usize = 30;

/// Pairs of sweeps after a round that leaves about as much to switch as the last. A round may move
/// good news only a node or so, and a sweep costs much less than an elimination.
const EXTRA_SWEEPS: usize = 2;

/// A gain becomes a rise in value by a division in `f64`, whatever the arithmetic. Falling short of
/// it keeps every value attainable, and so keeps the policy from closing a costly cycle.
const UNDERSHOOT: f64 = 1.0 - 1e-13;

impl<T: Real> Problem<'_, T> {
    /// Improves a policy that is sure to leak until no choice has a significant gain. Returns the gain
    /// of every choice.
    ///
    /// Gives up, as imprecise, on finding a policy with a value above `ceiling`.
    pub fn optimise(
        &self,
        iterate: &mut Iterate<T>,
        ceiling: Option<T>,
    ) -> Result<Vec<T>, Setback> {
        let nodes = self.system.nodes();
        // Rough values can make a policy that never leaks look good.
        let mut accuracy = if self.system.has_choices() && self.system.always_ends {
            Accuracy::Rough(COARSEST)
        } else {
            Accuracy::Full
        };
        let mut switched_before = nodes;
        for round in 0..MAX_ROUNDS {
            let largest = iterate.largest_value();
            let reached = self.evaluate(iterate, accuracy).map_err(|setback| {
                self.diagnose(setback, largest, |node| iterate.policy[node] as usize)
            })?;
            let is_exact = reached == Accuracy::Full;
            if is_exact && ceiling.is_some_and(|ceiling| iterate.largest_value() > ceiling) {
                return Err(Setback::Imprecise);
            }
            let (switched, gains) = self.improve(iterate);
            tracing::trace!(round, switched, bits = T::BITS, slow = iterate.mixes_slowly);
            if switched == 0 && is_exact {
                return Ok(gains.unwrap_or_else(|| self.gains(&iterate.values)));
            }
            if iterate.mixes_slowly && 8 * switched > 7 * switched_before {
                self.hasten(iterate);
            }
            switched_before = switched;
            // The fewer switch, the closer the next policy is to the last, and the more its values matter.
            let share = switched as f64 / nodes as f64;
            accuracy = match accuracy {
                Accuracy::Rough(_) if share > 1e-3 && round < MAX_ROUGH_ROUNDS => {
                    Accuracy::Rough(COARSEST.min(share / 4.0))
                }
                _ => Accuracy::Full,
            };
        }
        Err(Setback::Imprecise)
    }

    /// Switches to better choices, and returns how many nodes did. Where the chain mixes
    /// fast they all switch at once, by gains that threads can share, and those are returned too.
    fn improve(&self, iterate: &mut Iterate<T>) -> (usize, Option<Vec<T>>) {
        let nodes = self.system.nodes();
        if !self.system.has_choices() {
            return (0, None);
        }
        if nodes > SMALL && !iterate.mixes_slowly {
            let gains = self.gains(&iterate.values);
            let switched = self.sweep(iterate, 0..nodes, Some(&gains));
            return (switched, Some(gains));
        }

        (self.sweep(iterate, 0..nodes, None), None)
    }

    /// Sweeps to and fro, to carry good news further than one round does.
    fn hasten(&self, iterate: &mut Iterate<T>) {
        let nodes = 0..self.system.nodes();
        for _ in 0..EXTRA_SWEEPS {
            let backwards = self.sweep(iterate, nodes.clone().rev(), None);
            if backwards + self.sweep(iterate, nodes.clone(), None) == 0 {
                break;
            }
        }
    }

    /// Gives each node in turn its best choice and that choice's value, by `known` gains or else by the
    /// latest values. Returns how many switched. Values only rise, and only once a switch has given
    /// them cause to.
    fn sweep(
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
            let own_gain = match known {
                Some(gains) => gains[own],
                None => self.gain(own, here, values),
            }
            .larger(T::ZERO);
            let (mut best, mut rise) = (own, own_gain.times(UNDERSHOOT / rates[own].total));
            for choice in rows.choices(node).filter(|&choice| choice != own) {
                let gain = match known {
                    Some(gains) => gains[choice],
                    None => self.gain(choice, here, values),
                };
                let total = rates[choice].total;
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
}
