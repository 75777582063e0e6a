//! How often each policy gives each combination of doses.

use mdp_core::{Mdp, NameIndex};
use serde::Serialize;
use sparse_rewards::Audit;

use crate::features::Discretisation;
use crate::held_out::CLINICIANS;
use crate::log::{Log, Visit};

/// The doses that each policy would give at the log's own rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DoseMaps {
    /// Each dose's name, and the labels of its levels.
    pub doses: Vec<(String, Vec<String>)>,
    /// Each design's name, then the clinicians', with the share of rows that get each action. The last
    /// dose's level varies fastest. Where a design follows the clinicians, a row keeps its own action.
    pub shares: Vec<(String, Vec<f64>)>,
}

pub(crate) fn dose_maps(
    log: &Log,
    learned: &Discretisation,
    mdp: &Mdp,
    audit: &Audit,
) -> Option<DoseMaps> {
    if learned.doses.is_empty() {
        return None;
    }
    let (states, actions): (NameIndex, NameIndex) = (
        mdp.state_names().iter().collect(),
        log.actions().iter().collect(),
    );
    let decisions = || {
        log.visits
            .iter()
            .filter(|visit| visit.action != Visit::NO_ACTION)
    };
    let shares = |chosen: Vec<Option<u32>>| {
        let mut rows = vec![0.0; log.actions().len()];
        decisions().for_each(|visit| {
            rows[chosen[visit.state as usize].unwrap_or(visit.action) as usize] += 1.0
        });
        let total: f64 = rows.iter().sum();
        rows.into_iter().map(|rows| rows / total).collect()
    };
    let designs = audit.designs.iter().map(|design| {
        let chosen =
            |state| actions.find(mdp.action(design.solution.actions[states.find(state)? as usize]));
        (
            design.name.to_string(),
            shares(log.states().iter().map(chosen).collect()),
        )
    });
    let clinicians = (
        CLINICIANS.to_owned(),
        shares(vec![None; log.states().len()]),
    );
    Some(DoseMaps {
        doses: learned
            .doses
            .iter()
            .map(|dose| (dose.name.clone(), dose.labels()))
            .collect(),
        shares: designs.chain([clinicians]).collect(),
    })
}
