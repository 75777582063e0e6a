//! Optimal values, one strongly connected component at a time, from the outcomes backwards.

use std::ops::Range;

use rayon::ScopeFifo;
use rayon::prelude::*;

use super::decomposition::Decomposition;
use super::pass::{Answer, Pass};
use crate::Reward;
use crate::component::{Method, System};
use crate::error::Refusal;
use crate::values::Need;

/// With this many transitions, threads share each step of a component's iteration.
const HUGE: usize = 1_000_000;

/// How many components a reward solves before another may take its thread.
const TURN: usize = 8192;

impl Decomposition<'_> {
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
    let warm = step(first, |pass| pass.solve_first(number));
    let follow = |other: &mut Result<Pass, Refusal>| {
        step(other, |pass| pass.solve_from(number, warm.as_ref()));
    };
    // One reward at a time holds less memory, and loses little where it can use every thread.
    let iterates = warm
        .as_ref()
        .is_some_and(|warm| warm.method() == Method::Krylov);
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
