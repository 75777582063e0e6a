//! An action's advantage over the current policy, as a line in δ.

use super::KNOT_TOLERANCE;
use crate::real::Real;

/// Every action ties with the best for a short way past its knot. A way shorter than this is left out, so
/// that ranges end on knots wherever the actions clearly differ.
pub(super) const NARROW: f64 = 1e-6;

/// The δ from the first to the last.
pub(super) type Span = [f64; 2];

/// The height at `delta` of the line between two ends.
#[inline(always)]
pub(super) fn mix<T: Real>(delta: f64, [first, last]: [T; 2]) -> T {
    first.times(1.0 - delta) + last.times(delta)
}

/// [`mix`] for each entry of two lists.
pub(super) fn mixed<T: Real>(delta: f64, [first, last]: [&[T]; 2]) -> Vec<T> {
    Vec::from_iter(first.iter().zip(last).map(|(&a, &b)| mix(delta, [a, b])))
}

/// The δ over which a policy is optimal, if it is chosen at `delta` and lasts until the `next` knot.
pub(super) fn stretch(delta: f64, next: Option<f64>) -> Span {
    let (from, last) = (delta + KNOT_TOLERANCE, 1.0 - KNOT_TOLERANCE);
    [from.min(last), next.unwrap_or(last)]
}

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

    /// Where the line is 0 or more.
    fn reach(self) -> Option<Span> {
        match self.root() {
            Some(root) if self.rises() => Some([root, 1.0]),
            Some(root) => Some([0.0, root]),
            None => (self.0[0] >= 0.0).then_some([0.0, 1.0]),
        }
    }

    /// Where the action ties with the best, given its `advantage` as it was computed and the `tolerance`
    /// at each end. `None` if that is outside the `stretch`, or adds only a [narrow](NARROW) way to
    /// where this line leads.
    #[inline]
    pub fn near_tie<T: Real>(
        self,
        advantage: [T; 2],
        tolerance: [T; 2],
        stretch: Span,
    ) -> Option<Span> {
        let margin = [0, 1].map(|end| advantage[end] + tolerance[end]);
        if self == Self::TIED || stretch.iter().all(|&delta| mix(delta, margin) < T::ZERO) {
            return None;
        }
        let width = |[from, to]: Span| to - from;
        let leads = self.reach().map_or(0.0, width);
        Self::new(margin)
            .reach()
            .filter(|&span| width(span) > leads + NARROW)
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

impl Standing {
    pub fn of(is_optimal: bool) -> Self {
        if is_optimal {
            Self::Optimal
        } else {
            Self::Worse
        }
    }
}

/// The first δ at which one of some lines takes the lead. It is clear of `delta`, so a sweep moves on.
pub(super) fn next_knot(lines: impl IntoIterator<Item = Line>, delta: f64) -> Option<f64> {
    let roots = lines
        .into_iter()
        .filter(|line| line.rises())
        .filter_map(Line::root);
    let ahead = roots.filter(|&root| root > delta + KNOT_TOLERANCE && root < 1.0 - KNOT_TOLERANCE);
    ahead.reduce(f64::min)
}
