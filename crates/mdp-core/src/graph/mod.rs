//! What follows from which transitions are possible, whatever their chances.
//!
//! Every walk keeps its own stack, since a chain may be millions of states long.

mod components;
mod end_components;
mod layers;
mod predecessors;
mod traps;

pub(crate) use components::Components;
pub(crate) use end_components::EndComponents;
pub(crate) use layers::Shape;
pub(crate) use predecessors::{Predecessors, attract};

pub use traps::Traps;

use crate::Mdp;

/// Stands for no state, choice or component in a list of numbers.
pub(crate) const NONE: u32 = u32::MAX;

/// The positions in a list that are marked.
pub(crate) fn marked(marks: &[bool]) -> Vec<u32> {
    Vec::from_iter((0..marks.len() as u32).filter(|&place| marks[place as usize]))
}

impl Mdp {
    /// The most transitions that a stay can last, or `None` if it can return to a state.
    pub fn longest_stay(&self) -> Option<usize> {
        let components = Components::of(&self.rows);
        let mut longest = vec![0; self.state_names().len()];
        for component in components.iter() {
            let &[state] = component else { return None };
            let successors = self.rows.successors(state as usize);
            if successors.contains(&state) {
                return None;
            }
            longest[state as usize] = 1 + successors.iter().map(|&t| longest[t as usize]).max()?;
        }
        longest.into_iter().max()
    }
}
