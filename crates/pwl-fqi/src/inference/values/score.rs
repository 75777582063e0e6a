//! The augmented inverse-probability score of every regime, for each patient and outcome.
//!
//! From the last stage back, `S = V + 1[A = π]/p·(r + S' − V)`, where `p` is the chance of the arm
//! received and `V` a regression estimate of the regime's value from there. The mean of `S` is
//! right whatever `V` is, and a good `V` makes it precise. Under usual care, `S = r + S'`.
//!
//! It is summed forwards here, as `V_1 + (r_1 + V_2 − V_1)/p_1 + …`, which ends where the patient
//! leaves the regime. Numbers for all regimes are laid out by outcome, then regime.

use mdp_core::Progress;
use rayon::prelude::*;

use super::chances::Received;
use super::evidence::Evidence;
use super::observed::Description;
use super::policies::{Policies, Verdict};
use super::regime::Choices;
use crate::Error;
use crate::engine::regression::projection::Projection;
use crate::engine::regression::smoother::Smoother;
use crate::engine::vector::add_scaled;
use crate::engine::{ArmSet, Component, QFunction, Weights};

/// Work is split by the data alone, so that no sum depends on the number of threads.
const ROWS_PER_TASK: usize = 512;

/// All that is learned from one set of training patients. The regimes are the fitted policies, and
/// then the given ones.
pub(super) struct Scorer<'a> {
    evidence: &'a Evidence<'a>,
    policies: Policies<'a>,
    given: &'a [Choices],
    /// By stage, the chances that the training patients give, where those are fitted.
    chances: Vec<Option<Received>>,
    /// Before the last stage, the coefficients of `V`: by stage, stratum, coefficient, outcome and regime.
    regressions: Vec<Vec<Vec<f64>>>,
    /// By stratum of the last stage, the arms that no training patient received.
    unseen: Vec<ArmSet>,
}

/// Room for one patient's way through the trial.
pub(super) struct Walk {
    verdict: Verdict,
    /// The regimes that the patient has not left.
    live: Vec<usize>,
    /// By outcome and regime: the inverse of their chance of having followed so far, the rewards since
    /// the latest `V` less that `V`, and the sum.
    inverse: Vec<f64>,
    pending: Vec<f64>,
    sums: Vec<f64>,
    /// `V` at the visit in hand, by arm, outcome and regime.
    values: Vec<f64>,
}

impl<'a> Scorer<'a> {
    /// Learns a policy at each of `points`, and every regime's `V`, from all but the `held_out`.
    pub(super) fn learn(
        evidence: &'a Evidence<'a>,
        held_out: &[usize],
        points: &[f64],
        given: &'a [Choices],
        progress: &Progress,
    ) -> Result<Self, Error> {
        progress.tick("evaluating regimes")?;
        let (trial, training) = (evidence.trial, evidence.weights.without(held_out));
        let fitted = trial
            .stages
            .iter()
            .map(|stage| stage.propensities(&training.future));
        let chances = fitted
            .map(|fitted| fitted.as_ref().map(Received::fitted))
            .collect();
        let (training, last) = (trial.row_weights(&training), trial.stages.len() - 1);
        let policies = Policies::fit(trial, &training, points, progress)?;
        let mut scorer = Self {
            evidence,
            given,
            chances,
            regressions: vec![Vec::new(); last],
            unseen: policies.fitted[last]
                .iter()
                .map(QFunction::unseen_arms)
                .collect(),
            policies,
        };
        for t in (0..last).rev() {
            let strata = trial.stages[t].rows.by_stratum().into_par_iter();
            scorer.regressions[t] = strata
                .map(|members| scorer.regress(t, &members, &training[t]))
                .collect();
        }
        Ok(scorer)
    }

    fn regimes(&self) -> usize {
        self.policies.len() + self.given.len()
    }

    /// Room for [`Self::scores`], which serves any scorer of the same regimes.
    pub(super) fn blank(&self) -> Walk {
        let size = self.regimes() * self.evidence.outcomes();
        let arms = self
            .evidence
            .trial
            .stages
            .iter()
            .map(|stage| stage.rows.arms);
        Walk {
            verdict: self.policies.blank(),
            live: Vec::new(),
            inverse: vec![0.0; size],
            pending: vec![0.0; size],
            sums: vec![0.0; size],
            values: vec![0.0; size * arms.max().unwrap_or(0)],
        }
    }

    /// A patient's scores. Those of an outcome that they lack mean nothing, and may be NaN.
    pub(super) fn scores<'w>(&self, patient: usize, walk: &'w mut Walk) -> &'w [f64] {
        let entry = &self.evidence.entries[patient];
        self.follow(|k| entry.rewards[k], entry.next(), true, walk)
    }

    /// The sums of some patients' scores, each times the patient's weight in that outcome.
    pub(super) fn weighted_sums(&self, patients: &[usize]) -> Vec<f64> {
        let (mut walk, regimes) = (self.blank(), self.regimes());
        let mut sums = vec![0.0; walk.sums.len()];
        for &patient in patients {
            for (k, scores) in self
                .scores(patient, &mut walk)
                .chunks_exact(regimes)
                .enumerate()
            {
                let weight = self.evidence.weights.of(k)[patient];
                if weight > 0.0 {
                    add_scaled(&mut sums[k * regimes..], weight, scores);
                }
            }
        }
        sums
    }

    /// The `reward` so far plus, from the visit `next` on, the score if it `corrects` and else `V`.
    fn follow<'w>(
        &self,
        reward: impl Fn(usize) -> f64,
        mut next: Option<(usize, usize)>,
        corrects: bool,
        walk: &'w mut Walk,
    ) -> &'w [f64] {
        let regimes = self.regimes();
        walk.live.clear();
        walk.live.extend(0..regimes);
        walk.inverse.fill(1.0);
        walk.sums.fill(0.0);
        for (k, pending) in walk.pending.chunks_exact_mut(regimes).enumerate() {
            pending.fill(reward(k));
        }
        while let Some((t, row)) = next.filter(|_| !walk.live.is_empty()) {
            self.visit(t, row, corrects, walk);
            next = self.evidence.trial.stages[t].rows.visits[row].next();
        }
        for first in (0..walk.sums.len()).step_by(regimes) {
            for place in walk.live.iter().map(|regime| first + regime) {
                walk.sums[place] += walk.inverse[place] * walk.pending[place];
            }
        }
        &walk.sums
    }

    fn visit(&self, t: usize, row: usize, corrects: bool, walk: &mut Walk) {
        let (evidence, policies, regimes) = (self.evidence, self.policies.len(), self.regimes());
        let rows = &evidence.trial.stages[t].rows;
        let (received, rewards) = (rows.visits[row].arm, rows.rewards(row));
        let chances = self.chances[t].as_ref().unwrap_or(&evidence.chances[t]);
        self.predict(t, row, walk);
        let Walk {
            verdict,
            live,
            inverse,
            pending,
            sums,
            values,
        } = walk;
        let arm = |regime: usize| match regime.checked_sub(policies) {
            Some(given) => self.given[given].0[t][row],
            None => verdict.arms[regime],
        };
        let is_followed = |arm: u8| corrects && arm == received;
        for (k, &reward) in rewards.iter().enumerate() {
            let weight = chances.of(k)[row].recip();
            for &regime in &*live {
                let (arm, place) = (arm(regime), k * regimes + regime);
                if !evidence.available.has(t, row, arm) {
                    pending[place] += reward;
                    continue;
                }
                let value = values[usize::from(arm) * sums.len() + place];
                sums[place] += inverse[place] * (pending[place] + value);
                (inverse[place], pending[place]) = (inverse[place] * weight, reward - value);
            }
        }
        live.retain(|&regime| {
            is_followed(arm(regime)) || !evidence.available.has(t, row, arm(regime))
        });
    }

    /// Finds the policies' arms at a visit, and `V` for each open arm.
    ///
    /// Where the training patients cannot estimate `V` it is the mean and not 0, so that no score's
    /// variance depends on where a reward has its origin.
    fn predict(&self, t: usize, row: usize, walk: &mut Walk) {
        let (rows, size) = (&self.evidence.trial.stages[t].rows, walk.sums.len());
        let stratum = usize::from(rows.visits[row].stratum);
        self.policies.consider(t, row, &mut walk.verdict);
        for arm in rows.visits[row].open.iter() {
            let values = &mut walk.values[arm * size..][..size];
            let regression = self.regressions.get(t).map(|strata| &strata[stratum]);
            if let Some(coefficients) = regression {
                rows.combine(row, arm, coefficients, values);
            }
            for (k, values) in values.chunks_exact_mut(self.regimes()).enumerate() {
                let Description {
                    mean,
                    range: [least, most],
                } = self.evidence.observed[k].remaining[t];
                match regression {
                    Some(_) => {
                        (values.iter_mut()).for_each(|it| *it = (mean + *it).clamp(least, most))
                    }
                    None if self.unseen[stratum].contains(arm) => values.fill(mean),
                    None => values
                        .fill(walk.verdict.means[arm * rows.outcomes() + k].clamp(least, most)),
                }
            }
        }
    }

    /// The regressions, on some rows of stage `t`, of the centred reward plus each regime's next `V`.
    fn regress(&self, t: usize, members: &[u32], weights: &Weights) -> Vec<f64> {
        let rows = &self.evidence.trial.stages[t].rows;
        let distinct = match weights {
            Weights::Common(_) => 1,
            Weights::Separate { .. } => rows.outcomes(),
        };
        let weights = |k| weights.of(Component::Reward(k));
        if rows.sparse.is_none() {
            let smoother = |k| Smoother::new(rows, members, weights(k));
            return self.sum(t, members, &Vec::from_iter((0..distinct).map(smoother)));
        }
        let mut walk = self.blank();
        let served = walk.sums.len() / distinct;
        let shares = Vec::from_iter((0..distinct).map(|k| {
            Projection::new(rows, members, weights(k)).fit(rows, served, |row, own| {
                own.copy_from_slice(&self.targets(t, row, &mut walk)[k * served..][..served]);
            })
        }));
        let mut coefficients = Vec::with_capacity(rows.stride() * served * distinct);
        for j in 0..rows.stride() {
            (shares.iter()).for_each(|own| coefficients.extend(&own[j * served..][..served]));
        }
        rows.for_combining(coefficients)
    }

    /// What those regressions take from one row.
    fn targets<'w>(&self, t: usize, row: usize, walk: &'w mut Walk) -> &'w [f64] {
        let rows = &self.evidence.trial.stages[t].rows;
        let centred = |k: usize| rows.rewards(row)[k] - self.evidence.observed[k].remaining[t].mean;
        self.follow(centred, rows.visits[row].next(), false, walk)
    }

    /// The part of those coefficients that `members` give. Each smoother serves an equal share of
    /// the outcomes.
    fn sum(&self, t: usize, members: &[u32], smoothers: &[Smoother]) -> Vec<f64> {
        if members.len() > ROWS_PER_TASK {
            let (left, right) = members.split_at(members.len() / 2);
            let (mut sum, other) = rayon::join(
                || self.sum(t, left, smoothers),
                || self.sum(t, right, smoothers),
            );
            add_scaled(&mut sum, 1.0, &other);
            return sum;
        }
        let (rows, mut walk) = (&self.evidence.trial.stages[t].rows, self.blank());
        let (size, served) = (walk.sums.len(), walk.sums.len() / smoothers.len());
        let mut sum = vec![0.0; rows.stride() * size];
        let before = |own: &Smoother| {
            own.members
                .partition_point(|row| Some(row) < members.first())
        };
        let mut slots = Vec::from_iter(smoothers.iter().map(before));
        for member in members {
            let has_weight = |own: &Smoother, slot: usize| own.members.get(slot) == Some(member);
            if !smoothers
                .iter()
                .zip(&slots)
                .any(|(own, &slot)| has_weight(own, slot))
            {
                continue;
            }
            let visit = &rows.visits[*member as usize];
            let targets = self.targets(t, *member as usize, &mut walk);
            for (j, (smoother, slot)) in smoothers.iter().zip(&mut slots).enumerate() {
                if !has_weight(smoother, *slot) {
                    continue;
                }
                let (first, influence) = smoother.influence(*slot, visit.arm);
                for (sum, &factor) in sum[first * size..].chunks_exact_mut(size).zip(influence) {
                    add_scaled(
                        &mut sum[j * served..],
                        factor,
                        &targets[j * served..][..served],
                    );
                }
                *slot += 1;
            }
        }
        sum
    }
}
