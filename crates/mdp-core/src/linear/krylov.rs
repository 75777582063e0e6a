//! BiCGSTAB, for chains that mix fast but would fill in under elimination.

use crate::real::Real;
use crate::{Progress, Stopped};

/// How long to go on without gaining a digit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Patience {
    /// Another method is at hand.
    Short,
    /// This is the last resort.
    Long,
}

/// An approximate solution, and the largest entry of its residual.
pub(crate) struct Approximation {
    pub x: Vec<f64>,
    pub residual: f64,
}

/// Solves `A·x = b` until no residual exceeds `target`, or until progress stalls. `apply(x, y)`
/// sets `y = A·x`. Returns the best iterate, which may be 0.
pub(crate) fn bicgstab(
    apply: impl Fn(&[f64], &mut [f64]),
    b: Vec<f64>,
    target: f64,
    patience: Patience,
    progress: &Progress,
) -> Result<Approximation, Stopped> {
    let iterations_per_digit = match patience {
        Patience::Short => 12,
        Patience::Long => 2000,
    };
    let count = b.len();
    // A fixed shadow residual with no zeros: `b` itself breaks down when it is sparse.
    let shadow: Vec<f64> = (0..count)
        .map(|i| 0.25 + f64::from((i as u32).wrapping_mul(0x9e37_79b9) >> 8) / 16_777_216.0)
        .collect();
    let mut best = Approximation {
        x: vec![0.0; count],
        residual: f64::largest(&b),
    };
    let (mut x, mut v, mut t) = (best.x.clone(), best.x.clone(), best.x.clone());
    let (mut p, mut rho) = (b.clone(), dot(&shadow, &b));
    let mut r = b;
    let (mut next_digit, mut since_digit) = (best.residual / 10.0, 0);
    while best.residual > target && since_digit < iterations_per_digit {
        progress.tick("solving")?;
        apply(&p, &mut v);
        let alpha = rho / dot(&shadow, &v);
        r.iter_mut().zip(&v).for_each(|(r, v)| *r -= alpha * v);
        apply(&r, &mut t);
        let length = dot(&t, &t);
        let omega = if length > 0.0 {
            dot(&t, &r) / length
        } else {
            0.0
        };
        if !(alpha.is_finite() && omega.is_finite()) {
            break;
        }
        for (((x, r), p), t) in x.iter_mut().zip(&mut r).zip(&p).zip(&t) {
            *x += alpha * p + omega * *r;
            *r -= omega * t;
        }
        let residual = f64::largest(&r);
        if residual < best.residual {
            best.residual = residual;
            best.x.copy_from_slice(&x);
        }
        since_digit += 1;
        if residual < next_digit {
            (next_digit, since_digit) = (residual / 10.0, 0);
        }
        let previous = std::mem::replace(&mut rho, dot(&shadow, &r));
        let beta = rho / previous * (alpha / omega);
        p.iter_mut()
            .zip(&r)
            .zip(&v)
            .for_each(|((p, r), v)| *p = r + beta * (*p - omega * v));
    }
    Ok(best)
}

const LANES: usize = 8;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
