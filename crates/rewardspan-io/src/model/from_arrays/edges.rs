//! The transitions of a model that is given as arrays, and which of its states are outcomes.

use std::collections::HashSet;

use mdp_core::{Names, Outcome};

use super::Reader;
use crate::limits::{self, grouped};
use crate::model::outcomes::{OutcomeNames, none_named};
use crate::model::unless_rounded_below_zero;
use crate::{Error, Faults};

type Outcomes = Vec<(usize, Outcome)>;

pub(super) struct Edge {
    /// State, action and next state.
    pub index: [u32; 3],
    pub probability: f64,
}

impl Edge {
    pub fn place(&self) -> [usize; 3] {
        self.index.map(|i| i as usize)
    }
}

impl Reader<'_> {
    /// In order of state, action and next state.
    pub fn edges(&self) -> Result<Vec<Edge>, Error> {
        let mut edges = Vec::new();
        self.by_transition(&self.arrays.transitions, |index, probability| {
            if edges.len() == limits::ROWS {
                return Err(self.refuse(format_args!(
                    "it passes the limit of {} transitions",
                    grouped(limits::ROWS)
                )));
            }
            if unless_rounded_below_zero(probability) != 0.0 {
                edges.push(Edge { index, probability });
            }
            Ok(())
        })?;
        edges.sort_unstable_by_key(|edge| edge.index);
        Ok(edges)
    }

    /// The states that are outcomes, and whether each state is one.
    pub fn outcomes(&self, names: &Names, edges: &[Edge]) -> Result<(Outcomes, Vec<bool>), Error> {
        let mut faults = Faults::new(&self.arrays.name);
        let outcomes = OutcomeNames::new(
            &self.options.outcomes,
            &self.options.end,
            names,
            &mut faults,
        );
        let named = |name| Some(outcomes.find(name)?.0);
        let named: HashSet<usize> = names.iter().filter_map(named).collect();
        if self.states.is_labelled {
            outcomes.require(|outcome| named.contains(&outcome), names, &mut faults);
        } else {
            let first = self.arrays.first_number;
            let last = (first + names.len()).saturating_sub(1);
            for absent in outcomes.absent(|outcome| named.contains(&outcome)) {
                let name = &absent.name;
                faults.add(format_args!("there is no state `{name}`. The states of an array are numbered from {first} to {last}"));
            }
        }
        let outcome = |(state, name)| Some((state, outcomes.find(name)?.1.outcome));
        let found: Outcomes = names.iter().enumerate().filter_map(outcome).collect();
        let mut is_outcome = vec![false; names.len()];
        found
            .iter()
            .for_each(|&(state, _)| is_outcome[state] = true);
        if faults.count() == 0 && found.is_empty() && !self.options.may_never_end {
            faults.add(none_named(
                ends(edges, names.len()).map(|state| &names[state]),
            ));
        }
        faults.check().map(|()| (found, is_outcome))
    }
}

/// The states that lead to no other, or only to one that does not.
fn ends(edges: &[Edge], states: usize) -> impl Iterator<Item = usize> {
    let moves = || {
        edges
            .iter()
            .map(Edge::place)
            .filter(|[state, _, next]| state != next)
    };
    let mut only_next: Vec<Option<usize>> = vec![None; states];
    let mut branches = vec![false; states];
    for [state, _, next] in moves() {
        branches[state] |= only_next[state]
            .replace(next)
            .is_some_and(|earlier| earlier != next);
    }
    (0..states).filter(move |&state| {
        !branches[state] && only_next[state].is_none_or(|next| only_next[next].is_none())
    })
}
