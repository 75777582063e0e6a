//! The values of one policy.
//!
//! A chain that is many steps across takes Gauss-Seidel passes, and one that mixes fast takes
//! BiCGSTAB. Any other is split into its own strongly connected blocks, which also finds the values
//! that are exactly 0, and each block is eliminated.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::refine::Corrector;
use super::{Accuracy, Failure, Iterate, Method, Problem};
use crate::graph::Components;
use crate::linear::{Factors, Operator, Patience, SolvedBy};
use crate::model::Rows;
use crate::real::Real;

/// Some nodes under one policy. An edge to any other node counts as a leak.
#[derive(Default)]
struct Block<T> {
    chain: Rows,
    leak: Vec<T>,
    /// The reward, plus the worth of the other nodes.
    b: Vec<T>,
    factors: Factors<T>,
}

impl<T: Real> Problem<'_, T> {
    /// Sets the values to those of the policy, and returns the accuracy that was reached.
    pub fn evaluate(
        &self,
        iterate: &mut Iterate<T>,
        accuracy: Accuracy,
    ) -> Result<Accuracy, Failure> {
        let nodes: Vec<u32> = (0..self.system.nodes() as u32).collect();
        if let Some(inverse) = self.inverse {
            let corrector = Corrector::Direct(inverse);
            if let Some(reached) = self.refine(iterate, &nodes, corrector, Accuracy::Full)? {
                return Ok(reached);
            }
            iterate.values.fill(T::ZERO);
        }
        if iterate.method == Method::GaussSeidel {
            if self.settle(iterate, false)? {
                return Ok(Accuracy::Full);
            }
            iterate.method = Method::Krylov;
        }
        if iterate.method == Method::Krylov {
            // Values that were guessed right need no operator.
            let (system, policy) = (self.system, iterate.policy.clone());
            let chain = LazyCell::new(|| match system.has_choices() {
                true => Cow::Owned(system.rows.chain(&policy)),
                false => Cow::Borrowed(&system.rows),
            });
            let build = || Operator::new(&chain, system.leaks(&policy), Patience::Short);
            let corrector = Corrector::Whole(&LazyCell::new(build));
            if let Some(reached) = self.refine(iterate, &nodes, corrector, accuracy)? {
                return Ok(reached);
            }
            iterate.method = Method::Blocks;
        }
        self.progress.tick("solving")?;
        self.evaluate_blocks(iterate)?;
        if iterate.values.iter().all(|value| value.is_finite()) {
            Ok(Accuracy::Full)
        } else {
            Err(Failure::Imprecise)
        }
    }

    fn evaluate_blocks(&self, iterate: &mut Iterate<T>) -> Result<(), Failure> {
        let rows = &self.system.rows;
        let blocks = Components::new(rows.states(), |node| {
            rows.row(iterate.policy[node] as usize).0
        });
        let mut block = Block::default();
        for (number, nodes) in blocks.iter().enumerate() {
            if let &[node] = nodes {
                let choice = iterate.policy[node as usize] as usize;
                let (b, leak) = self.ways_out(choice, &iterate.values, |_, _| false);
                iterate.values[node as usize] = b / leak;
                continue;
            }
            self.gather(&mut block, nodes, blocks.member_index(number), iterate);
            if block.leak.iter().all(|&leak| leak == T::ZERO) {
                let cycle = nodes.iter().map(|&node| iterate.policy[node as usize]);
                return Err(Failure::Closed(cycle.collect()));
            }
            self.solve_block(iterate, nodes, &mut block)?;
        }
        Ok(())
    }

    /// A choice's `b` and leak, when each edge that `keep` does not take leads out.
    #[inline]
    fn ways_out(
        &self,
        choice: usize,
        values: &[T],
        mut keep: impl FnMut(usize, f64) -> bool,
    ) -> (T, T) {
        let (mut b, mut leak) = (self.reward[choice], T::of(self.system.rates[choice].leak));
        for (next, weight) in self.system.rows.edges(choice) {
            if !keep(next, weight) {
                b += values[next].times(weight);
                leak += T::of(weight);
            }
        }
        (b, leak)
    }

    fn gather(
        &self,
        block: &mut Block<T>,
        nodes: &[u32],
        index: impl Fn(usize) -> Option<usize>,
        iterate: &Iterate<T>,
    ) {
        block.chain.clear();
        block.leak.clear();
        block.b.clear();
        for &node in nodes {
            let mut push = |next, weight| block.chain.push_edge(next, weight);
            let keep = |next, weight| index(next).map(|next| push(next, weight)).is_some();
            let choice = iterate.policy[node as usize] as usize;
            let (b, leak) = self.ways_out(choice, &iterate.values, keep);
            block.chain.end_choice();
            block.chain.end_state();
            block.leak.push(leak);
            block.b.push(b);
        }
    }

    fn solve_block(
        &self,
        iterate: &mut Iterate<T>,
        nodes: &[u32],
        block: &mut Block<T>,
    ) -> Result<(), Failure> {
        if block.b.iter().any(|&b| b != T::ZERO) {
            let iterate = |patience| {
                let leak = block.leak.iter().map(|leak| leak.to_f64()).collect();
                let corrector = Corrector::Block(&Operator::new(&block.chain, leak, patience));
                Ok((self.refine(iterate, nodes, corrector, Accuracy::Full)?).is_some())
            };
            match (block.factors).factorise_or(&block.chain, &block.leak, iterate)? {
                SolvedBy::Elimination => {}
                SolvedBy::Iteration => return Ok(()),
                SolvedBy::Neither => return Err(Failure::Intractable),
            }
            block.factors.solve(&mut block.b);
        }
        for (&node, &value) in nodes.iter().zip(&block.b) {
            iterate.values[node as usize] = value;
        }
        Ok(())
    }
}
