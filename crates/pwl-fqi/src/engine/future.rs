//! The future's share of one stratum's targets: which later Q each patient goes on to, and where
//! along `u` their best arm there switches.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use mdp_core::{Progress, Stopped};

use super::arms::ArmSet;
use super::envelope::{Batch, Envelope, Segment};
use super::q_function::{QFunction, into_knots};
use super::regression::smoother::Smoother;
use super::rows::{Rows, Visit};
use super::transfer::Transfer;
use super::vector::vectorised;

/// Work is split by the data alone, so that no sum depends on the number of threads.
const ROWS_PER_TASK: usize = 512;
const NO_PANIC: &str = "no task panics while it adds its switches";

/// What is regressed at a stage that has a future.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Target {
    /// Q-learning: the reward, plus the next decision's best Q.
    #[default]
    Maximum,
    /// Dynamic weighted least squares (Wallace and Moodie, 2015): the rewards from here to the
    /// end, plus each later decision's regret `max_b Q′(b) − Q′(a′)`. Whatever a later Q's arms
    /// have in common cancels, so that part of it need not be right.
    ///
    /// A row with any weight for a reward must have that reward at all its later visits too.
    Regret,
}

/// A later stage, with its Q functions ready to be searched if an earlier stage needs them.
pub(super) struct Later<'a> {
    pub(super) rows: &'a Rows,
    pub(super) envelopes: Vec<Envelope<'a>>,
}

impl Target {
    /// The stage and row of each later visit that enters a visit's target.
    pub(super) fn later_visits(
        self,
        visit: &Visit,
        later: &[Later],
    ) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(visit.next(), move |&(stage, row)| match self {
            Self::Maximum => None,
            Self::Regret => later[stage].rows.visits[row].next(),
        })
    }

    /// The arms among which a later visit takes its best. A patient who took no part in the later regression
    /// may have nothing to compare there.
    #[inline]
    pub(super) fn compared(self, q: &QFunction, rows: &Rows, row: usize) -> ArmSet {
        let (open, own) = (rows.visits[row].open, rows.visits[row].arm.into());
        let arms = q.estimable(rows.x(row), open, rows.resolution);
        match arms.is_empty() || (self == Self::Regret && !arms.contains(own)) {
            true => ArmSet::only(own),
            false => arms,
        }
    }

    /// The observed reward of outcome `k` in a row's target.
    #[inline]
    pub(super) fn reward(self, rows: &Rows, row: usize, k: usize, later: &[Later]) -> f64 {
        let own = rows.rewards(row)[k];
        if self == Self::Maximum {
            return own;
        }
        let add = |sum, (stage, row): (usize, usize)| sum + later[stage].rows.rewards(row)[k];
        self.later_visits(&rows.visits[row], later).fold(own, add)
    }
}

/// A later Q function that some patients go on to.
struct Source<'a> {
    rows: &'a Rows,
    envelope: &'a Envelope<'a>,
    /// Where its coefficients stand among the inputs of `M`. A Q with a logit link has no such
    /// place, since it is not linear in them. It is a line in `u`, and joins the rewards.
    first_input: Option<usize>,
}

/// A patient's way from a decision here to a later one. Packing keeps a [`Switch`] to 24 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Route {
    slot: u32,
    next_row: u32,
    /// A place in [`Future::sources`].
    source: u32,
    arm: u8,
}

/// A patient's best later arm changes.
#[derive(Clone, Copy)]
pub(super) struct Switch {
    pub(super) at: f64,
    route: Route,
    from: u8,
    to: u8,
}

/// The regression of one stratum's future.
pub(super) struct Future<'a> {
    rows: &'a Rows,
    smoother: &'a Smoother,
    later: &'a [Later<'a>],
    target: Target,
    sources: Vec<Source<'a>>,
    /// The place in `sources` of each later stage and stratum.
    places: BTreeMap<(usize, u16), usize>,
    inputs: usize,
}

impl<'a> Future<'a> {
    pub(super) fn new(
        rows: &'a Rows,
        smoother: &'a Smoother,
        later: &'a [Later<'a>],
        target: Target,
    ) -> Self {
        let (mut sources, mut places, mut inputs) = (Vec::new(), BTreeMap::new(), 2);
        let visits = smoother
            .members
            .iter()
            .map(|&row| &rows.visits[row as usize]);
        let mut latest = None;
        for (stage, row) in visits.flat_map(|visit| target.later_visits(visit, later)) {
            let Later { rows, envelopes } = &later[stage];
            // A stage with one stratum spares a look at the visit, which is a cache miss.
            let stratum = if rows.strata == 1 {
                0
            } else {
                rows.visits[row].stratum
            };
            if latest.replace((stage, stratum)) == Some((stage, stratum)) {
                continue;
            }
            places.entry((stage, stratum)).or_insert_with(|| {
                let envelope = &envelopes[usize::from(stratum)];
                let first_input = envelope.q.is_linear().then_some(inputs);
                inputs += first_input.map_or(0, |_| envelope.q.stride);
                sources.push(Source {
                    rows,
                    envelope,
                    first_input,
                });
                sources.len() - 1
            });
        }
        Self {
            rows,
            smoother,
            later,
            target,
            sources,
            places,
            inputs,
        }
    }

    /// An `M` of the right shape, full of zeros.
    pub(super) fn zero(&self) -> Transfer {
        Transfer::zero(self.rows.stride(), self.inputs)
    }

    /// Each later Q whose coefficients are inputs of `M`, with the place of the first.
    pub(super) fn inputs(&self) -> impl Iterator<Item = (usize, &'a QFunction)> {
        let sources = self.sources.iter();
        sources.filter_map(|source| Some((source.first_input?, source.envelope.q)))
    }

    /// The future's part of `M` at `u = 0`, and every switch in order of `u`.
    pub(super) fn search(&self, progress: &Progress) -> Result<(Transfer, Vec<Switch>), Stopped> {
        let found = Mutex::default();
        let start = self.search_slots(0..self.smoother.members.len(), &found, progress)?;
        let mut switches = found.into_inner().expect(NO_PANIC);
        sort(&mut switches);
        Ok((start, switches))
    }

    /// The same for some slots, whose switches are added to `found` in any order. Summing by
    /// halves keeps rounding small.
    fn search_slots(
        &self,
        slots: Range<usize>,
        found: &Mutex<Vec<Switch>>,
        progress: &Progress,
    ) -> Result<Transfer, Stopped> {
        if slots.len() > ROWS_PER_TASK {
            let middle = slots.start.midpoint(slots.end);
            let halves = rayon::join(
                || self.search_slots(slots.start..middle, found, progress),
                || self.search_slots(middle..slots.end, found, progress),
            );
            let mut start = halves.0?;
            start.add(&halves.1?);
            return Ok(start);
        }
        progress.tick("fitting")?;
        let (mut start, mut batch) = (self.zero(), Batch::default());
        let mut routes = Vec::with_capacity(slots.len());
        for slot in slots {
            let visit = &self.rows.visits[self.smoother.members[slot] as usize];
            for next in self.target.later_visits(visit, self.later) {
                routes.push(self.search_visit(slot, visit.arm, next, &mut start, &mut batch));
            }
        }
        let mut switches = Vec::with_capacity(2 * routes.len());
        vectorised(
            #[inline(always)]
            || {
                for (place, route) in routes.into_iter().enumerate() {
                    self.follow(route, batch.segments(place), &mut start, &mut switches);
                }
            },
        );
        found.lock().expect(NO_PANIC).append(&mut switches);
        Ok(start)
    }

    /// Adds one later visit to the batch and, for a regret, subtracts its own arm's Q from `start`.
    fn search_visit(
        &self,
        slot: usize,
        arm: u8,
        (stage, row): (usize, usize),
        start: &mut Transfer,
        batch: &mut Batch<'a>,
    ) -> Route {
        let next = &self.later[stage].rows.visits[row];
        let source = self.places[&(stage, next.stratum)];
        let Source { rows, envelope, .. } = self.sources[source];
        let route = Route {
            slot: slot as u32,
            next_row: row as u32,
            source: source as u32,
            arm,
        };
        let arms = self.target.compared(envelope.q, rows, row);
        if self.target == Target::Regret {
            self.add(route, [(-1.0, next.arm)], start);
        }
        envelope.search(rows.x(row), arms, batch);
        route
    }

    /// Adds a patient's first best arm to `start`, and each change of it to `switches`.
    #[inline(always)]
    fn follow(
        &self,
        route: Route,
        segments: &[Segment],
        start: &mut Transfer,
        switches: &mut Vec<Switch>,
    ) {
        let mut best = segments[0].arms.first() as u8;
        self.add(route, [(1.0, best)], start);
        for segment in &segments[1..] {
            if !segment.arms.contains(best.into()) {
                let from = std::mem::replace(&mut best, segment.arms.first() as u8);
                switches.push(Switch {
                    at: segment.from,
                    route,
                    from,
                    to: best,
                });
            }
        }
    }

    /// Every point at which the coefficients can bend: the switches and the later knots.
    pub(super) fn knots(&self, switches: &[Switch]) -> Vec<f64> {
        let mut knots = vec![0.0];
        knots.extend(switches.iter().map(|switch| switch.at));
        for source in &self.sources {
            knots.extend(&source.envelope.q.knots[1..]);
        }
        into_knots(knots)
    }

    /// The two vectors whose outer product a switch moves within `M`: `w_i` and `x′_i`.
    pub(super) fn vectors(&self, Switch { route, .. }: &Switch) -> [&[f64]; 2] {
        let (_, w) = self.smoother.influence(route.slot as usize, route.arm);
        [
            w,
            self.sources[route.source as usize]
                .rows
                .x(route.next_row as usize),
        ]
    }

    /// Moves a patient from the block of one later arm to that of another.
    #[inline(always)]
    pub(super) fn apply(&self, switch: &Switch, transfer: &mut Transfer) {
        self.add(
            switch.route,
            [(-1.0, switch.from), (1.0, switch.to)],
            transfer,
        );
    }

    /// Adds a patient to the blocks of some later arms, each with a sign.
    #[inline(always)]
    fn add<const N: usize>(&self, route: Route, arms: [(f64, u8); N], transfer: &mut Transfer) {
        let source = &self.sources[route.source as usize];
        let influence = self.smoother.influence(route.slot as usize, route.arm);
        let x = source.rows.x(route.next_row as usize);
        for (sign, arm) in arms {
            let arm = usize::from(arm);
            match source.first_input {
                Some(first) => transfer.add_outer(sign, influence, (first + arm * x.len(), x)),
                None => {
                    let ends = [0, 1].map(|knot| source.envelope.q.value(knot, x, arm));
                    transfer.add_outer(sign, influence, (0, &ends));
                }
            }
        }
    }
}

/// Sorts by `u`. No two switches have the same key, so the order is the same on any machine.
fn sort(switches: &mut [Switch]) {
    let key = |&Switch { at, route, .. }: &Switch| {
        u128::from(at.to_bits()) << 64 | u128::from(route.slot) << 32 | u128::from(route.source)
    };
    if switches.len() < 1 << 14 {
        return switches.sort_unstable_by_key(key);
    }
    let (lower, _, upper) = switches.select_nth_unstable_by_key(switches.len() / 2, key);
    rayon::join(|| sort(lower), || sort(upper));
}
