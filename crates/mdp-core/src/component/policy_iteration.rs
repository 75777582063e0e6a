//! Policy iteration: evaluate the policy, switch each node to its best choice, and repeat.
//!
//! Where the chain mixes fast, early evaluations are rough, and all nodes switch at once by advantages
//! that threads can share. Elsewhere they switch in turn, each by the latest values (Gauss-Seidel).

use super::refine::COARSEST;
use super::{Accuracy, Failure, Iterate, Method, Problem, System};
use crate::real::Real;

/// Policy iteration seldom takes 100 rounds. This many show that rounding makes it go in circles.
const MAX_ROUNDS: usize = 5_000;

/// After this many rounds of slow progress, the errors of rough evaluations may be its cause.
const SLOW_ROUGH_ROUNDS: usize = 2;

/// Evaluations are rough while more than this share of the nodes switch. With fewer, the next round
/// is likely to be the last, which needs exact values.
const UNSETTLED: f64 = 1e-3;

/// A round that switches more than this share of what the last one did makes slow progress. Each
/// round may be carrying an improvement only one node further.
const SLOW_PROGRESS: f64 = 0.875;

/// Passes there and back after such a round. A pass costs much less than an evaluation.
const EXTRA_PASSES: usize = 2;

/// An advantage becomes a rise in value by a division in `f64`, whatever the arithmetic. Falling short of
/// it keeps every value attainable, and so keeps the policy from closing a costly cycle.
const UNDERSHOOT: f64 = 1.0 - 1e-13;

impl<T: Real> Problem<'_, T> {
    /// Improves a policy that is sure to leak until no choice has a significant advantage. Returns the
    /// advantage of every choice.
    ///
    /// Gives up, as imprecise, on finding a policy with a value above `ceiling`.
    pub fn optimise(
        &self,
        iterate: &mut Iterate<T>,
        ceiling: Option<T>,
    ) -> Result<Vec<T>, Failure> {
        // Rough values can make a policy that never leaks look good.
        // A wider float starts from the answer in `f64`, where they would only add a round.
        let mut accuracy = if self.system.has_choices() && self.system.always_ends && T::BITS == 53
        {
            Accuracy::Rough(COARSEST)
        } else {
            Accuracy::Full
        };
        let (mut share_before, mut slow_rounds) = (1.0, 0);
        for round in 0..MAX_ROUNDS {
            let largest = iterate.largest_value();
            let reached = self.evaluate(iterate, accuracy);
            let reached = reached.map_err(|failure| self.diagnose(failure, largest))?;
            let is_exact = reached == Accuracy::Full;
            if is_exact && ceiling.is_some_and(|ceiling| iterate.largest_value() > ceiling) {
                return Err(Failure::Imprecise);
            }
            let (switched, advantages) = self.improve(iterate);
            tracing::trace!(round, switched, bits = T::BITS, method = ?iterate.method);
            if switched == 0 && is_exact {
                return Ok(advantages.unwrap_or_else(|| self.advantages(&iterate.values)));
            }
            let share = switched as f64 / self.system.nodes() as f64;
            let is_slow = share > SLOW_PROGRESS * std::mem::replace(&mut share_before, share);
            if is_slow {
                self.propagate(iterate);
            }
            slow_rounds += usize::from(is_slow);
            accuracy = match accuracy {
                // The fewer that switch, the smaller the errors that decide the rest.
                Accuracy::Rough(_) if share > UNSETTLED && slow_rounds < SLOW_ROUGH_ROUNDS => {
                    Accuracy::Rough(COARSEST.min(share / 4.0))
                }
                _ => Accuracy::Full,
            };
        }
        Err(Failure::Unsettled)
    }

    /// Value iteration, where Gauss-Seidel passes suit the system, as a start for [`Problem::optimise`].
    /// It settles all the near ties that would each take policy iteration a round.
    ///
    /// If it stops short, its policy may wander among ties, so it returns what it came to and leaves
    /// the start as it was.
    pub fn iterate_values(&self, iterate: &mut Iterate<T>) -> Result<Option<Iterate<T>>, Failure> {
        if iterate.method != Method::GaussSeidel || !self.system.has_choices() {
            return Ok(None);
        }
        let mut improved = iterate.clone();
        // Within a slack many choices tie. The first policy heads for the way out, and its own values
        // keep it from being given up for one that wanders.
        if self.slack > T::ZERO {
            self.settle(&mut improved, false)?;
        }
        if self.settle(&mut improved, true)? && self.system.is_proper(&improved.policy) {
            *iterate = improved;
            return Ok(None);
        }
        iterate.method = Method::Krylov;
        Ok(Some(improved))
    }

    /// Returns how many nodes switched, and the advantages if they all did so at once.
    fn improve(&self, iterate: &mut Iterate<T>) -> (usize, Option<Vec<T>>) {
        if !self.system.has_choices() {
            return (0, None);
        }
        let nodes = self.system.nodes();
        let advantages =
            (iterate.method != Method::Blocks).then(|| self.advantages(&iterate.values));
        (
            self.switch(iterate, 0..nodes, advantages.as_deref()),
            advantages,
        )
    }

    fn propagate(&self, iterate: &mut Iterate<T>) {
        let nodes = 0..self.system.nodes();
        for _ in 0..EXTRA_PASSES {
            let backwards = self.switch(iterate, nodes.clone().rev(), None);
            if backwards + self.switch(iterate, nodes.clone(), None) == 0 {
                break;
            }
        }
    }

    /// Gives each node in turn its best choice and that choice's value, by the `known` advantages or else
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
            let own_advantage = self
                .advantage_unless(known, own, here, values)
                .larger(T::ZERO);
            let (mut best, mut rise) = (own, own_advantage.times(UNDERSHOOT / rates[own].total));
            for choice in rows.choices(node).filter(|&choice| choice != own) {
                let (advantage, total) = (
                    self.advantage_unless(known, choice, here, values),
                    rates[choice].total,
                );
                let lead = advantage - rise.times(total);
                let leads = lead > T::ZERO && lead > advantage.times(10.0 * (1.0 - UNDERSHOOT));
                if leads && self.significance(lead, choice, here, values) > 1.0 {
                    (best, rise) = (choice, advantage.times(UNDERSHOOT / total));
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
    fn advantage_unless(&self, known: Option<&[T]>, choice: usize, here: T, values: &[T]) -> T {
        match known {
            Some(advantages) => advantages[choice],
            None => self.advantage(choice, here, values),
        }
    }
}
