//! One stratum's Q for every `u`: `Q(x, a, u) = x·β_a(u)`, with `β` piecewise linear.
//!
//! The last stage has only the knots 0 and 1, and also keeps [each outcome's regression](OutcomeFit).

use rayon::prelude::*;
use serde::Serialize;

use super::arms::ArmSet;
use super::outcome_fit::OutcomeFit;
use super::vector::{add_scaled, dot};
use crate::limits;

/// No fit comes near this, in scaled units. Below it, no Q can overflow.
const LARGEST_COEFFICIENT: f64 = 1e80;

/// Every arm's coefficients at each knot.
#[derive(Debug, Clone, PartialEq)]
pub struct QFunction {
    pub(crate) knots: Vec<f64>,
    pub(crate) coefficients: Vec<f64>,
    /// Coefficients at one knot.
    pub(crate) stride: usize,
    pub(crate) outcomes: Vec<OutcomeFit>,
    pub(crate) redundancies: Vec<Redundancy>,
}

/// A Q function at one value of `u`.
#[derive(Debug, Clone)]
pub struct QAt<'a> {
    q: &'a QFunction,
    point: f64,
    coefficients: Vec<f64>,
}

impl QAt<'_> {
    /// `Q(x, arm)`. It means something only where the arm is [estimable](QFunction::is_estimable).
    ///
    /// # Panics
    /// When there is no such arm, or `x` has too many regressors.
    pub fn value(&self, x: &[f64], arm: usize) -> f64 {
        if self.q.is_linear() {
            return q_value(&self.coefficients, x, arm);
        }
        (1.0 - self.point) * self.q.value(0, x, arm) + self.point * self.q.value(1, x, arm)
    }
}

/// A column that was dropped, because the columns before it already give it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Redundancy {
    /// The arm that it was dropped from, or none for a shared effect.
    pub arm: Option<usize>,
    /// Its place among the regressors.
    pub regressor: usize,
    /// A change of the coefficients, by arm and then regressor, that the data cannot detect.
    pub direction: Vec<f64>,
}

impl Redundancy {
    /// Whether two regressions dropped the same column for the same reason.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-8 * (1.0 + a.abs());
        (self.arm, self.regressor) == (other.arm, other.regressor)
            && self.direction.iter().zip(&other.direction).all(is_close)
    }

    /// Whether the change moves `Q(x, arm)`, or its distance from `Q(x, versus)`.
    fn moves(&self, x: &[f64], arm: usize, versus: Option<usize>, resolution: f64) -> bool {
        let along = |arm: usize| &self.direction[arm * x.len()..][..x.len()];
        let change = dot(x, along(arm)) - versus.map_or(0.0, |other| dot(x, along(other)));
        if change.abs() <= 1e3 * resolution {
            return false;
        }
        let size: f64 = x
            .iter()
            .zip(along(arm))
            .map(|(x, step)| (x * step).abs())
            .sum();
        change.abs() > 1e3 * resolution * (1.0 + size)
    }
}

impl QFunction {
    /// An earlier stage's Q function from its parts, unless they contradict each other or a number is too large.
    pub fn new(
        knots: Vec<f64>,
        coefficients: Vec<f64>,
        redundancies: Vec<Redundancy>,
    ) -> Option<Self> {
        let stride = coefficients.len().checked_div(knots.len())?;
        let q = Self {
            knots,
            coefficients,
            stride,
            outcomes: Vec::new(),
            redundancies,
        };
        q.checked()
    }

    pub(super) fn checked(self) -> Option<Self> {
        let (q, stride) = (&self, self.stride);
        let apart = |pair: &[f64]| pair[1] - pair[0] > limits::KNOT;
        let are_sound = |values: &[f64]| {
            values
                .iter()
                .all(|value| value.abs() <= LARGEST_COEFFICIENT)
        };
        let is_sound = |dropped: &Redundancy| {
            dropped.direction.len() == stride && are_sound(&dropped.direction)
        };
        let is_valid = matches!(q.knots[..], [0.0, .., 1.0])
            && q.knots.windows(2).all(apart)
            && stride > 0
            && q.coefficients.len() == q.knots.len() * stride
            && are_sound(&q.coefficients)
            && q.outcomes.iter().all(|own| {
                are_sound(&own.coefficients)
                    && are_sound(&own.ends)
                    && are_sound(&[own.link.mean(0.0)])
            })
            && q.redundancies.len() <= (2 + q.outcomes.len().max(limits::OUTCOMES)) * stride
            && q.redundancies.iter().all(is_sound);
        is_valid.then_some(self)
    }

    /// The values of `u` between which the coefficients are linear, ascending from 0 to 1.
    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The coefficients by knot, then arm, then regressor.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The columns that were dropped.
    pub fn redundancies(&self) -> &[Redundancy] {
        &self.redundancies
    }

    /// Q at one value of `u`.
    pub fn at(&self, point: f64) -> QAt<'_> {
        QAt {
            q: self,
            point,
            coefficients: self.coefficients_at(point),
        }
    }

    /// Whether `Q(x, arm)` is the same whichever columns are dropped, given the rows' `resolution`.
    pub fn is_estimable(&self, x: &[f64], arm: usize, resolution: f64) -> bool {
        self.obstacle(x, arm, resolution).is_none()
    }

    /// Whether Q is `x·β`, with no bounded outcome in it.
    #[inline]
    pub fn is_linear(&self) -> bool {
        !self.outcomes.iter().any(OutcomeFit::bends)
    }

    /// `Q(x, arm)` at a knot.
    #[inline]
    pub(crate) fn value(&self, knot: usize, x: &[f64], arm: usize) -> f64 {
        q_value(self.at_knot(knot), x, arm) + self.bent_part(knot, x, arm)
    }

    /// An earlier stage's coefficients minus those of `other`, at `knots`. It keeps its own dropped columns.
    pub(crate) fn minus(self, other: &Self, knots: Vec<f64>) -> Self {
        let (mut coefficients, mut others) =
            (vec![0.0; knots.len() * self.stride], vec![0.0; self.stride]);
        for (&knot, difference) in knots.iter().zip(coefficients.chunks_exact_mut(self.stride)) {
            for (q, into) in [(&self, &mut *difference), (other, &mut others)] {
                let piece = q.piece(knot);
                q.chord(piece, piece + 1, knot, into);
            }
            add_scaled(difference, -1.0, &others);
        }
        Self {
            knots,
            coefficients,
            ..self
        }
    }

    /// A Q function that agrees with this one at `points`, which ascend from 0 to 1, and has no
    /// more knots than they are.
    pub(crate) fn sampled_at(&self, points: &[f64]) -> Self {
        if self.knots.len() <= points.len() {
            return self.clone();
        }
        let knots = into_knots(points.to_vec());
        Self {
            coefficients: knots
                .iter()
                .flat_map(|&knot| self.coefficients_at(knot))
                .collect(),
            knots,
            redundancies: self.redundancies.clone(),
            stride: self.stride,
            outcomes: Vec::new(),
        }
    }

    pub(crate) fn at_knot(&self, knot: usize) -> &[f64] {
        &self.coefficients[knot * self.stride..][..self.stride]
    }

    /// `Q(x, a) − Q(x, b)` at a knot of a linear Q.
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
    #[inline(always)]
    pub(crate) fn chord(&self, from: usize, to: usize, point: f64, coefficients: &mut [f64]) {
        for (coefficient, value) in coefficients.iter_mut().zip(self.on_chord(from, to, point)) {
            *coefficient = value;
        }
    }

    #[inline(always)]
    fn on_chord(&self, from: usize, to: usize, point: f64) -> impl Iterator<Item = f64> {
        let share = (point - self.knots[from]) / (self.knots[to] - self.knots[from]);
        let ends = self.at_knot(from).iter().zip(self.at_knot(to));
        ends.map(move |(from, to)| (1.0 - share) * from + share * to)
    }

    /// The coefficients at one value of `u`, by arm and then regressor. They give Q only where it
    /// [is linear](Self::is_linear).
    pub fn coefficients_at(&self, point: f64) -> Vec<f64> {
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
        arms.filter(|arm| self.is_estimable(x, arm, resolution))
    }

    /// The arms that nobody in the fit received, so that even their intercept was dropped.
    pub(crate) fn unseen_arms(&self) -> ArmSet {
        let intercepts = self
            .redundancies
            .iter()
            .filter(|dropped| dropped.regressor == 0);
        intercepts.filter_map(|dropped| dropped.arm).collect()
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
        self.knots.len()
            + self.coefficients.len()
            + (self.redundancies.len() + self.outcomes.len()) * self.stride
    }

    /// Whether nothing bends at a knot, seen from an `earlier` one. A bend shows only over some
    /// distance, so a knot that is close to that one counts as bent.
    #[inline]
    fn is_straight(&self, earlier: usize, knot: usize) -> bool {
        const CLEARANCE: f64 = 1e-6;
        const ROUNDING: f64 = 1e-14;
        let point = self.knots[knot];
        let is_close = |(a, b): (f64, &f64)| (a - b).abs() <= ROUNDING * (1.0 + a.abs());
        point - self.knots[earlier] >= CLEARANCE
            && (knot..self.knots.len())
                .find(|&k| self.knots[k] - point >= CLEARANCE)
                .is_some_and(|ahead| {
                    self.on_chord(earlier, ahead, point)
                        .zip(self.at_knot(knot))
                        .all(is_close)
                })
    }

    /// Removes the knots where nothing bends, such as those of a later arm that nobody takes.
    pub(crate) fn remove_straight_knots(&mut self) {
        let (last, stride) = (self.knots.len() - 1, self.stride);
        let knots = (1..last + 1).into_par_iter().with_min_len(4096);
        let after_neighbour: Vec<bool> =
            knots.map(|knot| self.is_straight(knot - 1, knot)).collect();
        let (mut kept, mut was_removed) = (0, false);
        for (knot, is_straight) in (1..).zip(after_neighbour) {
            was_removed = if was_removed {
                self.is_straight(kept, knot)
            } else {
                is_straight
            };
            kept += usize::from(!was_removed);
            if !was_removed && kept < knot {
                self.knots[kept] = self.knots[knot];
                self.coefficients
                    .copy_within(knot * stride..(knot + 1) * stride, kept * stride);
            }
        }
        self.knots.truncate(kept + 1);
        self.coefficients.truncate((kept + 1) * stride);
        self.coefficients.shrink_to_fit();
    }
}

/// Puts points from 0 to 1 in order, and makes one knot of those that are too close to be two.
pub(crate) fn into_knots(mut points: Vec<f64>) -> Vec<f64> {
    // The stable sort finds the ascending runs, and only merges them.
    points.sort_by_key(|point| point.to_bits());
    points
        .dedup_by(|point, before| *point - *before <= limits::KNOT || 1.0 - *point <= limits::KNOT);
    points.push(1.0);
    points.shrink_to_fit();
    points
}

/// `Q(x, arm)`, from all arms' coefficients at one δ.
#[inline(always)]
pub(crate) fn q_value(coefficients: &[f64], x: &[f64], arm: usize) -> f64 {
    dot(x, &coefficients[arm * x.len()..][..x.len()])
}
