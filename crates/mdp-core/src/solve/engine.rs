//! Optimal values, one strongly connected component at a time, from the outcomes backwards.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::ScopeFifo;
use rayon::prelude::*;

use super::error::Refusal;
use super::ledger::Need;
use super::pass::{Answer, Pass};

use crate::component::{Component, System};
use crate::graph::Components;
use crate::model::Rows;
use crate::{Progress, Reward};

/// A component with at least this many states keeps its equations between solves, and its rewards
/// start from each other's solution.
const LARGE: usize = 64;

/// With this many transitions, threads share each step of a component's iteration.
const HUGE: usize = 1_000_000;

/// How many components a reward solves before another may take its thread.
const TURN: usize = 8192;

/// What all rewards on one set of transitions share.
pub(crate) struct Engine<'a> {
    pub rows: &'a Rows,
    /// The number of states, outcomes included.
    pub state_count: usize,
    pub gamma: f64,
    pub components: Components,
    pub progress: &'a Progress,
    /// The equations of the large components, by number.
    large: BTreeMap<usize, System>,
}

impl<'a> Engine<'a> {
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
                components.sort_if_local(number, rows);
                large.insert(number, System::plain(rows, &components, number, gamma));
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

    pub fn solve(&self, reward: &Reward, need: Need) -> Result<Answer, Refusal> {
        let mut pass = Pass::new(self, reward, need);
        pass.advance(0..self.components.count())?;
        Ok(pass.finish())
    }

    /// Solves several rewards side by side. In a large component the first goes ahead, and the others
    /// start from its solution.
    pub fn solve_each(&self, rewards: &[Reward], need: Need) -> Vec<Result<Answer, Refusal>> {
        // From inside the pool, sharing out work costs much less.
        rayon::scope(|_| {
            let start = |reward| Ok(Pass::new(self, reward, need));
            let mut passes: Vec<Result<Pass, Refusal>> = rewards.par_iter().map(start).collect();
            let mut done = 0;
            for (&number, system) in &self.large {
                advance_all(&mut passes, done..number);
                solve_large(&mut passes, number, system);
                done = number + 1;
            }
            advance_all(&mut passes, done..self.components.count());
            passes
                .into_par_iter()
                .map(|pass| pass.map(Pass::finish))
                .collect()
        })
    }
}

/// Takes a step with a pass that is not refused yet, and keeps the refusal if that brings one.
fn step<'a, T>(
    pass: &mut Result<Pass<'a>, Refusal>,
    take: impl FnOnce(&mut Pass<'a>) -> Result<T, Refusal>,
) -> Option<T> {
    take(pass.as_mut().ok()?)
        .map_err(|refusal| *pass = Err(refusal))
        .ok()
}

fn solve_large(passes: &mut [Result<Pass, Refusal>], number: usize, system: &System) {
    let Some((first, others)) = passes.split_first_mut() else {
        return;
    };
    let lead = step(first, |pass| pass.lead(number));
    let follow = |other: &mut Result<Pass, Refusal>| {
        step(other, |pass| pass.follow(number, lead.as_ref()));
    };
    // One reward at a time holds less memory, and loses little where it can use every thread.
    let iterates = lead.as_ref().is_some_and(|lead| !lead.mixes_slowly());
    if iterates && system.rows.next.len() >= HUGE {
        others.iter_mut().for_each(follow);
    } else {
        others.par_iter_mut().for_each(follow);
    }
}

/// The passes take turns, so that three keep two cores busy to the end.
fn advance_all(passes: &mut [Result<Pass, Refusal>], numbers: Range<usize>) {
    fn take_turn<'s>(
        scope: &ScopeFifo<'s>,
        pass: &'s mut Result<Pass, Refusal>,
        numbers: Range<usize>,
    ) {
        let pause = numbers.end.min(numbers.start + TURN);
        if step(pass, |pass| pass.advance(numbers.start..pause)).is_some() && pause < numbers.end {
            scope.spawn_fifo(move |scope| take_turn(scope, pass, pause..numbers.end));
        }
    }
    rayon::scope_fifo(|scope| {
        for pass in passes {
            let numbers = numbers.clone();
            scope.spawn_fifo(move |scope| take_turn(scope, pass, numbers));
        }
    });
}
