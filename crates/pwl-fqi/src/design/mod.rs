//! A trial whose records have been checked against its plan, laid out for regression.

mod assembly;
pub(crate) mod cells;
pub(crate) mod counts;
pub(crate) mod courses;
pub(crate) mod eligibility;
pub(crate) mod encoding;
pub(crate) mod missing;
pub(crate) mod scale;
mod stage;
mod weights;

use std::borrow::Cow;

use mdp_core::Names;
use rayon::prelude::*;

use self::assembly::{Checked, check_size};
use self::cells::{StageCells, find_arms};
use self::courses::Courses;
use self::eligibility::Eligibility;
use self::missing::Observation;
use self::scale::Scale;
pub(crate) use self::stage::{Onward, Stage};
use crate::engine::{Problem, Rows, Target};
use crate::{Error, Missing, Patients, Plan, limits};

const CONSISTENT: &str = "a trial's rows were checked as they were laid out";

/// A trial that is ready to be fitted.
pub struct Trial {
    pub(crate) plan: Plan,
    pub(crate) ids: Names,
    pub(crate) courses: Courses,
    pub(crate) stages: Vec<Stage>,
    /// The way to the first decision, for each patient who skips the first stage.
    late_entries: Vec<(usize, Onward)>,
    pub(crate) scale: Scale,
    pub(crate) observation: Option<Observation>,
}

impl Trial {
    /// Checks `patients` against `plan`.
    ///
    /// # Errors
    /// When a column is absent or of the wrong kind, the records contradict the plan, the plan
    /// does not say what an early end or an empty cell means, or a [limit](limits) is passed.
    pub fn new(plan: Plan, patients: Patients) -> Result<Self, Error> {
        let _span = tracing::info_span!("check trial", patients = patients.ids().len()).entered();
        check_plan(&plan)?;
        let rules = for_each_stage(&plan, |stage| {
            let eligibility = Eligibility::learn(&plan.stages[stage], &patients, stage)?;
            let arms = find_arms(&plan.stages[stage], &eligibility, &patients, stage)?;
            Ok((eligibility, arms))
        })?;
        let cells = for_each_stage(&plan, |stage| {
            let (eligibility, arms) = &rules[stage];
            let gate = eligibility.gate(arms, &patients, stage)?;
            StageCells::new(&plan.stages[stage], gate, &patients, stage)
        })?;
        let courses = Courses::follow(&plan, &patients, &cells)?;
        let checked = Checked {
            plan: &plan,
            patients: &patients,
            cells: &cells,
            courses: &courses,
        };
        let designs = for_each_stage(&plan, |stage| checked.design(stage, rules[stage].1.len()))?;
        check_size(&designs, &rules)?;
        let mut stages = for_each_stage(&plan, |stage| {
            checked.stage(stage, &rules[stage], &designs[stage])
        })?;
        let (late_entries, scale) = checked.link(&mut stages);
        let observation = (plan.missing == Some(Missing::Weight))
            .then(|| Observation::new(&plan, &patients, &courses))
            .transpose()?;
        drop(cells);
        Ok(Self {
            plan,
            ids: patients.into_ids(),
            courses,
            stages,
            late_entries,
            scale,
            observation,
        })
    }

    /// For each patient, the way to their first decision.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Onward> {
        let mut entries = vec![Onward::default(); self.ids.len()];
        for (row, visit) in self.stages[0].rows.visits.iter().enumerate() {
            entries[visit.patient as usize] = Onward::to(0, row);
        }
        for &(patient, entry) in &self.late_entries {
            entries[patient] = entry;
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
        Target::Maximum
    }
}

/// Runs the stages in parallel, and returns the earliest stage's error.
fn for_each_stage<T: Send>(
    plan: &Plan,
    work: impl Fn(usize) -> Result<T, Error> + Send + Sync,
) -> Result<Vec<T>, Error> {
    let results: Vec<_> = (0..plan.stages.len()).into_par_iter().map(work).collect();
    results.into_iter().collect()
}

fn check_plan(plan: &Plan) -> Result<(), Error> {
    if plan.stages.is_empty() {
        return Err(Error::NoStages);
    }
    Error::check_limit(
        plan.stages.len(),
        limits::STAGES,
        || "stages".into(),
        "group the decisions",
    )?;
    for (stage, decision) in (1..).zip(&plan.stages) {
        let features = decision.model.columns();
        let mut not_earlier = plan.stages[stage - 1..].iter().map(|other| &other.action);
        if let Some(action) = not_earlier.find(|action| features.contains(&action.as_str())) {
            return Err(Error::ActionAsFeature {
                stage,
                column: action.clone(),
            });
        }
        if !decision.when.0.is_empty() && decision.otherwise.is_none() {
            return Err(Error::NoOtherwise { stage });
        }
    }
    Ok(())
}
