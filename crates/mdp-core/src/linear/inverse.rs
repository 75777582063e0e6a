//! The inverse of a chain whose rows change one at a time, in product form.
//!
//! Replacing one row moves every solution along one column of the inverse (Sherman and Morrison).
//! That step subtracts, so a solution is only a guess that iterative refinement has to confirm.

use super::Factors;
use crate::model::Rows;
use crate::real::Real;

/// A factorisation that takes more operations than this for each edge loses to iteration.
const OPERATIONS_PER_EDGE: f64 = 3000.0;

pub(crate) struct Inverse {
    factors: Factors<f64>,
    updates: Vec<Update>,
}

/// A state's new equation.
struct Update {
    state: usize,
    next: Vec<u32>,
    weight: Vec<f64>,
    leak: f64,
    /// The column of the new inverse at `state`.
    column: Vec<f64>,
}

impl Update {
    /// The equation's left-hand side.
    fn applied(&self, x: &[f64]) -> f64 {
        self.leak * x[self.state] - f64::drift(&self.next, &self.weight, x, x[self.state])
    }
}

impl Inverse {
    /// Returns `None` if the chain fills in too much.
    pub fn new(chain: &Rows, leak: &[f64]) -> Option<Self> {
        let mut factors = Factors::default();
        let operations = OPERATIONS_PER_EDGE * chain.next.len() as f64;
        let is_factorised = factors.factorise_if_cheap(chain, leak)
            || factors.factorise_with_low_fill(chain, leak, operations);
        is_factorised.then(|| Self {
            factors,
            updates: Vec::new(),
        })
    }

    /// How many more rows can change before a new factorisation is the cheaper way.
    pub fn room(&self) -> usize {
        let most = 16 + 2 * self.factors.entries() / self.factors.states();
        most.saturating_sub(self.updates.len())
    }

    /// Gives `state` new edges and a new leak.
    pub fn replace(&mut self, state: usize, (next, weight): (&[u32], &[f64]), leak: f64) {
        let mut unit = vec![0.0; self.factors.states()];
        unit[state] = 1.0;
        let mut update = Update {
            state,
            next: next.to_vec(),
            weight: weight.to_vec(),
            leak,
            column: self.solve(&unit),
        };
        let pivot = update.applied(&update.column);
        update.column.iter_mut().for_each(|x| *x /= pivot);
        self.updates.push(update);
    }

    /// The expected sum of `b` before the chain leaks.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        self.factors.solve(&mut x);
        for update in &self.updates {
            let residual = b[update.state] - update.applied(&x);
            for (x, entry) in x.iter_mut().zip(&update.column) {
                *x += residual * entry;
            }
        }
        x
    }
}
