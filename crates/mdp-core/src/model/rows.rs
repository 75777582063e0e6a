//! Transitions as compressed rows, without names.

use std::ops::Range;

/// A state has choices, and a choice has weighted edges to next states.
///
/// A next state numbered [`Rows::states`] or higher ends the process, and comes last in its choice.
#[derive(Debug, Clone)]
pub(crate) struct Rows {
    first_choice: Vec<u32>,
    first_edge: Vec<u32>,
    pub next: Vec<u32>,
    pub weight: Vec<f64>,
}

impl Default for Rows {
    fn default() -> Self {
        Self::with_capacity(0, 0, 0)
    }
}

impl Rows {
    pub fn with_capacity(states: usize, choices: usize, edges: usize) -> Self {
        let offsets = |count: usize| {
            let mut offsets = Vec::with_capacity(count + 1);
            offsets.push(0);
            offsets
        };
        Self {
            first_choice: offsets(states),
            first_edge: offsets(choices),
            next: Vec::with_capacity(edges),
            weight: Vec::with_capacity(edges),
        }
    }

    pub fn clear(&mut self) {
        self.first_choice.truncate(1);
        self.first_edge.truncate(1);
        self.next.clear();
        self.weight.clear();
    }

    #[inline]
    pub fn push_edge(&mut self, next: usize, weight: f64) {
        self.next.push(next as u32);
        self.weight.push(weight);
    }

    /// Makes a choice of the edges pushed since the last one.
    #[inline]
    pub fn end_choice(&mut self) {
        self.first_edge.push(self.next.len() as u32);
    }

    /// Adds a choice with these next states and weights.
    #[inline]
    pub fn push_row(&mut self, (next, weight): (&[u32], &[f64])) {
        self.next.extend_from_slice(next);
        self.weight.extend_from_slice(weight);
        self.end_choice();
    }

    /// Adds a state with one choice, whose `edges` are summed by next state. It empties the list.
    pub fn push_merged_state(&mut self, edges: &mut Vec<(usize, f64)>) {
        edges.sort_by_key(|&(next, _)| next);
        for same in edges.chunk_by(|a, b| a.0 == b.0) {
            let weight = same.iter().map(|&(_, weight)| weight).sum();
            if weight > 0.0 {
                self.push_edge(same[0].0, weight);
            }
        }
        edges.clear();
        self.end_choice();
        self.end_state();
    }

    /// Makes a state of the choices ended since the last one.
    #[inline]
    pub fn end_state(&mut self) {
        self.first_choice.push(self.choice_count() as u32);
    }

    #[inline]
    pub fn states(&self) -> usize {
        self.first_choice.len() - 1
    }

    #[inline]
    pub fn choice_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    #[inline]
    pub fn choices(&self, state: usize) -> Range<usize> {
        self.first_choice[state] as usize..self.first_choice[state + 1] as usize
    }

    /// The state that has a choice.
    pub fn state_of(&self, choice: usize) -> usize {
        self.first_choice
            .partition_point(|&first| first as usize <= choice)
            - 1
    }

    #[inline]
    pub fn edge_range(&self, choice: usize) -> Range<usize> {
        self.first_edge[choice] as usize..self.first_edge[choice + 1] as usize
    }

    /// The next states of all of a state's choices.
    #[inline]
    pub fn successors(&self, state: usize) -> &[u32] {
        let choices = self.choices(state);
        &self.next[self.first_edge[choices.start] as usize..self.first_edge[choices.end] as usize]
    }

    /// How many of `parts` equal parts of the edges are worth handing to another thread.
    pub fn worth_a_task(&self, parts: usize) -> usize {
        const EDGES_PER_TASK: usize = 25_000;
        (EDGES_PER_TASK * parts / self.next.len().max(1)).max(1)
    }

    /// The numbers of choices and of edges that some states have.
    pub fn size_of(&self, states: &[u32]) -> (usize, usize) {
        states.iter().fold((0, 0), |(choices, edges), &state| {
            let state = state as usize;
            (
                choices + self.choices(state).len(),
                edges + self.successors(state).len(),
            )
        })
    }

    /// The same states with only the choices that are `kept`, which are in order.
    pub fn restricted(&self, kept: &[u32]) -> Self {
        let mut rows = self.chain(kept);
        let mut before = 0;
        let renumber = |first: &u32| {
            before += kept[before..].iter().take_while(|&it| it < first).count();
            before as u32
        };
        rows.first_choice = self.first_choice.iter().map(renumber).collect();
        rows
    }

    /// The same states, each with only its choice in `policy`.
    pub fn chain(&self, policy: &[u32]) -> Self {
        let edges = policy
            .iter()
            .map(|&choice| self.edge_range(choice as usize).len())
            .sum();
        let mut chain = Self::with_capacity(policy.len(), policy.len(), edges);
        for &choice in policy {
            chain.push_row(self.row(choice as usize));
            chain.end_state();
        }
        chain
    }

    /// A choice's next states, and their weights.
    #[inline]
    pub fn row(&self, choice: usize) -> (&[u32], &[f64]) {
        let range = self.edge_range(choice);
        (&self.next[range.clone()], &self.weight[range])
    }

    #[inline]
    pub fn edges(&self, choice: usize) -> impl DoubleEndedIterator<Item = (usize, f64)> + Clone {
        let (next, weight) = self.row(choice);
        next.iter().zip(weight).map(|(&t, &w)| (t as usize, w))
    }
}
