//! A treatment regime as the arm that it gives at each of the trial's visits.

use std::collections::BTreeSet;

use super::chances::Cells;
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
    /// The independent units that those make up: clusters, or else as many patients.
    pub(super) units: [usize; 2],
    /// Whether each outcome differs between any two of them.
    pub(super) varies: [bool; 2],
    pub(super) usual_care: usize,
    /// The largest share of a stage's patients to whom it gives an arm that they had hardly any
    /// chance of.
    pub(super) rare_share: f64,
}

impl Support {
    /// Of a regime that these patients followed.
    pub(super) fn of(trial: &Trial, observed: &Observed, followers: &[usize]) -> Self {
        let mut support = Self {
            followers: followers.len(),
            ..Self::default()
        };
        for k in 0..2 {
            let total = |patient: usize| observed.totals[patient][k];
            let known = || {
                followers
                    .iter()
                    .copied()
                    .filter(|&patient| !total(patient).is_nan())
            };
            let first = known().next().map(total);
            support.with_outcome[k] = known().count();
            support.varies[k] = known().any(|patient| Some(total(patient)) != first);
            support.units[k] = match &trial.clusters {
                Some(clusters) => BTreeSet::from_iter(known().map(|i| clusters.of(i))).len(),
                None => support.with_outcome[k],
            };
        }
        support
    }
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
        let (mut followers, mut usual_care) = (Vec::new(), 0);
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
            usual_care += usize::from(has_usual_care);
            followers.extend(next.is_none().then_some(patient));
        }
        Support {
            usual_care,
            rare_share: available.rare_share(|t, row| self.0[t][row]),
            ..Support::of(trial, observed, &followers)
        }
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
    /// An arm is available if it is open, if enough patients with the same open arms received it,
    /// if any did after the same earlier arm, and if its Q is estimable where one was `fitted`. A
    /// patient whose chance of their own arm was 1 has no other.
    pub(super) fn new(
        trial: &Trial,
        fitted: Option<&QFunctions>,
        weights: &PatientWeights,
    ) -> Self {
        let at_stage = |(t, stage): (usize, &Stage)| {
            let (rows, cells) = (&stage.rows, Cells::new(trial, t));
            let mut by_group = vec![vec![0; rows.arms]; stage.group_count()];
            let mut by_cell = vec![ArmSet::default(); cells.groups.len()];
            for (visit, &cell) in rows.visits.iter().zip(&cells.of_row) {
                let (arm, cell) = (usize::from(visit.arm), cell as usize);
                by_group[cells.groups[cell] as usize][arm] += 1;
                by_cell[cell] = by_cell[cell] | ArmSet::only(arm);
            }
            for (given, &group) in by_cell.iter_mut().zip(&cells.groups) {
                *given = given.filter(|arm| by_group[group as usize][arm] >= limits::FOLLOWERS);
            }
            let at_row = |row: usize| {
                let visit = &rows.visits[row];
                let open = match &stage.chances {
                    Some(chances) if chances[row] == 1.0 => ArmSet::only(visit.arm.into()),
                    _ => visit.open,
                };
                let given = open & by_cell[cells.of_row[row] as usize];
                fitted.map_or(given, |fitted| {
                    fitted[t][usize::from(visit.stratum)].estimable(
                        rows.x(row),
                        given,
                        rows.resolution,
                    )
                })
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

    /// The largest share of a stage's patients whose `arm`, by stage and row, is rare for them.
    pub(super) fn rare_share(&self, arm: impl Fn(usize, usize) -> u8) -> f64 {
        let share = |(t, rare): (usize, &Vec<ArmSet>)| {
            let is_rare = |row: &usize| rare[*row].iter().any(|rare| rare == arm(t, *row).into());
            (0..rare.len()).filter(is_rare).count() as f64 / rare.len().max(1) as f64
        };
        self.rare.iter().enumerate().map(share).fold(0.0, f64::max)
    }

    pub(super) fn has(&self, stage: usize, row: usize, arm: u8) -> bool {
        arm != NO_ARM && self.arms[stage][row].contains(arm.into())
    }
}
