//! Sparse Gaussian elimination without subtraction (Grassmann, Taksar and Heyman, 1985).
//!
//! Eliminating a state hands its edges and its leak to the states that lead to it. Each pivot is
//! then the sum of what is left of its row, so nothing cancels however slowly the chain ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::model::Rows;
use crate::real::Real;

/// Up to this many states, elimination is faster than iteration however dense they are.
pub(crate) const SMALL: usize = 48;

/// Rows of sparse entries, each a step of the elimination and a weight.
#[derive(Default)]
struct Triangle<T> {
    first: Vec<usize>,
    entries: Vec<(u32, T)>,
}

impl<T: Real> Triangle<T> {
    fn clear(&mut self) {
        self.first.clear();
        self.first.push(0);
        self.entries.clear();
    }

    fn end_row(&mut self) {
        self.first.push(self.entries.len());
    }

    fn row(&self, step: usize) -> &[(u32, T)] {
        &self.entries[self.first[step]..self.first[step + 1]]
    }

    fn dot(&self, step: usize, x: &[T]) -> T {
        let add = |sum, &(other, weight): &(u32, T)| sum + weight * x[other as usize];
        self.row(step).iter().fold(T::ZERO, add)
    }

    fn spread(&self, step: usize, amount: T, x: &mut [T]) {
        self.row(step)
            .iter()
            .for_each(|&(other, weight)| x[other as usize] += weight * amount);
    }
}

/// One row while its earlier steps are being eliminated.
#[derive(Default)]
struct Scratch<T> {
    weight: Vec<T>,
    present: Vec<bool>,
    earlier: BinaryHeap<Reverse<u32>>,
    later: Vec<u32>,
}

impl<T: Real> Scratch<T> {
    #[inline]
    fn add(&mut self, row: u32, step: u32, weight: T) {
        let i = step as usize;
        if self.present[i] {
            self.weight[i] += weight;
        } else if step != row {
            (self.present[i], self.weight[i]) = (true, weight);
            if step < row {
                self.earlier.push(Reverse(step))
            } else {
                self.later.push(step)
            }
        }
    }

    fn take(&mut self, step: u32) -> T {
        self.present[step as usize] = false;
        self.weight[step as usize]
    }
}

/// A factorised chain. It keeps its buffers, so one value serves many small chains.
#[derive(Default)]
pub(crate) struct Factors<T> {
    order: Vec<u32>,
    step_of: Vec<u32>,
    /// The weight with which each row met each earlier step.
    lower: Triangle<T>,
    /// Each row's chance of moving on to each later step.
    upper: Triangle<T>,
    /// Each row's chance of leaving before it moves on.
    leak: Vec<T>,
    inverse_pivot: Vec<T>,
    scratch: Scratch<T>,
}

impl<T: Real> Factors<T> {
    pub(super) fn states(&self) -> usize {
        self.order.len()
    }

    /// The number of weights that a solve reads.
    pub(super) fn entries(&self) -> usize {
        self.lower.entries.len() + self.upper.entries.len()
    }

    /// Eliminates the states in `order`.
    ///
    /// Every state must be able to reach a leak. In `f64` a pivot may still underflow, and the
    /// solution is then not finite.
    pub(super) fn factorise(&mut self, chain: &Rows, leak: &[T], order: impl Iterator<Item = u32>) {
        self.eliminate(chain, leak, order, usize::MAX);
    }

    /// Eliminates the states as they are numbered, which suits small and chain-like graphs.
    /// Returns `false` as soon as that proves costly.
    pub(super) fn factorise_if_cheap(&mut self, chain: &Rows, leak: &[T]) -> bool {
        let budget = SMALL.pow(3) + 16 * chain.next.len();
        self.eliminate(chain, leak, 0..leak.len() as u32, budget)
    }

    fn eliminate(
        &mut self,
        chain: &Rows,
        leak: &[T],
        order: impl Iterator<Item = u32>,
        budget: usize,
    ) -> bool {
        self.reset(order);
        let mut work = 0;
        for row in 0..self.order.len() as u32 {
            let state = self.order[row as usize] as usize;
            let mut leak = leak[state];
            for (next, weight) in chain.edges(state) {
                self.scratch.add(row, self.step_of[next], T::of(weight));
            }
            while let Some(Reverse(step)) = self.scratch.earlier.pop() {
                let weight = self.scratch.take(step);
                self.lower.entries.push((step, weight));
                leak += weight * self.leak[step as usize];
                let onward = self.upper.row(step as usize);
                onward
                    .iter()
                    .for_each(|&(next, chance)| self.scratch.add(row, next, weight * chance));
                work += 1 + onward.len();
            }
            self.finish_row(leak);
            if work > budget {
                return false;
            }
        }
        true
    }

    fn reset(&mut self, order: impl Iterator<Item = u32>) {
        self.order.clear();
        self.order.extend(order);
        let count = self.order.len();
        self.step_of.resize(count, 0);
        for (step, &state) in self.order.iter().enumerate() {
            self.step_of[state as usize] = step as u32;
        }
        self.lower.clear();
        self.upper.clear();
        self.leak.clear();
        self.inverse_pivot.clear();
        self.scratch.weight.resize(count, T::ZERO);
        self.scratch.present.resize(count, false);
    }

    fn finish_row(&mut self, leak: T) {
        let scratch = &mut self.scratch;
        let pivot = scratch
            .later
            .iter()
            .fold(leak, |sum, &step| sum + scratch.weight[step as usize]);
        let inverse = T::of(1.0) / pivot;
        while let Some(step) = scratch.later.pop() {
            self.upper
                .entries
                .push((step, scratch.take(step) * inverse));
        }
        self.lower.end_row();
        self.upper.end_row();
        self.leak.push(leak * inverse);
        self.inverse_pivot.push(inverse);
    }

    /// Replaces `b` by the solution `x`: the expected sum of `b` before the chain leaks.
    pub fn solve(&self, b: &mut [T]) {
        let x = &mut vec![T::ZERO; b.len()][..];
        for (step, &state) in self.order.iter().enumerate() {
            x[step] = (b[state as usize] + self.lower.dot(step, x)) * self.inverse_pivot[step];
        }
        for (step, &state) in self.order.iter().enumerate().rev() {
            let onward = self.upper.dot(step, x);
            x[step] += onward;
            b[state as usize] = x[step];
        }
    }

    /// Replaces the flow into each state by the expected time spent there before the chain leaks.
    pub fn solve_transposed(&self, inflow: &mut [T]) {
        let by_step = self.order.iter().map(|&state| inflow[state as usize]);
        let x = &mut by_step.collect::<Vec<T>>()[..];
        for step in 0..self.order.len() {
            self.upper.spread(step, x[step], x);
        }
        for (step, &state) in self.order.iter().enumerate().rev() {
            let time = x[step] * self.inverse_pivot[step];
            self.lower.spread(step, time, x);
            inflow[state as usize] = time;
        }
    }
}
