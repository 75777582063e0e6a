//! Each state in its own units: its patients, their features, and the actions taken and advised there.

use std::cmp::Reverse;

use mdp_core::{Mdp, NameIndex, StateId};
use rayon::prelude::*;
use serde::Serialize;
use sparse_rewards::DesignAudit;

use crate::features::{FEWEST_PATIENTS, Feature, FeatureValues};
use crate::log::{Log, Visit};

/// Only this many states are described, from that with the most patients.
const MOST_STATES: usize = 5000;

/// One state of a log.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StateProfile {
    /// Its name.
    pub state: String,
    /// The patients who were ever in it.
    pub patients: usize,
    /// What is typical of them in each of the cohort's features, unless too few have a value.
    pub features: Vec<Option<Typical>>,
    /// The clinicians' commonest action and its share of the rows, if five patients had it there.
    pub commonest: Option<(String, f64)>,
    /// How many of the log's actions a policy could choose there.
    pub offered: usize,
    /// Each design's action, in the order of the audit. A sweep has none.
    pub actions: Vec<String>,
}

/// What is typical of a state's patients in one feature. Each patient counts once.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Typical {
    /// The median of the patients' own medians, to three digits. Five patients lie on each side.
    Median(f64),
    /// The commonest level with which they came into the state. Five patients have it.
    Level(String),
}

pub(crate) fn state_profiles(
    log: &Log,
    features: &[Feature],
    mdp: &Mdp,
    designs: &[DesignAudit],
) -> Vec<StateProfile> {
    let (sizes, patients) = (log.patients_by_state(), log.patient_by_row());
    let mut shown = Vec::from_iter(0..sizes.len());
    shown.sort_by_key(|&state| Reverse(sizes[state]));
    shown.truncate(MOST_STATES);
    let mut rows = vec![Vec::new(); sizes.len()];
    for row in (log.stays_by_patient().into_iter()).flat_map(|stay| log.rows(stay)) {
        rows[log.visits[row].state as usize].push(row as u32);
    }
    let (states, actions): (NameIndex, NameIndex) = (
        mdp.state_names().iter().collect(),
        log.actions().iter().collect(),
    );
    let profile = |state: usize| {
        let (name, rows) = (&log.states()[state], &rows[state]);
        let by_patient = rows.chunk_by(|&a, &b| patients[a as usize] == patients[b as usize]);
        let place = states.find(name).map(|place| place as usize);
        let live = place.filter(|&place| place < mdp.live_count());
        let pairs = live.into_iter().flat_map(|at| mdp.pairs(StateId::new(at)));
        let chosen = |design: &DesignAudit| Some(mdp.action(design.solution.actions[live?]).into());
        StateProfile {
            state: name.to_owned(),
            patients: sizes[state],
            features: (features.iter())
                .map(|feature| typical(feature, by_patient.clone()))
                .collect(),
            commonest: commonest(log, by_patient),
            offered: pairs
                .filter_map(|pair| actions.find(mdp.action(pair)))
                .count(),
            actions: designs.iter().filter_map(chosen).collect(),
        }
    };
    shown.into_par_iter().map(profile).collect()
}

fn typical<'a>(feature: &Feature, patients: impl Iterator<Item = &'a [u32]>) -> Option<Typical> {
    let values = |rows: &'a [u32]| rows.iter().filter_map(|&row| feature.get(row as usize));
    if let FeatureValues::Levels { names, .. } = &feature.values {
        let levels = patients.filter_map(|rows| Some(values(rows).next()? as u32));
        let (level, patients) = mode(levels.collect())?;
        return (patients >= FEWEST_PATIENTS).then(|| Typical::Level(names[level as usize].into()));
    }
    let mut own = Vec::new();
    let mut medians = Vec::from_iter(patients.filter_map(|rows| {
        own.clear();
        own.extend(values(rows));
        median(&mut own)
    }));
    let middle = median(&mut medians).filter(|_| medians.len() >= 2 * FEWEST_PATIENTS)?;
    format!("{middle:.2e}").parse().ok().map(Typical::Median)
}

fn commonest<'a>(
    log: &Log,
    patients: impl Iterator<Item = &'a [u32]> + Clone,
) -> Option<(String, f64)> {
    let taken = |rows: &'a [u32]| {
        let actions = rows.iter().map(|&row| log.visits[row as usize].action);
        actions.filter(|&action| action != Visit::NO_ACTION)
    };
    let all = Vec::from_iter(patients.clone().flat_map(taken));
    let (total, (action, rows)) = (all.len(), mode(all)?);
    let takers = patients.filter(|rows| taken(rows).any(|own| own == action));
    let name = log.actions()[action as usize].to_owned();
    (takers.count() >= FEWEST_PATIENTS).then_some((name, rows as f64 / total as f64))
}

/// The commonest of some codes, and how often it occurs.
fn mode(mut codes: Vec<u32>) -> Option<(u32, usize)> {
    codes.sort_unstable();
    let runs = codes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    runs.min_by_key(|&(_, count)| Reverse(count))
}

fn median(values: &mut [f64]) -> Option<f64> {
    let (last, middle) = (values.len().checked_sub(1)?, values.len() / 2);
    let upper = *values.select_nth_unstable_by(middle, f64::total_cmp).1;
    let lower = *values.select_nth_unstable_by(last / 2, f64::total_cmp).1;
    Some(lower.midpoint(upper))
}
