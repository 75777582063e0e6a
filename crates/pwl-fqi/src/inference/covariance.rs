//! The covariance of one stratum's coefficients at one δ.

use crate::engine::Rows;
use crate::engine::q_function::q_value;
use crate::engine::regression::Regressions;
use crate::engine::regression::least_squares::{add_scaled, dot};
use crate::engine::regression::smoother::Smoother;

/// A sum of outer products, over coefficients that are laid out by arm and then regressor.
pub(super) struct Covariance {
    size: usize,
    cells: Vec<f64>,
}

/// One of the regressions whose coefficients add up to Q's, with its share of each residual.
struct Term<'a> {
    smoother: &'a Smoother,
    residuals: Vec<f64>,
}

impl<'a> Term<'a> {
    fn new(rows: &Rows, smoother: &'a Smoother, target: impl Fn(usize) -> f64 + Sync) -> Self {
        let [coefficients] = smoother.fit(rows, |row| [target(row)]);
        let residual = |&row: &u32| {
            let row = row as usize;
            target(row) - q_value(&coefficients, rows.x(row), rows.visits[row].arm.into())
        };
        Self {
            smoother,
            residuals: smoother.members.iter().map(residual).collect(),
        }
    }
}

impl Covariance {
    pub(super) fn zero(size: usize) -> Self {
        Self {
            size,
            cells: vec![0.0; size * size],
        }
    }

    /// The sandwich `Σ_i ψ_i·ψ_iᵀ`, where `ψ_i` sums `w_i·e_i` over the regressions of both
    /// rewards and of the `future`, and `e_i` is the row's residual in each.
    pub(super) fn sandwich(
        rows: &Rows,
        members: &[u32],
        regressions: &Regressions,
        point: f64,
        future: impl Fn(usize) -> f64 + Sync,
    ) -> Self {
        let reward = |(k, share): (usize, f64)| {
            Term::new(rows, regressions.reward(k), |row| {
                share * rows.visits[row].rewards[k]
            })
        };
        let mut terms = Vec::from([(0, 1.0 - point), (1, point)].map(reward));
        terms.extend(
            regressions
                .future()
                .map(|smoother| Term::new(rows, smoother, future)),
        );
        let (mut covariance, mut slots, mut psi) =
            (Self::zero(rows.stride()), vec![0; terms.len()], Vec::new());
        for &row in members {
            let mut first = 0;
            psi.clear();
            for (term, slot) in terms.iter().zip(&mut slots) {
                if term.smoother.members.get(*slot) == Some(&row) {
                    let w;
                    (first, w) = term
                        .smoother
                        .influence(*slot, rows.visits[row as usize].arm);
                    psi.resize(w.len(), 0.0);
                    add_scaled(&mut psi, term.residuals[*slot], w);
                    *slot += 1;
                }
            }
            covariance.add(1.0, first, &psi);
        }
        covariance
    }

    /// Adds `factor·v·vᵀ`, where `v` starts at the coefficient `first`.
    pub(super) fn add(&mut self, factor: f64, first: usize, v: &[f64]) {
        for (j, v_j) in (first..).zip(v) {
            add_scaled(&mut self.cells[j * self.size + first..], factor * v_j, v);
        }
    }

    /// The variance of `x·(β_a − β_b)`.
    pub(super) fn of_difference(&self, x: &[f64], [a, b]: [usize; 2]) -> f64 {
        let between = |a: usize, b: usize| -> f64 {
            let rows = self.cells[a * x.len() * self.size..].chunks_exact(self.size);
            rows.zip(x)
                .map(|(row, x_j)| x_j * dot(x, &row[b * x.len()..]))
                .sum()
        };
        between(a, a) + between(b, b) - 2.0 * between(a, b)
    }
}
