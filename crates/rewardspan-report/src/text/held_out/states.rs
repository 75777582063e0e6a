//! A log's states, and how little some of its findings rest on.

use std::collections::HashMap;

use episode_logs::{FEWEST_PATIENTS, NeverOffered, StateProfile, Typical, Validation};
use rewardspan_message::{Remedy, message};
use sparse_rewards::{Audit, Conflict};

use super::name;
use crate::text::{Summary, Table};
use crate::wording::{count, list, list_some, percent, significant, thousands};

/// A list of states has at most about this many cells, so that the page stays small.
const MOST_CELLS: usize = 30_000;

/// More features than this go on in another table, since paper cannot scroll.
const MOST_FEATURES: usize = 5;

/// The treatments that no policy could choose, so that their absence does not read as advice.
pub(crate) fn silence(found: &Validation) -> Summary {
    let mut summary = Summary::default();
    let describe = |silent: &NeverOffered| match (&silent.dose, list_some(&silent.levels, 8)) {
        (Some(dose), _) if silent.is_every_dose => format!("any dose of {dose}"),
        (Some(dose), levels) => format!("{dose} at {levels}"),
        (None, actions) => actions,
    };
    if !found.never_offered.is_empty() && found.coverage.pairs_offered > 0 {
        summary.caution(format!(
            "The log is silent on {}, which no policy could choose: an action is offered only in a state where at least {} took it. That the policies do not give it is no advice against it.",
            list(found.never_offered.iter().map(describe), "and on"),
            count(found.coverage.estimator.min_count as usize, "stay"),
        ));
    }
    summary
}

/// Whether each conflict is stable or may be noise, if the patients were resampled.
pub(crate) fn firmness(found: &Validation) -> impl Fn(&Conflict) -> Option<bool> {
    let pairs = found.stability.pairs.iter();
    let mut stable = HashMap::new();
    for (pair, conflict) in pairs.flat_map(|pair| pair.conflicts.iter().map(move |c| (pair, c))) {
        let [a, b] = pair.designs.each_ref().map(String::as_str);
        for designs in [[a, b], [b, a]] {
            stable.insert(
                (conflict.state.clone(), designs.map(str::to_owned)),
                conflict.stable,
            );
        }
    }
    move |conflict| {
        let designs = conflict.designs.each_ref().map(ToString::to_string);
        stable.get(&(conflict.state.clone(), designs)).copied()
    }
}

/// The dead ends of a log's model, each with the patients that it rests on.
pub(crate) fn dead_ends(audit: &Audit, found: &Validation, most: usize) -> Summary {
    let mut summary = Summary::default();
    if audit.dead_ends == 0 {
        return summary;
    }
    let states = audit.dead_end_states.iter().zip(&found.dead_end_patients);
    let mut states = Vec::from_iter(states);
    states.sort_by_key(|&(_, patients)| std::cmp::Reverse(patients));
    let mut table = Table::new(["state", "patients", "evidence"]);
    for &(state, &patients) in states.iter().take(most) {
        let evidence = if patients < FEWEST_PATIENTS {
            "too few patients to tell"
        } else {
            ""
        };
        table.row([state.as_str(), &thousands(patients), evidence]);
    }
    let rest = match audit.dead_ends - table.rows.len() {
        0 => String::new(),
        rest => format!(" The table leaves out {} of them.", thousands(rest)),
    };
    summary.heading("Dead ends").paragraph(format!(
        "In the estimated model, every policy ends in death from {}. That says only that the log shows no way out. One patient who died can make a state a dead end.{rest}",
        count(audit.dead_ends, "state")
    ));
    summary.table(table);
    summary
}

/// Every state with its patients and their features.
pub(crate) fn states(found: &Validation) -> Summary {
    let features = found.discretisation.iter().flat_map(|made| &made.features);
    let kept = features.filter(|feature| !feature.is_left_out());
    let names = Vec::from_iter(kept.map(|feature| feature.name.as_str()));
    let mut summary = Summary::default();
    summary.heading("Every state");
    if !names.is_empty() {
        summary.paragraph(format!(
            "Each feature's column has its median among the state's patients, in its own units, or its commonest level. A patient counts once in each state that they passed through. A median needs {} patients, and a level {FEWEST_PATIENTS}.",
            2 * FEWEST_PATIENTS
        ));
    }
    let profiles = shown(found, 2 + 2 * names.len());
    for first in (0..names.len().max(1)).step_by(MOST_FEATURES) {
        let columns = first..names.len().min(first + MOST_FEATURES);
        let mut table = Table::new(["state", "patients"].iter().chain(&names[columns.clone()]));
        for profile in profiles {
            let typical = profile.features[columns.clone()]
                .iter()
                .map(|typical| match typical {
                    Some(Typical::Median(median)) => significant(*median, 3),
                    Some(Typical::Level(level)) => level.clone(),
                    None => "too few".to_owned(),
                });
            let cells = [profile.state.clone(), thousands(profile.patients)];
            table.row(cells.into_iter().chain(typical));
        }
        summary.table(table.sortable());
    }
    summary.append(left_out(profiles.len(), found));
    summary
}

/// What the clinicians did in every state, and what each design does there.
pub(crate) fn actions(audit: &Audit, found: &Validation) -> Summary {
    let titles = [
        "state",
        "the clinicians' commonest",
        "their share",
        "actions offered",
    ];
    let designs = audit.designs.iter().map(|design| name(&design.name));
    let mut table = Table::new(titles.map(String::from).into_iter().chain(designs));
    for profile in shown(found, table.header.len()) {
        let (action, share) = match &profile.commonest {
            Some((action, share)) => (action.clone(), percent(*share, 0)),
            None => ("too few".to_owned(), String::new()),
        };
        let cells = [
            profile.state.clone(),
            action,
            share,
            thousands(profile.offered),
        ];
        table.row(cells.iter().chain(&profile.actions));
    }
    let (mut summary, rows) = (Summary::default(), table.rows.len());
    summary
        .heading("The action in every state")
        .paragraph("A design chooses among the actions that its state offers. It may also do as the clinicians did, which is called logged. No single state's choice was tested.")
        .table(table.sortable())
.append(left_out(rows, found));
    summary
}

fn shown(found: &Validation, columns: usize) -> &[StateProfile] {
    &found.state_profiles[..found.state_profiles.len().min(MOST_CELLS / columns)]
}

fn left_out(rows: usize, found: &Validation) -> Summary {
    let mut summary = Summary::default();
    if rows < found.coverage.states {
        summary.paragraph(message!(
            "These are the {} with the most patients. {} writes every state's actions.",
            count(rows, "state"),
            Remedy::option("out")
        ));
    }
    summary
}
