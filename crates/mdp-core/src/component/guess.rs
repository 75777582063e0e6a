//! A chain's values for one reward, as the start for another's.
//!
//! Values are linear in the right-hand side `b`, and `b = leak` is worth 1. So where `b' = slope·b +
//! level·leak`, the values are `V' = slope·V + level`. That holds exactly between survival and death in
//! a stay that ends, and a least-squares fit is a good start elsewhere.

use super::{Component, Iterate, Method, RightHandSide};
use crate::linear::dot;
use crate::real::Real;

/// A right-hand side this close to a multiple of `leak`, in squares, tells nothing about a slope.
const FLAT: f64 = 1e-12;

impl Component<'_> {
    /// The first policy, with values that are fitted to a `guess` by the model's state, if there is one.
    ///
    /// Only BiCGSTAB gains by a guess. Where there are choices none is used, since its rounding would
    /// decide which of several equal policies is reported.
    pub(super) fn start(
        &self,
        policy: Vec<u32>,
        side: &RightHandSide,
        guess: &[f64],
    ) -> Iterate<f64> {
        let (system, mut start) = (&*self.system, Iterate::new(&self.system, policy));
        let is_chain = !system.has_choices() && system.nodes() == self.members.len();
        if guess.is_empty() || !is_chain || start.method != Method::Krylov {
            return start;
        }
        let known = Vec::from_iter(self.members.iter().map(|&state| guess[state as usize]));
        let leak = system.leaks(&start.policy);
        // The multiple of `leak` that is closest to a right-hand side, and what is left of it.
        let split = |b: &[f64]| {
            let level = dot(b, &leak) / dot(&leak, &leak);
            let rest = b.iter().zip(&leak).map(|(b, leak)| b - level * leak);
            (level, Vec::from_iter(rest))
        };
        let earned = Vec::from_iter((0..known.len()).map(|node| {
            let (next, weight) = system.rows.row(node);
            leak[node] * known[node] - f64::drift(next, weight, &known, known[node])
        }));
        let ((old_level, old), (level, new)) = (split(&earned), split(&side.expected));
        let slope = match dot(&old, &old) {
            squares if squares > FLAT * dot(&earned, &earned) => dot(&old, &new) / squares,
            _ => 0.0,
        };
        let fitted = Vec::from_iter(known.iter().map(|it| level + slope * (it - old_level)));
        // A sum of squares that overflows or underflows shows here.
        if fitted.iter().all(|value| value.is_finite()) {
            start.values = fitted;
        }
        start
    }
}
