//! One stratum's Q for every δ: `Q(x, a, u) = x·β_a(u)`, with `β` piecewise linear.

use serde::{Deserialize, Serialize};

use super::least_squares::dot;
use crate::arms::ArmSet;

/// Every arm's coefficients at each knot, in balanced units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct QFunction {
    /// Ascending, from 0 to 1.
    pub(crate) knots: Vec<f64>,
    /// By knot, then arm, then regressor.
    pub(crate) coefficients: Vec<f64>,
    /// Coefficients at one knot.
    pub(crate) stride: usize,
    pub(crate) redundancies: Vec<Redundancy>,
}

/// A column that was dropped, because the columns before it already give it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Redundancy {
    /// The arm that it was dropped from, or none for a shared effect.
    pub arm: Option<usize>,
    /// Its place among the regressors.
    pub regressor: usize,
    /// A change of the coefficients, by arm and then regressor, that the data cannot detect.
    pub direction: Vec<f64>,
}

impl Redundancy {
    /// Whether the change moves `Q(x, arm)`, or its distance from `Q(x, versus)`.
    fn moves(&self, x: &[f64], arm: usize, versus: Option<usize>, resolution: f64) -> bool {
        let along = |arm: usize| &self.direction[arm * x.len()..][..x.len()];
        let change = dot(x, along(arm)) - versus.map_or(0.0, |other| dot(x, along(other)));
        let size: f64 = x
            .iter()
            .zip(along(arm))
            .map(|(x, step)| (x * step).abs())
            .sum();
        change.abs() > 1e3 * resolution * (1.0 + size)
    }
}

impl QFunction {
    pub(crate) fn at_knot(&self, knot: usize) -> &[f64] {
        &self.coefficients[knot * self.stride..][..self.stride]
    }

    /// `Q(x, a) − Q(x, b)` at a knot.
    #[inline]
    pub(crate) fn gap(&self, knot: usize, x: &[f64], [a, b]: [usize; 2]) -> f64 {
        let coefficients = self.at_knot(knot);
        q_value(coefficients, x, a) - q_value(coefficients, x, b)
    }

    /// The piece that holds `point`. Piece `k` runs from knot `k` to knot `k + 1`.
    pub(crate) fn piece(&self, point: f64) -> usize {
        self.knots[1..self.knots.len() - 1].partition_point(|&knot| knot <= point)
    }

    /// Writes the coefficients at `point` on the chord between two knots.
    pub(crate) fn chord(&self, from: usize, to: usize, point: f64, coefficients: &mut [f64]) {
        for (coefficient, value) in coefficients.iter_mut().zip(self.on_chord(from, to, point)) {
            *coefficient = value;
        }
    }

    #[inline]
    fn on_chord(&self, from: usize, to: usize, point: f64) -> impl Iterator<Item = f64> {
        let share = (point - self.knots[from]) / (self.knots[to] - self.knots[from]);
        let ends = self.at_knot(from).iter().zip(self.at_knot(to));
        ends.map(move |(from, to)| (1.0 - share) * from + share * to)
    }

    pub(crate) fn at(&self, point: f64) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.stride];
        let piece = self.piece(point);
        self.chord(piece, piece + 1, point, &mut coefficients);
        coefficients
    }

    /// The dropped column, if any, that makes `Q(x, arm)` an arbitrary number.
    pub(crate) fn obstacle(&self, x: &[f64], arm: usize, resolution: f64) -> Option<&Redundancy> {
        self.redundancies
            .iter()
            .find(|dropped| dropped.moves(x, arm, None, resolution))
    }

    /// Those of `arms` whose Q does not depend on which columns were dropped.
    pub(crate) fn estimable(&self, x: &[f64], arms: ArmSet, resolution: f64) -> ArmSet {
        if self.redundancies.is_empty() {
            return arms;
        }
        arms.filter(|arm| self.obstacle(x, arm, resolution).is_none())
    }

    /// With shared effects, a difference can be estimable when neither Q is.
    pub(crate) fn can_contrast(&self, x: &[f64], [a, b]: [usize; 2], resolution: f64) -> bool {
        !self
            .redundancies
            .iter()
            .any(|dropped| dropped.moves(x, a, Some(b), resolution))
    }

    /// How many numbers are stored.
    pub(crate) fn numbers(&self) -> usize {
        self.knots.len() + self.coefficients.len() + self.redundancies.len() * self.stride
    }

    /// Removes the knots where nothing bends, such as those of a later arm that nobody takes.
    ///
    /// A bend shows only over some distance, so a knot close to the one before it is kept.
    pub(crate) fn remove_straight_knots(&mut self) {
        const CLEARANCE: f64 = 1e-6;
        const ROUNDING: f64 = 1e-14;
        let (last, stride) = (self.knots.len() - 1, self.stride);
        let mut kept = 0;
        for knot in 1..=last {
            let point = self.knots[knot];
            if point - self.knots[kept] >= CLEARANCE
                && let Some(ahead) = (knot..=last).find(|&k| self.knots[k] - point >= CLEARANCE)
            {
                let is_close = |(a, b): (f64, &f64)| (a - b).abs() <= ROUNDING * (1.0 + a.abs());
                if self
                    .on_chord(kept, ahead, point)
                    .zip(self.at_knot(knot))
                    .all(is_close)
                {
                    continue;
                }
            }
            kept += 1;
            if kept < knot {
                self.knots[kept] = point;
                self.coefficients
                    .copy_within(knot * stride..(knot + 1) * stride, kept * stride);
            }
        }
        self.knots.truncate(kept + 1);
        self.coefficients.truncate((kept + 1) * stride);
    }
}

/// `Q(x, arm)`, from all arms' coefficients at one δ.
pub(crate) fn q_value(coefficients: &[f64], x: &[f64], arm: usize) -> f64 {
    dot(x, &coefficients[arm * x.len()..][..x.len()])
}
