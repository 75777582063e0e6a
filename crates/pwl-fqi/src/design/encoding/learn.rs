//! From a stage's terms and its analysed patients to its features and scaled regressors.

use super::{Encoding, Feature, FeatureKind, Part, Regressor};
use crate::{Column, Error, Patients, Plan, QModel, Term, limits};

impl Encoding {
    /// The features and regressors of a stage whose analysed patients are `rows`, not yet scaled.
    pub(crate) fn learn(
        plan: &Plan,
        patients: &Patients,
        stage: usize,
        rows: &[u32],
    ) -> Result<Self, Error> {
        let model = &plan.stages[stage].model;
        let learn = |name| learn_feature(plan, patients, stage, rows, name);
        let features = model
            .columns()
            .into_iter()
            .map(learn)
            .collect::<Result<_, _>>()?;
        let mut encoding = Self {
            features,
            regressors: Vec::new(),
            resolution: 1e-10,
        };
        encoding.add_regressor(Vec::new(), false);
        if let QModel::Regression { main, contrast } = model {
            let mut terms = Vec::new();
            encoding.add_terms(contrast, false, &mut terms, stage)?;
            encoding.add_terms(main, true, &mut terms, stage)?;
        }
        Ok(encoding)
    }

    /// As in R, a factor loses its first level only if the term without it is in the model too.
    /// So the fitted values never depend on which level is first.
    fn add_terms(
        &mut self,
        new: &[Term],
        shared: bool,
        terms: &mut Vec<Vec<usize>>,
        stage: usize,
    ) -> Result<(), Error> {
        let first_new = terms.len();
        for term in new.iter().map(|term| self.features_of(term)) {
            if !term.is_empty() && !terms.contains(&term) {
                terms.push(term);
            }
        }
        for term in &terms[first_new..] {
            let mut products = vec![Vec::new()];
            for &feature in term {
                let rest: Vec<usize> = term.iter().copied().filter(|&f| f != feature).collect();
                let first = usize::from(rest.is_empty() || terms.contains(&rest));
                let levels: Vec<Option<usize>> = match &self.features[feature].kind {
                    FeatureKind::Factor(levels) => (first..levels.len()).map(Some).collect(),
                    _ => vec![None],
                };
                check_coefficients(self.regressors.len() + products.len() * levels.len(), stage)?;
                let extend = |parts: Vec<Part>| {
                    levels
                        .iter()
                        .map(move |&level| [&parts[..], &[Part { feature, level }]].concat())
                };
                products = products.into_iter().flat_map(extend).collect();
            }
            for parts in products {
                self.add_regressor(parts, shared);
            }
        }
        Ok(())
    }

    /// A term's features in order. A number may repeat, as a power, but a factor counts once.
    fn features_of(&self, term: &Term) -> Vec<usize> {
        let place = |name: &String| {
            self.features
                .iter()
                .position(|feature| feature.name == *name)
        };
        let mut features: Vec<usize> = term.0.iter().filter_map(place).collect();
        features.sort_unstable();
        features.dedup_by(|a, b| a == b && self.features[*a].levels().is_some());
        features
    }

    fn add_regressor(&mut self, parts: Vec<Part>, shared: bool) {
        let describe = |part: &Part| {
            let feature = &self.features[part.feature];
            match feature.levels().zip(part.level) {
                Some((levels, level)) => format!("{}={}", feature.name, levels[level]),
                None => feature.name.clone(),
            }
        };
        let names: Vec<String> = parts.iter().map(describe).collect();
        let name = if parts.is_empty() {
            "(intercept)".to_owned()
        } else {
            names.join(":")
        };
        self.regressors.push(Regressor {
            name,
            parts,
            shared,
            centre: 0.0,
            scale: 1.0,
        });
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

pub(crate) fn check_coefficients(count: usize, stage: usize) -> Result<(), Error> {
    let what = || format!("coefficients at stage {}", stage + 1);
    Error::check_limit(
        count,
        limits::COEFFICIENTS,
        what,
        "use fewer features, or merge levels",
    )
}

fn learn_feature(
    plan: &Plan,
    patients: &Patients,
    stage: usize,
    rows: &[u32],
    name: &str,
) -> Result<Feature, Error> {
    let rows = rows.iter().map(|&patient| patient as usize);
    let is_state = matches!(plan.stages[stage].model, QModel::Discrete(_));
    let kind = match patients.column(stage, name)? {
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
