//! An action's advantage over the current policy, as a line in δ.

use super::KNOT_TOLERANCE;
use crate::real::Real;

/// The advantage at δ = 0 and at δ = 1, up to a positive factor. An end that ties is exactly 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Line([f64; 2]);

impl Line {
    pub const TIED: Self = Self([0.0; 2]);
    pub const NEVER: Self = Self([-1.0; 2]);

    pub fn new<T: Real>(ends: [T; 2]) -> Self {
        let size = ends[0].abs().larger(ends[1].abs());
        if size == T::ZERO {
            Self::TIED
        } else {
            Self(ends.map(|end| end.ratio(size)))
        }
    }

    /// The δ at which the line is 0, unless it keeps one sign from end to end.
    pub fn root(self) -> Option<f64> {
        let [first, last] = self.0;
        (first * last <= 0.0 && first != last).then(|| first / (first - last))
    }

    fn rises(self) -> bool {
        self.0[1] > self.0[0]
    }

    /// Whether the action is better just after `delta`. A falling line must stay positive a little
    /// longer than a rising one, so that rounding cannot undo a switch.
    pub fn leads_after(self, delta: f64) -> bool {
        match self.root() {
            Some(root) if self.rises() => root <= delta + KNOT_TOLERANCE && root < 1.0,
            Some(root) => root > delta + 1.5 * KNOT_TOLERANCE,
            None => self.0[0] > 0.0,
        }
    }

    /// Where an action that does not lead yet will take the lead.
    pub fn overtakes_at(self) -> Option<f64> {
        self.root()
            .filter(|&root| self.rises() && root < 1.0 - KNOT_TOLERANCE)
    }

    /// What the action is at `delta`, once no action leads after it.
    pub fn standing(self, delta: f64) -> Standing {
        match self.root() {
            _ if self == Self::TIED => Standing::Optimal,
            Some(root) if (root - delta).abs() <= 1.5 * KNOT_TOLERANCE => Standing::Touching,
            _ => Standing::Worse,
        }
    }
}

/// An action's place at a knot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// Optimal from the knot to the next one.
    Optimal,
    /// Optimal at the knot, but not after it.
    Touching,
    Worse,
}

/// The first δ at which one of some lines takes the lead.
pub(super) fn next_knot(lines: impl IntoIterator<Item = Line>) -> Option<f64> {
    let knots = lines.into_iter().filter_map(Line::overtakes_at);
    knots.reduce(f64::min)
}
