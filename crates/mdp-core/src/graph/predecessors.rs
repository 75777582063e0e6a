//! Edges read backwards, and the searches that follow them.

use std::collections::VecDeque;

use super::NONE;
use crate::model::Rows;

/// For each state, the choices of other states that may lead to it.
pub(crate) struct Predecessors<'a> {
    rows: &'a Rows,
    first: Vec<u32>,
    /// A state, and one of its choices.
    sources: Vec<(u32, u32)>,
}

impl<'a> Predecessors<'a> {
    /// Reverses the edges of the choices that are `allowed`.
    pub fn new(rows: &'a Rows, allowed: impl Fn(usize) -> bool) -> Self {
        let count = rows.states();
        let mut first = vec![0; count + 2];
        for_each_edge(rows, &allowed, |_, _, next| first[next + 2] += 1);
        for state in 2..count + 2 {
            first[state] += first[state - 1];
        }
        let mut sources = vec![(0, 0); first[count + 1] as usize];
        for_each_edge(rows, &allowed, |state, choice, next| {
            sources[first[next + 1] as usize] = (state as u32, choice as u32);
            first[next + 1] += 1;
        });
        Self {
            rows,
            first,
            sources,
        }
    }

    /// The states and choices that may lead to `state`.
    pub fn of(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let sources = &self.sources[self.first[state] as usize..self.first[state + 1] as usize];
        sources
            .iter()
            .map(|&(state, choice)| (state as usize, choice as usize))
    }

    /// For each state, whether it is a target or may lead to one.
    pub fn reaching(&self, is_target: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reaches: Vec<bool> = (0..self.rows.states()).map(is_target).collect();
        let mut stack: Vec<usize> = (0..reaches.len()).filter(|&state| reaches[state]).collect();
        while let Some(state) = stack.pop() {
            for (source, _) in self.of(state) {
                if !std::mem::replace(&mut reaches[source], true) {
                    stack.push(source);
                }
            }
        }
        reaches
    }
}

/// Gives each state without a choice in `policy` an `allowed` one that leads towards the states that
/// have one: an attractor strategy. Of the choices that may come a step closer, it takes the likeliest to.
pub(crate) fn attract(rows: &Rows, allowed: impl Fn(usize) -> bool, policy: &mut [u32]) {
    if !policy.contains(&NONE) {
        return;
    }
    let mut is_open = vec![false; rows.choice_count()];
    for state in (0..policy.len()).filter(|&state| policy[state] == NONE) {
        rows.choices(state)
            .for_each(|choice| is_open[choice] = allowed(choice));
    }
    let predecessors = Predecessors::new(rows, |choice| is_open[choice]);
    let at_first = |&choice: &u32| if choice == NONE { NONE } else { 0 };
    let mut distance: Vec<u32> = policy.iter().map(at_first).collect();
    let mut queue: VecDeque<usize> = (0..policy.len())
        .filter(|&state| distance[state] == 0)
        .collect();
    while let Some(state) = queue.pop_front() {
        for (source, choice) in predecessors.of(state) {
            if distance[source] == NONE {
                (distance[source], policy[source]) = (distance[state] + 1, choice as u32);
                queue.push_back(source);
            }
        }
    }
    for state in (0..policy.len()).filter(|&state| (1..NONE).contains(&distance[state])) {
        let is_closer = |next: usize| distance.get(next).is_some_and(|&d| d < distance[state]);
        let closer = |choice: usize| -> f64 {
            let edges = rows.edges(choice);
            edges
                .map(|(next, weight)| f64::from(is_closer(next)) * weight)
                .sum()
        };
        let mut most = closer(policy[state] as usize);
        for choice in rows.choices(state).filter(|&choice| is_open[choice]) {
            let chance = closer(choice);
            if chance > most {
                (policy[state], most) = (choice as u32, chance);
            }
        }
    }
}

fn for_each_edge(
    rows: &Rows,
    allowed: &impl Fn(usize) -> bool,
    mut visit: impl FnMut(usize, usize, usize),
) {
    for state in 0..rows.states() {
        for choice in rows.choices(state).filter(|&choice| allowed(choice)) {
            for (next, _) in rows.edges(choice) {
                if next < rows.states() && next != state {
                    visit(state, choice, next);
                }
            }
        }
    }
}
