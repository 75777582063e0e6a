//! The policy that is optimal just after the last knot, and what it is worth.

use std::collections::BTreeMap;

use super::line::{Span, Standing};
use super::walk::{Course, Step};
use crate::Strategies;
use crate::component::{RightHandSide, System};
use crate::real::{Real, Wide};
use crate::values::{Need, StateValue, ValueTable};

pub(super) struct Current<'a> {
    pub course: &'a Course<'a>,
    /// Each live state's choice.
    pub policy: Vec<u32>,
    /// Its values under each reward.
    pub tables: [ValueTable; 2],
    /// Whether each choice is optimal.
    pub optimal: Vec<bool>,
    /// The highest of each total by optimal choices, for every state.
    pub totals: Vec<Vec<f64>>,
    /// The states whose values have changed, and whose predecessors have yet to be revised.
    pub changed: Vec<usize>,
    /// The choices whose standing has changed at this knot.
    changes: Vec<(usize, Standing)>,
    /// Where choices tie with the best, if this policy lasts.
    open_ties: BTreeMap<usize, Span>,
    /// Where choices have tied with the best.
    pub near_ties: Vec<(usize, Span)>,
    pub strategies: Strategies,
    /// Both values and then the totals, from the start. Wide, so that a million updates do not drift.
    means: Vec<Wide<2>>,
}

/// What revising a component found.
pub(super) struct Revision {
    /// The next δ at which its policy is not optimal, unless the states that it leads to change first.
    pub next: Option<f64>,
    /// A bound on what it adds to the errors of those states, up to that δ.
    pub error: f64,
}

impl<'a> Current<'a> {
    /// Every state has yet to be [set](Current::set).
    pub fn new(course: &'a Course) -> Self {
        let states = course.decomposition.state_count;
        Self {
            course,
            policy: vec![0; course.mdp.live_count()],
            tables: (course.rewards).map(|reward| ValueTable::new(states, reward, Need::Ties)),
            optimal: course.ends[0].tied.clone(),
            totals: vec![vec![0.0; states]; course.totals.len()],
            changed: Vec::new(),
            changes: Vec::new(),
            open_ties: BTreeMap::new(),
            near_ties: Vec::new(),
            strategies: Strategies::new(),
            means: vec![Wide::ZERO; 2 + course.totals.len()],
        }
    }

    /// A component's right-hand side under each reward.
    pub fn sides(&self, system: &System) -> [RightHandSide; 2] {
        let (rows, rewards) = (self.course.decomposition.rows, self.course.rewards);
        [0, 1].map(|end| self.tables[end].side(system, rows, rewards[end]))
    }

    /// The values on which those rest.
    pub fn outside(&self, system: &System) -> [Vec<StateValue>; 2] {
        (self.tables.each_ref()).map(|table| system.outside(table).collect())
    }

    /// The step that all changes since the last one make.
    pub fn step(&mut self, delta: f64) -> Step {
        Step {
            delta,
            changes: std::mem::take(&mut self.changes),
            values: [0, 1].map(|end| self.means[end].to_f64()),
            totals: self.means[2..].iter().map(|mean| mean.to_f64()).collect(),
        }
    }

    /// Records a choice's standing at this knot.
    pub fn record(&mut self, choice: usize, standing: Standing) {
        let is_optimal = standing == Standing::Optimal;
        let was_optimal = std::mem::replace(&mut self.optimal[choice], is_optimal);
        if was_optimal != is_optimal || standing == Standing::Touching {
            self.changes.push((choice, standing));
        }
    }

    /// Records where a choice ties with the best from `delta` on.
    #[inline]
    pub fn record_tie(&mut self, choice: usize, span: Option<Span>, delta: f64) {
        if span.is_none() && self.open_ties.is_empty() {
            return;
        }
        let mut span = span.map(|[from, to]| [from.max(delta), to]);
        let earlier = self.open_ties.remove(&choice);
        match (earlier.filter(|&[from, _]| from <= delta), &mut span) {
            (Some([since, to]), Some([from, _])) if to >= delta && *from == delta => *from = since,
            (Some([from, to]), _) => self.near_ties.push((choice, [from, to.min(delta)])),
            (None, _) => {}
        }
        self.open_ties.extend(span.map(|span| (choice, span)));
    }

    /// Ends every near tie at `delta`, where the policy changes in a way that is not recorded here.
    pub fn close_ties(&mut self, delta: f64) {
        while let Some((&choice, _)) = self.open_ties.first_key_value() {
            self.record_tie(choice, None, delta);
        }
    }

    /// Records a state's choice, and its values under each reward.
    pub fn set(&mut self, state: usize, choice: usize, entries: [StateValue; 2]) {
        self.policy[state] = choice as u32;
        for (end, entry) in entries.into_iter().enumerate() {
            self.move_mean(end, state, self.tables[end].get(state).value, entry.value);
            self.tables[end].set(state, entry);
        }
    }

    /// Records a state's figure for the total of this number.
    pub fn set_total(&mut self, total: usize, state: usize, new: f64) {
        let old = std::mem::replace(&mut self.totals[total][state], new);
        self.move_mean(2 + total, state, old, new);
    }

    fn move_mean(&mut self, mean: usize, state: usize, old: f64, new: f64) {
        if old != new {
            let chance = self.course.start.chances()[state];
            self.means[mean] += (Wide::of(new) - Wide::of(old)).times(chance);
            self.changed.push(state);
        }
    }
}
