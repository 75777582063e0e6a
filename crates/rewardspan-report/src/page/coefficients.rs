//! A fitted stage's coefficients along δ.

use mdp_core::Delta;
use pwl_fqi::{FittedModel, StageId};

use crate::plot::{Axis, Chart, Figure, Ink, Palette, RateScale};
use crate::wording::{ArmNames, Tradeoff, significant};

/// A stage with more knots than this is plotted on a grid of δ as fine.
const MOST_KNOTS: usize = 200;

/// What the coefficients are plotted against.
#[derive(Clone)]
struct Across {
    axis: Axis,
    scale: RateScale,
    /// The units of Q, with a space before them, where they are not those of the reward.
    units: String,
}

/// A plot along δ for each term of a stage, or for each of its discrete states.
///
/// # Panics
/// When the model has only one outcome.
pub fn coefficient_figures(model: &FittedModel, stage: StageId) -> impl Iterator<Item = Figure> {
    let axis = Axis::delta(&model.outcomes()[0].name, &model.outcomes()[1].name);
    let (scale, units) = (RateScale::around(1.0), String::new());
    figures(model, stage.index(), Across { axis, scale, units })
}

/// The same against the rate. The second outcome is brought to the first one's units at the rate in the
/// middle of `scale`, so that the lines stay straight between the knots, and both ends can be seen.
pub(super) fn coefficients_by_rate<'a>(
    model: &'a FittedModel,
    stage: StageId,
    tradeoff: Tradeoff,
    scale: RateScale,
) -> impl Iterator<Item = Figure> + use<'a> {
    let units = format!(
        " More is better. It is in {} at the left, and the scale takes {} as {} of those at the right.",
        tradeoff.r0.many(),
        tradeoff.r1.one(),
        significant(scale.middle(), 1)
    );
    let axis = Axis::rates(tradeoff.heading(), scale);
    figures(model, stage.index(), Across { axis, scale, units })
}

fn figures(model: &FittedModel, t: usize, across: Across) -> impl Iterator<Item = Figure> {
    let width = model.stages()[t].encoding().regressors.len();
    let places = 0..model.stages()[t].strata() * width;
    places.map(move |place| coefficient(model, t, place / width, place % width, &across))
}

fn coefficient(
    model: &FittedModel,
    t: usize,
    stratum: usize,
    term: usize,
    across: &Across,
) -> Figure {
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
    let mut chart = Chart::new(across.axis.clone(), Axis::new(height));
    let arms = if is_shared { 1 } else { stage.arms().len() };
    for (i, arm) in stage.arms().iter().enumerate().take(arms) {
        let point = |(delta, row): (&Delta, &Vec<Option<f64>>)| {
            let unit = delta.mix(1.0, across.scale.middle().recip());
            Some((
                across.scale.place(*delta),
                row[i * regressors.len() + term]? / unit,
            ))
        };
        let points: Vec<_> = deltas.iter().zip(&rows).filter_map(point).collect();
        let (arm, ink) = if is_shared {
            ("every arm".to_owned(), Ink::MAIN)
        } else {
            (
                ArmNames::in_model(model, t).of(arm),
                Palette::of_arms(model).of(arm),
            )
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
        .captioned(format!("{title}, stage {}", t + 1), reading + &across.units)
}
