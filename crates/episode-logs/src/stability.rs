//! Which conflicts between designs would a second log show too?

use std::sync::atomic::{AtomicUsize, Ordering};

use mdp_core::{Mdp, NameIndex, Progress, StateId};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;
use sparse_rewards::{Audit, Overlap, Settings, solve_designs};

use crate::estimate::Fit;
use crate::tally::Tally;
use crate::{Error, Estimate, Log, Resampling};

/// A conflict is stable if at least this share of resamples has it.
pub const STABLE_SHARE: f64 = 0.8;

/// Each resample holds a whole model, so memory must not grow with the number of threads.
const AT_ONCE: usize = 4;

/// How often each conflict comes back when patients are drawn with replacement, and the model is
/// estimated and solved again.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stability {
    /// The number of resamples that could be solved. None is drawn if there is no conflict.
    pub resamples: usize,
    /// For each two designs, in the order of the audit's pairs. Empty without resamples.
    pub pairs: Vec<PairStability>,
}

/// The conflicts between two designs.
#[derive(Debug, Clone, PartialEq, Serialize)]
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

struct Conflict {
    designs: [usize; 2],
    state: StateId,
    /// Its position among the log's states.
    logged_state: usize,
    recurrences: AtomicUsize,
}

pub(crate) fn stability(
    tally: &Tally,
    estimate: &Estimate,
    audit: &Audit,
    settings: &Settings,
    resampling: Resampling,
    progress: &Progress,
) -> Result<Stability, Error> {
    let _span = tracing::info_span!("stability").entered();
    let mdp = &estimate.model.mdp;
    let conflicts = conflicts(tally.log, mdp, audit);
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
        match count_recurrences(tally, estimate, settings, &conflicts, &mut rng, progress) {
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
    let pairs = pairs.map(|pair| summarise(mdp, audit, pair, &conflicts, resamples));
    Ok(Stability {
        resamples,
        pairs: pairs.collect(),
    })
}

fn design_pairs(audit: &Audit) -> impl Iterator<Item = [usize; 2]> {
    let count = audit.designs.len();
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

fn conflicts(log: &Log, mdp: &Mdp, audit: &Audit) -> Vec<Conflict> {
    let states: NameIndex = log.states().iter().collect();
    let mut conflicts = Vec::new();
    for pair in design_pairs(audit) {
        let is_conflict = |&state: &StateId| {
            Overlap::of(mdp, pair.map(|i| &audit.designs[i].solution), state) == Overlap::Disjoint
        };
        conflicts.extend(mdp.live_states().filter(is_conflict).filter_map(|state| {
            let logged_state = states.find(mdp.name(state))? as usize;
            Some(Conflict {
                designs: pair,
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
    audit: &Audit,
    pair: [usize; 2],
    conflicts: &[Conflict],
    resamples: usize,
) -> PairStability {
    let designs = &audit.designs;
    let recurrence = |conflict: &Conflict| {
        let share = conflict.recurrences.load(Ordering::Relaxed) as f64 / resamples as f64;
        let actions = pair.map(|i| {
            mdp.action(designs[i].solution.actions[conflict.state.index()])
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
        .filter(|conflict| conflict.designs == pair)
        .map(recurrence)
        .collect();
    conflicts.sort_by(|a, b| b.share.total_cmp(&a.share));
    let stable = conflicts.iter().filter(|conflict| conflict.stable).count();
    PairStability {
        designs: pair.map(|i| designs[i].name.clone()),
        stable,
        noise: conflicts.len() - stable,
        conflicts,
    }
}

fn count_recurrences(
    tally: &Tally,
    estimate: &Estimate,
    settings: &Settings,
    conflicts: &[Conflict],
    rng: &mut Pcg64,
    progress: &Progress,
) -> Result<(), Error> {
    let patients = tally.log.patient_count();
    let mut copies = vec![0; patients];
    (0..patients).for_each(|_| copies[rng.random_range(0..patients)] += 1);
    let fit = Fit::new(
        tally,
        &|patient| copies[patient],
        estimate.coverage.estimator,
        progress,
    )?;
    let solved = solve_designs(&fit.model, settings, progress)?;
    for conflict in conflicts {
        let overlap = |state| {
            Overlap::of(
                &fit.model.mdp,
                conflict.designs.map(|i| &solved[i].1),
                state,
            )
        };
        let recurs = fit.ids[conflict.logged_state].map(overlap) == Some(Overlap::Disjoint);
        conflict
            .recurrences
            .fetch_add(usize::from(recurs), Ordering::Relaxed);
    }
    Ok(())
}
