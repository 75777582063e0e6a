//! What is known of the patients at risk at one point of a stage, as the columns of a logistic model.

use crate::design::cells::{LossPoint, Record};
use crate::design::encoding::check_coefficients;
use crate::design::trajectories::Trajectories;
use crate::{Column, Error, Labels, Patients, Plan, RewardSource, limits};

/// The intercept and the standardised predictors.
pub(super) struct History<'a> {
    pub(super) names: Vec<&'a str>,
    pub(super) columns: Vec<Vec<f64>>,
    /// A wide table's column serves many stages, and enters once.
    entered: Vec<&'a Column>,
}

/// The patients at risk at one point of a stage.
pub(super) struct AtRisk<'a> {
    pub(super) plan: &'a Plan,
    pub(super) patients: &'a Patients,
    pub(super) trajectories: &'a Trajectories,
    pub(super) stage: usize,
    pub(super) point: LossPoint,
    pub(super) rows: &'a [usize],
}

impl<'a> History<'a> {
    /// The actions so far, with the columns that the plan names or else with all earlier features
    /// and rewards. A column of the present stage counts only if everybody at risk has it.
    pub(super) fn of(risk: &AtRisk<'a>) -> Result<Self, Error> {
        let mut history = Self {
            names: Vec::new(),
            columns: vec![vec![1.0; risk.rows.len()]],
            entered: Vec::new(),
        };
        for (stage, decision) in risk.plan.stages.iter().enumerate().take(risk.stage + 1) {
            let earlier = stage < risk.stage || risk.point == LossPoint::FinalRewards;
            if earlier || risk.point == LossPoint::Rewards {
                history.add_action(risk, stage, &decision.action)?;
            }
            let rewards = decision
                .reward_lists()
                .flat_map(|all| &all[..risk.plan.counted()]);
            let rewards = rewards
                .filter_map(RewardSource::column)
                .filter(|name| earlier && !risk.plan.is_final(name));
            let names: Vec<&str> = match &risk.plan.weight_on {
                Some(named) => named.iter().map(String::as_str).collect(),
                None => decision.columns().into_iter().chain(rewards).collect(),
            };
            for name in names {
                let column = risk.patients.column_at(stage, name)?;
                let complete = risk
                    .rows
                    .iter()
                    .all(|&patient| !column.is_empty_at(patient));
                // An earlier stage's cell can be empty only for those who had no use for it.
                if complete || (earlier && risk.plan.weight_on.is_none()) {
                    history.add(risk, stage, name)?;
                }
            }
        }
        Ok(history)
    }

    /// Adds the total of an outcome that all at risk have, unless censoring hides some of them.
    pub(super) fn add_outcome(
        &mut self,
        risk: &AtRisk,
        name: &'a str,
        total: impl Fn(usize) -> f64,
    ) -> Result<(), Error> {
        let width = self.columns.len();
        if risk.rows.iter().all(|&patient| !total(patient).is_nan()) {
            self.push(risk, total)?;
        }
        if self.columns.len() > width && !self.names.contains(&name) {
            self.names.push(name);
        }
        Ok(())
    }

    fn enter(&mut self, name: &'a str, column: &'a Column) -> bool {
        let is_new = !self
            .entered
            .iter()
            .any(|&other| std::ptr::eq(other, column));
        if is_new {
            self.entered.push(column);
            if !self.names.contains(&name) {
                self.names.push(name);
            }
        }
        is_new
    }

    fn add_action(&mut self, risk: &AtRisk<'a>, stage: usize, name: &'a str) -> Result<(), Error> {
        self.enter(name, risk.patients.column_at(stage, name)?);
        let faced = |patient: usize| risk.trajectories.records[stage][patient] != Record::Skips;
        self.add_levels(risk, risk.patients.labels(stage, name)?.as_ref(), faced)
    }

    fn add(&mut self, risk: &AtRisk<'a>, stage: usize, name: &'a str) -> Result<(), Error> {
        let column = risk.patients.column_at(stage, name)?;
        if !self.enter(name, column) {
            return Ok(());
        }
        match column {
            Column::Numbers(numbers) if !risk.plan.is_coded(stage, name) => {
                if let Some(&patient) = risk
                    .rows
                    .iter()
                    .find(|&&i| numbers[i].abs() > limits::MAGNITUDE)
                {
                    let (id, column) = (risk.patients.id(patient), name.to_owned());
                    return Err(Error::TooLarge {
                        id,
                        stage: stage + 1,
                        column,
                    });
                }
                self.push(risk, |patient| {
                    if numbers[patient].is_nan() {
                        0.0
                    } else {
                        numbers[patient]
                    }
                })
            }
            _ => self.add_levels(risk, risk.patients.labels(stage, name)?.as_ref(), |_| true),
        }
    }

    /// One column for each level. The fit drops the one that the intercept makes redundant.
    fn add_levels(
        &mut self,
        risk: &AtRisk,
        labels: &Labels,
        counts: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        for level in labels.levels(risk.rows.iter().copied()) {
            self.push(risk, |patient| {
                f64::from(counts(patient) && labels.get(patient) == Some(&level))
            })?;
        }
        Ok(())
    }

    fn push(&mut self, risk: &AtRisk, value: impl Fn(usize) -> f64) -> Result<(), Error> {
        check_coefficients(self.columns.len() + 1, risk.stage)?;
        let cells = (self.columns.len() + 1) * risk.rows.len();
        let what = || "patients times predictors of being observed".into();
        Error::check_limit(
            cells,
            limits::DESIGN_CELLS / 4,
            what,
            "name fewer predictors",
        )?;
        let first = value(risk.rows[0]);
        let mut column: Vec<f64> = risk
            .rows
            .iter()
            .map(|&patient| value(patient) - first)
            .collect();
        let centre = column.iter().sum::<f64>() / column.len() as f64;
        let spread = column.iter().map(|x| (x - centre).abs()).sum::<f64>() / column.len() as f64;
        if spread > 0.0 {
            column.iter_mut().for_each(|x| *x = (*x - centre) / spread);
            self.columns.push(column);
        }
        Ok(())
    }
}
