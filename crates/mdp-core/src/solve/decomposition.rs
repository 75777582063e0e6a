//! A model split into its strongly connected components.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::Progress;
use crate::component::{Component, System};
use crate::error::Refusal;
use crate::graph::Components;
use crate::model::Rows;

/// A component with at least this many states keeps its equations between solves, and its rewards
/// start from each other's solution.
const LARGE: usize = 64;

/// What all rewards on one set of transitions share.
pub(crate) struct Decomposition<'a> {
    pub rows: &'a Rows,
    /// The number of states, outcomes included.
    pub state_count: usize,
    pub gamma: f64,
    pub components: Components,
    pub progress: &'a Progress,
    /// The equations of the large components, by number.
    pub(super) large: BTreeMap<usize, System>,
}

impl<'a> Decomposition<'a> {
    pub fn new(rows: &'a Rows, state_count: usize, gamma: f64, progress: &'a Progress) -> Self {
        Self::with_components(rows, Components::of(rows), state_count, gamma, progress)
    }

    pub fn with_components(
        rows: &'a Rows,
        mut components: Components,
        state_count: usize,
        gamma: f64,
        progress: &'a Progress,
    ) -> Self {
        let mut large = BTreeMap::new();
        for number in 0..components.count() {
            if components.places(number).len() >= LARGE {
                let depth = components.arrange(number, rows);
                let mut system = System::plain(rows, &components, number, gamma);
                system.depth = depth;
                system.look_for_leaks();
                large.insert(number, system);
            }
        }
        Self {
            rows,
            state_count,
            gamma,
            components,
            progress,
            large,
        }
    }

    /// See [`System::depth`].
    pub fn depth(&self, number: usize) -> usize {
        self.large.get(&number).map_or(0, |system| system.depth)
    }

    /// A component, ready to solve for rewards with these expectations by choice.
    pub fn component(
        &self,
        number: usize,
        expected: impl Fn(usize) -> f64,
    ) -> Result<Component<'_>, Refusal> {
        let build = || {
            Cow::Owned(System::plain(
                self.rows,
                &self.components,
                number,
                self.gamma,
            ))
        };
        let plain = self.large.get(&number).map_or_else(build, Cow::Borrowed);
        Component::new(self.rows, &self.components, number, plain, expected)
    }
}
