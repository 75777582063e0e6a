//! One step of fitted-Q iteration, for every δ at once.
//!
//! `β(u) = Σ_i w_i·(r_i(u) + max_b x'_i·β'_b(u)) = M(u)·inputs(u)`, and the [matrix](super::transfer)
//! `M` changes only where a patient's best next arm does, by rank one. So the switches are
//! sorted, merged with the later knots, and swept once. Discrete states are the same step with
//! `x = 1` and a Q function for each state.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use mdp_core::Progress;
use rayon::prelude::*;

use super::leads::{Batch, Lead};
use super::q_function::QFunction;
use super::smoother::Smoother;
use super::switch_points::Envelope;
use super::transfer::Transfer;
use crate::trial::{Stage, Trial, Visit};
use crate::{Error, limits};

/// Work is split by the data alone, so that no sum depends on the number of threads.
const ROWS_PER_TASK: usize = 512;
const KNOTS_PER_BLOCK: usize = 512;
const MOST_BLOCKS: usize = 32;
/// Switches whose scattered rows are fetched together, so that their cache misses overlap.
const FETCHED_TOGETHER: usize = 64;
const NO_PANIC: &str = "no task panics while it adds its switches";

/// What the backups of all strata of one stage share.
pub(crate) struct Step<'a> {
    pub(crate) trial: &'a Trial,
    pub(crate) stage: &'a Stage,
    /// By stage and stratum. Only the stages that patients go on to are filled.
    pub(crate) envelopes: &'a [Vec<Envelope<'a>>],
    /// Numbers that the fit has stored so far.
    pub(crate) stored: AtomicUsize,
    pub(crate) progress: &'a Progress,
}

/// A later Q function that some patients go on to.
struct Source<'a> {
    stage: &'a Stage,
    envelope: &'a Envelope<'a>,
    first_input: usize,
}

/// A patient's way from a decision here to their next. Packing keeps a [`Switch`] to 24 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Route {
    slot: u32,
    next_row: u32,
    /// A place in [`Backup::sources`].
    source: u32,
    arm: u8,
}

/// A patient's best next arm changes.
#[derive(Clone, Copy)]
struct Switch {
    at: f64,
    route: Route,
    from: u8,
    to: u8,
}

struct Backup<'a> {
    step: &'a Step<'a>,
    smoother: &'a Smoother,
    sources: Vec<Source<'a>>,
    /// The place in `sources` of each later stage and stratum.
    places: BTreeMap<(usize, u16), usize>,
    inputs: usize,
    outputs: usize,
}

impl Step<'_> {
    /// The Q function of the stratum that `smoother` covers.
    pub(crate) fn back_up(&self, smoother: Smoother) -> Result<QFunction, Error> {
        let backup = Backup::new(self, &smoother);
        let found = Mutex::default();
        let start = backup.search(0..smoother.rows.len(), &found)?;
        let mut switches = found.into_inner().expect(NO_PANIC);
        sort(&mut switches);
        let knots = backup.knots(&switches);
        let stride = backup.outputs;
        let numbers = knots.len() * (stride + 1);
        let stored = self.stored.fetch_add(numbers, Ordering::Relaxed) + numbers;
        let what = || "knots times coefficients, over all stages".into();
        Error::check_limit(
            stored,
            limits::FIT_NUMBERS,
            what,
            "use fewer features, states or patients",
        )?;
        let coefficients = backup.sweep(start, &switches, &knots)?;
        let mut q = QFunction {
            knots,
            coefficients,
            stride,
            redundancies: smoother.redundancies,
        };
        q.remove_straight_knots();
        Ok(q)
    }
}

impl<'a> Backup<'a> {
    fn new(step: &'a Step<'a>, smoother: &'a Smoother) -> Self {
        let (mut sources, mut places, mut inputs) = (Vec::new(), BTreeMap::new(), 2);
        let nexts = smoother
            .rows
            .iter()
            .filter_map(|&row| step.stage.visits[row as usize].onward().next());
        for (later, row) in nexts {
            let stage = &step.trial.stages[later];
            let stratum = stage.stratum(row);
            places.entry((later, stratum)).or_insert_with(|| {
                let envelope = &step.envelopes[later][usize::from(stratum)];
                sources.push(Source {
                    stage,
                    envelope,
                    first_input: inputs,
                });
                inputs += envelope.q.stride;
                sources.len() - 1
            });
        }
        let outputs = step.stage.arms.len() * step.stage.encoding.width();
        Self {
            step,
            smoother,
            sources,
            places,
            inputs,
            outputs,
        }
    }

    /// `M` at δ = 0 for some slots, whose switches are added to `found` in any order. Summing by
    /// halves keeps rounding small.
    fn search(&self, slots: Range<usize>, found: &Mutex<Vec<Switch>>) -> Result<Transfer, Error> {
        if slots.len() > ROWS_PER_TASK {
            let middle = slots.start.midpoint(slots.end);
            let halves = rayon::join(
                || self.search(slots.start..middle, found),
                || self.search(middle..slots.end, found),
            );
            let mut start = halves.0?;
            start.add(&halves.1?);
            return Ok(start);
        }
        self.step.progress.tick("fitting")?;
        let mut start = Transfer::zero(self.outputs, self.inputs);
        let (mut batch, mut routes) = (Batch::default(), Vec::with_capacity(slots.len()));
        for slot in slots {
            let visit = &self.step.stage.visits[self.smoother.rows[slot] as usize];
            let influence = self.smoother.influence(slot, visit.arm);
            start.add_outer(1.0, influence, (0, &visit.onward().rewards));
            routes.extend(self.search_patient(slot, visit, &mut batch)?);
        }
        let mut switches = Vec::new();
        for (patient, route) in routes.into_iter().enumerate() {
            self.follow(route, batch.leads(patient), &mut start, &mut switches);
        }
        found.lock().expect(NO_PANIC).append(&mut switches);
        Ok(start)
    }

    /// Adds a patient to the batch, unless this is their last decision.
    fn search_patient(
        &self,
        slot: usize,
        visit: &Visit,
        batch: &mut Batch<'a>,
    ) -> Result<Option<Route>, Error> {
        let Some((later, row)) = visit.onward().next() else {
            return Ok(None);
        };
        let next = &self.step.trial.stages[later].visits[row];
        let source = self.places[&(later, next.stratum)];
        let Source {
            stage, envelope, ..
        } = self.sources[source];
        let x = stage.x(row);
        let arms = envelope
            .q
            .estimable(x, next.open, stage.encoding.resolution);
        if arms.is_empty() {
            let id = self.step.trial.ids[visit.patient as usize].to_owned();
            return Err(Error::NoArmLeft {
                id,
                stage: later + 1,
            });
        }
        envelope.search(x, arms, batch);
        Ok(Some(Route {
            slot: slot as u32,
            next_row: row as u32,
            source: source as u32,
            arm: visit.arm,
        }))
    }

    /// Adds a patient's first best arm to `start`, and each change of it to `switches`.
    fn follow(
        &self,
        route: Route,
        leads: &[Lead],
        start: &mut Transfer,
        switches: &mut Vec<Switch>,
    ) {
        let mut best = leads[0].arms.first() as u8;
        self.add(1.0, route, best, start);
        for lead in &leads[1..] {
            if !lead.arms.contains(best.into()) {
                let from = std::mem::replace(&mut best, lead.arms.first() as u8);
                switches.push(Switch {
                    at: lead.from,
                    route,
                    from,
                    to: best,
                });
            }
        }
    }

    fn knots(&self, switches: &[Switch]) -> Vec<f64> {
        let mut knots = vec![0.0];
        knots.extend(switches.iter().map(|switch| switch.at));
        for source in &self.sources {
            knots.extend(&source.envelope.q.knots[1..]);
        }
        // The stable sort finds the ascending runs, and only merges them.
        knots.sort_by_key(|knot| knot.to_bits());
        knots.dedup_by(|knot, before| {
            *knot - *before <= limits::KNOT || 1.0 - *knot <= limits::KNOT
        });
        knots.push(1.0);
        knots.shrink_to_fit();
        knots
    }

    /// The coefficients at every knot. Each block of knots starts from its own `M`.
    fn sweep(
        &self,
        start: Transfer,
        switches: &[Switch],
        knots: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let block = knots.len().div_ceil(MOST_BLOCKS).max(KNOTS_PER_BLOCK);
        let mut rest = switches;
        let take_switches = |knots: &[f64]| {
            let count = rest.partition_point(|switch| switch.at <= knots[knots.len() - 1]);
            rest.split_off(..count).unwrap_or_default()
        };
        let by_block: Vec<&[Switch]> = knots.chunks(block).map(take_switches).collect();
        let changes = by_block[..by_block.len() - 1].par_iter().map(|switches| {
            let mut change = Transfer::zero(self.outputs, self.inputs);
            self.fetched(switches)
                .for_each(|switch| self.apply(switch, &mut change));
            change
        });
        let mut starts = vec![start];
        starts.par_extend(changes);
        for block in 1..starts.len() {
            let (before, from_here) = starts.split_at_mut(block);
            from_here[0].add(&before[block - 1]);
        }
        let mut coefficients = vec![0.0; knots.len() * self.outputs];
        let blocks = (
            starts,
            by_block,
            knots.par_chunks(block),
            coefficients.par_chunks_mut(block * self.outputs),
        );
        blocks
            .into_par_iter()
            .try_for_each(|(transfer, switches, knots, coefficients)| {
                self.step
                    .progress
                    .tick("fitting")
                    .map(|()| self.sweep_block(transfer, switches, knots, coefficients))
            })?;
        Ok(coefficients)
    }

    fn sweep_block(
        &self,
        mut transfer: Transfer,
        switches: &[Switch],
        knots: &[f64],
        coefficients: &mut [f64],
    ) {
        let mut switches = self.fetched(switches).peekable();
        let mut pieces: Vec<usize> = self
            .sources
            .iter()
            .map(|source| source.envelope.q.piece(knots[0]))
            .collect();
        let mut inputs = vec![0.0; self.inputs];
        for (&knot, coefficients) in knots
            .iter()
            .zip(coefficients.chunks_exact_mut(self.outputs))
        {
            while let Some(switch) = switches.next_if(|switch| switch.at <= knot) {
                self.apply(switch, &mut transfer);
            }
            (inputs[0], inputs[1]) = (1.0 - knot, knot);
            for (source, piece) in self.sources.iter().zip(&mut pieces) {
                let q = source.envelope.q;
                while q.knots[*piece + 1] < knot {
                    *piece += 1;
                }
                q.chord(*piece, *piece + 1, knot, &mut inputs[source.first_input..]);
            }
            transfer.apply(&inputs, coefficients);
        }
    }

    fn rows_of(&self, route: Route) -> ((usize, &[f64]), &[f64]) {
        let stage = self.sources[route.source as usize].stage;
        (
            self.smoother.influence(route.slot as usize, route.arm),
            stage.x(route.next_row as usize),
        )
    }

    /// The switches in order, with each one's rows already in the cache.
    fn fetched(&self, switches: &'a [Switch]) -> impl Iterator<Item = &'a Switch> {
        let touch = |switch: &Switch| {
            let ((_, w), x) = self.rows_of(switch.route);
            w[0] + w[w.len() - 1] + x[0] + x[x.len() - 1]
        };
        switches.chunks(FETCHED_TOGETHER).flat_map(move |batch| {
            std::hint::black_box(batch.iter().map(touch).sum::<f64>());
            batch
        })
    }

    fn apply(&self, switch: &Switch, transfer: &mut Transfer) {
        self.add(-1.0, switch.route, switch.from, transfer);
        self.add(1.0, switch.route, switch.to, transfer);
    }

    /// Adds a patient to the block of a next arm, or takes them out of it.
    #[inline]
    fn add(&self, sign: f64, route: Route, next_arm: u8, transfer: &mut Transfer) {
        let (influence, x) = self.rows_of(route);
        let first_input = self.sources[route.source as usize].first_input;
        transfer.add_outer(
            sign,
            influence,
            (first_input + usize::from(next_arm) * x.len(), x),
        );
    }
}

/// Sorts by δ. No two switches have the same key, so the order is the same on any machine.
fn sort(switches: &mut [Switch]) {
    let key =
        |switch: &Switch| u128::from(switch.at.to_bits()) << 32 | u128::from(switch.route.slot);
    if switches.len() < 1 << 14 {
        return switches.sort_unstable_by_key(key);
    }
    let (lower, _, upper) = switches.select_nth_unstable_by_key(switches.len() / 2, key);
    rayon::join(|| sort(lower), || sort(upper));
}
