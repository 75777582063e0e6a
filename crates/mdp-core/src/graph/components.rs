//! Strongly connected components, by Tarjan's algorithm.

use std::ops::Range;

use super::NONE;
use crate::model::Rows;

/// The index of a state whose component is known.
const CLOSED: u32 = NONE - 1;

/// A graph's strongly connected components. Each comes after all those that it leads to.
#[derive(Debug, Clone)]
pub(crate) struct Components {
    /// The states, grouped by component.
    order: Vec<u32>,
    /// Each state's place in `order`.
    position: Vec<u32>,
    starts: Vec<u32>,
}

impl Components {
    /// The components of the graph of all choices.
    pub fn of(rows: &Rows) -> Self {
        Self::new(rows.states(), |state| rows.successors(state))
    }

    /// The components of a graph on `0..count`. Successors past that range are ignored.
    pub fn new<'a>(count: usize, successors: impl Fn(usize) -> &'a [u32]) -> Self {
        // Models mostly list a state before its successors. The last states, as far back as that
        // holds, are each a component.
        let leads_back = |&state: &u32| successors(state as usize).iter().any(|&next| next < state);
        let open = (0..count as u32).rfind(leads_back).map_or(0, |it| it + 1);
        let mut order = Vec::from_iter((open..count as u32).rev());
        let mut starts = Vec::from_iter(0..=order.len() as u32);
        // Each state's place in `unfinished`, which serves as its Tarjan index, or `NONE` or `CLOSED`.
        let mut index = vec![NONE; open as usize];
        // Each state of the path has its index, its low link, and the successors that are left.
        let (mut unfinished, mut path) = (Vec::new(), Vec::new());
        // Starting from the last state keeps the walks short and the result in the order of memory.
        for root in (0..open).rev() {
            let mut deeper = Some(root).filter(|_| index[root as usize] == NONE);
            loop {
                if let Some(state) = deeper {
                    let own = unfinished.len() as u32;
                    index[state as usize] = own;
                    unfinished.push(state);
                    path.push((own, own, successors(state as usize).iter()));
                }
                let Some((own, mut low, mut rest)) = path.pop() else {
                    break;
                };
                deeper = rest.by_ref().copied().find(|&next| {
                    let known = index.get(next as usize).copied().unwrap_or(CLOSED);
                    low = low.min(known);
                    known == NONE
                });
                if deeper.is_some() {
                    path.push((own, low, rest));
                } else if low == own {
                    for state in unfinished.drain(own as usize..).rev() {
                        index[state as usize] = CLOSED;
                        order.push(state);
                    }
                    starts.push(order.len() as u32);
                } else if let Some((_, above, _)) = path.last_mut() {
                    *above = low.min(*above);
                }
            }
        }
        let mut position = index;
        position.resize(count, 0);
        for (place, &state) in order.iter().enumerate() {
            position[state as usize] = place as u32;
        }
        Self {
            order,
            position,
            starts,
        }
    }

    /// Lists a component's members in a new order.
    pub(super) fn reorder(&mut self, component: usize, members: Vec<u32>) {
        for (place, state) in self.places(component).zip(members) {
            (self.order[place], self.position[state as usize]) = (state, place as u32);
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The places in `order` of one component.
    pub fn places(&self, component: usize) -> Range<usize> {
        self.starts[component] as usize..self.starts[component + 1] as usize
    }

    pub fn members(&self, component: usize) -> &[u32] {
        &self.order[self.places(component)]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> + ExactSizeIterator {
        (0..self.count()).map(|component| self.members(component))
    }

    /// Gives a state's place among the members of `component`, or `None` for any other state.
    pub fn member_index(&self, component: usize) -> impl Fn(usize) -> Option<usize> + Copy {
        let Range { start, end } = self.places(component);
        move |state| {
            let place = *self.position.get(state)? as usize;
            (start..end).contains(&place).then(|| place - start)
        }
    }

    /// Each state's component.
    pub fn by_state(&self) -> Vec<u32> {
        let mut by_state = vec![0; self.order.len()];
        for (component, members) in self.iter().enumerate() {
            members
                .iter()
                .for_each(|&state| by_state[state as usize] = component as u32);
        }
        by_state
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const STATES: usize = 12;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn components_match_the_transitive_closure(
            graph in prop::collection::vec(prop::collection::vec(0..STATES + 2, 1..4), STATES),
        ) {
            let mut rows = Rows::with_capacity(STATES, STATES, 0);
            let mut reaches = [[false; STATES + 2]; STATES];
            for (state, successors) in graph.iter().enumerate() {
                reaches[state][state] = true;
                for &next in successors {
                    rows.push_edge(next, 1.0);
                    reaches[state][next] = true;
                }
                rows.end_choice();
                rows.end_state();
            }
            let pairs = (0..STATES).flat_map(|a| (0..STATES).map(move |b| (a, b)));
            for via in 0..STATES {
                pairs.clone().for_each(|(a, b)| reaches[a][b] |= reaches[a][via] && reaches[via][b]);
            }
            let components = Components::of(&rows);
            let number = components.by_state();
            for (a, b) in pairs {
                prop_assert_eq!(number[a] == number[b], reaches[a][b] && reaches[b][a]);
                prop_assert!(!reaches[a][b] || number[b] <= number[a]);
                prop_assert_eq!(components.member_index(number[a] as usize)(b).is_some(), number[a] == number[b]);
            }
        }
    }
}
