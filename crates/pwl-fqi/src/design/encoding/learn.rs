//! From a stage's terms and its analysed patients to its features and scaled regressors.

use rayon::prelude::*;

use super::terms::Expansion;
use super::{Encoding, Feature, FeatureKind};
use crate::engine::vector::{add_scaled, extremes, unrolled};
use crate::{Column, Error, Patients, Plan, QModel, limits};

/// Work is split by the data alone, so that no sum depends on the number of threads.
const ROWS_PER_TASK: usize = 8192;

impl Encoding {
    /// The features and regressors of a stage whose analysed patients are `rows`, not yet scaled.
    pub(crate) fn learn(
        plan: &Plan,
        model: &QModel,
        patients: &Patients,
        stage: usize,
        rows: &[u32],
    ) -> Result<Self, Error> {
        let learn = |name| learn_feature(plan, model, patients, stage, rows, name);
        let features = model
            .columns()
            .into_iter()
            .map(learn)
            .collect::<Result<_, _>>()?;
        let mut expansion = Expansion {
            encoding: Self {
                features,
                regressors: Vec::new(),
                resolution: 1e-10,
                fills: Vec::new(),
            },
            patients,
            stage,
            rows,
            products: Vec::new(),
        };
        expansion.add_regressor(Vec::new(), false);
        if let QModel::Regression { main, contrast } = model {
            expansion.add_terms(contrast, false)?;
            expansion.add_terms(main, true)?;
        }
        Ok(expansion.encoding)
    }

    /// Centres and scales the rows `x` in place, and keeps the means to do so for new patients.
    pub(crate) fn standardise(&mut self, x: &mut [f64]) {
        let width = self.width();
        // Measured from the first row, a constant column's mean is exact.
        let mut centres = column_means(x, &x[..width], |offset| offset);
        centres
            .iter_mut()
            .zip(&*x)
            .for_each(|(centre, first)| *centre += first);
        let spreads = column_means(x, &centres, f64::abs);
        let columns = self.regressors.iter_mut().zip(centres).zip(spreads);
        for ((regressor, centre), spread) in columns.skip(1) {
            let rounding = 16.0 * f64::EPSILON * centre.abs();
            regressor.centre = centre;
            if spread > rounding {
                regressor.scale = spread;
                self.resolution = self.resolution.max((rounding / spread).min(1e-6));
            } else if centre != 0.0 {
                regressor.scale = centre.abs();
            }
        }
        let (centres, scales): (Vec<f64>, Vec<f64>) = self
            .regressors
            .iter()
            .map(|it| (it.centre, it.scale))
            .unzip();
        x.par_chunks_mut(ROWS_PER_TASK * width).for_each(|x| {
            unrolled(
                width,
                #[inline(always)]
                |width| {
                    for row in x.chunks_exact_mut(width) {
                        (0..width).for_each(|j| row[j] = (row[j] - centres[j]) / scales[j]);
                    }
                },
            )
        });
    }
}

/// The mean over the rows of `x` of `measure(value − origin)`, by column.
fn column_means(x: &[f64], origins: &[f64], measure: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
    let sum = |x: &[f64]| {
        unrolled(
            origins.len(),
            #[inline(always)]
            |width| {
                let (mut sums, origins) = (vec![0.0; width], &origins[..width]);
                for row in x.chunks_exact(width) {
                    (0..width).for_each(|j| sums[j] += measure(row[j] - origins[j]));
                }
                sums
            },
        )
    };
    let (parts, mut sums): (Vec<_>, _) = (
        x.par_chunks(ROWS_PER_TASK * origins.len())
            .map(sum)
            .collect(),
        vec![0.0; origins.len()],
    );
    parts
        .iter()
        .for_each(|part| add_scaled(&mut sums, 1.0, part));
    let rows = (x.len() / origins.len()) as f64;
    sums.into_iter().map(|sum| sum / rows).collect()
}

fn learn_feature(
    plan: &Plan,
    model: &QModel,
    patients: &Patients,
    stage: usize,
    rows: &[u32],
    name: &str,
) -> Result<Feature, Error> {
    let rows = rows.iter().map(|&patient| patient as usize);
    let is_state = matches!(model, QModel::Discrete(_));
    let kind = match patients.column_at(stage, name)? {
        Column::Numbers(numbers) if !plan.is_coded(stage, name) => {
            FeatureKind::Number(extremes(rows.map(|row| numbers[row])))
        }
        _ => {
            let levels = patients.labels(stage, name)?.levels(rows);
            let limit = if is_state {
                limits::STATES
            } else {
                limits::LEVELS
            };
            let what = || format!("levels of `{name}` at stage {}", stage + 1);
            Error::check_limit(
                levels.len(),
                limit,
                what,
                "merge levels, or leave the column out",
            )?;
            if is_state {
                FeatureKind::State(levels)
            } else {
                FeatureKind::Factor(levels)
            }
        }
    };
    Ok(Feature {
        name: name.to_owned(),
        kind,
    })
}
