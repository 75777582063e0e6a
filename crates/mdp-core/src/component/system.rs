//! A component as equations in rates: `(leak + Σ w)·V(s) = b + Σ w·V(t)`.
//!
//! Here `w = γ·p` runs over the other nodes of the component, `leak` is the chance of leaving it or
//! of being discounted away, and `b` is the reward plus the worth of what lies outside. Self-loops
//! drop out, so a row's sum is never subtracted from 1.

use super::Strategy;
use crate::graph::{NONE, Predecessors, Shape};
use crate::model::Rows;
use crate::values::{StateValue, TIE_STEPS, ValueTable, rounding};

#[derive(Debug, Clone)]
pub(crate) struct System {
    /// The edges between different nodes.
    pub rows: Rows,
    /// The edges to live states outside, by their numbers in the model.
    pub(super) exits: Rows,
    /// By choice.
    pub rates: Vec<Rates>,
    /// Whether every policy is known to leak in the end.
    pub always_ends: bool,
    pub shape: Shape,
    /// The strategy to begin with, in place of the one that suits the system.
    pub forced: Option<Strategy>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rates {
    pub leak: f64,
    /// `leak + Σ w`.
    pub total: f64,
    /// The model's choice, or [`NONE`] for staying in a free end component forever.
    pub origin: u32,
    /// The number of the model's transitions, each of which adds a rounding error.
    pub terms: u32,
}

impl Rates {
    /// See [`rounding`].
    pub fn rounding(&self) -> f64 {
        rounding(self.terms)
    }
}

impl System {
    pub fn with_capacity(nodes: usize, choices: usize, edges: usize) -> Self {
        Self {
            rows: Rows::with_capacity(nodes, choices, edges),
            exits: Rows::with_capacity(0, choices, 0),
            rates: Vec::with_capacity(choices),
            always_ends: true,
            shape: Shape::Compact,
            forced: None,
        }
    }

    /// Adds one of the model's choices to the node being built.
    #[inline]
    pub fn push_choice(
        &mut self,
        model: &Rows,
        choice: usize,
        gamma: f64,
        node_of: impl Fn(usize) -> Option<usize>,
    ) {
        let here = self.rows.states();
        let (mut leak, mut moves) = (1.0 - gamma, 0.0);
        for (next, chance) in model.edges(choice) {
            let weight = gamma * chance;
            match node_of(next) {
                Some(node) if node == here || weight == 0.0 => {}
                Some(node) => {
                    self.rows.push_edge(node, weight);
                    moves += weight;
                }
                None => {
                    leak += weight;
                    if next < model.states() {
                        self.exits.push_edge(next, weight);
                    }
                }
            }
        }
        let terms = model.edge_range(choice).len() as u32;
        self.end_choice(Rates {
            leak,
            total: leak + moves,
            origin: choice as u32,
            terms,
        });
    }

    /// Adds the choice of staying forever, for 0, to the node being built.
    pub fn push_stop(&mut self) {
        self.end_choice(Rates {
            leak: 1.0,
            total: 1.0,
            origin: NONE,
            terms: 0,
        });
    }

    fn end_choice(&mut self, rates: Rates) {
        self.always_ends &= rates.leak > 0.0;
        self.rows.end_choice();
        self.exits.end_choice();
        self.rates.push(rates);
    }

    /// The value at the end of each edge that leads to a live state outside.
    pub fn outside(&self, table: &ValueTable) -> impl Iterator<Item = StateValue> {
        self.exits.next.iter().map(|&next| table.get(next as usize))
    }

    /// The leak of each node's choice.
    pub fn leaks(&self, policy: &[u32]) -> Vec<f64> {
        let leak = |&choice: &u32| self.rates[choice as usize].leak;
        policy.iter().map(leak).collect()
    }

    /// Whether a policy is sure to leak in the end.
    pub fn is_proper(&self, policy: &[u32]) -> bool {
        self.always_ends || {
            let (chain, leaks) = (self.rows.chain(policy), self.leaks(policy));
            let ends = Predecessors::new(&chain, |_| true).reaching(|node| leaks[node] > 0.0);
            !ends.contains(&false)
        }
    }

    /// What one step of a choice counts for. A run of self-loops counts as [`TIE_STEPS`] at most,
    /// and the choice's own tolerance shrinks to match.
    pub fn step(&self, choice: usize) -> f64 {
        (TIE_STEPS * self.rates[choice].total).min(1.0)
    }

    /// The number of layers, or 0 if the nodes are not in layers.
    pub fn depth(&self) -> usize {
        match self.shape {
            Shape::Layered(depth) => depth,
            _ => 0,
        }
    }

    pub fn has_choices(&self) -> bool {
        self.rates.len() > self.nodes()
    }

    pub fn nodes(&self) -> usize {
        self.rows.states()
    }

    /// The system with only the choices that are `kept`, which are in order. It has no exits.
    pub fn restricted(&self, kept: &[u32]) -> Self {
        Self {
            rows: self.rows.restricted(kept),
            exits: Rows::default(),
            rates: kept.iter().map(|&it| self.rates[it as usize]).collect(),
            ..*self
        }
    }
}
