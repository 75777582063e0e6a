//! From a stage's terms to the columns of its regression.

use super::{Encoding, FeatureKind, Part, Regressor, Spline, Transform, check_coefficients};
use crate::{Error, Function, Patients, Term, Variable};

/// A feature's place, and the function that is applied to it.
type Input = (usize, Option<Function>);

/// Adds regressors to an encoding whose features are known.
pub(super) struct Expansion<'a> {
    pub(super) encoding: Encoding,
    pub(super) patients: &'a Patients,
    pub(super) stage: usize,
    /// The analysed patients, who place a spline's knots.
    pub(super) rows: &'a [u32],
    /// The products that the model has so far.
    pub(super) products: Vec<Vec<Input>>,
}

/// One column of a regression, as its parts with their names.
type Named = Vec<(Part, String)>;

impl Expansion<'_> {
    /// As in R, a factor loses its first level only if the term without it is in the model too.
    /// So the fitted values never depend on which level is first.
    pub(super) fn add_terms(&mut self, terms: &[Term], shared: bool) -> Result<(), Error> {
        let first_new = self.products.len();
        for term in terms {
            let Some(products) = term.products() else {
                return check_coefficients((1 << term.0.len().min(31)) - 1, self.stage);
            };
            for product in products {
                let inputs = self.inputs_of(&product);
                if !inputs.is_empty() && !self.products.contains(&inputs) {
                    self.products.push(inputs);
                }
            }
        }
        for place in first_new..self.products.len() {
            let product = self.products[place].clone();
            let mut columns: Vec<Named> = vec![Vec::new()];
            for &input in &product {
                let rest: Vec<Input> = product.iter().copied().filter(|&i| i != input).collect();
                let parts = self.parts(input, rest.is_empty() || self.products.contains(&rest))?;
                let width = self.encoding.width() + columns.len() * parts.len();
                check_coefficients(width, self.stage)?;
                let extend = |start: Named| {
                    let with = move |part| [&start[..], std::slice::from_ref(part)].concat();
                    parts.iter().map(with)
                };
                columns = columns.into_iter().flat_map(extend).collect();
            }
            for column in columns {
                self.add_regressor(column, shared);
            }
        }
        Ok(())
    }

    pub(super) fn add_regressor(&mut self, column: Named, shared: bool) {
        let (parts, names): (Vec<Part>, Vec<String>) = column.into_iter().unzip();
        let name = if parts.is_empty() {
            "(intercept)".to_owned()
        } else {
            names.join(":")
        };
        self.encoding.regressors.push(Regressor {
            name,
            parts,
            shared,
            centre: 0.0,
            scale: 1.0,
        });
    }

    /// A product's inputs in order. A number may repeat, as a power, but a factor counts once.
    fn inputs_of(&self, product: &[&Variable]) -> Vec<Input> {
        let features = &self.encoding.features;
        let input = |variable: &&Variable| {
            let place = features.iter().position(|f| f.name == variable.column)?;
            Some((place, variable.function))
        };
        let mut inputs: Vec<Input> = product.iter().filter_map(input).collect();
        inputs.sort_unstable();
        inputs.dedup_by(|a, b| a == b && features[a.0].levels().is_some());
        inputs
    }

    /// The columns that one input contributes to a product.
    fn parts(&self, (feature, function): Input, drop_first: bool) -> Result<Named, Error> {
        let (column, stage) = (&self.encoding.features[feature].name, self.stage + 1);
        let name = Variable {
            column: column.clone(),
            function,
        }
        .to_string();
        let part = |level, transform| Part {
            feature,
            level,
            transform,
        };
        Ok(match (&self.encoding.features[feature].kind, function) {
            (FeatureKind::Factor(levels), None) => {
                let kept = levels.iter().enumerate().skip(drop_first.into());
                kept.map(|(k, level)| (part(Some(k), None), format!("{name}={level}")))
                    .collect()
            }
            (_, None) => vec![(part(None, None), name)],
            (FeatureKind::Factor(_), Some(_)) => {
                return Err(Error::FunctionOfFactor { stage, term: name });
            }
            (_, Some(Function::Log)) => vec![(part(None, Some(Transform::Log)), name)],
            (_, Some(Function::Sqrt)) => vec![(part(None, Some(Transform::Sqrt)), name)],
            (_, Some(Function::Spline(df))) => {
                let numbers = self.patients.numbers(self.stage, column)?;
                let rows = self.rows.iter().map(|&patient| patient as usize);
                let filled = self.patients.filled(self.stage, column);
                let known = rows.filter(|patient| filled.binary_search(patient).is_err());
                let sample = known.map(|patient| numbers[patient]).collect();
                let Some(basis) = Spline::basis(sample, df) else {
                    return Err(Error::KnotsCoincide { stage, term: name });
                };
                let basis = basis.into_iter().map(Transform::Spline).zip(1..);
                basis
                    .map(|(spline, k)| (part(None, Some(spline)), format!("{name}{k}")))
                    .collect()
            }
        })
    }
}
