//! The overlap of the propensity scores, where the arms were not randomised.

use pwl_fqi::{Analysis, ArmOverlap};

use crate::plot::{Axis, Chart, Figure, Ink, Palette};
use crate::text::fit::names;

/// A plot for each arm of each such stage. Of two arms, one is the mirror image of the other.
pub(super) fn overlap_figures(analysis: &Analysis) -> impl Iterator<Item = Figure> {
    let stages = analysis.stages.iter().zip(&analysis.data.assignment);
    stages.flat_map(|(stage, assignment)| {
        let arms = assignment
            .propensity
            .iter()
            .flat_map(|model| &model.overlap);
        arms.skip(usize::from(stage.arms.len() == 2))
            .map(|arm| overlap(analysis, arm, stage.stage.index()))
    })
}

fn overlap(analysis: &Analysis, arm: &ArmOverlap, t: usize) -> Figure {
    let name = names::arm(analysis, t, &arm.action);
    let chance = Axis::percent(format!("fitted chance of {name}")).between(0.0, 1.0);
    let mut chart = Chart::new(
        chance,
        Axis::percent("patients at or below it").between(-0.02, 1.02),
    );
    for (who, ink, quantiles) in [
        (
            "received it",
            Palette::of_arms(&analysis.model).of(&arm.action),
            &arm.received,
        ),
        ("received another arm", Ink::REFERENCE, &arm.others),
    ] {
        let point =
            |(step, &chance): (usize, &f64)| (chance, step as f64 / (quantiles.len() - 1) as f64);
        chart.line(who, ink, quantiles.iter().enumerate().map(point));
    }
    chart.draw().captioned(
        format!("Overlap in the chance of {name}, stage {}", t + 1),
        "Each line is the cumulative distribution of the propensity score. The arms can be compared over the chances where both lines rise.",
    )
}
