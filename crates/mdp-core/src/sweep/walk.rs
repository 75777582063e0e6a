//! The walk along a segment of δ, which revises only the components that a knot affects.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::backoff::Backoff;
use super::batch::{Moves, Position, Run};
use super::component::{self, Kept};
use super::current::Current;
use super::line::Standing;
use super::{KNOT_TOLERANCE, MAX_WORK, SweepError, single};
use crate::graph::Predecessors;
use crate::solve::Decomposition;
use crate::values::larger;
use crate::{Mdp, NamedStates, Reward, SolveError, Start};

/// Batches are tried after a knot that revised this many transitions, and this share of them all.
const WORTH_A_BATCH: (usize, f64) = (1000, 0.03);

/// A run of batches that passes fewer knots than this has not repaid its start.
const FEWEST_PASSED: usize = 4;

/// How far a batch's values may be from those that the walk then finds, as a share of the largest.
const AGREEMENT: f64 = 1e-11;

/// What the walks along all segments share.
pub(super) struct Course<'a> {
    pub mdp: &'a Mdp,
    pub decomposition: &'a Decomposition<'a>,
    pub rewards: [&'a Reward; 2],
    pub start: &'a Start,
    /// Whether each choice is optimal at δ = 0.
    pub at_zero: &'a [bool],
    pub predecessors: Predecessors<'a>,
    pub component_of: Vec<u32>,
    /// With each choice's chance of survival at its next step.
    pub moves: OnceLock<(Moves, Vec<f64>)>,
    /// A forecast of the knots, in order, and how many of them the walks have passed.
    pub foreseen: &'a [f64],
    pub passed: AtomicUsize,
    /// The transitions that have been revised.
    pub work: AtomicUsize,
}

/// What a walk found.
pub(super) struct Segment {
    /// Whether each choice is optimal before the first knot.
    pub optimal: Vec<bool>,
    /// In the first segment, these begin with δ = 0.
    pub knots: Vec<Knot>,
}

pub(super) struct Knot {
    pub delta: f64,
    pub changes: Vec<(usize, Standing)>,
    /// Both values and the survival from the start, after it.
    pub means: [f64; 3],
}

struct Walk<'a> {
    course: &'a Course<'a>,
    current: Current<'a>,
    /// What each component of several states keeps from one knot to the next.
    kept: HashMap<usize, Kept<'a>>,
    agenda: Agenda,
    knots: Vec<Knot>,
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

impl Course<'_> {
    /// Finds the knots after `from`, up to `to`.
    pub fn walk(&self, from: f64, to: f64) -> Result<Segment, SweepError> {
        match self.walk_with(from, to, true)? {
            Some(segment) => Ok(segment),
            None => Ok((self.walk_with(from, to, false)?).expect("only batches can disagree")),
        }
    }

    /// Returns `None` if the values of a batch are not confirmed.
    fn walk_with(&self, from: f64, to: f64, batches: bool) -> Result<Option<Segment>, SweepError> {
        let mut walk = Walk {
            course: self,
            current: Current::new(
                self.mdp,
                self.decomposition,
                self.rewards,
                self.start,
                self.at_zero,
            ),
            kept: HashMap::new(),
            agenda: Agenda {
                by_component: vec![None; self.decomposition.components.count()],
                by_delta: BTreeSet::new(),
            },
            knots: Vec::new(),
            reported: from,
        };
        walk.revise_all(from)?;
        let mut optimal = self.at_zero.to_vec();
        if from > 0.0 {
            walk.knots.clear();
            optimal.clone_from(&walk.current.optimal);
        }
        // The next segment starts from the policy that is optimal just after `to`.
        let last = to + KNOT_TOLERANCE;
        let share = WORTH_A_BATCH.1 * self.decomposition.rows.next.len() as f64;
        let mut backoff = Backoff::default();
        while let Some((delta, due)) = walk.agenda.next().filter(|next| next.0 <= last) {
            let revised = walk.revise(delta, due)?;
            if !batches || revised < WORTH_A_BATCH.0.max(share as usize) || !backoff.is_due() {
                continue;
            }
            let Some(passed) = walk.run_batches(delta, last)? else {
                return Ok(None);
            };
            backoff.record(passed >= FEWEST_PASSED);
        }
        walk.report(to)?;
        let knots = walk.knots;
        Ok(Some(Segment { optimal, knots }))
    }

    fn moves(&self) -> &(Moves, Vec<f64>) {
        self.moves.get_or_init(|| {
            let (rows, survival) = (
                self.decomposition.rows,
                Reward::terminal(self.mdp, 1.0, 0.0),
            );
            let saves = (0..rows.choice_count()).map(|choice| survival.of(rows, choice).expected);
            (Moves::new(rows), saves.collect())
        })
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
        let Course {
            foreseen, passed, ..
        } = self.course;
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
        let Decomposition {
            rows, components, ..
        } = course.decomposition;
        let (mut work, mut costliest) = (0, (0, 0));
        // A component comes after those that it leads to, so each is revised once.
        while let Some(number) = due.pop_first() {
            let members = components.members(number);
            let size = rows.size_of(members).1;
            (work, costliest) = (work + size, costliest.max((size, number)));
            let next = match members {
                &[state] => single::revise(current, state as usize, delta),
                _ => {
                    component::revise(current, self.kept.entry(number).or_default(), number, delta)
                }
            };
            let next = next.map_err(|refusal| refusal.named(course.mdp))?;
            let next = next.map(|next| next.max(delta + KNOT_TOLERANCE));
            self.agenda.set(number, next);
            let sources =
                (current.changed.drain(..)).flat_map(|state| course.predecessors.of(state));
            let upstream = sources.map(|(source, _)| course.component_of[source] as usize);
            due.extend(upstream.filter(|&other| other != number));
        }
        if delta == 0.0 || !current.changes.is_empty() {
            self.knots.push(Knot {
                delta,
                changes: std::mem::take(&mut current.changes),
                means: current.means(),
            });
        }
        course.spend(work, costliest.1)?;
        Ok(work)
    }

    /// Passes the simple knots after `delta` in batches, as far as `last`. Returns how many they
    /// were, or `None` if solving the model at the last of them does not confirm its values.
    fn run_batches(&mut self, delta: f64, last: f64) -> Result<Option<usize>, SweepError> {
        let course = self.course;
        let (decomposition, rows) = (course.decomposition, course.decomposition.rows);
        let (chances, position) = (course.start.chances(), self.position(delta));
        let run = Run::new(
            decomposition,
            course.moves(),
            course.rewards,
            chances,
            position,
            last,
        );
        let Some(mut run) = run else {
            return Ok(Some(0));
        };
        let mut switches = Vec::new();
        while let Some(batch) = run.advance() {
            let number = course.component_of[rows.state_of(batch[0].to)];
            course.spend(rows.next.len(), number as usize)?;
            self.report(run.at.delta)?;
            switches.extend(batch);
        }
        let passed = switches.len();
        tracing::debug!(delta, passed, "batches");
        // The walk takes the last knot itself.
        let Some(handover) = switches.pop().filter(|_| passed > 1) else {
            return Ok(Some(0));
        };
        for switch in switches {
            self.current.record(switch.from, Standing::Touching);
            self.current.record(switch.to, Standing::Optimal);
            self.knots.push(Knot {
                delta: switch.delta,
                changes: std::mem::take(&mut self.current.changes),
                means: switch.means,
            });
        }
        self.revise_all(handover.delta)?;
        Ok(agree(&run.at, &self.position(handover.delta)).then_some(passed))
    }

    fn position(&self, delta: f64) -> Position {
        let (current, rows) = (&self.current, self.course.decomposition.rows);
        let states = 0..rows.states();
        let optimal = |state: usize| rows.choices(state).filter(|&c| current.optimal[c]);
        let tied = states.clone().filter(|&state| optimal(state).count() > 1);
        let values = |state| {
            current
                .tables
                .each_ref()
                .map(|table| table.get(state).value)
        };
        Position {
            delta,
            policy: current.policy.clone(),
            values: states.clone().map(values).collect(),
            survival: states.map(|state| [current.survival[state]]).collect(),
            tied: (tied.flat_map(|state| optimal(state).map(move |c| (state, c)))).collect(),
            means: current.means(),
        }
    }
}

/// Whether two positions have the same values and survival, but for rounding.
fn agree(found: &Position, solved: &Position) -> bool {
    fn are_close<const N: usize>(found: &[[f64; N]], solved: &[[f64; N]]) -> bool {
        (0..N).all(|i| {
            let largest = solved.iter().map(|x| x[i].abs()).fold(0.0, larger);
            (found.iter().zip(solved)).all(|(a, b)| (a[i] - b[i]).abs() <= AGREEMENT * largest)
        })
    }
    are_close(&found.values, &solved.values) && are_close(&found.survival, &solved.survival)
}
