//! A treatment regime as the arm that it gives at each of the trial's visits.

use std::collections::BTreeMap;

use super::chances::cells;
use super::score::Observed;
use crate::design::{NO_ARM, PatientWeights, Stage};
use crate::engine::{ArmSet, QAt, QFunction, QFunctions};
use crate::{Trial, limits};

/// The arm that a regime names, by stage and row, or [`NO_ARM`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Choices(pub(super) Vec<Vec<u8>>);

/// The arms whose outcomes the trial can estimate, by stage and row. Where a regime names any other
/// arm, the patient gets usual care, so that an unseen arm is never counted as a reward of 0.
pub(super) struct Availability {
    arms: Vec<Vec<ArmSet>>,
    /// The arms that a patient had hardly any chance of. A randomised stage has no rows here.
    rare: Vec<Vec<ArmSet>>,
}

/// How many patients stand behind a regime's value.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Support {
    pub(super) followers: usize,
    /// Those of them for whom each outcome is known.
    pub(super) with_outcome: [usize; 2],
    /// Whether each outcome differs between any two of those.
    pub(super) varies: [bool; 2],
    pub(super) usual_care: usize,
    /// The largest share of a stage's patients to whom it gives an arm that they had hardly any
    /// chance of.
    pub(super) rare_share: f64,
}

impl Choices {
    pub(super) fn usual_care(trial: &Trial) -> Self {
        let nothing = |stage: &Stage| vec![NO_ARM; stage.rows.visits.len()];
        Self(trial.stages.iter().map(nothing).collect())
    }

    pub(super) fn of_rule(trial: &Trial, rule: usize) -> Self {
        Self(
            trial
                .stages
                .iter()
                .map(|stage| stage.rules[rule].clone())
                .collect(),
        )
    }

    /// The best arm at a scaled δ.
    pub(super) fn of_policy(trial: &Trial, fitted: &QFunctions, point: f64) -> Self {
        let at_stage = |(stage, strata): (&Stage, &Vec<QFunction>)| {
            let policy = Policy::new(stage, strata, point);
            (0..stage.rows.visits.len())
                .map(|row| policy.arm(row))
                .collect()
        };
        Self(trial.stages.iter().zip(fitted).map(at_stage).collect())
    }

    pub(super) fn support(
        &self,
        trial: &Trial,
        available: &Availability,
        weights: &PatientWeights,
        observed: &Observed,
    ) -> Support {
        let (mut support, mut first) = (Support::default(), [None; 2]);
        for (arms, rare) in self.0.iter().zip(&available.rare) {
            let is_rare = |(&arm, rare): (&u8, &ArmSet)| arm != NO_ARM && rare.contains(arm.into());
            let count = arms.iter().zip(rare).filter(|&pair| is_rare(pair)).count();
            support.rare_share = support.rare_share.max(count as f64 / arms.len() as f64);
        }
        for (patient, entry) in trial
            .entries()
            .enumerate()
            .filter(|&(i, _)| weights.future[i] > 0.0)
        {
            let (mut next, mut has_usual_care) = (entry.next(), false);
            while let Some((t, row)) = next {
                let (visit, arm) = (&trial.stages[t].rows.visits[row], self.0[t][row]);
                has_usual_care |= visit.open.len() > 1 && !available.has(t, row, arm);
                if arm != visit.arm && arm != NO_ARM && visit.open.contains(arm.into()) {
                    break;
                }
                next = visit.next();
            }
            support.usual_care += usize::from(has_usual_care);
            if next.is_none() {
                support.followers += 1;
                for k in (0..2).filter(|&k| weights.of(k)[patient] > 0.0) {
                    let total = observed.totals[patient][k];
                    support.with_outcome[k] += 1;
                    support.varies[k] |= *first[k].get_or_insert(total) != total;
                }
            }
        }
        support
    }
}

/// One stage of a fitted policy.
pub(super) struct Policy<'a> {
    stage: &'a Stage,
    strata: Vec<(&'a QFunction, QAt<'a>)>,
}

impl<'a> Policy<'a> {
    pub(super) fn new(stage: &'a Stage, strata: &'a [QFunction], point: f64) -> Self {
        let strata = strata.iter().map(|q| (q, q.at(point))).collect();
        Self { stage, strata }
    }

    /// The best open and estimable arm. Of arms that tie it is the first, whatever their rounding.
    pub(super) fn arm(&self, row: usize) -> u8 {
        let rows = &self.stage.rows;
        let (visit, x) = (&rows.visits[row], rows.x(row));
        let (q, at) = &self.strata[usize::from(visit.stratum)];
        let mut best = (NO_ARM, f64::NEG_INFINITY);
        for arm in q.estimable(x, visit.open, rows.resolution).iter() {
            let value = at.value(x, arm);
            if value - best.1 > limits::TIE {
                best = (arm as u8, value);
            }
        }
        best.0
    }
}

impl Availability {
    /// An arm is available if it is open and its Q is estimable, if enough patients with the same
    /// open arms received it, and if any did after the same earlier arm. A patient whose chance of
    /// their own arm was 1 has no other.
    pub(super) fn new(trial: &Trial, fitted: &QFunctions, weights: &PatientWeights) -> Self {
        let at_stage = |(t, stage): (usize, &Stage)| {
            let (rows, cells) = (&stage.rows, cells(trial, t));
            let (mut by_group, mut by_cell) = (BTreeMap::new(), BTreeMap::new());
            for (visit, cell) in rows.visits.iter().zip(&cells) {
                let arm = usize::from(visit.arm);
                by_group
                    .entry(cell.group)
                    .or_insert_with(|| vec![0; rows.arms])[arm] += 1;
                let given: &mut ArmSet = by_cell.entry(cell).or_default();
                *given = *given | ArmSet::only(arm);
            }
            for (cell, given) in &mut by_cell {
                *given = given.filter(|arm| by_group[&cell.group][arm] >= limits::FOLLOWERS);
            }
            let at_row = |row: usize| {
                let visit = &rows.visits[row];
                let open = match &stage.chances {
                    Some(chances) if chances[row] == 1.0 => ArmSet::only(visit.arm.into()),
                    _ => visit.open,
                };
                let q = &fitted[t][usize::from(visit.stratum)];
                q.estimable(rows.x(row), open & by_cell[&cells[row]], rows.resolution)
            };
            (0..rows.visits.len()).map(at_row).collect()
        };
        let rare = |stage: &Stage| match stage.propensities(&weights.future) {
            Some(chances) => (0..stage.rows.visits.len())
                .map(|row| chances.rare(row))
                .collect(),
            None => Vec::new(),
        };
        Self {
            arms: trial.stages.iter().enumerate().map(at_stage).collect(),
            rare: trial.stages.iter().map(rare).collect(),
        }
    }

    pub(super) fn has(&self, stage: usize, row: usize, arm: u8) -> bool {
        arm != NO_ARM && self.arms[stage][row].contains(arm.into())
    }
}
