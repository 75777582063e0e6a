//! The order of a large component's members, which decides how fast a pass over them is.

use super::Components;
use crate::model::Rows;

/// Elimination fills in little where the layers have fewer states than this, on average.
const NARROW: usize = 8;

/// With fewer edges than this for each choice, on average, a policy's chain falls into small blocks,
/// which are eliminated faster than passes settle.
const BRANCHING: usize = 3;

/// How many steps a component is across, which decides the method that suits it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// A few steps reach most of it.
    Compact,
    /// It is deep, wide and branching, as a slippery grid is, with so many layers.
    Layered(usize),
    /// It is deep, and narrow or hardly branching, so elimination fills in little.
    Thin,
}

impl Components {
    /// Finds a component's shape. A layered one's members go in breadth-first order from its main exits.
    pub fn arrange(&mut self, component: usize, rows: &Rows) -> Shape {
        let count = self.members(component).len();
        let (_, to_half) = self.breadth_first(component, rows, vec![0], count / 2);
        let shallow = count.ilog2() as usize / 2 + 1;
        let (choices, edges) = rows.size_of(self.members(component));
        if to_half > shallow && edges >= BRANCHING * choices {
            let exits = self.main_exits(component, rows);
            let (order, depth) = self.breadth_first(component, rows, exits, count);
            if depth > 2 * shallow && count >= NARROW * depth {
                let members = self.members(component);
                self.reorder(component, order.iter().map(|&i| members[i]).collect());
                return Shape::Layered(depth);
            }
        }
        // Even where each state leads to only two others, a graph that mixes fast is not this deep.
        match to_half > 4 * shallow {
            true => Shape::Thin,
            false => Shape::Compact,
        }
    }

    /// The members that are reached from `sources`, by their places, and the number of layers that
    /// it took to find `enough` of them.
    fn breadth_first(
        &self,
        component: usize,
        rows: &Rows,
        sources: Vec<usize>,
        enough: usize,
    ) -> (Vec<usize>, usize) {
        let (members, index) = (self.members(component), self.member_index(component));
        let mut is_found = vec![false; members.len()];
        sources.iter().for_each(|&member| is_found[member] = true);
        let (mut order, mut expanded, mut layers) = (sources, 0, 1);
        while order.len() < enough {
            let layer = expanded..order.len();
            (expanded, layers) = (layer.end, layers + 1);
            for place in layer {
                let successors = rows.successors(members[order[place]] as usize).iter();
                let inside = successors.filter_map(|&next| index(next as usize));
                order.extend(inside.filter(|&next| !std::mem::replace(&mut is_found[next], true)));
                if order.len() >= enough {
                    break;
                }
            }
        }
        (order, layers)
    }

    /// The places of the members whose chance of leaving can be at least half of the highest.
    fn main_exits(&self, component: usize, rows: &Rows) -> Vec<usize> {
        let index = self.member_index(component);
        let leaves = |choice: usize| {
            let exits = rows
                .edges(choice)
                .filter(|&(next, _)| index(next).is_none());
            exits.map(|(_, chance)| chance).sum::<f64>()
        };
        let at_most = |&state: &u32| rows.choices(state as usize).map(leaves).fold(0.0, f64::max);
        let chances: Vec<f64> = self.members(component).iter().map(at_most).collect();
        let least = chances.iter().copied().fold(0.0, f64::max) / 2.0;
        (0..chances.len())
            .filter(|&i| chances[i] >= least)
            .collect()
    }
}
