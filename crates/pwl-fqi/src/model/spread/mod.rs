//! All that a model keeps of its bootstrap replicates.
//!
//! The draws depend only on the seed and the number of patients, so each replicate is a known
//! linear equation in the patients' outcomes, and enough of them can be solved. An interval needs
//! only the mean square of the replicates' errors. That is quadratic in the outcomes, and in a
//! small trial it could be solved too, so it is rounded to its own sampling error, and
//! has one shape at every δ where the patients are few beside its entries.

mod factor;
mod summarise;

use mdp_core::Delta;

use super::subspace::{Subspace, max_norm};
use crate::StageModel;
use crate::engine::Link;
use crate::engine::vector::dot;

/// A variance below this share of its terms' is all that is left where they cancel.
const CANCELLED: f64 = 1e-10;

/// The uncertainty of `Q(x, a) − Q(x, b)` in one stratum, for any regressors `x`.
///
/// Each of its `factors` gives a standard error `√Σ_c (g·c)²`, over its columns `c`, in the outcomes'
/// own units. For least squares `g` is `x`. For a bounded link it is `x` times the slope of arm `a`'s
/// mean in its [marginal predictor](crate::engine::QFunction::marginal), followed by `x` times that
/// slope less arm `b`'s.
#[derive(Debug, Clone, PartialEq)]
pub struct Spread {
    /// The arms `a` and `b`, in ascending order.
    pub arms: [usize; 2],
    /// Whether it is for the patients of [small groups](crate::SmallGroup), and so rests on their
    /// outcomes. It then follows a spread for all other patients, which does not.
    pub is_of_small_groups: bool,
    /// The degrees of freedom of its standard errors.
    pub freedom: f64,
    /// It says nothing of a patient for whom `x·d` is not 0, for any of these directions `d`.
    pub unknown: Vec<Vec<f64>>,
    /// What its factors belong to.
    pub over: Over,
    /// For each of those, one column after another.
    pub factors: Vec<Vec<f64>>,
}

/// What the factors of a [`Spread`] belong to.
#[derive(Debug, Clone, PartialEq)]
pub enum Over {
    /// Values of δ, ascending from 0 to 1. Standard errors are interpolated between them.
    Deltas(Vec<Delta>),
    /// The outcomes that count, with the correlation of the errors of each two, row by row. That gives
    /// every weighting of them, at a last stage where they are more than two or one is bounded.
    Outcomes(Vec<Vec<f64>>),
}

/// How many blocks of regressors a column has.
fn blocks(link: Link) -> usize {
    1 + usize::from(link != Link::Identity)
}

impl Spread {
    /// The even steps between its values of δ, once the errors at both ends have one size.
    pub const STEPS: usize = 8;

    /// Whether it applies to a patient with regressors `x`.
    pub(crate) fn knows(&self, x: &[f64], resolution: f64) -> bool {
        self.unknown.iter().all(|direction| {
            let size: f64 = x.iter().zip(direction).map(|(x, d)| (x * d).abs()).sum();
            dot(x, direction).abs() <= 1e3 * resolution * (1.0 + size)
        })
    }

    /// The standard error of the factor in this place. It is 0 where the outcomes never varied.
    pub(crate) fn standard_error(&self, place: usize, g: &[f64]) -> f64 {
        let (mut variance, mut terms) = (0.0, 0.0);
        for column in self.factors[place].chunks_exact(g.len()) {
            variance += dot(g, column).powi(2);
            terms += g
                .iter()
                .zip(column)
                .map(|(g, c)| (g * c).powi(2))
                .sum::<f64>();
        }
        if variance > CANCELLED * terms {
            variance.sqrt()
        } else {
            0.0
        }
    }

    /// The same spread once `map` has taken coefficients from `width` regressors to others.
    pub(super) fn mapped(&self, width: usize, map: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let mut unknown = Subspace::default();
        for direction in &self.unknown {
            unknown.insert(map(direction), max_norm(direction));
        }
        let factor = |columns: &Vec<f64>| columns.chunks_exact(width).flat_map(&map).collect();
        Self {
            unknown: unknown.into_directions(),
            factors: self.factors.iter().map(factor).collect(),
            over: self.over.clone(),
            ..*self
        }
    }

    /// The length of each factor's columns, at a stage with these `links` and so many regressors.
    pub fn lengths(&self, width: usize, links: &[Link]) -> Vec<usize> {
        match &self.over {
            Over::Deltas(deltas) => vec![width; deltas.len()],
            Over::Outcomes(all) => links
                .iter()
                .take(all.len())
                .map(|&link| width * blocks(link))
                .collect(),
        }
    }

    /// Rounds the factors afresh. Their steps would otherwise show how they were mapped.
    pub(super) fn round(&mut self, width: usize, links: &[Link]) {
        let lengths = self.lengths(width, links);
        for (columns, length) in self.factors.iter_mut().zip(lengths) {
            *columns = factor::rounded(columns, length, columns.len() / length, self.freedom);
        }
    }

    /// Whether it could belong to a stage.
    pub(super) fn is_valid(&self, stage: &StageModel) -> bool {
        let (width, counted) = (stage.encoding.width(), stage.mixture.counted());
        let is_sound = |values: &Vec<f64>| values.iter().all(|value| value.abs() <= 1e150);
        let is_factor = |(columns, &length): (&Vec<f64>, _)| {
            columns.len().is_multiple_of(length) && is_sound(columns)
        };
        let has_its_points = match &self.over {
            Over::Deltas(deltas) => {
                !stage.has_spreads_by_outcome()
                    && matches!(deltas[..], [first, .., last] if [first, last] == [Delta::ZERO, Delta::ONE])
                    && deltas.is_sorted()
            }
            Over::Outcomes(rows) => {
                let is_row =
                    |row: &Vec<f64>| row.len() == counted && row.iter().all(|r| r.abs() <= 1.0);
                stage.has_spreads_by_outcome() && rows.len() == counted && rows.iter().all(is_row)
            }
        };
        let lengths = self.lengths(width, &stage.links());
        self.arms[0] < self.arms[1]
            && self.arms[1] < stage.arms.len()
            && (0.5..=1e6).contains(&self.freedom)
            && self.unknown.iter().all(|d| d.len() == width && is_sound(d))
            && has_its_points
            && self.factors.len() == lengths.len()
            && self.factors.iter().zip(&lengths).all(is_factor)
    }
}

impl StageModel {
    fn has_spreads_by_outcome(&self) -> bool {
        !self.is_linear() || (self.mixture.counted() > 2 && !self.strata[0].q.outcomes.is_empty())
    }
}
