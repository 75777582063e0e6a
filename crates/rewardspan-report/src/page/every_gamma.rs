//! An audit's section for every γ in a range.

use sparse_rewards::{EveryGamma, GammaPiece, SAME_SURVIVAL};

use super::Page;
use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::audit::{design_name, every_gamma as text};
use crate::wording::list;

const MOST_PIECES: usize = 500;

pub(super) fn open(page: &mut Page, found: &EveryGamma) {
    page.verdict(text::verdict(found))
        .figures([every_gamma_figure(found)])
        .summary(text::overview(found));
}

pub(super) fn add_knots(page: &mut Page, found: &EveryGamma) {
    page.summary(text::knots(found, MOST_PIECES));
}

/// Each design's survival at every γ.
pub fn every_gamma_figure(found: &EveryGamma) -> Figure {
    let mut chart = Chart::new(
        Axis::new("γ, the discount factor"),
        Axis::percent("patients who survive"),
    );
    let is_same = |a: &GammaPiece, b: &GammaPiece| {
        a.to == b.to && (a.p_survival - b.p_survival).abs() <= SAME_SURVIVAL
    };
    let are_same = |a: &[GammaPiece], b: &[GammaPiece]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
    };
    for (i, (_, pieces)) in found.designs.iter().enumerate() {
        // A line that lies on an earlier one would hide it, so they share one entry in the key.
        if !found.designs[..i]
            .iter()
            .any(|(_, earlier)| are_same(earlier, pieces))
        {
            let same = found
                .designs
                .iter()
                .filter(|(_, other)| are_same(other, pieces));
            let steps = pieces
                .iter()
                .flat_map(|it| [it.from, it.to].map(|end| (end, it.p_survival)));
            chart.line(
                &list(same.map(|(name, _)| design_name(name)), "and"),
                Ink::nth(i),
                steps,
            );
        }
    }
    chart.draw().captioned(
        "Survival against γ",
        "The lines are exact at every γ, and step where a design's optimal actions change. Where they part, the design changes how many survive.",
    )
}
