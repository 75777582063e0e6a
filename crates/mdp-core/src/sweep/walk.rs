//! The walk along a segment of δ, which revises only the components that a knot affects.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::batch::{Position, Run, Tables};
use super::component::{self, Kept};
use super::current::Current;
use super::line::{Span, Standing, mix};
use super::{KNOT_TOLERANCE, MAX_WORK, SweepError, Total, segments, single, totals};
use crate::graph::Predecessors;
use crate::solve::{Answer, Decomposition};
use crate::values::larger;
use crate::{Mdp, NamedStates, Reward, SolveError, Solver, Start, Strategies};

/// A batch passes over the whole model, so it is tried only after a knot that revised this many
/// transitions, and this share of them all.
const WORTH_A_BATCH: (usize, f64) = (1000, 0.03);

/// A run of batches that passes fewer knots than this has not repaid its start.
const FEWEST_PASSED: usize = 4;

/// What the walks along all segments share.
pub(super) struct Course<'a> {
    pub mdp: &'a Mdp,
    pub decomposition: &'a Decomposition<'a>,
    pub rewards: [&'a Reward; 2],
    pub totals: &'a [Total],
    pub start: &'a Start,
    /// The solutions at δ = 0 and δ = 1.
    pub ends: &'a [Answer; 2],
    /// A forecast of the knots, in order, and how many of them the walks have passed.
    pub foreseen: Vec<f64>,
    passed: AtomicUsize,
    predecessors: Predecessors<'a>,
    component_of: Vec<u32>,
    /// The transitions that have been revised.
    work: AtomicUsize,
}

/// What a walk found.
pub(super) struct Segment {
    /// Whether each choice is optimal before the first knot.
    pub optimal: Vec<bool>,
    /// These begin with the start of the segment.
    pub steps: Vec<Step>,
    pub near_ties: Vec<(usize, Span)>,
    /// A bound on the error of each step's values, from just after it up to the next.
    pub error: f64,
    pub strategies: Strategies,
}

/// A δ at which the policy was revised.
pub(super) struct Step {
    pub delta: f64,
    pub changes: Vec<(usize, Standing)>,
    /// The values under each reward and the totals, from the start, after it.
    pub values: [f64; 2],
    pub totals: Vec<f64>,
}

impl Step {
    pub fn is_knot(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn value(&self, delta: f64) -> f64 {
        mix(delta, self.values)
    }
}

struct Walk<'a> {
    course: &'a Course<'a>,
    current: Current<'a>,
    /// What each component of several states keeps from one knot to the next.
    kept: HashMap<usize, Kept<'a>>,
    agenda: Agenda,
    steps: Vec<Step>,
    /// The most that each component has added to the errors of those that it leads to.
    errors: Vec<f64>,
    /// The largest error of a value that batches found.
    batch_error: f64,
    /// The last δ whose progress was reported.
    reported: f64,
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

impl<'a> Course<'a> {
    pub fn new(
        solver: &'a Solver,
        rewards: [&'a Reward; 2],
        totals: &'a [Total],
        start: &'a Start,
        ends: &'a [Answer; 2],
    ) -> Result<Self, SweepError> {
        let Solver { mdp, decomposition } = solver;
        Ok(Self {
            mdp,
            decomposition,
            rewards,
            totals,
            start,
            ends,
            foreseen: segments::forecast(solver, rewards, ends)?,
            passed: AtomicUsize::new(0),
            predecessors: Predecessors::new(decomposition.rows, |_| true),
            component_of: decomposition.components.by_state(),
            work: AtomicUsize::new(0),
        })
    }

    /// Finds the knots after `from`, up to `to`.
    pub fn walk(&self, from: f64, to: f64) -> Result<Segment, SweepError> {
        match self.walk_with(from, to, true)? {
            Some(segment) => Ok(segment),
            None => Ok((self.walk_with(from, to, false)?).expect("only batches can disagree")),
        }
    }

    /// Returns `None` if the values of a batch are not confirmed.
    fn walk_with(&self, from: f64, to: f64, batches: bool) -> Result<Option<Segment>, SweepError> {
        let components = self.decomposition.components.count();
        let mut walk = Walk {
            course: self,
            current: Current::new(self),
            kept: HashMap::new(),
            agenda: Agenda {
                by_component: vec![None; components],
                by_delta: BTreeSet::new(),
            },
            steps: Vec::new(),
            errors: vec![0.0; components],
            batch_error: 0.0,
            reported: from,
        };
        walk.revise_all(from)?;
        let mut optimal = self.ends[0].tied.clone();
        // A segment starts from the policy that is optimal just after its cut, which is no knot.
        if from > 0.0 {
            walk.steps[0].changes.clear();
            walk.steps[0].delta += KNOT_TOLERANCE;
            optimal.clone_from(&walk.current.optimal);
        }
        let last = to + KNOT_TOLERANCE;
        let share = WORTH_A_BATCH.1 * self.decomposition.rows.next.len() as f64;
        // After each run that fails to repay, twice as many chances of one are passed up.
        let (tables, mut pause, mut left) = (OnceCell::new(), 0, 0);
        while let Some((delta, due)) = walk.agenda.next().filter(|next| next.0 <= last) {
            if walk.revise(delta, due)? < WORTH_A_BATCH.0.max(share as usize) || !batches {
                continue;
            } else if left > 0 {
                left -= 1;
            } else if let Some(tables) = tables.get_or_init(|| Tables::new(self)) {
                let Some(passed) = walk.run_batches(tables, [delta, last])? else {
                    return Ok(None);
                };
                pause = if passed < FEWEST_PASSED {
                    2 * pause + 1
                } else {
                    0
                };
                left = pause;
            }
        }
        walk.report(to)?;
        walk.current.close_ties(to);
        Ok(Some(Segment {
            optimal,
            steps: walk.steps,
            near_ties: walk.current.near_ties,
            error: larger(
                self.decomposition.longest_path(walk.errors),
                walk.batch_error,
            ),
            strategies: walk.current.strategies,
        }))
    }

    /// Counts some work towards the limit, on behalf of a component.
    fn spend(&self, work: usize, number: usize) -> Result<(), SweepError> {
        if self.work.fetch_add(work, Relaxed) + work <= MAX_WORK {
            return Ok(());
        }
        let members = self.decomposition.components.members(number).to_vec();
        Err(SweepError::TooLarge(NamedStates::new(self.mdp, members)))
    }
}

impl Walk<'_> {
    fn report(&mut self, delta: f64) -> Result<(), SolveError> {
        let (foreseen, passed) = (&self.course.foreseen, &self.course.passed);
        let before = |delta: f64| foreseen.partition_point(|&knot| knot < delta);
        let more = before(delta).saturating_sub(before(self.reported));
        self.reported = delta;
        let done = (passed.fetch_add(more, Relaxed) + more).min(foreseen.len());
        let progress = self.course.decomposition.progress;
        Ok(progress.advance("sweeping δ", done, foreseen.len())?)
    }

    fn revise_all(&mut self, delta: f64) -> Result<usize, SweepError> {
        self.kept.clear();
        self.revise(delta, (0..self.agenda.by_component.len()).collect())
    }

    /// Makes the policy optimal just after `delta`, starting with the components that are `due`.
    /// Returns the number of transitions that this revised.
    fn revise(&mut self, delta: f64, mut due: BTreeSet<usize>) -> Result<usize, SweepError> {
        self.report(delta)?;
        let (course, current) = (self.course, &mut self.current);
        let (mut work, mut costliest) = (0, (0, 0));
        // A component comes after those that it leads to, so each is revised once.
        while let Some(number) = due.pop_first() {
            let members = course.decomposition.components.members(number);
            let size = course.decomposition.rows.size_of(members).1;
            (work, costliest) = (work + size, costliest.max((size, number)));
            let revision = match members {
                &[state] => single::revise(current, state as usize, delta),
                _ => {
                    component::revise(current, self.kept.entry(number).or_default(), number, delta)
                }
            };
            let revision = revision.map_err(|refusal| refusal.named(course.mdp))?;
            self.agenda.set(number, revision.next);
            self.errors[number] = larger(self.errors[number], revision.error);
            for (place, total) in course.totals.iter().enumerate() {
                let refused = |cause| match cause {
                    SolveError::Stopped(_) => cause.into(),
                    _ => SweepError::Total {
                        name: total.name.clone(),
                        cause,
                    },
                };
                totals::revise(current, place, number)
                    .map_err(|it| refused(it.named(course.mdp)))?;
            }
            current.changed.sort_unstable();
            current.changed.dedup();
            let sources =
                (current.changed.drain(..)).flat_map(|state| course.predecessors.of(state));
            let upstream = sources.map(|(source, _)| course.component_of[source] as usize);
            due.extend(upstream.filter(|&other| other != number));
        }
        self.steps.push(current.step(delta));
        course.spend(work, costliest.1)?;
        Ok(work)
    }

    /// Passes the simple knots within a span in batches. Returns how many they were, or `None` if
    /// solving the model at the last of them does not confirm its values.
    fn run_batches(
        &mut self,
        tables: &Tables,
        [from, to]: Span,
    ) -> Result<Option<usize>, SweepError> {
        let (course, rows) = (self.course, self.course.decomposition.rows);
        let Some(mut run) = Run::new(course, tables, Position::new(&self.current, from), to) else {
            return Ok(Some(0));
        };
        let mut steps = Vec::new();
        while let Some(batch) = run.advance() {
            let number = course.component_of[rows.state_of(batch[0].changes[0].0)];
            course.spend(rows.next.len(), number as usize)?;
            self.report(run.at.delta)?;
            steps.extend(batch);
        }
        let passed = steps.len();
        tracing::debug!(delta = from, passed, "batches");
        // The walk takes the last knot itself.
        let Some(handover) = steps.pop().filter(|_| passed > 1) else {
            return Ok(Some(0));
        };
        self.current.close_ties(steps[0].delta);
        for &(choice, standing) in steps.iter().flat_map(|step| &step.changes) {
            self.current.optimal[choice] = standing == Standing::Optimal;
        }
        self.steps.extend(steps);
        self.batch_error = larger(self.batch_error, run.error);
        self.revise_all(handover.delta)?;
        let solved = Position::new(&self.current, handover.delta);
        Ok(run.at.agrees_with(&solved).then_some(passed))
    }
}
