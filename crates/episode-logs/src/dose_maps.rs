//! How often each policy gives each combination of doses.

use mdp_core::{Mdp, NameIndex};
use serde::Serialize;
use sparse_rewards::Audit;

use crate::features::{Discretisation, FEWEST_PATIENTS};
use crate::held_out::CLINICIANS;
use crate::log::{Log, Visit};
use crate::offers::offered;

/// The doses that each policy would give at the log's own rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DoseMaps {
    /// Each dose's name, and the labels of its levels.
    pub doses: Vec<(String, Vec<String>)>,
    /// Each design's name, then the clinicians', with the share of rows that get each action. The last
    /// dose's level varies fastest. Where a design follows the clinicians, a row keeps its own action.
    /// The rows of an action that under five patients would get are left out.
    pub shares: Vec<(String, Vec<f64>)>,
    /// Whether any state offers each action. A design gives the others only by following the clinicians.
    pub offered: Vec<bool>,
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
    let shares = |chosen: Vec<Option<u32>>| {
        let action = |row: usize| {
            let Visit { state, action } = log.visits[row];
            (action != Visit::NO_ACTION).then(|| chosen[state as usize].unwrap_or(action))
        };
        let patients = log.patients_by(action, log.actions().len());
        let mut rows = vec![0.0; patients.len()];
        for action in (0..log.visits.len())
            .filter_map(action)
            .map(|action| action as usize)
        {
            rows[action] += f64::from(patients[action] >= FEWEST_PATIENTS);
        }
        let total = rows.iter().sum::<f64>().max(1.0);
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
        offered: offered(log, mdp),
    })
}
