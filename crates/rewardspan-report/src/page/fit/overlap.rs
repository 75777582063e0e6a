//! The overlap of the propensity scores, where the arms were not randomised.

use pwl_fqi::{Analysis, ArmOverlap};

use crate::plot::{Axis, Chart, Figure, Ink};

/// A plot for each arm of each such stage. Of two arms, one is the mirror image of the other.
pub(super) fn overlap_figures(analysis: &Analysis) -> impl Iterator<Item = Figure> {
    let stages = analysis.stages.iter().zip(&analysis.data.assignment);
    stages.flat_map(|(stage, assignment)| {
        let arms = assignment
            .propensity
            .iter()
            .flat_map(|model| &model.overlap);
        arms.skip(usize::from(stage.arms.len() == 2))
            .map(|arm| overlap(arm, stage.stage.number()))
    })
}

fn overlap(arm: &ArmOverlap, stage: usize) -> Figure {
    let chance = Axis::percent(format!("fitted chance of {}", arm.action)).between(0.0, 1.0);
    let mut chart = Chart::new(
        chance,
        Axis::percent("patients at or below it").between(-0.02, 1.02),
    );
    for (i, (name, quantiles)) in [
        ("received it", &arm.received),
        ("received another arm", &arm.others),
    ]
    .into_iter()
    .enumerate()
    {
        let point =
            |(step, &chance): (usize, &f64)| (chance, step as f64 / (quantiles.len() - 1) as f64);
        chart.line(name, Ink::nth(i), quantiles.iter().enumerate().map(point));
    }
    chart.draw().captioned(
        format!("Overlap in the chance of {}, stage {stage}", arm.action),
        "Each line is the cumulative distribution of the propensity score. The arms can be compared over the chances where both lines rise.",
    )
}
