//! The adaptive m-out-of-n bootstrap (Chakraborty, Laber and Zhao, 2013).
//!
//! Before the last stage, Q holds a maximum, and the plain bootstrap fails where later arms
//! nearly tie. So those stages resample `m = ⌈n^((1 + α(1 − p))/(1 + α))⌉` patients, where `p` is
//! the share of near ties. The last stage is an ordinary regression, and resamples all `n`.
//!
//! Where the patients are in clusters, whole clusters are drawn, and `n` and `m` count those.
//!
//! A replicate is fitted at a few dozen points, exactly, and its distance from the fit is
//! interpolated between them. So its size does not grow with the trial.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use mdp_core::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;

use super::no_events::Shocks;
use super::{intervals, near_ties};
use crate::engine::q_function::into_knots;
use crate::engine::{Component, Problem, QFunction, QFunctions, Weights};
use crate::{Error, FittedModel, Trial, limits};

const ALPHA: f64 = 0.1;
/// Replicates are fitted at this many even steps, and at as many of the fit's knots.
const STEPS: usize = 32;

/// How a model was bootstrapped.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Resampling {
    /// Replicates that were drawn.
    pub replicates: usize,
    /// The seed of the draws.
    pub seed: u64,
    /// The patients that they were drawn from, `n`.
    pub patients: usize,
    /// The clusters, which are drawn in place of patients if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clusters: Option<usize>,
    /// The size of a resample before the last stage, `m`, in patients or else in clusters.
    pub resampled: usize,
    /// The largest share of near ties at a later stage, `p`.
    pub near_ties: f64,
}

impl Trial {
    /// Fits the trial and `replicates` resamples of it, so that advice comes with intervals.
    ///
    /// # Errors
    /// As [`Trial::fit`], and when the replicates are too few, too many or too large to hold.
    pub fn bootstrap(
        &self,
        replicates: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<(FittedModel, Resampling), Error> {
        check_count(replicates)?;
        let weights = self.row_weights(&self.own_weights()?);
        let mut model =
            self.fit_inspecting(self.problem(), &weights, progress, |_, _, _| Ok(()))?;
        let resampling = self.resample(&mut model, &weights, replicates, seed, progress)?;
        Ok((model.without_replicates(), resampling))
    }

    /// Adds replicates and their spreads to this trial's own model, which was fitted with `weights`.
    pub(crate) fn resample(
        &self,
        model: &mut FittedModel,
        weights: &[Weights],
        replicates: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Resampling, Error> {
        let _span = tracing::info_span!("bootstrap", replicates).entered();
        let what = || "bootstrap replicates that fit in 1 GB for this trial".into();
        Error::check_limit(
            replicates,
            most_replicates(model),
            what,
            "ask for fewer, or use fewer features",
        )?;
        // The weights are refitted in each replicate, which takes the lost patients too.
        let pool = self.pool();
        let near_ties = near_ties::largest_share(self, model, weights, progress)?;
        let exponent = (1.0 + ALPHA * (1.0 - near_ties)) / (1.0 + ALPHA);
        let resampled = ((pool.len() as f64).powf(exponent).ceil() as usize).min(pool.len());
        let mut source = Pcg64::seed_from_u64(seed);
        let seeds: Vec<u64> = (0..replicates).map(|_| source.random()).collect();
        let points = points(model);
        let last = model.stages[self.stages.len() - 1].strata.iter();
        let last = Vec::from_iter(last.map(|stratum| stratum.q.clone()));
        let (problem, fitted) = (self.problem().only_at(&points).replicating(&last), &*model);
        let of_stage = |(t, stage)| self.shocks(stage, t, &weights[t]);
        let shocks = Vec::from_iter(fitted.stages.iter().enumerate().flat_map(of_stage));
        let shocked = if shocks.iter().all(Shocks::is_empty) {
            0
        } else {
            self.ids.len()
        };
        let arms = self.stages[self.stages.len() - 1].arms.len();
        let done = AtomicUsize::new(0);
        let fit = |seed| {
            progress.advance(
                "bootstrapping",
                done.fetch_add(1, Ordering::Relaxed),
                replicates,
            )?;
            let fits = self
                .replicate(&problem, &pool, resampled, seed)?
                .into_iter()
                .flatten();
            let signs = Shocks::signs(shocked, seed);
            let errors =
                fits.zip(functions(fitted))
                    .zip(&shocks)
                    .map(|((replicate, q), shocks)| {
                        let knots = replicate.knots.clone();
                        let mut errors = match q.outcomes.len() {
                            0 => replicate.minus(q, knots),
                            _ => replicate.errors_from(q, arms),
                        };
                        errors.remove_straight_knots();
                        shocks.disturb(errors, &signs)
                    });
            Ok(errors.collect())
        };
        let fits: Vec<Vec<QFunction>> = seeds
            .into_par_iter()
            .map(fit)
            .collect::<Result<_, Error>>()?;
        for fit in fits {
            let strata = model.stages.iter_mut().flat_map(|stage| &mut stage.strata);
            strata
                .zip(fit)
                .for_each(|(stratum, q)| stratum.replicates.push(q));
        }
        model.replicates = replicates;
        for (t, stage) in model.stages.iter_mut().enumerate() {
            progress.tick("summing up the replicates")?;
            stage.drew_clusters = self.clusters.is_some();
            stage.spreads =
                Some(stage.summarise(self.effective_clusters(t, &weights[t]).as_deref()));
        }
        Ok(Resampling {
            replicates,
            seed,
            patients: pool.iter().map(Vec::len).sum(),
            clusters: self.clusters.as_ref().map(|_| pool.len()),
            resampled,
            near_ties,
        })
    }

    /// The units that are drawn, each with its patients.
    fn pool(&self) -> Vec<Vec<usize>> {
        let mut units = vec![Vec::new(); self.units()];
        for patient in self.population() {
            units[self.unit(patient)].push(patient);
        }
        units.retain(|patients| !patients.is_empty());
        units
    }

    /// By stratum and then arm of stage `t`, how many equal clusters would be as precise as its own,
    /// if there are clusters. It is 0 where they are too few for an interval.
    fn effective_clusters(&self, t: usize, weights: &Weights) -> Option<Vec<f64>> {
        let (clusters, rows) = (self.clusters.as_ref()?, &self.stages[t].rows);
        let mut sizes = vec![BTreeMap::new(); rows.strata * rows.arms];
        for (visit, weight) in rows.visits.iter().zip(weights.of(Component::Future)) {
            let own = &mut sizes[usize::from(visit.stratum) * rows.arms + usize::from(visit.arm)];
            *own.entry(clusters.of(visit.patient as usize))
                .or_insert(0.0) += weight;
        }
        let effective = |own: BTreeMap<usize, f64>| match own.len() < limits::CLUSTERS {
            true => 0.0,
            false => own.values().sum::<f64>().powi(2) / own.values().map(|n| n * n).sum::<f64>(),
        };
        Some(sizes.into_iter().map(effective).collect())
    }

    /// The first `resampled` draws serve the earlier stages, and all draws the last.
    fn replicate(
        &self,
        problem: &Problem,
        pool: &[Vec<usize>],
        resampled: usize,
        seed: u64,
    ) -> Result<QFunctions, Error> {
        let mut draws = Pcg64::seed_from_u64(seed);
        let mut counts = vec![0.0; self.ids.len()];
        let mut fit_after = |more: usize, first_stage: usize| {
            for _ in 0..more {
                let unit = &pool[draws.random_range(0..pool.len() as u32) as usize];
                unit.iter().for_each(|&patient| counts[patient] += 1.0);
            }
            let weights = self.row_weights(&self.resampled_weights(&counts));
            problem
                .clone()
                .starting_at(first_stage)
                .fit(&weights, &Progress::default())
        };
        let mut fitted = fit_after(resampled, 0)?;
        if resampled < pool.len() {
            let last = self.stages.len() - 1;
            fitted[last] = fit_after(pool.len() - resampled, last)?.swap_remove(last);
        }
        Ok(fitted)
    }
}

pub(crate) fn check_count(replicates: usize) -> Result<(), Error> {
    if limits::REPLICATES.contains(&replicates) {
        Ok(())
    } else {
        Err(Error::Replicates(replicates))
    }
}

/// Every stratum's Q, stage by stage.
fn functions(model: &FittedModel) -> impl Iterator<Item = &QFunction> {
    let strata = model.stages.iter().flat_map(|stage| &stage.strata);
    strata.map(|stratum| &stratum.q)
}

/// Where the replicates are fitted. Their distance from the fit changes fastest where patients
/// switch arms, so half of the points are quantiles of the fit's knots.
fn points(model: &FittedModel) -> Vec<f64> {
    let knots = into_knots(functions(model).flat_map(|q| &q.knots).copied().collect());
    let both = |step: usize| {
        [
            step as f64 / STEPS as f64,
            knots[step * (knots.len() - 1) / STEPS],
        ]
    };
    into_knots((0..STEPS).flat_map(both).collect())
}

/// How many replicates of a model can be held while it is fitted.
///
/// A replicate keeps two points for each knot of the fit and each of its own, or else all points.
/// The share of the undecided also tabulates one stratum's replicates on a grid.
pub(crate) fn most_replicates(model: &FittedModel) -> usize {
    let table = functions(model)
        .map(|q| q.stride * intervals::GRID_STEPS)
        .max()
        .unwrap_or(0);
    let numbers = |q: &QFunction| {
        let points = (4 * q.knots.len() - 6).min(2 * STEPS + 1);
        points * (q.stride + 1) + (q.redundancies.len() + q.outcomes.len()) * q.stride
    };
    limits::REPLICATE_NUMBERS / (functions(model).map(numbers).sum::<usize>() + table)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Decision, Patients, Plan, QModel};

    #[test]
    fn interpolating_a_replicate_costs_under_a_fiftieth_of_its_error() {
        let (mut draws, mut patients) = (Pcg64::seed_from_u64(1), Patients::numbered(600));
        for _ in 0..3 {
            let [x, noise, r1, arm] = [(); 4]
                .map(|()| Vec::from_iter((0..600).map(|_| draws.random_range(-1.0..1.0_f64))));
            let arm = Vec::from_iter(arm.into_iter().map(f64::signum));
            let r0 = Vec::from_iter((0..600).map(|i| noise[i] + arm[i] * x[i]));
            let r1 = Vec::from_iter(r1.iter().zip(&arm).map(|(r1, arm)| r1 - arm));
            let columns = [("x", x), ("r0", r0), ("r1", r1), ("arm", arm)];
            patients = patients.with_stage(
                vec![true; 600],
                columns.map(|(name, cells)| (name.to_owned(), cells.into())),
            );
        }
        let decision = Decision::new("arm", QModel::per_arm(&["x"]), ["r0", "r1"]);
        let trial = Trial::new(Plan::new(["r0", "r1"], vec![decision; 3]), patients).unwrap();
        let model = trial.fit(&Progress::default()).unwrap();
        let (points, pool) = (points(&model), trial.pool());
        let [exact, interpolated] =
            [trial.problem(), trial.problem().only_at(&points)].map(|problem| {
                let replicate = trial
                    .replicate(&problem, &pool, 600, 1)
                    .unwrap()
                    .remove(0)
                    .remove(0);
                let fit = &model.stages[0].strata[0].q;
                let knots = match replicate.knots == points {
                    true => points.clone(),
                    false => into_knots([&replicate.knots[..], &fit.knots].concat()),
                };
                let errors = replicate.minus(fit, knots);
                Vec::from_iter(
                    (0..1000).flat_map(|step| errors.coefficients_at(f64::from(step) / 1000.0)),
                )
            });
        let size: f64 = exact.iter().map(|error| error * error).sum();
        let distance: f64 = exact
            .iter()
            .zip(interpolated)
            .map(|(a, b)| (a - b).powi(2))
            .sum();
        assert!(
            distance > 0.0 && (distance / size).sqrt() < 0.02,
            "{distance} of {size}"
        );
    }
}
