//! Iterative refinement: residuals in the working arithmetic, and corrections in `f64`.

use std::ops::Deref;

use rayon::prelude::*;

use super::{Iterate, Problem};
use crate::Stopped;
use crate::linear::{Inverse, Operator};
use crate::real::Real;

/// The least that one correction is asked to lower the residual. Less would not repay its start.
pub(super) const COARSEST: f64 = 0.03;

/// The most that one correction is asked to lower it. BiCGSTAB in `f64` seldom gains more digits.
const FINEST: f64 = 1e-11;

/// How well some values meet their policy's equations.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Accuracy {
    /// The residual has fallen by this factor, which is enough to improve the policy.
    Rough(f64),
    /// No node's advantage is significant.
    Full,
}

/// What solves for the corrections.
#[derive(Clone, Copy)]
pub(super) enum Corrector<'a, 'b> {
    /// BiCGSTAB on the whole system. The operator is built only if a correction is needed.
    Whole(&'a dyn Deref<Target = Operator<'b>>),
    /// BiCGSTAB on one strongly connected block.
    Block(&'a Operator<'b>),
    Direct(&'a Inverse),
}

impl<T: Real> Problem<'_, T> {
    /// Corrects the values of `nodes`, whose chain the `corrector` solves. Returns the accuracy that
    /// this reached, unless it falls short of `accuracy`.
    pub(super) fn refine(
        &self,
        iterate: &mut Iterate<T>,
        nodes: &[u32],
        corrector: Corrector,
        accuracy: Accuracy,
    ) -> Result<Option<Accuracy>, Stopped> {
        let mut before = None;
        // Each pass has to halve the largest residual, so the limit of a block only ends a crawl. The
        // whole system may have values that should be 0, which each pass would only make smaller.
        let is_whole = matches!(corrector, Corrector::Whole(_));
        for _ in 0..if is_whole { 4 + T::BITS / 32 } else { T::BITS } {
            let (by_node, worst) = self.residuals(iterate, nodes);
            let largest = T::largest(&by_node);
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
            let mut b: Vec<f64> = by_node.into_iter().map(|x| (x * unit).to_f64()).collect();
            let is_zero =
                |(&node, &b): (&u32, &f64)| b == 0.0 && iterate.values[node as usize] == T::ZERO;
            // No value of a strongly connected block is 0 unless all are.
            let keeps_zeros = is_whole && nodes.iter().zip(&b).any(is_zero);
            // A correction that gains fewer than four digits, and fewer than it was asked to, has stalled.
            let iterated = |operator: &Operator, b| {
                let found = operator.solve(b, keeps_zeros, target, self.progress)?;
                Ok::<_, Stopped>((found.residual <= target.max(1e-4)).then_some(found.x))
            };
            let correction = match corrector {
                Corrector::Whole(operator) => iterated(operator, b)?,
                Corrector::Block(operator) => iterated(operator, b)?,
                Corrector::Direct(inverse) => {
                    for (b, &node) in b.iter_mut().zip(nodes) {
                        *b *= self.system.rates[iterate.policy[node as usize] as usize].total;
                    }
                    Some(inverse.solve(&b))
                }
            };
            let Some(correction) = correction.filter(|all| all.iter().all(|x| x.is_finite()))
            else {
                return Ok(None);
            };
            for (&node, x) in nodes.iter().zip(correction) {
                iterate.values[node as usize] += largest.times(x);
            }
            if is_rough {
                return Ok(Some(accuracy));
            }
        }
        Ok(None)
    }

    /// Each node's advantage for one move, and the highest [`Problem::significance`] of one. A settled node
    /// has 0, so that the rounding noise of large values does not hide the errors of small ones.
    fn residuals(&self, iterate: &Iterate<T>, nodes: &[u32]) -> (Vec<T>, f64) {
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
                let advantage = self.advantage(choice, here, values);
                let per_move = advantage.times(self.system.rates[choice].total.recip());
                // The noise is at least this, which settles most nodes without a second sum.
                if per_move.abs() <= self.resolution * here.abs().times(0.125) {
                    continue;
                }
                let significance = self.significance(advantage, choice, here, values);
                if significance > 0.125 {
                    *residual = per_move;
                }
                worst = worst.max(significance);
            }
            worst
        });
        let worst = worst.reduce(|| 0.0, f64::max);
        (by_node, worst)
    }
}
