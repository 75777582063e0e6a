//! The page of a trial's fit.

mod benefit_risk;
mod follow_up;
mod overlap;
mod values;

use pwl_fqi::{Analysis, Outcome, StageId, StageSummary, rounded_outward};

use self::benefit_risk::benefit_risk_figures;
use self::follow_up::kaplan_meier;
use self::overlap::overlap_figures;
use self::values::value_figures;
use super::Page;
use super::coefficients::{coefficient_figures, delta_axis};
use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::fit as text;
use crate::wording::{count, list};

/// The coefficient plots of a whole page, and of one stage.
const MOST_PLOTS: usize = 48;
const MOST_PLOTS_IN_A_STAGE: usize = 12;

/// The page of a trial's fit.
pub fn fit(analysis: &Analysis) -> Page {
    let model = &analysis.model;
    let outcomes = list(analysis.outcomes.iter().map(Outcome::title), "and");
    let mut page = Page::new(format!("Every trade-off between {outcomes}"));
    page.add(text::verdict(analysis));
    page.figures(benefit_risk_figures(analysis));
    if let Some(values) = &analysis.values {
        page.add(text::values(analysis))
            .figures(value_figures(analysis, values));
    }
    page.add(text::reading(analysis, rounded_outward));
    for section in [text::flow, text::early_ends, text::follow_up] {
        page.add(section(analysis));
    }
    if let Some(follow_up) = &analysis.data.follow_up {
        page.figures([kaplan_meier(analysis, follow_up)]);
    }
    for section in [text::weights, text::assignment, text::propensity] {
        page.add(section(analysis));
    }
    if analysis
        .data
        .assignment
        .iter()
        .any(|stage| stage.propensity.is_some())
    {
        page.figures(overlap_figures(analysis).take(MOST_PLOTS));
    }
    for section in [text::models, text::intervals] {
        page.add(section(analysis));
    }
    let shares = analysis
        .stages
        .iter()
        .map(|stage| best_arms(analysis, stage));
    page.heading("The best arm along δ").figures(shares);
    page.add(text::effects(analysis))
        .add(text::coefficients(analysis));
    let room = (MOST_PLOTS / model.stages().len()).clamp(1, MOST_PLOTS_IN_A_STAGE);
    for (t, stage) in model.stages().iter().enumerate() {
        // Log odds do not mix along δ.
        if !stage.is_linear() {
            continue;
        }
        let (all, noun) = match stage.encoding().states() {
            Some(states) => (states.len(), "state"),
            None => (stage.encoding().regressors.len(), "term"),
        };
        page.heading(&format!("Coefficients along δ, stage {}", t + 1));
        if all > room {
            page.paragraph(format!(
                "These are the first {room} of {}.",
                count(all, noun)
            ));
        }
        page.figures(coefficient_figures(model, StageId::at(t)).take(room));
    }
    page
}

fn best_arms(analysis: &Analysis, stage: &StageSummary) -> Figure {
    let share = Axis::percent("patients").between(-0.02, 1.02);
    let mut chart = Chart::new(delta_axis(&analysis.model), share);
    let deltas = || analysis.grid.iter().map(|delta| delta.get());
    for (i, arm) in stage.arms.iter().enumerate() {
        chart.line(
            &arm.action,
            Ink::nth(i),
            deltas().zip(arm.best.iter().copied()),
        );
    }
    if stage.tied.iter().any(|&share| share > 0.0) {
        chart.line(
            "a tie",
            Ink::REFERENCE,
            deltas().zip(stage.tied.iter().copied()),
        );
    }
    let mut reading = format!(
        "Each arm's line is the share of the {} whose fitted Q is highest in it.",
        count(stage.patients, "patient")
    );
    if let Some(undecided) = &stage.undecided {
        chart.line(
            "undecided",
            Ink::MAIN,
            deltas().zip(undecided.iter().copied()),
        );
        reading += &format!(
            " For the undecided, that arm's {} interval against some other arm reaches 0.",
            analysis.level
        );
    }
    chart.draw().captioned(
        format!("Who is advised each arm, stage {}", stage.stage),
        reading,
    )
}
