//! The values of one policy.
//!
//! A chain that mixes fast is solved by iteration. Any other is split into its own strongly
//! connected blocks, which also finds the values that are exactly 0, and each block is eliminated.

use std::cell::OnceCell;

use super::{Failure, Iterate, Problem};
use crate::graph::Components;
use crate::linear::{Factors, Method, Patience, SMALL};
use crate::model::Rows;
use crate::real::Real;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Accuracy {
    /// The residual has fallen by this factor, which is enough to improve the policy.
    Rough(f64),
    /// No node's gain is significant.
    Full,
}

/// Some nodes under one policy. An edge to any other node counts as a leak.
pub(super) struct Block<T> {
    pub chain: Rows,
    pub leak: Vec<T>,
    /// The reward, plus the worth of the other nodes.
    b: Vec<T>,
}

impl<T: Real> Problem<'_, T> {
    /// Sets the values to those of the policy, and returns the accuracy that was reached.
    pub fn evaluate(
        &self,
        iterate: &mut Iterate<T>,
        accuracy: Accuracy,
    ) -> Result<Accuracy, Failure> {
        if self.system.nodes() > SMALL && !iterate.mixes_slowly {
            let nodes: Vec<u32> = (0..self.system.nodes() as u32).collect();
            let (policy, whole) = (iterate.policy.clone(), OnceCell::new());
            let block = || whole.get_or_init(|| self.whole(&policy));
            if let Some(reached) = self.refine(iterate, &nodes, block, accuracy, Patience::Short)? {
                return Ok(reached);
            }
            iterate.mixes_slowly = true;
        }
        self.progress.tick("solving")?;
        self.evaluate_blocks(iterate)?;
        let is_finite = |value: &T| T::BITS > 53 || value.to_f64().is_finite();
        if iterate.values.iter().all(is_finite) {
            Ok(Accuracy::Full)
        } else {
            Err(Failure::Imprecise)
        }
    }

    fn whole(&self, policy: &[u32]) -> Block<T> {
        let leak = policy
            .iter()
            .map(|&choice| T::of(self.system.rates[choice as usize].leak));
        Block {
            chain: self.system.rows.chain(policy),
            leak: leak.collect(),
            b: Vec::new(),
        }
    }

    fn evaluate_blocks(&self, iterate: &mut Iterate<T>) -> Result<(), Failure> {
        let rows = &self.system.rows;
        let blocks = Components::new(rows.states(), |node| {
            rows.row(iterate.policy[node] as usize).0
        });
        let mut block = Block {
            chain: Rows::with_capacity(0, 0, 0),
            leak: Vec::new(),
            b: Vec::new(),
        };
        let mut factors = Factors::new();
        for (number, nodes) in blocks.iter().enumerate() {
            if let &[node] = nodes {
                let choice = iterate.policy[node as usize] as usize;
                let (b, leak) = self.ways_out(choice, &iterate.values, |_, _| false);
                iterate.values[node as usize] = b / leak;
                continue;
            }
            self.gather(&mut block, nodes, blocks.member_index(number), iterate);
            if block.leak.iter().all(|&leak| leak == T::ZERO) {
                return Err(Failure::Closed(nodes.to_vec()));
            }
            self.solve_block(iterate, nodes, &mut block, &mut factors)?;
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
            let keep = |next, weight| {
                index(next)
                    .map(|next| block.chain.push_edge(next, weight))
                    .is_some()
            };
            let (b, leak) = self.ways_out(
                iterate.policy[node as usize] as usize,
                &iterate.values,
                keep,
            );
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
        factors: &mut Factors<T>,
    ) -> Result<(), Failure> {
        if block.b.iter().any(|&b| b != T::ZERO) {
            let refine = |patience| {
                let reached = self.refine(iterate, nodes, || block, Accuracy::Full, patience)?;
                Ok(reached.is_some())
            };
            match factors.factorise_or(&block.chain, &block.leak, refine)? {
                Method::Elimination => {}
                Method::Iteration => return Ok(()),
                Method::Neither => return Err(Failure::Intractable),
            }
            factors.solve(&mut block.b);
        }
        nodes
            .iter()
            .zip(&block.b)
            .for_each(|(&node, &value)| iterate.values[node as usize] = value);
        Ok(())
    }
}
