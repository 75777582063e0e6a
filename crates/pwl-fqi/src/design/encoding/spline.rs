//! Natural cubic splines, in the basis that `ns` gives in R, so that coefficients can be compared.

use serde::Serialize;

use crate::engine::vector::{add_scaled, dot};
use crate::limits;

/// A function that is cubic between its knots and linear beyond them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Spline {
    /// The knots, ascending. There are at least two.
    pub knots: Vec<f64>,
    /// Its value at each knot.
    pub values: Vec<f64>,
    /// Its second derivative at each knot.
    pub curvatures: Vec<f64>,
}

impl Spline {
    /// Its value at `x`.
    pub fn at(&self, x: f64) -> f64 {
        let (knots, last) = (&self.knots, self.knots.len() - 1);
        let inside = x.clamp(knots[0], knots[last]);
        let k = knots[1..last].partition_point(|&knot| knot <= inside);
        let width = knots[k + 1] - knots[k];
        let (a, b) = ((knots[k + 1] - inside) / width, (inside - knots[k]) / width);
        let (y0, y1) = (self.values[k], self.values[k + 1]);
        let [c0, c1] = [k, k + 1].map(|k| self.curvatures[k] * width * width / 6.0);
        let value = a * y0 + b * y1 + (a * a * a - a) * c0 + (b * b * b - b) * c1;
        let slope = (y1 - y0 - (3.0 * a * a - 1.0) * c0 + (3.0 * b * b - 1.0) * c1) / width;
        value + slope * (x - inside)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let lists = [&self.knots, &self.values, &self.curvatures];
        let is_whole =
            |list: &&Vec<f64>| list.len() == self.knots.len() && list.iter().all(|x| x.is_finite());
        limits::SPLINE_DF.contains(&self.knots.len().saturating_sub(1))
            && ascends(&self.knots)
            && lists.iter().all(is_whole)
    }

    /// The `df` basis functions whose knots lie at even quantiles of `sample`, unless two of those
    /// coincide.
    pub(super) fn basis(mut sample: Vec<f64>, df: usize) -> Option<Vec<Self>> {
        sample.first()?;
        sample.sort_unstable_by(f64::total_cmp);
        Self::on_knots((0..=df).map(|k| quantile(&sample, k, df)).collect())
    }

    /// The basis functions of two or more knots, if those ascend.
    ///
    /// They are the cubic B-splines but the first, combined so that none is curved at either end.
    /// The combinations are the last columns of `Q` in the QR factorisation of those two constraints.
    pub(crate) fn on_knots(knots: Vec<f64>) -> Option<Vec<Self>> {
        let df = knots.len() - 1;
        if !ascends(&knots) {
            return None;
        }
        let padded = [&[knots[0]; 3], &knots[..], &[knots[df]; 3]].concat();
        let at = |knot: usize, derivative| b_splines(&padded, knot, derivative)[1..].to_vec();
        let first = reflector(at(0, 2), 0);
        let second = reflector(reflect(&first, at(df, 2)), 1);
        let combined = |derivative| -> Vec<Vec<f64>> {
            let rotate = |knot| reflect(&second, reflect(&first, at(knot, derivative)));
            (0..=df).map(rotate).collect()
        };
        let (values, curvatures) = (combined(0), combined(2));
        let function = |j: usize| Self {
            knots: knots.clone(),
            values: values.iter().map(|row| row[j]).collect(),
            curvatures: curvatures.iter().map(|row| row[j]).collect(),
        };
        Some((2..df + 2).map(function).collect())
            .filter(|all: &Vec<_>| all.iter().all(Self::is_valid))
    }
}

fn ascends(knots: &[f64]) -> bool {
    knots.windows(2).all(|pair| pair[0] < pair[1])
}

/// The `k/of` quantile, interpolated between order statistics as R does by default.
fn quantile(sorted: &[f64], k: usize, of: usize) -> f64 {
    let place = (sorted.len() - 1) * k;
    let (low, high) = (sorted[place / of], sorted[place.div_ceil(of)]);
    low + (high - low) * (place % of) as f64 / of as f64
}

/// A derivative of every cubic B-spline at one of the distinct knots, by de Boor's recurrence.
fn b_splines(padded: &[f64], knot: usize, derivative: usize) -> Vec<f64> {
    let x = padded[knot + 3];
    let mut values = vec![0.0; padded.len() - 1];
    // The last knot belongs to the piece on its left.
    values[(knot + 3).min(padded.len() - 5)] = 1.0;
    for degree in 1..=3 {
        let share = |i: usize| match padded[i + degree] - padded[i] {
            0.0 => 0.0,
            span => values[i] / span,
        };
        let raise = |i: usize| {
            if degree + derivative > 3 {
                degree as f64 * (share(i) - share(i + 1))
            } else {
                (x - padded[i]) * share(i) + (padded[i + degree + 1] - x) * share(i + 1)
            }
        };
        values = (0..values.len() - 1).map(raise).collect();
    }
    values
}

/// The Householder vector that clears `column` below `place`.
fn reflector(mut column: Vec<f64>, place: usize) -> Vec<f64> {
    column[..place].fill(0.0);
    let largest = column.iter().fold(0.0, |most, x| x.abs().max(most));
    column.iter_mut().for_each(|x| *x /= largest);
    let norm = dot(&column, &column).sqrt();
    column[place] += if column[place] < 0.0 { -norm } else { norm };
    column
}

fn reflect(normal: &[f64], mut vector: Vec<f64>) -> Vec<f64> {
    let along = dot(normal, &vector) / dot(normal, normal);
    add_scaled(&mut vector, -2.0 * along, normal);
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_basis_is_that_of_r_inside_and_beyond_the_knots() {
        // predict(splines::ns(c(1, 2, 4, 8, 16, 32), 3), c(0, 5, 40))
        let expected = [
            [0.0851869329348, -0.199656874066, 0.114469941131],
            [-0.1681456317579, 0.585462225666, -0.335224558360],
            [-0.6618027771240, 0.426100258884, 1.235702518240],
        ];
        let basis = Spline::basis(vec![1.0, 2.0, 4.0, 8.0, 16.0, 32.0], 3).unwrap();
        for (x, row) in [0.0, 5.0, 40.0].into_iter().zip(expected) {
            for (spline, value) in basis.iter().zip(row) {
                assert!((spline.at(x) - value).abs() < 1e-9, "{}", spline.at(x));
            }
        }
    }

    #[test]
    fn quantiles_that_coincide_give_no_basis() {
        assert_eq!(Spline::basis(vec![0.0, 0.0, 0.0, 1.0], 2), None);
    }
}
