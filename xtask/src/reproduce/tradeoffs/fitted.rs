//! The simulated trial fitted one way, and its first patient.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use envs::trials::LongTrial;
use faer::linalg::solvers::SolveLstsq;
use faer::{Col, Mat};
use pwl_fqi::{
    Advice, Column, Delta, FittedModel, Patients, Plan, Progress, Question, StageId, Trial,
};
use rewardspan_report::plot::Point;

use super::DESIGN;

const SEED: u64 = 1;

pub struct Fitted {
    patients: Patients,
    pub model: FittedModel,
    pub took: Duration,
}

impl Fitted {
    pub fn new(plan: Plan) -> Result<Self> {
        let (patients, started) = (DESIGN.generate(SEED)?, Instant::now());
        let model = Trial::new(plan, patients.clone())?.fit(&Progress::default())?;
        Ok(Self {
            patients,
            model,
            took: started.elapsed(),
        })
    }

    pub fn advise(&self) -> Result<Advice> {
        Ok(self
            .model
            .advise(&self.patients, Question::default(), &Progress::default())?)
    }

    /// For each arm, the first patient's Q at each knot of a stage.
    pub fn curves(&self, stage: StageId) -> Result<Vec<Vec<Point>>> {
        let predictor = self.model.predict(&self.patients, stage)?;
        let knots = predictor.knots(0).context("the patient lacks a feature")?;
        let curve = |arm: &String| {
            knots
                .iter()
                .map(|&delta| Some((delta.get(), predictor.q(0, arm, delta)?)))
                .collect()
        };
        let curves: Option<_> = self.model.stage(stage)?.arms().iter().map(curve).collect();
        curves.context("a Q cannot be estimated")
    }

    /// The largest difference, over patients, stages and arms, from ordinary fitted-Q iteration at
    /// one δ. That is written out here, and shares no code with the library's.
    pub fn distance_from_a_fit_at(&self, delta: Delta) -> Result<f64> {
        let (mut future, mut distance) = (Col::zeros(DESIGN.patients), 0.0_f64);
        for stage in (0..DESIGN.stages).rev().map(StageId::at) {
            let (x, predictor) = (
                self.regressors(stage)?,
                self.model.predict(&self.patients, stage)?,
            );
            let [r0, r1] = LongTrial::OUTCOMES.map(|name| self.numbers(stage, name));
            let (r0, r1) = (r0?, r1?);
            let target = Col::from_fn(DESIGN.patients, |i| delta.mix(r0[i], r1[i]) + future[i]);
            future.fill(f64::NEG_INFINITY);
            for arm in self.model.stage(stage)?.arms() {
                let received = self.indicator(stage, "action", arm)?;
                let own = Mat::from_fn(x.nrows(), x.ncols(), |i, j| received[i] * x[(i, j)]);
                let q = &x * own.qr().solve_lstsq(&target);
                for (patient, &plain) in q.iter().enumerate() {
                    let ours = predictor
                        .q(patient, arm, delta)
                        .context("a Q cannot be estimated")?;
                    distance = std::cmp::max_by(distance, (ours - plain).abs(), f64::total_cmp);
                    future[patient] = plain.max(future[patient]);
                }
            }
        }
        Ok(distance)
    }

    /// An indicator of each discrete state, or else an intercept and the features.
    fn regressors(&self, stage: StageId) -> Result<Mat<f64>> {
        let encoding = self.model.stage(stage)?.encoding();
        let columns: Vec<Vec<f64>> = match encoding.states() {
            Some(states) => states
                .iter()
                .map(|state| self.indicator(stage, &encoding.features[0].name, state))
                .collect::<Result<_>>()?,
            None => {
                let features = encoding
                    .features
                    .iter()
                    .map(|feature| Ok(self.numbers(stage, &feature.name)?.to_vec()));
                features
                    .chain([Ok(vec![1.0; DESIGN.patients])])
                    .collect::<Result<_>>()?
            }
        };
        Ok(Mat::from_fn(DESIGN.patients, columns.len(), |i, j| {
            columns[j][i]
        }))
    }

    fn numbers(&self, stage: StageId, name: &str) -> Result<&[f64]> {
        match self.patients.column(stage, name)? {
            Column::Numbers(numbers) => Ok(numbers),
            Column::Labels(_) => bail!("`{name}` holds no numbers"),
        }
    }

    fn indicator(&self, stage: StageId, name: &str, label: &str) -> Result<Vec<f64>> {
        let Column::Labels(labels) = self.patients.column(stage, name)? else {
            bail!("`{name}` holds no labels");
        };
        Ok((0..DESIGN.patients)
            .map(|i| f64::from(labels.get(i) == Some(label)))
            .collect())
    }
}
