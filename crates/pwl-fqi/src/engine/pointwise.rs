//! One step of fitted-Q iteration at a few values of `u`, each as an ordinary regression.
//!
//! The [backup](super::backup) for every `u` handles each pair of an earlier and a later regressor. Where
//! a large factor makes those many, and only some points are wanted, this is far less work.

use mdp_core::larger;

use super::future::{Later, Target};
use super::q_function::QFunction;
use super::regression::projection::Projection;
use super::rows::Rows;
use super::vector::add_scaled;

impl QFunction {
    /// The coefficients of a linear Q at each of `points`, laid out for [`Rows::combine`] on its `rows`.
    pub(crate) fn at_each(&self, rows: &Rows, points: &[f64]) -> Vec<f64> {
        let by_point = Vec::from_iter(points.iter().map(|&point| self.coefficients_at(point)));
        let across = |j: usize| by_point.iter().map(move |own| own[j]);
        rows.for_combining((0..self.stride).flat_map(across).collect())
    }
}

/// The coefficients by point, arm and regressor, given those of the `rewards` at each end of `u`.
pub(super) fn back_up(
    rows: &Rows,
    future: &Projection,
    (later, target): (&[Later], Target),
    rewards: &[Vec<f64>; 2],
    points: &[f64],
) -> Vec<f64> {
    // A Q with two knots is a line in `u`, whatever its links.
    let tables = Vec::from_iter(later.iter().map(|Later { rows, envelopes }| {
        let table = |q: &QFunction| (q.knots.len() > 2).then(|| q.at_each(rows, points));
        Vec::from_iter(envelopes.iter().map(|it| table(it.q)))
    }));
    let count = points.len();
    let (mut best, mut own) = (vec![0.0; count], vec![0.0; count]);
    let fitted = future.fit(rows, count, |row, targets| {
        targets.fill(0.0);
        for (stage, row) in target.later_visits(&rows.visits[row], later) {
            let Later { rows, envelopes } = &later[stage];
            let (visit, stratum) = (&rows.visits[row], usize::from(rows.visits[row].stratum));
            let q = envelopes[stratum].q;
            best.fill(f64::NEG_INFINITY);
            for arm in target.compared(q, rows, row).iter() {
                if let Some(table) = &tables[stage][stratum] {
                    rows.combine(row, arm, table, &mut own);
                } else {
                    let [first, last] = [0, 1].map(|knot| q.value(knot, rows.x(row), arm));
                    for (own, point) in own.iter_mut().zip(points) {
                        *own = (1.0 - point) * first + point * last;
                    }
                }
                (best.iter_mut().zip(&own)).for_each(|(best, &own)| *best = larger(*best, own));
                if target == Target::Regret && arm == usize::from(visit.arm) {
                    add_scaled(targets, -1.0, &own);
                }
            }
            add_scaled(targets, 1.0, &best);
        }
    });
    let mut coefficients = Vec::with_capacity(fitted.len());
    for (place, point) in points.iter().enumerate() {
        let reward = |j: usize| (1.0 - point) * rewards[0][j] + point * rewards[1][j];
        coefficients.extend((0..rows.stride()).map(|j| reward(j) + fitted[j * count + place]));
    }
    coefficients
}
