//! Predictions that cannot happen, such as a chance above 1 or a time past the horizon.

use crate::Trial;
use crate::engine::{QFunction, Rows};

/// A prediction may pass its bounds by this share of their distance, which is rounding.
const ROUNDING: f64 = 1e-9;

pub(super) fn breaks_bounds(value: f64, [least, most]: [f64; 2]) -> bool {
    let slack = ROUNDING * (most - least);
    value < least - slack || value > most + slack
}

/// Each row, with its Q, its regressors and each open arm that can be estimated for it.
pub(super) fn predictions<'a>(
    rows: &'a Rows,
    strata: &'a [QFunction],
) -> impl Iterator<Item = (usize, &'a QFunction, &'a [f64], usize)> {
    rows.visits
        .iter()
        .enumerate()
        .flat_map(move |(row, visit)| {
            let (q, x) = (&strata[usize::from(visit.stratum)], rows.x(row));
            let arms = q.estimable(x, visit.open, rows.resolution).iter();
            arms.map(move |arm| (row, q, x, arm))
        })
}

impl Trial {
    /// How many of a stage's patients have an impossible prediction in some open arm.
    ///
    /// The last stage predicts every outcome. An earlier one predicts the reward at each end of δ, which
    /// has bounds if every outcome in it has.
    pub(crate) fn impossible(&self, rows: &Rows, strata: &[QFunction]) -> usize {
        let scaled = |k: usize| {
            let own = &self.outcomes[k];
            let [a, b] = own
                .bounds?
                .map(|end| own.direction.sign() * end / self.mixture.size(k));
            Some([a.min(b), a.max(b)])
        };
        let by_outcome = Vec::from_iter((0..self.outcomes.len()).map(scaled));
        let by_end = [0, 1].map(|end| {
            let mut parts = rows
                .ends
                .iter()
                .zip(&by_outcome)
                .filter(|(ends, _)| ends[end] != 0.0);
            parts.try_fold([0.0; 2], |sum, (ends, own)| {
                own.map(|own| [0, 1].map(|side| sum[side] + ends[end] * own[side]))
            })
        });
        if by_outcome.iter().all(Option::is_none) {
            return 0;
        }
        let is_impossible = |&(_, q, x, arm): &(usize, &QFunction, &[f64], usize)| {
            let breaks = |bounds: Option<[f64; 2]>, value: &dyn Fn() -> f64| {
                bounds.is_some_and(|bounds| breaks_bounds(value(), bounds))
            };
            match q.outcomes().len() {
                0 => [0, q.knots().len() - 1]
                    .into_iter()
                    .zip(by_end)
                    .any(|(knot, bounds)| breaks(bounds, &|| q.value(knot, x, arm))),
                all => (0..all).any(|k| breaks(by_outcome[k], &|| q.outcome(k, x, arm))),
            }
        };
        let mut patients = Vec::from_iter(
            predictions(rows, strata)
                .filter(is_impossible)
                .map(|(row, ..)| row),
        );
        patients.dedup();
        patients.len()
    }
}
