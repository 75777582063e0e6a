//! A fitted stage's coefficients along δ.

use mdp_core::Delta;
use pwl_fqi::{FittedModel, StageId};

use crate::plot::{Axis, Chart, Figure, Ink};

/// A stage with more knots than this is plotted on a grid of δ as fine.
const MOST_KNOTS: usize = 200;

pub(super) fn delta_axis(model: &FittedModel) -> Axis {
    let outcomes = model.outcomes();
    Axis::delta(&outcomes[0].name, &outcomes[1].name)
}

/// A plot for each term of a stage, or for each of its discrete states.
pub fn coefficient_figures(model: &FittedModel, stage: StageId) -> impl Iterator<Item = Figure> {
    let t = stage.index();
    let width = model.stages()[t].encoding().regressors.len();
    let strata = 0..model.stages()[t].strata();
    strata.flat_map(move |stratum| (0..width).map(move |term| coefficient(model, t, stratum, term)))
}

fn coefficient(model: &FittedModel, t: usize, stratum: usize, term: usize) -> Figure {
    let stage = &model.stages()[t];
    let (regressors, states) = (&stage.encoding().regressors, stage.encoding().states());
    let (name, is_shared) = (&regressors[term].name, regressors[term].shared);
    let (title, height, reading) = match states {
        Some(states) => (
            format!("State {}", states[stratum]),
            "Q",
            "The highest line is the best arm in this state.".to_owned(),
        ),
        None if term == 0 => (
            "Intercept".to_owned(),
            "coefficient",
            "This is each arm's Q when every other term is 0.".to_owned(),
        ),
        None => (
            name.clone(),
            "coefficient",
            format!("This is what Q gains for each unit of {name}, other terms being equal."),
        ),
    };
    let knots = Some(stage.knots(stratum)).filter(|knots| knots.len() <= MOST_KNOTS);
    let deltas = knots.unwrap_or_else(|| model.grid(MOST_KNOTS / 2));
    let rows: Vec<_> = deltas
        .iter()
        .map(|&delta| stage.coefficients(stratum, delta))
        .collect();
    let mut chart = Chart::new(delta_axis(model), Axis::new(height));
    let arms = if is_shared { 1 } else { stage.arms().len() };
    for (i, arm) in stage.arms().iter().enumerate().take(arms) {
        let point = |(delta, row): (&Delta, &Vec<Option<f64>>)| {
            Some((delta.get(), row[i * regressors.len() + term]?))
        };
        let points: Vec<_> = deltas.iter().zip(&rows).filter_map(point).collect();
        let (arm, ink) = if is_shared {
            ("every arm", Ink::MAIN)
        } else {
            (arm.as_str(), Ink::nth(i))
        };
        let remark = if points.is_empty() {
            ": not estimable"
        } else {
            ""
        };
        chart.line(&format!("{arm}{remark}"), ink, points);
    }
    chart
        .draw()
        .captioned(format!("{title}, stage {}", t + 1), reading)
}
