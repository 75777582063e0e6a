//! A model split into its strongly connected components.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::component::{Component, Strategy, System};
use crate::error::Refusal;
use crate::graph::{Components, EndComponents};
use crate::model::Rows;
use crate::values::larger;
use crate::{Progress, Stopped};

/// A component with at least this many states keeps its equations between solves, and is put in layers
/// if that suits it. A smaller one is eliminated in less time than that takes.
pub(super) const LARGE: usize = 64;

/// What all rewards on one set of transitions share.
pub(crate) struct Decomposition<'a> {
    pub rows: &'a Rows,
    /// The number of states, outcomes included.
    pub state_count: usize,
    pub gamma: f64,
    pub components: Components,
    pub progress: &'a Progress,
    forced: Option<Strategy>,
    /// The equations of the large components, by number.
    large: BTreeMap<usize, System>,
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
                let shape = components.arrange(number, rows);
                let mut system = System::plain(rows, &components, number, gamma);
                system.shape = shape;
                // Without any end component, no reward has to look for free ones.
                let lingers = |choice: usize| system.rates[choice].leak == 0.0;
                let stays = || EndComponents::new(&system.rows, lingers).stays;
                system.always_ends = system.always_ends || !stays().contains(&true);
                large.insert(number, system);
            }
        }
        Self {
            rows,
            state_count,
            gamma,
            components,
            progress,
            forced: None,
            large,
        }
    }

    /// See [`System::forced`].
    pub fn force(&mut self, strategy: Strategy) {
        self.forced = Some(strategy);
        for system in self.large.values_mut() {
            system.forced = self.forced;
        }
    }

    /// Reports that a pass has come to a component. A report costs as much as a few single states do.
    #[inline(always)]
    pub fn report(&self, number: usize) -> Result<(), Stopped> {
        match number % 4096 {
            0 => (self.progress).advance("solving", number, self.components.count()),
            _ => Ok(()),
        }
    }

    /// The most that a figure of each component adds up to, along any path through the components.
    pub fn longest_path(&self, mut by_component: Vec<f64>) -> f64 {
        let component_of = self.components.by_state();
        for (number, members) in self.components.iter().enumerate() {
            let next = members
                .iter()
                .flat_map(|&state| self.rows.successors(state as usize));
            let later = next.filter_map(|&next| component_of.get(next as usize));
            let others = later.filter(|&&other| other as usize != number);
            by_component[number] += others
                .map(|&it| by_component[it as usize])
                .fold(0.0, larger);
        }
        by_component.into_iter().fold(0.0, larger)
    }

    /// A component, ready to solve for rewards with these expectations by choice.
    pub fn component(
        &self,
        number: usize,
        expected: impl Fn(usize) -> f64,
    ) -> Result<Component<'_>, Refusal> {
        let system = self.system(number);
        Component::new(self.rows, &self.components, number, system, expected)
    }

    /// A component's equations, with one node for each member.
    pub fn system(&self, number: usize) -> Cow<'_, System> {
        let build = || {
            let mut system = System::plain(self.rows, &self.components, number, self.gamma);
            system.forced = self.forced;
            Cow::Owned(system)
        };
        self.large.get(&number).map_or_else(build, Cow::Borrowed)
    }
}
