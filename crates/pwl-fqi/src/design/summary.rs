//! The account of a trial's data, before anything is fitted to it.

use rayon::prelude::*;
use serde::Serialize;

use super::assembly::Checked;
use super::assignment::Assignment;
use super::clusters::ClusterSummary;
use super::deaths::DeathSummary;
use super::follow_up::kaplan_meier::FollowUpSummary;
use super::trajectories::Cause;
use crate::engine::vector::extremes;
use crate::outcome::role::set_worths;
use crate::{Column, Error, FilledFeature, Outcome, StageId};

/// What the trial's data hold, and what the fit assumes of them.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DataSummary {
    /// Whether the plan declared the trial randomised, so that its balance was not checked.
    pub randomised: bool,
    /// Whether some reward is paid stage by stage, so that a patient who finishes early forgoes it.
    #[serde(skip)]
    pub pays_by_stage: bool,
    /// How each stage's arms were assigned.
    pub assignment: Vec<Assignment>,
    /// What became of the patients who received each arm.
    pub flow: Vec<ArmFlow>,
    /// The range of each column of numbers that was used.
    pub ranges: Vec<ColumnRange>,
    /// The range of each outcome's measure, over the analysed patients' totals.
    pub outcome_ranges: Vec<ColumnRange>,
    /// The clusters, if the plan names them.
    pub clusters: Option<ClusterSummary>,
    /// The features that some patients lack, if the plan fills them.
    pub filled: Vec<FilledFeature>,
    /// Who died and what their outcomes count, if the plan says.
    pub deaths: Option<DeathSummary>,
    /// The one of `follow_ups` that has no name.
    pub follow_up: Option<FollowUpSummary>,
    /// The events and censorings of each time to an event.
    pub follow_ups: Vec<FollowUpSummary>,
}

impl DataSummary {
    /// Whether some stage's arms were not randomised.
    pub fn is_observational(&self) -> bool {
        self.assignment
            .iter()
            .any(|stage| stage.propensity.is_some())
    }
}

/// The patients who received one arm at one stage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ArmFlow {
    /// The stage.
    pub stage: StageId,
    /// The arm.
    pub action: String,
    /// Those who were analysed.
    pub analysed: usize,
    /// Those who dropped out at a later stage.
    pub dropped_out: usize,
    /// Those who were left out for an empty cell at any stage.
    pub incomplete: usize,
    /// Those who were left out because their follow-up was censored.
    pub censored: usize,
}

/// The least and the greatest value of a column, over all patients and the stages that use it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnRange {
    /// The column.
    pub column: String,
    /// Its least value.
    pub min: f64,
    /// Its greatest value.
    pub max: f64,
}

impl Checked<'_> {
    pub(super) fn flow(&self, stage: usize, arms: &[String]) -> Vec<ArmFlow> {
        let (cells, trajectories) = (&self.cells[stage], self.trajectories);
        let nobody = |action: &String| ArmFlow {
            stage: StageId::at(stage),
            action: action.clone(),
            ..ArmFlow::default()
        };
        let (mut flow, arm_of_code) = (
            Vec::from_iter(arms.iter().map(nobody)),
            cells.action.places(arms),
        );
        for (patient, trajectory) in trajectories.patients.iter().enumerate() {
            let code = cells
                .action
                .code(patient)
                .filter(|_| cells.has_action(patient));
            let Some(arm) = code.and_then(|code| arm_of_code[code]) else {
                continue;
            };
            *match trajectory.loss() {
                Some((_, Cause::EmptyCell)) => &mut flow[arm].incomplete,
                Some(_) => &mut flow[arm].dropped_out,
                None if trajectories.is_analysed(patient) => &mut flow[arm].analysed,
                None => &mut flow[arm].censored,
            } += 1;
        }
        flow
    }

    /// What each outcome is, and its range.
    pub(super) fn outcomes(&self) -> Result<(Vec<Outcome>, Vec<ColumnRange>), Error> {
        let analysed =
            || (0..self.patients.ids().len()).filter(|&i| self.trajectories.is_analysed(i));
        let describe = |k: usize| {
            let totals = Vec::from_iter(
                analysed()
                    .map(|i| self.total(i, k))
                    .filter(|total| !total.is_nan()),
            );
            let outcome = Outcome::describe(self.plan, k, totals.iter().copied());
            let [min, max] = extremes(
                totals
                    .iter()
                    .map(|total| outcome.direction.sign() * total + 0.0),
            );
            let column = outcome.measure.clone();
            (outcome, ColumnRange { column, min, max })
        };
        let all = (0..self.plan.outcomes.len()).into_par_iter().map(describe);
        let (mut outcomes, ranges): (Vec<_>, _) = all.unzip();
        set_worths(&mut outcomes, &self.plan.worths, |_, k, name| {
            self.plan.is_outcome(name, k)
        })?;
        Ok((outcomes, ranges))
    }

    pub(super) fn ranges(&self, filled: &[FilledFeature]) -> Vec<ColumnRange> {
        let mut ranges: Vec<ColumnRange> = Vec::new();
        for stage in 0..self.cells.len() {
            for name in self.plan.measurements(stage) {
                let Ok(Column::Numbers(numbers)) = self.patients.column_at(stage, name) else {
                    continue;
                };
                let place = ranges
                    .iter()
                    .position(|range| range.column == name)
                    .unwrap_or_else(|| {
                        let (column, min, max) =
                            (name.to_owned(), f64::INFINITY, f64::NEG_INFINITY);
                        ranges.push(ColumnRange { column, min, max });
                        ranges.len() - 1
                    });
                let ColumnRange { min, max, .. } = &mut ranges[place];
                let [least, most] = extremes(numbers.iter().copied());
                (*min, *max) = (min.min(least), max.max(most));
            }
        }
        let is_indicator =
            |name| (filled.iter()).any(|feature| feature.fill.indicator.as_ref() == Some(&name));
        ranges.retain(|range| range.min <= range.max && !is_indicator(range.column.clone()));
        ranges
    }
}
