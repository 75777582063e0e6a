//! The page of a sweep.

mod ranges;

use episode_logs::Validation;
use mdp_core::Mdp;
use sparse_rewards::{DesignMark, RewardSweep};

use super::{Page, held_out};
use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::audit::design_name;
use crate::text::sweep as text;
use crate::wording::{count, list, percent};

const MOST_PIECES: usize = 200;

/// The page of a sweep of `mdp`. That of a patient log leads with its `validation`.
pub fn sweep(sweep: &RewardSweep, mdp: &Mdp, validation: Option<&Validation>) -> Page {
    let [r0, r1] = &sweep.rewards;
    let mut page = Page::new(format!("Every reward from {r0} to {r1}"));
    match validation {
        Some(found) => held_out::open_sweep(&mut page, sweep, found),
        None => _ = page.verdict(text::verdict(sweep)),
    }
    page.paragraph(text::setting(sweep))
        .figures([survival(sweep), value(sweep)])
        .summary(text::designs(sweep))
        .summary(text::pieces(sweep, MOST_PIECES));
    ranges::add_section(&mut page, sweep, mdp);
    page
}

/// Survival and value along δ, and range bars for the states that change most often.
pub fn sweep_figures(sweep: &RewardSweep, mdp: &Mdp) -> Vec<Figure> {
    let bars = ranges::figures(sweep, mdp);
    [survival(sweep), value(sweep)]
        .into_iter()
        .chain(bars)
        .collect()
}

fn delta_axis(sweep: &RewardSweep) -> Axis {
    Axis::delta(&sweep.rewards[0], &sweep.rewards[1])
}

/// Each design with its look and its name. Designs at one δ share a mark.
fn marks(sweep: &RewardSweep) -> Vec<(Ink, String, &DesignMark)> {
    let mut marks: Vec<(Ink, Vec<String>, &DesignMark)> = Vec::new();
    for (i, design) in sweep.designs.iter().enumerate() {
        let name = design_name(&design.name);
        let mut placed = marks.iter_mut().filter(|_| design.delta.is_some());
        match placed.find(|(.., other)| other.delta == design.delta) {
            Some((_, names, _)) => names.push(name),
            None => marks.push((Ink::nth(i), vec![name], design)),
        }
    }
    let join = |(ink, names, design)| (ink, list(names, "and"), design);
    marks.into_iter().map(join).collect()
}

fn survival(sweep: &RewardSweep) -> Figure {
    let mut chart = Chart::new(delta_axis(sweep), Axis::percent("patients who survive"));
    let pieces = sweep.sweep.pieces.iter();
    let steps = pieces.flat_map(|p| {
        [p.range.from, p.range.to].map(|end| (end.get(), sparse_rewards::survival(p)))
    });
    chart.line("", Ink::MAIN, steps);
    for (ink, name, design) in marks(sweep) {
        match (design.delta, design.p_survival) {
            (Some(delta), Some(chance)) => chart.markers(&name, ink, [(delta.get(), chance)]),
            (None, Some(chance)) => chart.level(&name, ink, chance),
            (_, None) => {}
        }
    }
    let best = sweep.best.ranges.iter();
    let best = best.map(|range| (range.middle().get(), sweep.best.p_survival));
    chart.markers("best δ", Ink::MAIN, best);
    let best = percent(sweep.best.p_survival, 2);
    chart.draw().captioned(
        format!("Survival along δ, at γ = {}", sweep.gamma.get()),
        format!("The black steps show who survives under each δ's optimal policy: at most {best}."),
    )
}

fn value(sweep: &RewardSweep) -> Figure {
    let mut chart = Chart::new(delta_axis(sweep), Axis::new("optimal value from the start"));
    for (ink, name, design) in marks(sweep) {
        if let Some(delta) = design.delta {
            chart.upright(&name, ink, delta.get());
        }
    }
    let pieces = sweep.sweep.pieces.iter();
    let ends = pieces.flat_map(|p| {
        [
            (p.range.from.get(), p.value_from),
            (p.range.to.get(), p.value_to),
        ]
    });
    chart.line("", Ink::MAIN, ends);
    let knots = count(sweep.sweep.knots.len(), "knot");
    chart.draw().captioned(
        format!("Value along δ, at γ = {}", sweep.gamma.get()),
        format!("The black line is straight except where the policy changes. It has {knots}."),
    )
}
