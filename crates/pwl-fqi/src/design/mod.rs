//! A trial whose records have been checked against its plan, laid out for regression.

mod assembly;
pub(crate) mod assignment;
pub(crate) mod cells;
mod check_plan;
pub(crate) mod checks;
pub(crate) mod clusters;
mod codes;
pub(crate) mod counts;
pub(crate) mod deaths;
pub(crate) mod eligibility;
pub(crate) mod encoding;
mod final_rewards;
pub(crate) mod follow_up;
mod linking;
pub(crate) mod missing;
pub(crate) mod propensity;
pub(crate) mod scale;
mod stage;
pub(crate) mod summary;
pub(crate) mod trajectories;
mod weights;

use std::borrow::Cow;

use mdp_core::Names;
use rayon::prelude::*;

use self::assembly::{Checked, check_size};
use self::cells::StageCells;
use self::check_plan::check_plan;
use self::checks::{censored_at_event, repeated_rewards};
use self::clusters::Clusters;
use self::deaths::Deaths;
use self::eligibility::Eligibility;
use self::final_rewards::FinalRewards;
use self::follow_up::Times;
use self::follow_up::censoring::Censoring;
use self::linking::LateEntry;
use self::missing::Observation;
use self::missing::features::{fill_features, offer_fill};
use self::scale::Scale;
pub(crate) use self::stage::{NO_ARM, Onward, Stage};
use self::summary::DataSummary;
use self::trajectories::Trajectories;
pub(crate) use self::weights::PatientWeights;
use crate::engine::{Problem, Rows, Target};
use crate::error::in_order;
use crate::{Error, Glossary, Mixture, Outcome, Patients, Plan, limits};

const CONSISTENT: &str = "a trial's rows were checked as they were laid out";

/// A trial that is ready to be fitted.
pub struct Trial {
    pub(crate) plan: Plan,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) glossary: Glossary,
    pub(crate) ids: Names,
    pub(crate) clusters: Option<Clusters>,
    pub(crate) trajectories: Trajectories,
    pub(crate) stages: Vec<Stage>,
    late_entries: Vec<LateEntry>,
    pub(crate) mixture: Mixture,
    pub(crate) scale: Scale,
    pub(crate) observations: Vec<Observation>,
    censoring: Vec<Censoring>,
    pub(crate) summary: DataSummary,
}

impl Trial {
    /// Checks `patients` against `plan`.
    ///
    /// # Errors
    /// When a column is absent or of the wrong kind, the records contradict the plan, the plan
    /// does not say what an early end or an empty cell means, the features predict a randomised arm,
    /// an arm that was not randomised lacks overlap, or a [limit](crate::limits) is passed.
    pub fn new(mut plan: Plan, mut patients: Patients) -> Result<Self, Error> {
        let _span = tracing::info_span!("check trial", patients = patients.ids().len()).entered();
        check_plan(&plan, &patients)?;
        codes::settle(&mut plan, &patients);
        let filled = fill_features(&mut plan, &mut patients)?;
        let rules = for_each_stage(&plan, |stage| {
            Eligibility::learn(&plan.stages[stage], &patients, stage)
        })?;
        let times = Times::read_all(&plan, &patients)?;
        let deaths = Deaths::read(&plan, &patients, &times)?;
        let cells = for_each_stage(&plan, |stage| {
            let (eligibility, arms) = &rules[stage];
            StageCells::new(
                &plan,
                eligibility.screening(arms, &patients, stage)?,
                &patients,
                &deaths,
                stage,
            )
        })?;
        repeated_rewards::check(&plan, &patients, &cells)?;
        let mut finals = FinalRewards::read(&plan, &patients, &cells, times, &deaths)?;
        let (trajectories, unexplained) = Trajectories::follow(&plan, &patients, &cells, &finals)?;
        finals.add_after_death(&cells, &trajectories);
        let clusters = Clusters::read(&plan, &patients)?;
        let checked = Checked {
            clusters: clusters.as_ref(),
            plan: &plan,
            patients: &patients,
            cells: &cells,
            finals: &finals,
            trajectories: &trajectories,
        };
        checked.check_undefined()?;
        if trajectories.censors_all {
            censored_at_event::check(&finals.times)?;
        }
        if let Some(unexplained) = unexplained {
            let offered = offer_fill(unexplained, &plan, &patients)?;
            return Err(Error::Unexplained(offered));
        }
        let (censoring, follow_ups) = checked.censoring(&rules[0].1)?;
        let designs = for_each_stage(&plan, |stage| checked.design(stage, rules[stage].1.len()))?;
        check_size(&designs, &rules)?;
        let mut stages =
            for_each_stage(&plan, |stage| checked.stage(stage, &rules, &designs[stage]))?;
        let flow = |stage: usize| checked.flow(stage, &rules[stage].1);
        let (outcomes, outcome_ranges) = checked.outcomes()?;
        let ((late_entries, mixture), (flow, ranges)) = rayon::join(
            || checked.link(&mut stages, &outcomes),
            || {
                (
                    (0..rules.len()).flat_map(flow).collect(),
                    checked.ranges(&filled),
                )
            },
        );
        let observations = Observation::all(&checked)?;
        let summary = DataSummary {
            randomised: plan.randomised,
            pays_by_stage: plan.pays_by_stage(),
            assignment: for_each_stage(&plan, |stage| checked.assignment(stage, &stages))?,
            flow,
            ranges,
            outcome_ranges,
            clusters: clusters
                .as_ref()
                .zip(plan.cluster.as_ref())
                .map(|(all, column)| all.summary(column)),
            filled,
            deaths: deaths.summary.clone(),
            follow_up: follow_ups.iter().find(|it| it.name.is_none()).cloned(),
            follow_ups,
        };
        drop((cells, finals));
        // The trial's own cells were filled before they were read, so only new patients need these.
        for feature in &summary.filled {
            let add = |&stage: &usize| stages[stage].encoding.fills.push(feature.fill.clone());
            feature.stages.iter().for_each(add);
        }
        let mut trial = Self {
            glossary: Glossary::of(&plan, &patients, &outcomes),
            plan,
            outcomes,
            ids: patients.into_ids(),
            clusters,
            trajectories,
            stages,
            late_entries,
            scale: mixture.scale(),
            mixture,
            observations,
            censoring,
            summary,
        };
        trial.check_predictors()?;
        trial.check_propensities()?;
        trial.set_links().map(|()| trial)
    }

    /// The unit of sampling that a patient belongs to: their cluster, or else themselves.
    pub(crate) fn unit(&self, patient: usize) -> usize {
        self.clusters
            .as_ref()
            .map_or(patient, |clusters| clusters.of(patient))
    }

    /// How many such units there are.
    pub(crate) fn units(&self) -> usize {
        self.clusters
            .as_ref()
            .map_or(self.ids.len(), Clusters::count)
    }

    /// Each unit's sum of some figures that are given by patient.
    pub(crate) fn sums_by_unit(&self, by_patient: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.units()];
        for (patient, figure) in by_patient.iter().enumerate() {
            sums[self.unit(patient)] += figure;
        }
        sums
    }

    /// For each patient, the way to their first decision.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Onward<'_>> {
        static NOTHING: [f64; limits::OUTCOMES + limits::REPORTED] = [0.0; _];
        let rewards = &NOTHING[..self.outcomes.len()];
        let mut entries = vec![
            Onward {
                rewards,
                next: None
            };
            self.ids.len()
        ];
        for (row, visit) in (0..).zip(&self.stages[0].rows.visits) {
            entries[visit.patient as usize].next = Some((0, row));
        }
        for LateEntry {
            patient,
            rewards,
            next,
        } in &self.late_entries
        {
            entries[*patient] = Onward {
                rewards,
                next: *next,
            };
        }
        entries.into_iter()
    }

    /// The trial as the engine takes it.
    pub(crate) fn problem(&self) -> Problem<'_> {
        let stages = self.stages.iter().map(|stage| &stage.rows);
        Problem::new(stages, self.target()).expect(CONSISTENT)
    }

    /// The same, but it takes the rows away, so that a fit can free them as the model grows.
    pub(crate) fn take_problem(&mut self) -> Problem<'static> {
        let take =
            |stage: &mut Stage| Cow::Owned(std::mem::replace(&mut stage.rows, Rows::new(1, 1)));
        let stages = self.stages.iter_mut().map(take).collect();
        Problem::of(stages, self.target()).expect(CONSISTENT)
    }

    pub(crate) fn target(&self) -> Target {
        if self.plan.is_observational() {
            Target::Regret
        } else {
            Target::Maximum
        }
    }
}

/// Runs the stages in parallel, and returns the earliest stage's error.
fn for_each_stage<T: Send>(
    plan: &Plan,
    work: impl Fn(usize) -> Result<T, Error> + Send + Sync,
) -> Result<Vec<T>, Error> {
    in_order((0..plan.stages.len()).into_par_iter().map(work).collect())
}
