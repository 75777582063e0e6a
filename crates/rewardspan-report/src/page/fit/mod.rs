//! The page of a trial's fit.

mod benefit_risk;
mod best_arms;
mod follow_up;
mod limits;
mod overlap;
mod values;

use pwl_fqi::{Analysis, Outcome, StageId, rounded_outward};

use self::benefit_risk::benefit_risk_figures;
use self::best_arms::{advised, on_average, triangle};
use self::follow_up::kaplan_meier;
use self::limits::limit_figures;
use self::overlap::overlap_figures;
use self::values::value_figures;
use super::Page;
use super::coefficients::coefficients_by_rate;
use crate::plot::{Ink, Palette};
use crate::text::fit as text;
use crate::wording::{Tradeoff, count, list};

/// The coefficient plots of a whole page, and of one stage.
const MOST_PLOTS: usize = 48;
const MOST_PLOTS_IN_A_STAGE: usize = 12;

pub(super) const OBSERVATIONAL: &str =
    "The data are observational, so this holds only if every confounder was recorded and modelled.";

/// The page of a trial's fit.
pub fn fit(analysis: &Analysis) -> Page {
    let counted = analysis
        .outcomes
        .iter()
        .filter(|outcome| outcome.role.counts());
    let outcomes = list(counted.map(Outcome::title), "and");
    let mut page = Page::new(match Tradeoff::of(&analysis.outcomes) {
        Some(_) => format!("Every trade-off between {outcomes}"),
        None => format!("The best treatment by {outcomes}"),
    });
    if analysis.data.is_observational() {
        page.caveat(OBSERVATIONAL);
    }
    page.add(text::verdict(analysis));
    let mut figures = limit_figures(analysis);
    figures.extend(benefit_risk_figures(analysis));
    figures.extend(on_average(analysis).into_iter().chain(triangle(analysis)));
    if !figures.is_empty() {
        page.heading("The finding in figures").figures(figures);
    }
    if let Some(values) = &analysis.values {
        page.add(text::values(analysis))
            .figures(value_figures(analysis, values));
    }
    page.add(text::reading(analysis, rounded_outward))
        .paragraph("Each range is rounded outward, since its ends are single patients' values.");
    for section in [text::flow, text::early_ends, text::follow_up] {
        page.add(section(analysis));
    }
    page.figures(
        analysis
            .data
            .follow_ups
            .iter()
            .filter_map(|own| kaplan_meier(analysis, own)),
    );
    for section in [text::weights, text::assignment, text::propensity] {
        page.add(section(analysis));
    }
    page.figures(overlap_figures(analysis).take(MOST_PLOTS));
    for section in [text::models, text::intervals, text::shares] {
        page.add(section(analysis));
    }
    page.figures((0..analysis.stages.len()).filter_map(|t| advised(analysis, t)));
    page.add(text::effects(analysis))
        .add(text::coefficients(analysis));
    add_coefficients(&mut page, analysis);
    page
}

fn add_coefficients(page: &mut Page, analysis: &Analysis) {
    let (model, Some(tradeoff)) = (&analysis.model, Tradeoff::of(&analysis.outcomes)) else {
        return;
    };
    let room = (MOST_PLOTS / model.stages().len()).clamp(1, MOST_PLOTS_IN_A_STAGE);
    // Log odds do not mix.
    for (t, stage) in model
        .stages()
        .iter()
        .enumerate()
        .filter(|(_, stage)| stage.is_linear())
    {
        let (all, noun) = match stage.encoding().states() {
            Some(states) => (states.len(), "state"),
            None => (stage.encoding().regressors.len(), "term"),
        };
        page.heading(&format!("Coefficients by rate, stage {}", t + 1));
        if all > room {
            page.paragraph(format!(
                "These are the first {room} of {}.",
                count(all, noun)
            ));
        }
        let scale = text::rate_scale(analysis, &analysis.stages[t..=t]);
        page.figures(coefficients_by_rate(model, StageId::at(t), tradeoff, scale).take(room));
    }
}

/// A regime has the colour of its first arm, and its own marker among those that begin alike.
fn regime_ink(analysis: &Analysis, actions: &[String]) -> Ink {
    let ink = Palette::of_arms(&analysis.model).of(&actions[0]);
    let regimes = analysis
        .benefit_risk
        .iter()
        .map(|regime| &regime.actions[0]);
    let reference = analysis
        .benefit_risk
        .first()
        .map(|regime| &regime.actions[1]);
    let alike = reference
        .into_iter()
        .chain(regimes)
        .filter(|own| own[0] == actions[0]);
    match Vec::from_iter(alike) {
        alike if alike.len() > 1 => {
            ink.styled_as(alike.iter().position(|own| *own == actions).unwrap_or(0))
        }
        _ => ink,
    }
}
