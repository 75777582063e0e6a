//! A stage's Q as a plain function of a patient, an arm and δ.

use mdp_core::Delta;

use super::{FittedModel, StageModel};
use crate::design::eligibility::Screening;
use crate::design::encoding::RowReader;
use crate::{Error, Patients, StageId};

/// One stage of a model, bound to some patients' columns.
///
/// ```
/// use pwl_fqi::{Decision, Delta, Patients, Plan, Progress, QModel, StageId, Trial};
///
/// let patients = Patients::numbered(2)
///     .with("arm", vec!["A", "B"])
///     .with("relief", vec![8.0, 1.0])
///     .with("function", vec![1.0, 3.0]);
/// let decision = Decision::new("arm", QModel::per_arm(&[]), ["relief", "function"]);
/// let plan = Plan::new(["relief", "function"], vec![decision]);
/// let model = Trial::new(plan, patients.clone())?.fit(&Progress::default())?;
///
/// let first = model.predict(&patients, StageId::FIRST)?;
/// assert_eq!(first.q(0, "B", Delta::clamped(0.5)), Some(2.0));
/// # Ok::<(), pwl_fqi::Error>(())
/// ```
pub struct Predictor<'a> {
    model: &'a StageModel,
    patients: usize,
    screening: Screening<'a>,
    reader: RowReader<'a>,
}

impl FittedModel {
    /// Prepares to give Q at one stage.
    ///
    /// # Errors
    /// When the model has no such stage, or a column that it needs is absent or of the wrong kind.
    pub fn predict<'a>(
        &'a self,
        patients: &'a Patients,
        stage: StageId,
    ) -> Result<Predictor<'a>, Error> {
        let model = self.stage(stage)?;
        Ok(Predictor {
            model,
            patients: patients.ids().len(),
            screening: model
                .eligibility
                .screening(&model.arms, patients, stage.index())?,
            reader: model.encoding.reader(patients, stage.index())?,
        })
    }
}

impl Predictor<'_> {
    /// The expected `(1 − δ)·r0 + δ·r1` from this stage on, for the patient at a position.
    ///
    /// There is none if the patient does not face the decision or lacks a feature, or the arm is
    /// unknown, closed or not estimable. [Advice](FittedModel::advise) says which.
    pub fn q(&self, patient: usize, arm: &str, delta: Delta) -> Option<f64> {
        let StageModel {
            arms,
            encoding,
            scale,
            strata,
            ..
        } = self.model;
        let (q, arm) = (
            &strata[self.stratum(patient)?].q,
            arms.iter().position(|name| name == arm)?,
        );
        let mut x = vec![0.0; encoding.width()];
        self.reader.fill(patient, &mut x).ok()?;
        let is_open =
            self.screening.faces(patient).ok()? && self.screening.open(patient).ok()?.contains(arm);
        let is_known = is_open && q.is_estimable(&x, arm, encoding.resolution);
        is_known.then(|| scale.unit(delta) * q.at(scale.point(delta)).value(&x, arm))
    }

    /// The δ between which a patient's Q is linear, from 0 to 1.
    pub fn knots(&self, patient: usize) -> Option<Vec<Delta>> {
        Some(self.model.knots(self.stratum(patient)?))
    }

    fn stratum(&self, patient: usize) -> Option<usize> {
        let is_readable =
            patient < self.patients && self.reader.unreadable(patient).next().is_none();
        is_readable.then(|| self.reader.stratum(patient))
    }
}
