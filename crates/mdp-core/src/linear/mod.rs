//! The linear equations of a Markov chain, `(leak + Σ w)·x(s) = b(s) + Σ w·x(t)`.
//!
//! A chain is a [`Rows`] with one choice for each state and no self-loops. The
//! chance of leaving a state is always a sum of exits, and never `1 − p`.

mod elimination;
mod iteration;
mod krylov;
mod ordering;

use crate::Stopped;
use crate::model::Rows;
use crate::real::Real;
pub(crate) use elimination::{Factors, SMALL};
pub(crate) use iteration::approximate;
pub(crate) use krylov::{Patience, bicgstab, dot};

/// How a chain is solved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    /// It has been factorised.
    Elimination,
    /// The caller's iteration has solved it.
    Iteration,
    /// It is too large to eliminate and too slow to iterate.
    Neither,
}

impl<T: Real> Factors<T> {
    /// Tries the methods from the cheapest up. `iterate` returns whether it solved the chain.
    pub fn factorise_or(
        &mut self,
        chain: &Rows,
        leak: &[T],
        mut iterate: impl FnMut(Patience) -> Result<bool, Stopped>,
    ) -> Result<Method, Stopped> {
        Ok(if self.factorise_if_cheap(chain, leak) {
            Method::Elimination
        } else if iterate(Patience::Short)? {
            Method::Iteration
        } else if let Some(order) = ordering::low_fill_order(chain, T::BITS) {
            self.factorise(chain, leak, &order);
            Method::Elimination
        } else if iterate(Patience::Long)? {
            Method::Iteration
        } else {
            Method::Neither
        })
    }
}
