//! The uncertainty of a yes-or-no outcome in a cell where everybody had the same answer.
//!
//! Such a cell leaves no residual, and resampling it changes nothing, yet no event in 8 patients is
//! far from a risk of 0. So its patients share the [variance](Kind::unseen_variance) that its mean
//! would have if one more had had the event and one more had not. A cell is an arm's patients in
//! any group for which that arm has a mean of its own.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::covariance::{Covariance, LogOdds};
use crate::engine::regression::smoother::Smoother;
use crate::engine::vector::add_scaled;
use crate::engine::{Component, Link, QFunction, Target, Weights};
use crate::model::Functions;
use crate::{Kind, RewardSource, StageModel, Trial};

/// The size of a cell. Its variance counts clusters, if there are any, and not patients.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    units: usize,
    patients: usize,
}

/// How far one standard deviation of a patient's outcome moves the coefficients.
struct Shock {
    patient: usize,
    outcome: usize,
    /// That outcome's weight in the reward at each end of δ.
    ends: [f64; 2],
    /// The first coefficient that it bears on.
    first: usize,
    influence: Vec<f64>,
}

/// The shocks of one stratum. Most have none.
#[derive(Default)]
pub(super) struct Shocks(Vec<Shock>);

impl Shocks {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds their variance to a covariance, given each outcome's share in what it is of.
    pub(super) fn widen(&self, covariance: &mut Covariance, shares: &[f64]) {
        for shock in &self.0 {
            let share = shares[shock.outcome];
            covariance.add(share * share, shock.first, &shock.influence);
        }
    }

    /// For each patient, the sign that a wild bootstrap gives each outcome's shock, as a bit.
    pub(super) fn signs(patients: usize, seed: u64) -> Vec<u32> {
        let mut draws = Pcg64::seed_from_u64(!seed);
        (0..patients).map(|_| draws.random()).collect()
    }

    /// A replicate's errors with them added.
    pub(super) fn disturb(&self, mut errors: QFunction, signs: &[u32]) -> QFunction {
        if self.is_empty() {
            return errors;
        }
        let mut sums = [0, 1].map(|_| vec![0.0; errors.stride]);
        for shock in &self.0 {
            let sign = if signs[shock.patient] >> shock.outcome & 1 == 1 {
                1.0
            } else {
                -1.0
            };
            for (sum, weight) in sums.iter_mut().zip(shock.ends) {
                add_scaled(&mut sum[shock.first..], sign * weight, &shock.influence);
            }
            if let Some(own) = errors.outcomes.get_mut(shock.outcome) {
                add_scaled(&mut own.coefficients[shock.first..], sign, &shock.influence);
            }
        }
        let rows = errors.coefficients.chunks_exact_mut(errors.stride);
        for (knot, row) in errors.knots.iter().zip(rows) {
            add_scaled(row, 1.0 - knot, &sums[0]);
            add_scaled(row, *knot, &sums[1]);
        }
        errors
    }
}

impl Trial {
    /// The shocks of each stratum of stage `t`, whose `model` was fitted with `weights`.
    pub(super) fn shocks(&self, model: &StageModel, t: usize, weights: &Weights) -> Vec<Shocks> {
        let rows = &self.stages[t].rows;
        let mut all = Vec::from_iter(model.strata.iter().map(|_| Shocks::default()));
        for outcome in 0..model.mixture.counted() {
            let own = weights.of(Component::Reward(outcome));
            let Some(cells) = self.constant_cells(t, outcome, own) else {
                continue;
            };
            let strata = rows
                .by_stratum()
                .into_iter()
                .zip(&model.strata)
                .zip(&mut all);
            for ((members, stratum), shocks) in strata {
                if members.iter().all(|&row| cells[row as usize].is_none()) {
                    continue;
                }
                // Firth's fit has its own chance for such a cell, which is neither 0 nor 1.
                let (smoother, of_log_odds) =
                    match stratum.q.outcomes.get(outcome).map(|own| own.link) {
                        None | Some(Link::Identity) => {
                            (Smoother::new(rows, &members, own), Vec::new())
                        }
                        Some(_) => {
                            LogOdds::against_all(rows, &stratum.q, outcome).smoother(&members, own)
                        }
                    };
                let deviation = |slot: usize, Cell { units, patients }| match of_log_odds.get(slot)
                {
                    Some(deviation) => deviation * (patients as f64 / units as f64).sqrt(),
                    None => {
                        let of_mean = Kind::YesOrNo.unseen_variance(units).unwrap_or(0.0);
                        (patients as f64 * of_mean).sqrt() / self.mixture.size(outcome)
                    }
                };
                for (slot, &row) in smoother.members.iter().enumerate() {
                    let visit = &rows.visits[row as usize];
                    let (first, w) = smoother.influence(slot, visit.arm);
                    shocks.0.extend(cells[row as usize].map(|cell| Shock {
                        patient: visit.patient as usize,
                        outcome,
                        ends: rows.ends[outcome],
                        first,
                        influence: w.iter().map(|w| deviation(slot, cell) * w).collect(),
                    }));
                }
            }
        }
        all
    }

    /// For each row of stage `t`, the smallest cell around it in which an outcome is
    /// the same for all, unless that outcome is not yes or no.
    fn constant_cells(
        &self,
        t: usize,
        outcome: usize,
        weights: &[f64],
    ) -> Option<Vec<Option<Cell>>> {
        let stage = &self.stages[t];
        let answers = self.answers(t, outcome, weights)?;
        let (functions, mut cells) = (Functions(&stage.encoding), vec![None; answers.len()]);
        for (group, members) in functions.members(&stage.counts, &stage.rows) {
            if !functions.has_own_mean(&group) {
                continue;
            }
            let mut by_arm = vec![Vec::new(); stage.arms.len()];
            for row in members.into_iter().filter(|&row| answers[row].is_some()) {
                by_arm[usize::from(stage.rows.visits[row].arm)].push(row);
            }
            by_arm.retain(|own| own.iter().all(|&row| answers[row] == answers[own[0]]));
            for own in by_arm {
                let unit = |&row: &usize| self.unit(stage.rows.visits[row].patient as usize);
                let (units, patients) =
                    (BTreeSet::from_iter(own.iter().map(unit)).len(), own.len());
                let cell = Cell { units, patients };
                for row in own {
                    cells[row] = Some(cells[row].map_or(cell, |known| cell.min(known)));
                }
            }
        }
        Some(cells)
    }

    /// Whether each row's patient had the event from stage `t` on, if the outcome is yes or no.
    /// One that is 0 from here on, but not before, may simply not be paid here.
    fn answers(&self, t: usize, outcome: usize, weights: &[f64]) -> Option<Vec<Option<bool>>> {
        // A regret's target holds every reward from its stage on.
        let total = |row| {
            self.observed_target(t, row, outcome, Target::Regret).abs() * self.mixture.size(outcome)
        };
        let answer = |(row, &weight): (usize, &f64)| match total(row) {
            total if weight == 0.0 || total.is_nan() => Some(None),
            total => (total == 0.0 || total == 1.0).then_some(Some(total == 1.0)),
        };
        let answers: Vec<_> = weights
            .iter()
            .enumerate()
            .map(answer)
            .collect::<Option<_>>()?;
        let mut earlier = (self.stages[..t].iter())
            .flat_map(|stage| stage.rows.rewards.chunks_exact(self.outcomes.len()));
        let is_paid_here =
            answers.contains(&Some(true)) || !earlier.any(|rewards| rewards[outcome].abs() > 0.0);
        let is_measured = self
            .plan
            .rewards_of(outcome)
            .any(|reward| *reward != RewardSource::Zero);
        (is_paid_here && is_measured).then_some(answers)
    }
}
