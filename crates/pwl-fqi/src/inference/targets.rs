//! What each stage's regression is fitted to at one δ, which the sweep over all δ never holds.

use crate::FittedModel;
use crate::design::Trial;
use crate::engine::{Target, Visit};

/// By stage, and then by row.
pub(super) struct Backups {
    /// The future's part of each target.
    pub(super) futures: Vec<Vec<f64>>,
    /// The best of the arms that can be estimated, or else the one received. The first stage has none.
    pub(super) best_arms: Vec<Vec<u8>>,
}

/// The backups at `point` of each stage from `first` on. The stages before it have none.
pub(super) fn backups(trial: &Trial, model: &FittedModel, first: usize, point: f64) -> Backups {
    let mut best_arms = vec![Vec::new(); trial.stages.len()];
    let mut all = vec![Vec::new(); trial.stages.len()];
    // What each row adds to the target of the visit before it.
    let mut pseudo_outcomes: Vec<Vec<f64>> = all.clone();
    for t in (first..all.len()).rev() {
        let rows = &trial.stages[t].rows;
        let target = |visit: &Visit| visit.next().map_or(0.0, |(t, row)| pseudo_outcomes[t][row]);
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
                    Target::Maximum => own[row] = value(best),
                    Target::Regret => own[row] += value(best) - value(received),
                }
            }
        }
        pseudo_outcomes[t] = own;
    }
    Backups {
        futures: all,
        best_arms,
    }
}

impl Trial {
    /// Outcome `k`'s part of the target of a row of stage `t`.
    pub(super) fn observed_target(&self, t: usize, row: usize, k: usize, target: Target) -> f64 {
        let later = |&(t, row): &(usize, usize)| {
            self.stages[t].rows.visits[row]
                .next()
                .filter(|_| target == Target::Regret)
        };
        let visits = std::iter::successors(Some((t, row)), later);
        visits
            .map(|(t, row)| self.stages[t].rows.rewards(row)[k])
            .sum()
    }
}
