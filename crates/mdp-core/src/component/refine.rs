//! Iterative refinement: residuals in the working arithmetic, and corrections in `f64`.

use rayon::prelude::*;

use super::evaluate::Block;
use super::{Accuracy, Iterate, Problem};
use crate::Stopped;
use crate::linear::{Patience, approximate};
use crate::real::Real;

/// The least that one correction is asked to lower the residual.
pub(super) const COARSEST: f64 = 0.03;

/// The most that one correction is asked to lower it.
const FINEST: f64 = 1e-11;

/// How far some nodes are from meeting their equations.
struct Residuals<T> {
    /// Each node's gain for one move. It is 0 where the node is settled, so that the rounding noise
    /// of large values does not hide the errors of small ones.
    by_node: Vec<T>,
    /// The highest [`Problem::significance`] of a gain.
    worst: f64,
}

impl<T: Real> Problem<'_, T> {
    /// Corrects the values of `nodes`, whose chain is `block()`. Returns the accuracy that this
    /// reached, unless it falls short of `accuracy`.
    pub(super) fn refine<'b>(
        &self,
        iterate: &mut Iterate<T>,
        nodes: &[u32],
        block: impl Fn() -> &'b Block<T>,
        accuracy: Accuracy,
        patience: Patience,
    ) -> Result<Option<Accuracy>, Stopped> {
        let passes = (4 + T::BITS / 20) * if patience == Patience::Long { 10 } else { 1 };
        let mut before = None;
        for _ in 0..passes {
            let Residuals { by_node, worst } = self.residuals(iterate, nodes);
            let largest = by_node.iter().fold(T::ZERO, |most, x| most.larger(x.abs()));
            if worst <= 0.5 || largest == T::ZERO {
                return Ok(Some(Accuracy::Full));
            }
            if before.is_some_and(|before: T| largest > before.times(0.5)) {
                return Ok((worst <= 1.0).then_some(Accuracy::Full));
            }
            before = Some(largest);
            let needed = (0.1 / worst).clamp(FINEST, COARSEST);
            let (target, is_rough) = match accuracy {
                // Close to the end, stopping short would only cost another round.
                Accuracy::Rough(enough) if needed < 1e-3 * enough => (enough, true),
                _ => (needed, false),
            };
            let unit = T::of(1.0) / largest;
            let b = by_node.into_iter().map(|x| (x * unit).to_f64()).collect();
            let Block { chain, leak, .. } = block();
            let leak: Vec<f64> = leak.iter().map(|leak| leak.to_f64()).collect();
            let correction = approximate(chain, &leak, b, target, patience, self.progress)?;
            if correction.residual > target.max(1e-4) {
                return Ok(None);
            }
            for (&node, x) in nodes.iter().zip(correction.x) {
                iterate.values[node as usize] += largest.times(x);
            }
            if is_rough {
                return Ok(Some(accuracy));
            }
        }
        Ok(None)
    }

    fn residuals(&self, iterate: &Iterate<T>, nodes: &[u32]) -> Residuals<T> {
        let Iterate { policy, values, .. } = iterate;
        let mut by_node = vec![T::ZERO; nodes.len()];
        let per_task = self.system.rows.worth_a_task(self.system.rates.len());
        let tasks = by_node
            .par_chunks_mut(per_task)
            .zip(nodes.par_chunks(per_task));
        let worst = tasks.map(|(residuals, nodes)| {
            let mut worst = 0.0_f64;
            for (residual, &node) in residuals.iter_mut().zip(nodes) {
                let (choice, here) = (policy[node as usize] as usize, values[node as usize]);
                let gain = self.gain(choice, here, values);
                let significance = self.significance(gain, choice, here, values);
                if significance > 0.125 {
                    *residual = gain.times(self.system.rates[choice].total.recip());
                }
                worst = worst.max(significance);
            }
            worst
        });
        let worst = worst.reduce(|| 0.0, f64::max);
        Residuals { by_node, worst }
    }
}
