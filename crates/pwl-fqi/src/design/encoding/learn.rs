//! From a stage's terms and its analysed patients to its features and scaled regressors.

use super::terms::Expansion;
use super::{Encoding, Feature, FeatureKind};
use crate::{Column, Error, Patients, Plan, QModel, limits};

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
        for row in x.chunks_exact_mut(width) {
            for (value, regressor) in row.iter_mut().zip(&self.regressors) {
                *value = (*value - regressor.centre) / regressor.scale;
            }
        }
    }
}

/// The mean over the rows of `x` of `measure(value − origin)`, by column.
fn column_means(x: &[f64], origins: &[f64], measure: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; origins.len()];
    for row in x.chunks_exact(origins.len()) {
        for ((sum, value), origin) in sums.iter_mut().zip(row).zip(origins) {
            *sum += measure(value - origin);
        }
    }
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
            let widen =
                |[least, most]: [f64; 2], i: usize| [least.min(numbers[i]), most.max(numbers[i])];
            FeatureKind::Number(rows.fold([f64::INFINITY, f64::NEG_INFINITY], widen))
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
