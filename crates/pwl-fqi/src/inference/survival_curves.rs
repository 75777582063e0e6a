//! Each first arm's Kaplan–Meier curve, weighted as the fit is weighted.
//!
//! The curve is the weighted share of the patients who have had no event by each time. With the weights
//! for censoring alone, that is Kaplan and Meier's estimate (Satten and Datta, 2001). Each weight is also
//! divided by the chance of the first arm, where that is given or modelled.

use rayon::prelude::*;
use rewardspan_estimate::{Estimate, Level};

use crate::design::PatientWeights;
use crate::design::follow_up::censoring::Censoring;
use crate::design::follow_up::kaplan_meier::Exit;
use crate::{ArmFollowUp, FollowUpSummary, Trial};

/// The curves of one follow-up.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SurvivalCurves {
    /// The follow-up's name, if it has one.
    pub name: Option<String>,
    /// Even times from 0 to the horizon. A step at each event would give its time away.
    pub times: Vec<f64>,
    /// Each first arm, in the order of [`FollowUpSummary::arms`].
    pub arms: Vec<SurvivalCurve>,
}

/// One first arm at each of the times.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SurvivalCurve {
    /// The share with no event so far. It has an interval if the regimes' values were asked for.
    pub event_free: Vec<Estimate>,
    /// The patients who were still followed and free of events just before, each counted once.
    pub at_risk: Vec<usize>,
}

impl SurvivalCurves {
    /// The steps from 0 to the horizon, which any number up to 6 divides.
    pub const STEPS: usize = 60;
}

impl Trial {
    /// The curves of each follow-up that weights some outcome. An interval takes a pass over the patients
    /// for each arm and time, and so is found only `with_intervals`.
    pub(crate) fn survival_curves(
        &self,
        weights: &PatientWeights,
        level: Level,
        with_intervals: bool,
    ) -> Vec<SurvivalCurves> {
        let curves = |summary: &FollowUpSummary| {
            let is_own =
                |model: &&Censoring| summary.shares_weights || model.summary.name == summary.name;
            let mut outcomes = 0..self.outcomes.len();
            let (k, censoring) =
                outcomes.find_map(|k| Some((k, self.censoring_of(k).filter(is_own)?)))?;
            let steps = SurvivalCurves::STEPS;
            let times =
                Vec::from_iter((0..=steps).map(|step| summary.until * step as f64 / steps as f64));
            let weighted = Weighted {
                trial: self,
                censoring: with_intervals.then_some(censoring),
                weights: self.over_first_chances(weights, k),
                level,
            };
            Some(SurvivalCurves {
                name: summary.name.clone(),
                arms: summary
                    .arms
                    .iter()
                    .map(|arm| weighted.curve(arm, &times))
                    .collect(),
                times,
            })
        };
        self.summary.follow_ups.iter().filter_map(curves).collect()
    }

    fn over_first_chances(&self, weights: &PatientWeights, k: usize) -> Vec<f64> {
        let (stage, mut own) = (&self.stages[0], weights.of(k).to_vec());
        let fitted = || Some(stage.propensities(&weights.future)?.floored());
        let chances: Vec<f64> = stage.chances.clone().or_else(fitted).unwrap_or_default();
        for (visit, chance) in stage.rows.visits.iter().zip(chances) {
            own[visit.patient as usize] /= chance;
        }
        own
    }
}

struct Weighted<'a> {
    trial: &'a Trial,
    /// The model of censoring, if intervals are wanted.
    censoring: Option<&'a Censoring>,
    /// By patient.
    weights: Vec<f64>,
    level: Level,
}

impl Weighted<'_> {
    fn curve(&self, arm: &ArmFollowUp, times: &[f64]) -> SurvivalCurve {
        let exits = &arm.exits[..];
        // The weight of the events before each exit, and after the last.
        let mut lost = vec![0.0];
        for exit in exits {
            lost.push(
                lost[lost.len() - 1] + f64::from(exit.has_event) * self.weights[exit.patient],
            );
        }
        let total: f64 = exits.iter().map(|exit| self.weights[exit.patient]).sum();
        let at = |&time: &f64| {
            let height = 1.0 - lost[exits.partition_point(|exit| exit.time <= time)] / total;
            match self.censoring {
                _ if total == 0.0 => Estimate::withheld("nobody's outcome is known", self.level),
                Some(censoring) => self.with_interval(censoring, exits, time, height, total),
                None => Estimate::without_interval(height, "it was not asked for", self.level),
            }
        };
        let at_risk = |&time: &f64| exits.len() - exits.partition_point(|exit| exit.time < time);
        SurvivalCurve {
            event_free: times.par_iter().map(at).collect(),
            at_risk: times.iter().map(at_risk).collect(),
        }
    }

    /// The error is the sandwich's, by cluster and with the leverage correction of HC3. It allows for the
    /// weights of censoring being estimated. The interval is symmetric in `log(−log height)`.
    fn with_interval(
        &self,
        censoring: &Censoring,
        exits: &[Exit],
        time: f64,
        height: f64,
        total: f64,
    ) -> Estimate {
        let trial = self.trial;
        let share = |exit: &Exit| self.weights[exit.patient] / total;
        let mut leverages = vec![0.0; trial.units()];
        exits
            .iter()
            .for_each(|exit| leverages[trial.unit(exit.patient)] += share(exit));
        let freedom = leverages.iter().filter(|&&share| share > 0.0).count() as f64 - 1.0;
        let is_inner = 1e-12 < height && height < 1.0;
        let Some(quantile) = self.level.student_quantile(freedom).filter(|_| is_inner) else {
            return Estimate::without_interval(
                height.max(0.0),
                "the patients do not vary",
                self.level,
            );
        };
        let mut influences = [vec![0.0; self.weights.len()]];
        for exit in exits {
            let residual = f64::from(!exit.has_event || exit.time > time) - height;
            influences[0][exit.patient] =
                share(exit) * residual / (1.0 - leverages[trial.unit(exit.patient)]);
        }
        censoring.add_influence(&mut influences);
        let by_unit = trial.sums_by_unit(&influences[0]);
        let error = by_unit.iter().map(|sum| sum * sum).sum::<f64>().sqrt();
        let power = f64::exp(quantile * error / (height * -height.ln()));
        Estimate::new(
            height,
            error,
            [height.powf(power), height.powf(power.recip())],
            self.level,
        )
    }
}
