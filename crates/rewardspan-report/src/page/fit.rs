//! The page of a trial's fit.

use pwl_fqi::engine::Link;
use pwl_fqi::{Analysis, Estimate, Model, StageId, StageSummary, Values};

use super::Page;
use super::coefficients::{coefficient_figures, delta_axis};
use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::fit as text;
use crate::wording::{Tradeoff, count};

/// The coefficient plots of a whole page, and of one stage.
const MOST_PLOTS: usize = 48;
const MOST_PLOTS_IN_A_STAGE: usize = 12;
/// More fixed sequences than this share one entry in the key.
const MOST_NAMED: usize = 6;
/// Standard errors to each side of a 95% interval.
const Z: f64 = 1.96;

/// The page of a trial's fit.
pub fn fit(analysis: &Analysis) -> Page {
    let (model, [r0, r1]) = (&analysis.model, &analysis.outcomes);
    let mut page = Page::new(format!(
        "Every trade-off between {} and {}",
        r0.name, r1.name
    ));
    for section in [
        text::verdict,
        text::flow,
        text::early_ends,
        text::weights,
        text::models,
        text::intervals,
    ] {
        page.add(section(analysis));
    }
    let shares = analysis
        .stages
        .iter()
        .map(|stage| best_arms(analysis, stage));
    page.heading("The best arm along δ").figures(shares);
    if let Some(values) = &analysis.values {
        page.add(text::values(analysis)).figures([
            frontier(model, values),
            outcome(model, values, 0),
            outcome(model, values, 1),
        ]);
    }
    page.add(text::effects(analysis))
        .add(text::coefficients(analysis));
    let room = (MOST_PLOTS / model.stages().len()).clamp(1, MOST_PLOTS_IN_A_STAGE);
    for (t, stage) in model.stages().iter().enumerate() {
        // Log odds do not mix along δ.
        if stage.links() != [Link::Identity; 2] {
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

fn frontier(model: &Model, values: &Values) -> Figure {
    let Tradeoff { r0, r1 } = Tradeoff::of(model.outcomes());
    let mut chart = Chart::new(
        Axis::new(format!("expected {r0}")),
        Axis::new(format!("expected {r1}")),
    );
    let place = |[x, y]: [Estimate; 2]| (x.value, y.value);
    let path = values.policies.iter().map(|policy| place(policy.outcomes));
    chart.line("fitted policies", Ink::MAIN, path);
    let mut mark = |name: &str, ink, outcomes: [Estimate; 2], has_bars| {
        if has_bars {
            let [dx, dy] = outcomes.map(|outcome| Z * outcome.standard_error);
            chart.error_bars(ink, place(outcomes), (dx, dy));
        }
        chart.markers(name, ink, [place(outcomes)]);
    };
    for (i, sequence) in values.sequences.iter().enumerate() {
        if values.sequences.len() <= MOST_NAMED {
            mark(
                &sequence.actions.join(" → "),
                Ink::nth(i + 2),
                sequence.outcomes,
                true,
            );
        } else {
            mark("fixed sequences", Ink::nth(2), sequence.outcomes, false);
        }
    }
    mark("as randomised", Ink::REFERENCE, values.observed, true);
    if let [first, .., last] = &values.policies[..] {
        mark("δ = 0", Ink::nth(0), first.outcomes, true);
        mark("δ = 1", Ink::nth(1), last.outcomes, true);
    }
    chart.draw().captioned(
        "What each way to treat would achieve",
        "Up and to the right is better. The estimates are cross-fitted, and the bars are 95% intervals.",
    )
}

fn outcome(model: &Model, values: &Values, k: usize) -> Figure {
    let Tradeoff { r0, r1 } = Tradeoff::of(model.outcomes());
    let measure = [r0, r1][k];
    let mut chart = Chart::new(delta_axis(model), Axis::new(format!("expected {measure}")));
    let points = || {
        values
            .policies
            .iter()
            .map(|policy| (policy.delta.get(), policy.outcomes[k]))
    };
    let interval = |(delta, found): (f64, Estimate)| {
        (
            delta,
            [-Z, Z].map(|z| found.value + z * found.standard_error),
        )
    };
    chart.band(Ink::nth(0), &Vec::from_iter(points().map(interval)));
    let estimates = points().map(|(delta, estimate)| (delta, estimate.value));
    chart.line("that δ's policy", Ink::nth(0), estimates);
    chart.level("as randomised", Ink::REFERENCE, values.observed[k].value);
    chart.draw().captioned(
        format!("Expected {} along δ", measure.name),
        "The line is the total under each δ's policy, and the band is its 95% interval.",
    )
}
