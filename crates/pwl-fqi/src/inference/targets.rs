//! What each stage's regression is fitted to at one δ, which the sweep over all δ never holds.

use crate::FittedModel;
use crate::design::Trial;
use crate::engine::{Target, Visit};

/// By row: its two rewards and its future.
pub(super) type Targets = Vec<[f64; 3]>;

/// The targets at `point` of each stage from `first` on. The stages before it have none.
pub(super) fn targets(
    trial: &Trial,
    model: &FittedModel,
    first: usize,
    point: f64,
) -> Vec<Targets> {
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
        if t == first {
            break;
        }
        let mut own = all[t].clone();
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
                match trial.target() {
                    Target::Maximum => own[row] = [0.0, 0.0, value(best)],
                    Target::Regret => own[row][2] += value(best) - value(received),
                }
            }
        }
        pseudo_outcomes[t] = own;
    }
    all
}
