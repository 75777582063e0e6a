//! What the clinicians gave and no policy could choose, because no state offers it.

use mdp_core::{Mdp, NameIndex};
use serde::Serialize;

use crate::features::{Component, DoseLevels};
use crate::log::Log;

/// Levels of one dose, or some of the log's own actions, on which the log is silent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NeverOffered {
    /// The dose, unless the log has its own actions.
    pub dose: Option<String>,
    /// The levels or the actions, each of which some row has.
    pub levels: Vec<String>,
    /// Whether the dose is offered at no level above 0.
    pub is_every_dose: bool,
}

/// For each of the log's actions, whether any state offers it.
pub(crate) fn offered(log: &Log, mdp: &Mdp) -> Vec<bool> {
    let actions: NameIndex = log.actions().iter().collect();
    let mut in_model = vec![false; mdp.action_names().len()];
    for pair in mdp.live_states().flat_map(|state| mdp.pairs(state)) {
        in_model[mdp.action_index(pair)] = true;
    }
    let mut offered = vec![false; log.actions().len()];
    for (name, is_offered) in mdp.action_names().iter().zip(in_model) {
        if let Some(action) = actions.find(name) {
            offered[action as usize] = is_offered;
        }
    }
    offered
}

pub(crate) fn never_offered(log: &Log, doses: &[DoseLevels], mdp: &Mdp) -> Vec<NeverOffered> {
    let offered = offered(log, mdp);
    let describe = |(place, part): (usize, Component)| {
        let given = part.count(log.visits.iter().map(|visit| visit.action));
        let offers = part.count((0..offered.len() as u32).filter(|&a| offered[a as usize]));
        let dose = doses.get(place);
        let own = || log.actions().iter().map(str::to_owned).collect();
        let labels = dose.map_or_else(own, DoseLevels::labels).into_iter();
        let silent = labels.zip(given.iter().zip(&offers));
        let silent = silent.filter(|&(_, (&given, &offers))| given > 0 && offers == 0);
        let levels = Vec::from_iter(silent.map(|(label, _)| label));
        let is_every_dose = given[1..] != offers[1..] && offers[1..].iter().all(|&n| n == 0);
        (!levels.is_empty()).then(|| NeverOffered {
            dose: dose.map(|dose| dose.name.clone()),
            levels,
            is_every_dose: dose.is_some() && is_every_dose,
        })
    };
    let parts = Component::all(doses, offered.len());
    parts.into_iter().enumerate().filter_map(describe).collect()
}
