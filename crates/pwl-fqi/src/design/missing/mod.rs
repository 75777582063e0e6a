//! Weights that let the fully observed patients stand in for those who are lost.
//!
//! A record stays complete only by clearing each [`Hurdle`] of each stage. Wherever some patients
//! fall, a logistic model gives the chance of clearing that hurdle from what is known before it.
//! A complete patient's weight is the inverse of the product of their chances.

mod history;

use std::convert::Infallible;

use mdp_core::Names;
use serde::Serialize;

use self::history::{AtRisk, History};
use crate::design::cells::{Hurdle, Record};
use crate::design::courses::Courses;
use crate::engine::ArmSet;
use crate::engine::regression::logistic::{Cases, Logistic};
use crate::{Error, Patients, Plan};

/// A fitted chance below this is one that the likelihood is pushing to zero.
const SEPARATED: f64 = 1e-8;

/// One logistic model of being observed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LossModel {
    /// The stage, from 1.
    pub stage: usize,
    /// What has to be observed.
    pub hurdle: Hurdle,
    /// Patients whose records are complete up to it.
    pub at_risk: usize,
    /// Those of them who are lost there.
    pub lost: usize,
    /// The columns that predict it.
    pub given: Vec<String>,
}

/// The data of every model of being observed, kept so that a resample can refit them.
pub(crate) struct Observation(Vec<Risk>);

struct Risk {
    model: LossModel,
    patients: Vec<usize>,
    /// 1 for a patient who is observed.
    observed: Vec<u8>,
    x: Vec<f64>,
}

impl Observation {
    pub(crate) fn new(plan: &Plan, patients: &Patients, courses: &Courses) -> Result<Self, Error> {
        let losses = courses.endings.iter().filter_map(|ending| ending.loss());
        let mut risks = Vec::new();
        for (stage, hurdle) in losses.collect::<std::collections::BTreeSet<_>>() {
            let is_at_risk = |&i: &usize| {
                courses.endings[i].reaches(stage) && meets(courses.records[stage][i], hurdle)
            };
            let rows: Vec<usize> = (0..courses.endings.len()).filter(is_at_risk).collect();
            let observed: Vec<u8> = rows
                .iter()
                .map(|&i| u8::from(courses.endings[i].loss() != Some((stage, hurdle))))
                .collect();
            let history = History::of(&AtRisk {
                plan,
                patients,
                courses,
                stage,
                hurdle,
                rows: &rows,
            })?;
            let x = (0..rows.len())
                .flat_map(|row| history.columns.iter().map(move |column| column[row]))
                .collect();
            let model = LossModel {
                stage: stage + 1,
                hurdle,
                at_risk: rows.len(),
                lost: observed.iter().filter(|&&seen| seen == 0).count(),
                given: history.names.iter().map(|&name| name.to_owned()).collect(),
            };
            risks.push(Risk {
                model,
                patients: rows,
                observed,
                x,
            });
        }
        let is_useless = |name: &&String| {
            !risks.is_empty() && !risks.iter().any(|risk| risk.model.given.contains(name))
        };
        match plan.weight_on.iter().flatten().find(is_useless) {
            Some(column) => Err(Error::UselessPredictor {
                column: column.clone(),
            }),
            None => Ok(Self(risks)),
        }
    }

    pub(crate) fn models(&self) -> Vec<LossModel> {
        self.0.iter().map(|risk| risk.model.clone()).collect()
    }

    /// Each patient's count, over their chance of being observed in a sample with those counts.
    /// `check` sees each model's fit, and its chance for each patient at risk.
    fn divide<E>(
        &self,
        counts: &[f64],
        check: impl Fn(&LossModel, &Logistic, usize, f64) -> Result<(), E>,
    ) -> Result<Vec<f64>, E> {
        let mut weights = counts.to_vec();
        for Risk {
            model,
            patients,
            observed,
            x,
        } in &self.0
        {
            let counts: Vec<f64> = patients.iter().map(|&patient| counts[patient]).collect();
            let width = x.len() / patients.len();
            let cases = Cases {
                x,
                width,
                classes: 2,
                observed,
                open: None,
                weights: &counts,
            };
            let (fit, mut chances) = (cases.fit(), [0.0; 2]);
            for (&patient, x) in patients.iter().zip(x.chunks_exact(width)) {
                fit.chances(x, ArmSet::all(2), &mut chances);
                check(model, &fit, patient, chances[1])?;
                weights[patient] /= chances[1].max(SEPARATED);
            }
        }
        Ok(weights)
    }

    /// The weights of the trial itself. A group in which nobody is lost has a chance of 1, which is
    /// harmless. A group in which everybody is lost has nobody to stand in for it, and is refused.
    pub(crate) fn weights(&self, ids: &Names) -> Result<Vec<f64>, Error> {
        self.divide(&vec![1.0; ids.len()], |model, fit, patient, chance| {
            if !fit.converged {
                return Err(Error::NotConverged {
                    of: "being observed",
                    stage: model.stage,
                });
            }
            if chance >= SEPARATED {
                return Ok(());
            }
            Err(Error::Separation {
                id: ids[patient].to_owned(),
                stage: model.stage,
                given: model.given.clone(),
            })
        })
    }

    /// The weights of a resample. With few losses, resamples often separate by chance. Their
    /// weights still have a limit, and discarding them would keep only a select set of replicates.
    pub(crate) fn resampled_weights(&self, counts: &[f64]) -> Vec<f64> {
        let Ok(weights) = self.divide(counts, |_, _, _, _| Ok::<(), Infallible>(()));
        weights
    }
}

/// Whether a patient with this record comes to the hurdle at all.
fn meets(record: Record, hurdle: Hurdle) -> bool {
    let last = match record {
        Record::Treated => Hurdle::Rewards,
        Record::Skips => Hurdle::Otherwise,
        Record::Blank(fallen) | Record::Incomplete(fallen) => fallen,
    };
    hurdle == last
        || hurdle == Hurdle::Condition
        || (hurdle, last) == (Hurdle::Treatment, Hurdle::Rewards)
}
