//! What each stage's regression is fitted to at one δ, which the sweep over all δ never holds.

use crate::FittedModel;
use crate::design::Trial;
use crate::engine::{Target, Visit};

/// By row: its two rewards and its future.
pub(super) type Targets = Vec<[f64; 3]>;

/// By stage, and then by row.
pub(super) struct Backups {
    pub(super) targets: Vec<Targets>,
    /// The best of the arms that can be estimated, or else the one received. The first stage has none.
    pub(super) best_arms: Vec<Vec<u8>>,
}

/// The backups at `point` of each stage from `first` on. The stages before it have none.
pub(super) fn backups(trial: &Trial, model: &FittedModel, first: usize, point: f64) -> Backups {
    let mut best_arms = vec![Vec::new(); trial.stages.len()];
    let mut all = vec![Vec::new(); trial.stages.len()];
    // What each row adds to the target of the visit before it.
    let mut pseudo_outcomes: Vec<Targets> = all.clone();
    for t in (first..all.len()).rev() {
        let rows = &trial.stages[t].rows;
        let target = |visit: &Visit| {
            let [r0, r1, future] = visit
                .next()
                .map_or([0.0; 3], |(t, row)| pseudo_outcomes[t][row]);
            [visit.rewards[0] + r0, visit.rewards[1] + r1, future]
        };
        all[t] = rows.visits.iter().map(target).collect();
        if t == 0 {
            break;
        }
        let mut own = all[t].clone();
        best_arms[t].resize(own.len(), 0);
        for (stratum, members) in model.stages[t].strata.iter().zip(rows.by_stratum()) {
            let q = stratum.q.at(point);
            for row in members.into_iter().map(|row| row as usize) {
                let (x, visit) = (rows.x(row), &rows.visits[row]);
                let arms = stratum.q.estimable(x, visit.open, rows.resolution);
                let value = |arm| q.value(x, arm);
                let received = usize::from(visit.arm);
                let best = if arms.len() > 1 {
                    arms.best(value)
                } else {
                    received
                };
                best_arms[t][row] = best as u8;
                match trial.target() {
                    Target::Maximum => own[row] = [0.0, 0.0, value(best)],
                    Target::Regret => own[row][2] += value(best) - value(received),
                }
            }
        }
        pseudo_outcomes[t] = own;
    }
    Backups {
        targets: all,
        best_arms,
    }
}
