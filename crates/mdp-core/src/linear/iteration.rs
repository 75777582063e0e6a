//! A chain's equations as an operator for [`bicgstab`].
//!
//! Raising every value together changes each equation only by its leak. That is the slowest mode of
//! a chain that mixes fast, so the iteration solves for `x` in `x + boost·mean(x)`, which takes it out.

use rayon::prelude::*;

use super::krylov::{Approximation, Patience, bicgstab, dot};
use crate::model::Rows;
use crate::real::Real;
use crate::{Progress, Stopped};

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
    // A part of the chain whose `b` is all 0 may have values that must stay exactly 0.
    let boost = if b.contains(&0.0) {
        0.0
    } else {
        count / dot(leak, &scale) - 1.0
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
