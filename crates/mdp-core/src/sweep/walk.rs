//! The walk from δ = 0 to δ = 1, which revises only the components that a knot affects.

use std::collections::{BTreeSet, HashMap};

use super::ranges::Ranges;
use super::{KNOT_TOLERANCE, Piece, Sweep, SweepError};
use crate::component::Iterate;
use crate::graph::Predecessors;
use crate::real::{Real, Wide};
use crate::solve::Decomposition;
use crate::values::{Need, StateValue, ValueTable};
use crate::{Delta, Mdp, NamedStates, Outcome, Range, Reward, SolveError, Start};

/// The most transitions that a sweep may revise, summed over its knots.
pub(super) const MAX_WORK: f64 = 1e10;

pub(super) struct Walk<'a> {
    pub decomposition: &'a Decomposition<'a>,
    pub rewards: [&'a Reward; 2],
    /// The current policy's values under each reward.
    pub tables: [ValueTable; 2],
    /// The highest chance of survival by the current optimal choices, for every state.
    pub survival: Vec<f64>,
    pub ranges: Ranges,
    /// The current policy of each component of several states.
    pub warm: HashMap<usize, [Iterate<f64>; 2]>,
    start: &'a Start,
    /// Both values and the survival from the start. Wide, so that a million updates do not drift.
    means: [Wide<2>; 3],
    /// The states that [`Walk::set`] has changed, and whose predecessors have yet to hear of it.
    changed: Vec<usize>,
}

/// The next knot of each component, and the same in order of δ.
struct Agenda {
    by_component: Vec<Option<f64>>,
    /// The bits of a δ, which sort as it does, and a component.
    by_delta: BTreeSet<(u64, usize)>,
}

impl Agenda {
    fn set(&mut self, component: usize, next: Option<f64>) {
        if let Some(old) = std::mem::replace(&mut self.by_component[component], next) {
            self.by_delta.remove(&(old.to_bits(), component));
        }
        self.by_delta
            .extend(next.map(|delta| (delta.to_bits(), component)));
    }

    /// The first δ on the agenda, and the components that are due there.
    fn next(&self) -> Option<(f64, BTreeSet<usize>)> {
        let delta = f64::from_bits(self.by_delta.first()?.0);
        let due = self
            .by_delta
            .iter()
            .take_while(|&&(bits, _)| f64::from_bits(bits) <= delta + KNOT_TOLERANCE);
        Some((delta, due.map(|&(_, component)| component).collect()))
    }
}

/// Sweeps a model, given the choices that are optimal at each end.
pub(super) fn along(
    mdp: &Mdp,
    decomposition: &Decomposition,
    rewards: [&Reward; 2],
    start: &Start,
    ends: [Vec<bool>; 2],
) -> Result<Sweep, SweepError> {
    let components = &decomposition.components;
    let size = |number: usize| decomposition.rows.size_of(components.members(number)).1 as f64;
    let too_large = |number: usize| {
        SweepError::TooLarge(NamedStates::new(mdp, components.members(number).to_vec()))
    };
    // A state whose optimal choices differ between the ends costs its component a revision.
    let differs = |&&state: &&u32| {
        !decomposition
            .rows
            .choices(state as usize)
            .any(|choice| ends[0][choice] && ends[1][choice])
    };
    let foreseen = |&number: &usize| {
        components.members(number).iter().filter(differs).count() as f64 * size(number)
    };
    if let Some(number) = (0..components.count()).find(|number| foreseen(number) > MAX_WORK) {
        return Err(too_large(number));
    }

    let mut walk = Walk::new(mdp, decomposition, rewards, start, &ends[0]);
    let mut agenda = Agenda {
        by_component: vec![None; components.count()],
        by_delta: BTreeSet::new(),
    };
    let (predecessors, component_of) = (
        Predecessors::new(decomposition.rows, |_| true),
        components.by_state(),
    );
    let mut lines: Vec<(Delta, [f64; 3])> = Vec::new();
    let mut work = 0.0;
    let mut event = Some((0.0, (0..components.count()).collect::<BTreeSet<_>>()));
    while let Some((delta, mut due)) = event {
        decomposition
            .progress
            .advance("sweeping δ", (delta * 1e6) as usize, 1_000_000)
            .map_err(SolveError::from)?;
        walk.ranges.changed = lines.is_empty();
        // A component comes after those that it leads to, so each is revised once.
        while let Some(number) = due.pop_first() {
            work += size(number);
            if work > MAX_WORK {
                return Err(too_large(number));
            }
            let next = match components.members(number) {
                &[state] => walk.revise_single(state as usize, delta),
                _ => walk.revise_component(number, delta),
            };
            let next = next.map_err(|refusal| refusal.named(mdp))?;
            agenda.set(number, next.map(|next| next.max(delta + KNOT_TOLERANCE)));
            let sources = walk
                .changed
                .drain(..)
                .flat_map(|state| predecessors.of(state));
            due.extend(
                sources
                    .map(|(source, _)| component_of[source] as usize)
                    .filter(|&other| other != number),
            );
        }
        if walk.ranges.changed {
            lines.push((Delta::clamped(delta), walk.means.map(Real::to_f64)));
        }
        event = agenda.next();
    }
    let knots: Vec<Delta> = lines.iter().skip(1).map(|&(delta, _)| delta).collect();
    let pieces = lines.iter().zip(knots.iter().chain([&Delta::ONE])).map(
        |(&(from, [first, last, survival]), &to)| Piece {
            range: Range { from, to },
            value_from: from.mix(first, last) + 0.0,
            value_to: to.mix(first, last) + 0.0,
            p_survival: survival.clamp(0.0, 1.0),
        },
    );
    Ok(Sweep {
        pieces: pieces.collect(),
        knots,
        ranges: walk.ranges.finish(mdp, &ends[1]),
    })
}

impl<'a> Walk<'a> {
    fn new(
        mdp: &Mdp,
        decomposition: &'a Decomposition,
        rewards: [&'a Reward; 2],
        start: &'a Start,
        at_zero: &[bool],
    ) -> Self {
        Self {
            decomposition,
            rewards,
            tables: rewards
                .map(|reward| ValueTable::new(decomposition.state_count, reward, Need::Ties)),
            survival: (0..decomposition.state_count)
                .map(|state| f64::from(mdp.ends_in(state, Outcome::Survival)))
                .collect(),
            ranges: Ranges::new(at_zero),
            warm: HashMap::new(),
            start,
            means: [Wide::ZERO; 3],
            changed: Vec::new(),
        }
    }

    /// Records a state's values under each reward, and its chance of survival.
    pub fn set(&mut self, state: usize, entries: [StateValue; 2], survival: f64) {
        let old = [
            self.tables[0].get(state).value,
            self.tables[1].get(state).value,
            self.survival[state],
        ];
        let new = [entries[0].value, entries[1].value, survival.clamp(0.0, 1.0)];
        for (table, entry) in self.tables.iter_mut().zip(entries) {
            table.set(state, entry);
        }
        self.survival[state] = new[2];
        if old == new {
            return;
        }
        self.changed.push(state);
        for ((mean, old), new) in self.means.iter_mut().zip(old).zip(new) {
            *mean += (Wide::of(new) - Wide::of(old)).times(self.start.chances()[state]);
        }
    }
}

pub(super) fn earlier(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(f64::min)
}
