//! A chain's equations as an operator for [`bicgstab`], with a coarse-grid correction.
//!
//! Raising every value of an [aggregate](Aggregates) by 1 changes each equation only by the chance
//! of leaving it. Those are the slowest modes of a chain whose aggregates mix fast. Writing the
//! solution as `x + lift(x)`, where `lift` solves the chain of the aggregates, makes them as fast as
//! the others.

use rayon::prelude::*;

use super::aggregation::Aggregates;
use super::krylov::{Approximation, Patience, bicgstab};
use crate::model::Rows;
use crate::real::Real;
use crate::{Progress, Stopped};

/// The correction multiplies rounding errors by the length of a stay, so longer stays get none.
const LONGEST_CORRECTED_STAY: f64 = 1e10;

/// A chain whose equations are each divided by their `leak + Σ w`.
pub(crate) struct Operator<'a> {
    chain: &'a Rows,
    leak: Vec<f64>,
    aggregates: Aggregates,
    patience: Patience,
}

impl<'a> Operator<'a> {
    pub fn new(chain: &'a Rows, leak: Vec<f64>, patience: Patience) -> Self {
        Self {
            aggregates: Aggregates::new(chain, &leak, patience),
            chain,
            leak,
            patience,
        }
    }

    /// Solves for values, as [`bicgstab`] does. The correction moves every value, so it is left out
    /// where the caller `keeps_zeros`: a part of the chain may have values that are exactly 0.
    pub fn solve(
        &self,
        b: Vec<f64>,
        keeps_zeros: bool,
        target: f64,
        progress: &Progress,
    ) -> Result<Approximation, Stopped> {
        let Self {
            chain,
            leak,
            aggregates,
            ..
        } = self;
        let is_corrected = !keeps_zeros && aggregates.longest_stay <= LONGEST_CORRECTED_STAY;
        let lift = |x: &[f64]| match is_corrected {
            true => aggregates.lift(x),
            false => vec![0.0; aggregates.count()],
        };
        let per_task = chain.worth_a_task(b.len());
        let apply = |x: &[f64], y: &mut [f64]| {
            let lift = lift(x);
            y.par_chunks_mut(per_task)
                .enumerate()
                .for_each(|(task, y)| {
                    for (i, y) in (task * per_task..).zip(y) {
                        let (next, weight) = chain.row(i);
                        let lost = leak[i] * (x[i] + lift[aggregates.of(i)]);
                        *y = (lost - f64::drift(next, weight, x, x[i])) * aggregates.scale[i];
                    }
                });
            for link in &aggregates.links {
                y[link.state] += link.weight * (lift[aggregates.of(link.state)] - lift[link.to]);
            }
        };
        let mut found = bicgstab(apply, b, target, self.patience, progress)?;
        let lift = lift(&found.x);
        aggregates.add(&lift, &mut found.x);
        Ok(found)
    }

    /// The expected time in each state given the flow into it, unless the iteration stalls. This
    /// is the transpose of [`Operator::solve`], so the correction applies to the residual.
    pub fn solve_transposed(
        &self,
        inflow: &[f64],
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>, Stopped> {
        let aggregates = &self.aggregates;
        let apply = |x: &[f64], y: &mut [f64]| {
            y.copy_from_slice(x);
            // Summing `y` would give the same flows, but as small differences of large terms.
            let mut net_outflow = vec![0.0; aggregates.count()];
            for (i, (x, scale)) in x.iter().zip(&aggregates.scale).enumerate() {
                let time = x * scale;
                net_outflow[aggregates.of(i)] += time * self.leak[i];
                for (next, weight) in self.chain.edges(i) {
                    y[next] -= weight * time;
                }
            }
            for link in &aggregates.links {
                net_outflow[aggregates.of(link.state)] += link.weight * x[link.state];
                net_outflow[link.to] -= link.weight * x[link.state];
            }
            aggregates.add(&aggregates.occupancy(net_outflow), y);
        };
        let mut b = inflow.to_vec();
        aggregates.add(&aggregates.occupancy(aggregates.sums(inflow)), &mut b);
        let accepted = 1e-10 * b.iter().sum::<f64>() / b.len() as f64;
        let found = bicgstab(apply, b, 1e-4 * accepted, self.patience, progress)?;
        let times = found.x.iter().zip(&aggregates.scale);
        Ok((accepted.is_finite() && found.residual <= accepted)
            .then(|| times.map(|(x, scale)| (x * scale).max(0.0)).collect()))
    }
}
