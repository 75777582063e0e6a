//! The linear equations of a Markov chain, `(leak + Σ w)·x(s) = b(s) + Σ w·x(t)`.
//!
//! A chain is a [`Rows`] with one choice for each state and no self-loops. The
//! chance of leaving a state is always a sum of exits, and never `1 − p`.

mod aggregation;
mod elimination;
mod inverse;
mod iteration;
mod krylov;
mod ordering;

use crate::Stopped;
use crate::model::Rows;
use crate::real::Real;
pub(crate) use aggregation::Aggregates;
pub(crate) use elimination::{Factors, SMALL};
pub(crate) use inverse::Inverse;
pub(crate) use iteration::Operator;
pub(crate) use krylov::Patience;

/// The most that an elimination may take, as a last resort. That is about a minute.
const MAX_OPERATIONS: f64 = 2e10;

/// How a chain was solved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SolvedBy {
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
    ) -> Result<SolvedBy, Stopped> {
        Ok(if self.factorise_if_cheap(chain, leak) {
            SolvedBy::Elimination
        } else if iterate(Patience::Short)? {
            SolvedBy::Iteration
        } else if self.factorise_with_low_fill(chain, leak, MAX_OPERATIONS) {
            SolvedBy::Elimination
        } else if iterate(Patience::Long)? {
            SolvedBy::Iteration
        } else {
            SolvedBy::Neither
        })
    }

    fn factorise_with_low_fill(&mut self, chain: &Rows, leak: &[T], operations: f64) -> bool {
        let order = ordering::low_fill_order(chain, T::BITS, operations);
        order
            .map(|order| self.factorise(chain, leak, order.into_iter()))
            .is_some()
    }
}
