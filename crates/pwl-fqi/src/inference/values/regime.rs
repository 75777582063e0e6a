//! A treatment regime as the arm that it gives at each of the trial's visits, and who followed it.

use super::chances::Cells;
use super::evidence::Evidence;
use crate::design::propensity::Chances;
use crate::design::{NO_ARM, Stage};
use crate::engine::{ArmSet, QFunctions, Visit};
use crate::{Trial, limits};

/// The arm that a regime names, by stage and row, or [`NO_ARM`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Choices(pub(super) Vec<Vec<u8>>);

/// The arms whose outcomes the trial can estimate, by stage. Where a regime names any other arm,
/// the patient gets usual care, so that an unseen arm is never counted as a reward of 0.
pub(super) struct Availability(pub(super) Vec<Available>);

/// One stage's, by row.
pub(super) struct Available {
    arms: Vec<ArmSet>,
    /// The arms that a patient had hardly any chance of. A randomised stage has no rows here.
    rare: Vec<ArmSet>,
}

/// How many patients stand behind a regime's value.
#[derive(Debug, Clone)]
pub(super) struct Support {
    pub(super) followers: usize,
    /// Those of them for whom each outcome is known.
    pub(super) outcomes: Vec<Known>,
    pub(super) usual_care: usize,
    /// The largest share of a stage's patients to whom it gives an arm that they had hardly any
    /// chance of.
    pub(super) rare_share: f64,
}

/// The followers who have one outcome.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Known {
    pub(super) patients: usize,
    /// The independent units that they make up: clusters, or else as many patients.
    pub(super) units: usize,
    /// Whether the outcome differs between any two of them.
    pub(super) varies: bool,
}

/// Whether a patient did not get the regime's `arm`, though it was open to them.
pub(super) fn strays(visit: &Visit, arm: u8) -> bool {
    arm != visit.arm && arm != NO_ARM && visit.open.contains(arm.into())
}

impl Evidence<'_> {
    /// The support of a regime that gives an `arm` by stage and row, that these patients followed,
    /// and that leaves so many to `usual_care`.
    pub(super) fn support(
        &self,
        arm: impl Fn(usize, usize) -> u8,
        followers: &[u32],
        usual_care: usize,
    ) -> Support {
        let of_outcome = |totals: &[f64]| {
            let (mut known, mut first) = (Known::default(), None);
            let mut is_seen = (self.trial.clusters.as_ref()).map(|all| vec![false; all.count()]);
            for patient in followers.iter().map(|&patient| patient as usize) {
                if totals[patient].is_nan() {
                    continue;
                }
                known.patients += 1;
                known.varies |= totals[patient] != *first.get_or_insert(totals[patient]);
                known.units += usize::from(is_seen.as_mut().is_none_or(|is_seen| {
                    !std::mem::replace(&mut is_seen[self.trial.unit(patient)], true)
                }));
            }
            known
        };
        Support {
            followers: followers.len(),
            outcomes: Vec::from_iter(self.observed.iter().map(|own| of_outcome(&own.totals))),
            usual_care,
            rare_share: self.available.rare_share(arm),
        }
    }
}

impl Choices {
    pub(super) fn usual_care(trial: &Trial) -> Self {
        let nothing = |stage: &Stage| vec![NO_ARM; stage.rows.visits.len()];
        Self(trial.stages.iter().map(nothing).collect())
    }

    pub(super) fn of_rule(trial: &Trial, rule: usize) -> Self {
        let at_stage = |stage: &Stage| stage.rules[rule].clone();
        Self(trial.stages.iter().map(at_stage).collect())
    }

    pub(super) fn support(&self, evidence: &Evidence) -> Support {
        let (mut followers, mut usual_care) = (Vec::new(), 0);
        let patients = (0..).zip(&evidence.entries).zip(&evidence.weights.future);
        for ((patient, entry), _) in patients.filter(|(_, weight)| **weight > 0.0) {
            let (mut next, mut has_usual_care) = (entry.next(), false);
            while let Some((t, row)) = next {
                let (visit, arm) = (&evidence.trial.stages[t].rows.visits[row], self.0[t][row]);
                has_usual_care |= visit.open.len() > 1 && !evidence.available.has(t, row, arm);
                if strays(visit, arm) {
                    break;
                }
                next = visit.next();
            }
            usual_care += usize::from(has_usual_care);
            followers.extend(next.is_none().then_some(patient));
        }
        evidence.support(|t, row| self.0[t][row], &followers, usual_care)
    }
}

impl Availability {
    /// An arm is available if it is open, if enough patients with the same open arms received it,
    /// and if any did after the same earlier arm. A patient whose chance of their own arm was 1 has
    /// no other. `fitted` holds the chances by the stage's propensity model.
    pub(super) fn at(stage: &Stage, cells: &Cells, fitted: Option<&Chances>) -> Available {
        let rows = &stage.rows;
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
            open & by_cell[cells.of_row[row] as usize]
        };
        let all = || 0..rows.visits.len();
        Available {
            arms: all().map(at_row).collect(),
            rare: fitted.map_or(Vec::new(), |chances| {
                all().map(|row| chances.rare(row)).collect()
            }),
        }
    }

    pub(super) fn keep_estimable(&mut self, trial: &Trial, fitted: &QFunctions) {
        for ((available, stage), strata) in self.0.iter_mut().zip(&trial.stages).zip(fitted) {
            let rows = &stage.rows;
            for (row, arms) in available.arms.iter_mut().enumerate() {
                let q = &strata[usize::from(rows.visits[row].stratum)];
                *arms = q.estimable(rows.x(row), *arms, rows.resolution);
            }
        }
    }

    /// The largest share of a stage's patients whose `arm`, by stage and row, is rare for them.
    fn rare_share(&self, arm: impl Fn(usize, usize) -> u8) -> f64 {
        let share = |(t, Available { rare, .. }): (usize, &Available)| {
            let is_rare = |row: &usize| rare[*row].iter().any(|rare| rare == arm(t, *row).into());
            (0..rare.len()).filter(is_rare).count() as f64 / rare.len().max(1) as f64
        };
        self.0.iter().enumerate().map(share).fold(0.0, f64::max)
    }

    #[inline]
    pub(super) fn has(&self, stage: usize, row: usize, arm: u8) -> bool {
        arm != NO_ARM && self.0[stage].arms[row].contains(arm.into())
    }
}
