//! A chain's equations as an operator for [`bicgstab`].
//!
//! Raising every value by 1 changes each equation only by its leak. That is the slowest mode of a
//! chain that mixes fast. Writing the solution as `x + boost·mean(x)`, with `1 + boost` the inverse
//! of the mean leak, makes that mode as fast as the others.

use rayon::prelude::*;

use super::krylov::{Approximation, Patience, bicgstab, dot};
use crate::model::Rows;
use crate::real::Real;
use crate::{Progress, Stopped};

/// A boost multiplies rounding errors too, so a chain that leaks less than this allows gets none.
const MAX_BOOST: f64 = 1e10;

/// Solves a chain whose equations are each divided by their `leak + Σ w`, as [`bicgstab`] does.
pub(crate) fn approximate(
    chain: &Rows,
    leak: &[f64],
    b: Vec<f64>,
    target: f64,
    patience: Patience,
    progress: &Progress,
) -> Result<Approximation, Stopped> {
    let total = |(i, leak): (usize, &f64)| leak + chain.row(i).1.iter().sum::<f64>();
    let scale: Vec<f64> = leak
        .iter()
        .enumerate()
        .map(|row| total(row).recip())
        .collect();
    let count = b.len() as f64;
    let boost = count / dot(leak, &scale) - 1.0;
    // A part of the chain whose `b` is all 0 may have values that must stay exactly 0.
    let boost = if boost <= MAX_BOOST && !b.contains(&0.0) {
        boost
    } else {
        0.0
    };
    let lift = |x: &[f64]| boost * x.iter().sum::<f64>() / count;
    let per_task = chain.worth_a_task(b.len());
    let apply = |x: &[f64], y: &mut [f64]| {
        let lift = lift(x);
        y.par_chunks_mut(per_task)
            .enumerate()
            .for_each(|(task, y)| {
                for (i, y) in (task * per_task..).zip(y) {
                    let (next, weight) = chain.row(i);
                    *y = (leak[i] * (x[i] + lift) - f64::drift(next, weight, x, x[i])) * scale[i];
                }
            });
    };
    let mut found = bicgstab(apply, b, target, patience, progress)?;
    let lift = lift(&found.x);
    found.x.iter_mut().for_each(|x| *x += lift);
    Ok(found)
}
