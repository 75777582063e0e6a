//! The page of a sweep.

mod front;
mod ranges;

use episode_logs::Validation;
use mdp_core::{Delta, Mdp};
use sparse_rewards::{DesignMark, Front, RewardSweep};

use super::{Page, held_out};
use crate::plot::{Axis, Chart, Figure, Ink, Point, RateScale};
use crate::text::audit::{design_name, gamma};
use crate::text::{front as front_text, sweep as text};
use crate::wording::{count, list, percent};

const MOST_PIECES: usize = 200;
const MOST_CORNERS: usize = 1000;

/// The page of a sweep of `mdp`, with the fronts at each of several γ if there are any. That of a
/// patient log leads with its `validation`.
pub fn sweep(
    found: &Front,
    by_gamma: &[Front],
    mdp: &Mdp,
    validation: Option<&Validation>,
) -> Page {
    let names = found.scope.rewards.iter().map(|reward| &reward.name);
    let mut page = Page::new(format!("Every trade-off between {}", list(names, "and")));
    let line = found.sweep.as_ref();
    let leading = line.filter(|_| validation.is_some() || front_text::is_about_survival(found));
    let add_front = |page: &mut Page| {
        page.figures(front::figures(found, mdp))
            .summary(front_text::corners(found, MOST_CORNERS));
        page.paragraph(front_text::setting(found));
    };
    match (leading, validation) {
        (Some(line), Some(validation)) => held_out::open_sweep(&mut page, line, validation),
        (Some(line), None) => {
            _ = page
                .summary(front_text::requests(found))
                .verdict(text::verdict(line))
        }
        (None, _) => {
            page.summary(front_text::requests(found))
                .verdict(front_text::verdict(found));
            add_front(page.summary(front_text::shortfall(found)));
        }
    }
    if let Some(line) = line.filter(|line| line.best.is_some()) {
        let figures = [survival(line)].into_iter().chain(value(line));
        page.paragraph(text::setting(line))
            .figures(figures.chain(survival_by_gamma(line, by_gamma)))
            .summary(text::designs(line))
            .summary(text::pieces(line, MOST_PIECES));
    }
    page.summary(front_text::by_gamma(by_gamma));
    if leading.is_some() {
        add_front(&mut page);
    }
    if let Some(line) = line {
        ranges::add_section(&mut page, line, mdp);
    }
    page
}

/// Survival and value along the rate, and range bars for the states that change most often.
pub fn sweep_figures(sweep: &RewardSweep, mdp: &Mdp) -> Vec<Figure> {
    let lines = [survival(sweep)].into_iter().chain(value(sweep));
    lines.chain(ranges::figures(sweep, mdp)).collect()
}

/// Whether both rewards are designs, which are in one unit.
fn is_between_designs(sweep: &RewardSweep) -> bool {
    (sweep.rewards.iter()).all(|name| sweep.designs.iter().any(|design| *design.name == **name))
}

/// The axis of all rates, with the knots around its middle.
fn rate_axis(sweep: &RewardSweep) -> (Axis, RateScale) {
    let knots = sweep
        .sweep
        .knots
        .iter()
        .map(|knot| (knot.exchange_rate().get(), 1.0));
    let scale = RateScale::around_median(knots).filter(|_| !is_between_designs(sweep));
    let scale = scale.unwrap_or_else(|| RateScale::around(1.0));
    (Axis::rates(text::rate_title(sweep), scale), scale)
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

fn steps(sweep: &RewardSweep, scale: RateScale) -> impl Iterator<Item = Point> {
    sweep.sweep.pieces.iter().flat_map(move |piece| {
        [piece.range.from, piece.range.to]
            .map(|end| (scale.place(end), sparse_rewards::survival(piece)))
    })
}

fn survival(sweep: &RewardSweep) -> Figure {
    let (axis, scale) = rate_axis(sweep);
    let mut chart = Chart::new(axis, Axis::percent("patients who survive"));
    chart.line("", Ink::MAIN, steps(sweep, scale));
    for (ink, name, design) in marks(sweep) {
        match (design.delta, design.p_survival) {
            (Some(delta), Some(chance)) => {
                chart.markers(&name, ink, [(scale.place(delta), chance)])
            }
            (None, Some(chance)) => chart.level(&name, ink, chance),
            (_, None) => {}
        }
    }
    let (most, ranges) =
        (sweep.best.as_ref()).map_or((0.0, &[][..]), |it| (it.p_survival, &it.ranges));
    let middles = ranges
        .iter()
        .map(|it| f64::midpoint(scale.place(it.from), scale.place(it.to)));
    chart.markers("best rate", Ink::MAIN, middles.map(|place| (place, most)));
    chart.draw().captioned(
        format!(
            "Survival along the exchange rate, at γ = {}",
            gamma(sweep.gamma)
        ),
        format!(
            "The black steps show who survives under each rate's optimal policy: at most {}.",
            percent(most, 2)
        ),
    )
}

fn survival_by_gamma(first: &RewardSweep, by_gamma: &[Front]) -> Option<Figure> {
    let (axis, scale) = rate_axis(first);
    let mut chart = Chart::new(axis, Axis::percent("patients who survive"));
    for (i, line) in by_gamma.iter().flat_map(|it| &it.sweep).enumerate() {
        chart.line(
            &format!("γ = {}", gamma(line.gamma)),
            Ink::nth(i),
            steps(line, scale),
        );
    }
    (!by_gamma.is_empty()).then(|| {
        chart.draw().captioned(
            "Survival over the exchange rate and γ",
            "Each line is exact at every rate. Where one is flat, the choice of rate costs no survival at that γ.",
        )
    })
}

/// A weighted mean of two rewards has a meaning only where they are in one unit.
fn value(sweep: &RewardSweep) -> Option<Figure> {
    let (axis, scale) = Some(rate_axis(sweep)).filter(|_| is_between_designs(sweep))?;
    let mut chart = Chart::new(axis, Axis::new("optimal value from the start"));
    for (ink, name, design) in marks(sweep) {
        if let Some(delta) = design.delta {
            chart.upright(&name, ink, scale.place(delta));
        }
    }
    let point = |end: Delta, value| (scale.place(end), value);
    let pieces = sweep.sweep.pieces.iter();
    let ends = pieces.flat_map(|p| {
        [
            point(p.range.from, p.value_from),
            point(p.range.to, p.value_to),
        ]
    });
    chart.line("", Ink::MAIN, ends);
    let knots = count(sweep.sweep.knots.len(), "rate");
    Some(chart.draw().captioned(
        format!("Value along the exchange rate, at γ = {}", gamma(sweep.gamma)),
        format!("The two rewards' weights add up to 1. The black line is straight except where the policy changes, at {knots}."),
    ))
}
