//! The fitted policies beside each limit, and the one that the limits choose.

use pwl_fqi::{Analysis, Constrained, Estimate, Limit, Values};

use super::values::axis;
use crate::plot::{Chart, Figure, Ink, Palette};
use crate::text::fit::place_of;
use crate::wording::Shown;

/// A figure for each outcome that has a limit.
pub(super) fn limit_figures(analysis: &Analysis) -> Vec<Figure> {
    let values = analysis.values.as_ref();
    let Some((values, found)) =
        values.and_then(|values| Some((values, values.constrained.as_ref()?)))
    else {
        return Vec::new();
    };
    let limits_on =
        |measure: &String| Vec::from_iter(found.limits.iter().filter(|it| it.outcome == *measure));
    let limited = analysis
        .outcomes
        .iter()
        .map(|outcome| limits_on(&outcome.measure));
    let limited = limited.filter(|limits| !limits.is_empty());
    limited
        .map(|limits| figure(analysis, values, found, &limits))
        .collect()
}

fn figure(analysis: &Analysis, values: &Values, found: &Constrained, limits: &[&Limit]) -> Figure {
    let places = [&limits[0].outcome, &found.objective].map(|measure| place_of(analysis, measure));
    let shown = places.map(|k| Shown::new(&analysis.outcomes[k]));
    let mut chart = Chart::new(axis(shown[0]), axis(shown[1]));
    let palette = Palette::of_arms(&analysis.model);
    let point = |rewards: &[Estimate]| {
        let [x, y] = [0, 1].map(|j| shown[j].own(&rewards[places[j]]).estimate);
        x.zip(y)
    };
    for limit in limits {
        chart.upright("the limit", Ink::REFERENCE, limit.value);
    }
    let policies = values
        .policies
        .iter()
        .filter_map(|policy| point(&policy.outcomes));
    chart.dots("fitted policies", Ink::MAIN, policies);
    let fixed = values
        .sequences
        .iter()
        .filter_map(|regime| point(&regime.outcomes));
    chart.markers("fixed regimes", palette.spare(0), fixed);
    let mut reading = "Each dot is the fitted policy at one rate.".to_owned();
    let [x, y] = places.map(|k| &found.outcomes[k].total);
    if let Some(chosen) = x.estimate.zip(y.estimate) {
        chart.error_bars(palette.spare(1), x, y);
        chart.markers("the best within the limits", palette.spare(1), [chosen]);
        reading += &format!(
            " The best within the limits is valued on patients who had no part in choosing it, so it need not lie on a dot. Its bars are {} intervals.",
            values.level
        );
    }
    let title = format!(
        "Expected {} within the limit on {}",
        shown[1].name, shown[0].name
    );
    chart.draw().captioned(title, reading)
}
