//! One column of a table, once read.

use mdp_core::{NameIndex, Names};

/// One column.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Finite numbers, with NaN where one is missing.
    Numbers(Vec<f64>),
    /// Names.
    Labels(Labels),
}

/// A column of names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    /// The distinct names, in order of first appearance.
    pub names: Names,
    /// For each row, an index into `names`, or [`Labels::MISSING`].
    pub codes: Vec<u32>,
    /// A factor's levels in their declared order, if the table declares one. It may have levels
    /// that no row has, and lack some that a row has.
    pub declared: Names,
}

impl Labels {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;

    /// The name in a row, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        let code = self.codes[row];
        (code != Self::MISSING).then(|| &self.names[code as usize])
    }

    /// The row in which each name first appears.
    pub(crate) fn first_rows(&self) -> Vec<usize> {
        first_places(&self.codes)
    }

    /// Gives each name another, or makes it missing. Names that become alike become one.
    pub(super) fn rename(&mut self, new_name: impl Fn(&str) -> Option<String>) {
        let mut names = NameIndex::default();
        let number = |name| new_name(name).map_or(Self::MISSING, |name| names.number(&name));
        let renumbered: Vec<u32> = self.names.iter().map(number).collect();
        for code in self.codes.iter_mut().filter(|code| **code != Self::MISSING) {
            *code = renumbered[*code as usize];
        }
        self.names = names.into_names();
    }
}

/// Where each code first appears, given that codes are numbered in that order.
pub(crate) fn first_places(codes: &[u32]) -> Vec<usize> {
    let mut places = Vec::new();
    for (place, &code) in codes.iter().enumerate() {
        if code as usize == places.len() {
            places.push(place);
        }
    }
    places
}
