//! Which conflicts between designs would a second log show too?
//!
//! A bootstrap resample may have states of its own, so a conflict is a set of the log's rows: those in
//! its state. It comes back if the same two designs conflict at most of those rows.

use std::sync::atomic::{AtomicUsize, Ordering};

use mdp_core::{Mdp, NameIndex, StateId};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use rewardspan_estimate::Level;
use serde::Serialize;
use sparse_rewards::{Audit, DesignAudit, DesignName, Model, Overlap, Settings, optimal_pairs};

use crate::Error;
use crate::log::Log;
use crate::sample::{Sample, Sampler};

/// A conflict is stable if at least this share of resamples has it.
pub const STABLE_SHARE: f64 = 0.8;

/// Each resample holds a whole model, so memory must not grow with the number of threads.
const AT_ONCE: usize = 4;

/// How patients are dealt into folds and drawn into resamples, and the level of what comes of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Resampling {
    /// The number of resamples that test each conflict.
    pub resamples: usize,
    /// The same seed gives the same folds and resamples.
    pub seed: u64,
    /// The level of every interval.
    pub level: Level,
}

impl Default for Resampling {
    fn default() -> Self {
        Self {
            resamples: 40,
            seed: 0,
            level: Level::default(),
        }
    }
}

/// How often each conflict comes back when patients are drawn with replacement, and the model is
/// estimated and solved again.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stability {
    /// The number of resamples that could be solved. None is drawn if there is no conflict.
    pub resamples: usize,
    /// For each two designs, in the order of the audit's pairs. Empty without resamples.
    pub pairs: Vec<PairStability>,
}

/// The conflicts between two designs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairStability {
    /// The designs' names.
    pub designs: [String; 2],
    /// How many are stable.
    pub stable: usize,
    /// How many are not.
    pub noise: usize,
    /// All of them, the most stable first.
    pub conflicts: Vec<Recurrence>,
}

/// One state in which two designs conflict.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recurrence {
    /// The state's name.
    pub state: String,
    /// What each design does there.
    pub actions: [String; 2],
    /// The share of resamples in which they conflict there too.
    pub share: f64,
    /// Whether that reaches [`STABLE_SHARE`].
    pub stable: bool,
}

struct Conflict<'a> {
    designs: [&'a DesignName; 2],
    state: StateId,
    /// Its position among the log's states.
    logged_state: usize,
    recurrences: AtomicUsize,
}

pub(crate) fn stability(
    sampler: &Sampler,
    model: &Model,
    audit: &Audit,
    settings: &Settings,
    resampling: Resampling,
) -> Result<Stability, Error> {
    let _span = tracing::info_span!("stability").entered();
    let (mdp, progress) = (&model.mdp, sampler.progress);
    let conflicts = conflicts(sampler.log(), mdp, audit);
    let wanted = if conflicts.is_empty() {
        0
    } else {
        resampling.resamples
    };
    let done = AtomicUsize::new(0);
    let seeds: Vec<u64> = Pcg64::seed_from_u64(resampling.seed)
        .random_iter()
        .take(wanted)
        .collect();
    let resample = |&seed: &u64| {
        let mut rng = Pcg64::seed_from_u64(seed);
        match count_recurrences(sampler, settings, &conflicts, &mut rng) {
            Ok(()) => Ok(progress.advance(
                "resampling",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                wanted,
            )?),
            Err(error) if error.is_stopped() => Err(error),
            // A resample may lose every outcome, or have no finite value. It is not counted.
            Err(_) => Ok(()),
        }
    };
    for batch in seeds.chunks(AT_ONCE) {
        batch.par_iter().try_for_each(resample)?;
    }

    let resamples = done.into_inner();
    let pairs = design_pairs(audit).filter(|_| resamples > 0);
    let pairs = pairs.map(|pair| summarise(mdp, pair, &conflicts, resamples));
    Ok(Stability {
        resamples,
        pairs: pairs.collect(),
    })
}

fn design_pairs(audit: &Audit) -> impl Iterator<Item = [&DesignAudit; 2]> {
    let designs = audit.designs.iter().enumerate();
    designs.flat_map(|(place, a)| audit.designs[place + 1..].iter().map(move |b| [a, b]))
}

fn conflicts<'a>(log: &Log, mdp: &Mdp, audit: &'a Audit) -> Vec<Conflict<'a>> {
    let states: NameIndex = log.states().iter().collect();
    let mut conflicts = Vec::new();
    for pair in design_pairs(audit) {
        let is_conflict = |&state: &StateId| {
            Overlap::of(mdp, pair.map(|design| &design.solution), state) == Overlap::Disjoint
        };
        conflicts.extend(mdp.live_states().filter(is_conflict).filter_map(|state| {
            let logged_state = states.find(mdp.name(state))? as usize;
            Some(Conflict {
                designs: pair.map(|design| &design.name),
                state,
                logged_state,
                recurrences: AtomicUsize::new(0),
            })
        }));
    }
    conflicts
}

fn summarise(
    mdp: &Mdp,
    pair: [&DesignAudit; 2],
    conflicts: &[Conflict],
    resamples: usize,
) -> PairStability {
    let names = pair.map(|design| &design.name);
    let recurrence = |conflict: &Conflict| {
        let share = conflict.recurrences.load(Ordering::Relaxed) as f64 / resamples as f64;
        let actions = pair.map(|design| {
            mdp.action(design.solution.actions[conflict.state.index()])
                .to_owned()
        });
        Recurrence {
            state: mdp.name(conflict.state).to_owned(),
            actions,
            share,
            stable: share >= STABLE_SHARE,
        }
    };
    let mut conflicts: Vec<_> = conflicts
        .iter()
        .filter(|conflict| conflict.designs == names)
        .map(recurrence)
        .collect();
    conflicts.sort_by(|a, b| b.share.total_cmp(&a.share));
    let stable = conflicts.iter().filter(|conflict| conflict.stable).count();
    PairStability {
        designs: names.map(DesignName::to_string),
        stable,
        noise: conflicts.len() - stable,
        conflicts,
    }
}

fn count_recurrences(
    sampler: &Sampler,
    settings: &Settings,
    conflicts: &[Conflict],
    rng: &mut Pcg64,
) -> Result<(), Error> {
    let patients = sampler.log().patient_count();
    let mut copies = vec![0; patients];
    (0..patients).for_each(|_| copies[rng.random_range(0..patients)] += 1);
    sampler.with(&copies, rng.random(), |resample| {
        let (mdp, ids) = (&resample.fit.model.mdp, &resample.fit.ids);
        let solved = optimal_pairs(&resample.fit.model, settings, sampler.progress)?;
        let rows = rows_by_state(sampler, resample);
        for conflict in conflicts {
            let [first, second] = conflict
                .designs
                .map(|design| solved.iter().find(|(name, _)| name == design));
            let conflicts_in = |state: &&u32| match (ids[**state as usize], first, second) {
                (Some(state), Some((_, a)), Some((_, b))) => {
                    Overlap::between(mdp, [a, b], state) == Overlap::Disjoint
                }
                _ => false,
            };
            let rows = &rows[conflict.logged_state];
            let recurs = 2 * rows.iter().filter(conflicts_in).count() > rows.len();
            conflict
                .recurrences
                .fetch_add(usize::from(recurs), Ordering::Relaxed);
        }
        Ok(())
    })
}

/// For each of the log's states, the states that its rows have in a resample. One row stands for all
/// if the states are the same.
fn rows_by_state(sampler: &Sampler, resample: &Sample) -> Vec<Vec<u32>> {
    let states = 0..sampler.log().states().len() as u32;
    if !sampler.learns_states() {
        return states.map(|state| vec![state]).collect();
    }
    let mut rows = vec![Vec::new(); states.len()];
    for (own, resampled) in sampler.log().visits.iter().zip(&resample.log.visits) {
        rows[own.state as usize].push(resampled.state);
    }
    rows
}
