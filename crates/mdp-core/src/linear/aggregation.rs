//! The aggregates of a nearly completely decomposable chain: groups of states that mix fast, with
//! rare moves between them. Most chains are one aggregate.

use super::Factors;
use super::krylov::{Patience, dot};
use crate::model::Rows;
use crate::real::in_lanes;

/// An edge joins its states if it has at least this share of the largest weight in its row. Iteration
/// converges along such edges without help.
const STRONG: f64 = 0.02;

/// Where the mean leak is at least this, no mode is slow enough to be worth a search for groups.
const LEAKY: f64 = 0.015;

pub(crate) struct Aggregates {
    of_state: Vec<u32>,
    /// `1 / (leak + Σ w)`, by state.
    pub(super) scale: Vec<f64>,
    /// The sum over the states of their chance of leaking at each move.
    pub leak: f64,
    /// The edges from one aggregate to another.
    pub(super) links: Vec<Link>,
    /// The chain whose equations are the sums of those in each aggregate.
    coarse: Factors<f64>,
    /// The most moves that a stay in that chain is expected to take. It is infinite if one never ends.
    pub longest_stay: f64,
}

pub(super) struct Link {
    pub state: usize,
    /// The aggregate that it leads to.
    pub to: usize,
    /// Its share of the state's moves.
    pub weight: f64,
}

impl Aggregates {
    pub fn new(chain: &Rows, leak: &[f64], patience: Patience) -> Self {
        let total = |(i, leak): (usize, &f64)| leak + chain.row(i).1.iter().sum::<f64>();
        let scale = Vec::from_iter(leak.iter().enumerate().map(total).map(f64::recip));
        let (states, leak_by_move) = (chain.states(), dot(leak, &scale));
        let is_leaky = leak_by_move >= LEAKY * states as f64;
        // The coarse chain may be dense, and eliminating it should cost less than the iteration.
        let affordable = match patience {
            Patience::Short => (100.0 * chain.next.len() as f64).cbrt() as usize,
            Patience::Long => 1000,
        };
        let groups = (!is_leaky).then(|| connected_by_strong_edges(chain));
        let (of_state, count) = groups
            .filter(|&(_, count)| count <= affordable)
            .unwrap_or_else(|| (vec![0; states], 1));

        let (mut links, mut coarse_leak) = (Vec::new(), vec![0.0; count]);
        let mut edges = vec![Vec::new(); count];
        for (state, &own) in of_state.iter().enumerate() {
            coarse_leak[own as usize] += leak[state] * scale[state];
            for (next, weight) in chain.edges(state).take_while(|_| count > 1) {
                if of_state[next] != own {
                    let (to, weight) = (of_state[next] as usize, weight * scale[state]);
                    links.push(Link { state, to, weight });
                    edges[own as usize].push((to, weight));
                }
            }
        }
        let mut rows = Rows::with_capacity(count, count, 0);
        edges.iter_mut().for_each(|row| rows.push_merged_state(row));
        let mut coarse = Factors::default();
        coarse.factorise(&rows, &coarse_leak, 0..count as u32);
        let mut aggregates = Self {
            of_state,
            scale,
            leak: leak_by_move,
            links,
            coarse,
            longest_stay: f64::INFINITY,
        };
        let stays = aggregates.lift(&vec![1.0; states]);
        if stays.iter().all(|stay| stay.is_finite()) {
            aggregates.longest_stay = stays.into_iter().fold(0.0, f64::max);
        }
        aggregates
    }

    pub fn count(&self) -> usize {
        self.coarse.states()
    }

    #[inline]
    pub fn of(&self, state: usize) -> usize {
        self.of_state[state] as usize
    }

    /// A list by state, summed over each aggregate.
    pub fn sums(&self, x: &[f64]) -> Vec<f64> {
        if self.count() == 1 {
            return vec![in_lanes(x, |sum, x| sum + x)];
        }
        // Neighbours mostly share an aggregate, and one sum would wait for itself.
        let mut sums = vec![[0.0; 4]; self.count()];
        for (state, (x, &own)) in x.iter().zip(&self.of_state).enumerate() {
            sums[own as usize][state % 4] += x;
        }
        sums.iter().map(|parts| parts.iter().sum()).collect()
    }

    /// The value of each aggregate, if each state paid its entry of `x` for every move.
    pub fn lift(&self, x: &[f64]) -> Vec<f64> {
        self.values(self.sums(x))
    }

    /// The same, given the [sums](Self::sums) of `x`.
    pub fn values(&self, mut sums: Vec<f64>) -> Vec<f64> {
        self.coarse.solve(&mut sums);
        sums
    }

    /// The moves that one state of each aggregate makes, given the flow into each aggregate.
    pub fn occupancy(&self, mut inflow: Vec<f64>) -> Vec<f64> {
        self.coarse.solve_transposed(&mut inflow);
        inflow
    }

    /// Adds to each state its aggregate's amount.
    pub fn add(&self, amounts: &[f64], x: &mut [f64]) {
        for (state, x) in x.iter_mut().enumerate() {
            *x += amounts[self.of(state)];
        }
    }
}

/// Each state's group, and the number of groups, by union-find.
fn connected_by_strong_edges(chain: &Rows) -> (Vec<u32>, usize) {
    fn root(parent: &mut [u32], mut state: usize) -> usize {
        while parent[state] as usize != state {
            parent[state] = parent[parent[state] as usize];
            state = parent[state] as usize;
        }
        state
    }
    let mut parent: Vec<u32> = (0..chain.states() as u32).collect();
    for state in 0..chain.states() {
        let least = STRONG * chain.row(state).1.iter().copied().fold(0.0, f64::max);
        for (next, _) in chain.edges(state).filter(|&(_, weight)| weight >= least) {
            let (a, b) = (root(&mut parent, state), root(&mut parent, next));
            parent[a.max(b)] = a.min(b) as u32;
        }
    }
    // A parent comes before its children, so it already holds the number of its group.
    let mut count = 0;
    for state in 0..parent.len() {
        let above = parent[state] as usize;
        parent[state] = if above == state { count } else { parent[above] };
        count += u32::from(above == state);
    }
    (parent, count as usize)
}
