//! Inverse-probability weights, by which the observed patients stand in for those who are not.
//!
//! Wherever some records have their first gap, a logistic regression gives the chance of being
//! observed there from what is known before it. A patient's weight is the inverse of the product of
//! their chances. That is right if the data are missing at random.
//!
//! A patient who lacks some outcomes still counts for the others. Those who have them all stand in
//! for each such pattern, by a further regression in which the outcomes that they share are predictors
//! (the complete-case restriction of Little, 1993).

pub(crate) mod features;
mod history;

use std::collections::BTreeSet;

use serde::Serialize;

use self::history::{AtRisk, History};
use crate::design::assembly::Checked;
use crate::design::cells::{LossPoint, Record};
use crate::design::trajectories::{Cause, Place, Trajectories};
use crate::engine::regression::logistic::Cases;
use crate::engine::{ArmSet, OutcomeSet};
use crate::{Error, Missing, Plan, StageId};

/// A fitted chance below this is one that the likelihood is pushing to zero.
pub(super) const SEPARATED: f64 = 1e-8;

/// One logistic model of being observed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LossModel {
    /// The stage.
    pub stage: StageId,
    /// What has to be observed.
    #[serde(rename = "hurdle")]
    pub point: LossPoint,
    /// The outcomes that are missing, or none where patients are lost to all.
    pub outcome: Option<String>,
    /// Patients whose records are complete up to it.
    pub at_risk: usize,
    /// Those of them who are lost there.
    pub lost: usize,
    /// The columns that predict it.
    pub given: Vec<String>,
}

/// The data of one model of being observed, kept so that a resample can refit it.
pub(crate) struct Observation {
    pub(crate) model: LossModel,
    /// The outcomes that are missing, unless the patients are lost to all.
    pub(super) pattern: Option<OutcomeSet>,
    pub(super) patients: Vec<usize>,
    /// 1 for a patient who is observed.
    observed: Vec<u8>,
    x: Vec<f64>,
}

/// Whether a loss is made up for by weights, and not by leaving the patient out of the sample.
pub(super) fn is_weighted(plan: &Plan, cause: Cause) -> bool {
    cause == Cause::Censoring || plan.missing == Some(Missing::Weight)
}

impl Observation {
    /// A model for each place at which some patients are lost, and then for each at which some
    /// first lack each pattern of outcomes.
    pub(super) fn all(checked: &Checked) -> Result<Vec<Self>, Error> {
        let Checked {
            plan,
            patients,
            trajectories,
            ..
        } = *checked;
        let gap = |group: usize, patient: usize| match trajectories.patients[patient].loss() {
            Some((place, cause)) => is_weighted(plan, cause).then_some((None, place)),
            None => (trajectories.gaps[group].lacking.get(&patient))
                .filter(|_| is_weighted(plan, Cause::EmptyCell))
                .map(|&(pattern, place)| (Some(pattern), place)),
        };
        let everybody = || 0..patients.ids().len();
        let mut gaps = BTreeSet::from_iter(everybody().filter_map(|i| gap(0, i)));
        gaps.extend(
            trajectories.gaps[1]
                .lacking
                .keys()
                .filter_map(|&i| gap(1, i)),
        );
        let model = |(pattern, place): (Option<OutcomeSet>, Place)| {
            let group = usize::from(pattern.is_some_and(|it| it.first() >= plan.counted()));
            let outcomes = trajectories.gaps[group].group;
            let is_at_risk = |&patient: &usize| {
                let is_candidate = match (gap(group, patient), pattern) {
                    (Some((own, _)), Some(_)) if own != pattern => false,
                    (Some((_, first)), _) => first >= place,
                    (None, _) => trajectories.patients[patient].loss().is_none(),
                };
                is_candidate && comes_to(trajectories, patient, place)
            };
            let rows: Vec<usize> = everybody().filter(is_at_risk).collect();
            let is_observed = |&i: &usize| gap(group, i) != Some((pattern, place));
            let observed: Vec<u8> = rows.iter().map(is_observed).map(u8::from).collect();
            let risk = AtRisk {
                plan,
                patients,
                trajectories,
                stage: place.0.into(),
                point: place.1,
                rows: &rows,
            };
            let mut history = History::of(&risk)?;
            let shared = pattern.filter(|_| plan.weight_on.is_none());
            let known = OutcomeSet::all(plan.counted()) | outcomes;
            for other in shared.into_iter().flat_map(|it| (known - it).iter()) {
                history.add_outcome(&risk, &plan.outcomes[other].name, |i| {
                    checked.total(i, other)
                })?;
            }
            // The dead are never missing, and must not be taken to stand in for the living who are.
            if let Some(death) = plan
                .death
                .as_ref()
                .filter(|_| place.1 >= LossPoint::Rewards)
            {
                let is_filled = |i, k| !checked.finals.deaths.fill(i, risk.stage, k).is_nan();
                let is_settled = |i| f64::from(outcomes.iter().any(|k| is_filled(i, k)));
                history.add_outcome(&risk, &death.when.column, is_settled)?;
            }
            let row = |row: usize| history.columns.iter().map(move |column| column[row]);
            Ok(Self {
                model: LossModel {
                    stage: StageId::at(risk.stage),
                    point: risk.point,
                    outcome: pattern.map(|all| {
                        Vec::from_iter(all.iter().map(|k| &*plan.outcomes[k].name)).join(" and ")
                    }),
                    at_risk: rows.len(),
                    lost: observed.iter().filter(|&&seen| seen == 0).count(),
                    given: history.names.iter().map(|&name| name.to_owned()).collect(),
                },
                pattern,
                x: (0..rows.len()).flat_map(row).collect(),
                patients: rows,
                observed,
            })
        };
        gaps.into_iter().map(model).collect()
    }

    /// The chance that each patient at risk is observed, in a sample that holds them `counts` times,
    /// and whether the fit converged.
    pub(super) fn chances(&self, counts: &[f64]) -> (Vec<f64>, bool) {
        let width = self.x.len() / self.patients.len();
        let cases = Cases {
            x: &self.x,
            width,
            classes: 2,
            observed: &self.observed,
            open: None,
            weights: &Vec::from_iter(self.patients.iter().map(|&patient| counts[patient])),
        };
        let (fit, mut chances) = (cases.fit(), [0.0; 2]);
        let chance = |x: &[f64]| {
            fit.chances(x, ArmSet::all(2), &mut chances);
            chances[1]
        };
        (
            self.x.chunks_exact(width).map(chance).collect(),
            fit.converged,
        )
    }
}

/// Whether a patient with no gap before a place has anything to be observed there.
fn comes_to(trajectories: &Trajectories, patient: usize, (stage, point): Place) -> bool {
    let (trajectory, stage) = (trajectories.patients[patient], usize::from(stage));
    let record = trajectories.records[stage][patient];
    let last = record.last_point();
    // A patient who finishes early and lacks a final reward is lost only after the last stage.
    let lacks_final = matches!(trajectory.loss(), Some(((_, LossPoint::FinalRewards), _)));
    let has_finished = lacks_final && matches!(record, Record::Blank(_));
    match point {
        LossPoint::FinalRewards => trajectory.reaches(0),
        _ if has_finished || !trajectory.reaches(stage) => false,
        LossPoint::Condition => true,
        _ => point == last || (point, last) == (LossPoint::Treatment, LossPoint::Rewards),
    }
}
