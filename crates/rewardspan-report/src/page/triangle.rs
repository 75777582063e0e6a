//! The triangle of a trial's three outcomes.

use mdp_core::Delta;
use pwl_fqi::Outcome;

use crate::plot::Triangle;
use crate::wording::Shown;

/// A triangle with no arms yet, if exactly three outcomes count. It marks the weightings that the text
/// speaks of: those at the third outcome's worth, and that of a δ that was asked about.
pub(super) fn triangle_of(outcomes: &[Outcome], delta: Option<Delta>) -> Option<Triangle<'_>> {
    let counted = Vec::from_iter(outcomes.iter().filter(|outcome| outcome.role.counts()));
    let counted: [&Outcome; 3] = counted.try_into().ok()?;
    let mut triangle = Triangle::new(counted.map(|outcome| Shown::new(outcome).measure()));
    let weights = |delta: Delta| {
        counted
            .map(|outcome| outcome.role.ends())
            .map(|[a, b]| delta.mix(a, b))
    };
    triangle.mark(
        "the rates in the text",
        &[Delta::ZERO, Delta::ONE].map(weights),
    );
    if let Some(delta) = delta {
        triangle.mark("the rate asked about", &[weights(delta)]);
    }
    Some(triangle)
}
