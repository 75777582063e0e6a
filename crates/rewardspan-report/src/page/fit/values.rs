//! Plots of what each treatment regime would achieve.

use pwl_fqi::{Analysis, Estimate, Values};

use super::regime_ink;
use crate::plot::{Axis, Bars, Chart, Figure, Ink, Palette};
use crate::text::fit::names::{as_received, regime, shown};
use crate::text::fit::{rate_scale, shown_policies};
use crate::wording::{Shown, Tradeoff};

/// More fixed regimes than this share one entry in the key, or are left to the table.
const MOST_NAMED: usize = 9;

pub(super) fn value_figures(analysis: &Analysis, values: &Values) -> Vec<Figure> {
    let outcomes = shown(analysis).into_iter().enumerate();
    let Some(tradeoff) = Tradeoff::of(&analysis.outcomes) else {
        return outcomes
            .map(|(k, shown)| side_by_side(analysis, values, shown, k))
            .collect();
    };
    let each = outcomes.map(|(k, shown)| by_rate(analysis, values, tradeoff, shown, k));
    [in_a_plane(analysis, values, tradeoff)]
        .into_iter()
        .chain(each)
        .collect()
}

pub(super) fn axis(shown: Shown) -> Axis {
    let title = format!("{}: {} is better", shown.title(), shown.better());
    if shown.is_chance {
        Axis::percent(title)
    } else {
        Axis::new(title)
    }
}

/// The arms as received, each fixed regime if they are few, and each rule.
fn named<'a>(analysis: &Analysis, values: &'a Values) -> Vec<(String, Ink, &'a [Estimate])> {
    let received = (
        as_received(analysis).to_owned(),
        Ink::REFERENCE,
        &values.observed[..],
    );
    let sequences = values
        .sequences
        .iter()
        .filter(|_| values.sequences.len() <= MOST_NAMED);
    let sequences = sequences.map(|own| {
        (
            regime(analysis, &own.actions),
            regime_ink(analysis, &own.actions),
            &own.outcomes[..],
        )
    });
    let palette = Palette::of_arms(&analysis.model);
    let rules = (1..).zip(&values.rules).map(|(number, rule)| {
        (
            format!("the rule {}", rule.name),
            palette.spare(number),
            &rule.outcomes[..],
        )
    });
    [received]
        .into_iter()
        .chain(sequences)
        .chain(rules)
        .collect()
}

fn side_by_side(analysis: &Analysis, values: &Values, shown: Shown, k: usize) -> Figure {
    let mut bars = Bars::new(axis(shown), "regime");
    let fitted = values
        .policies
        .first()
        .map(|own| ("fitted policy".to_owned(), Ink::MAIN, &own.outcomes[..]));
    for (name, ink, outcomes) in fitted.into_iter().chain(named(analysis, values)) {
        let own = shown.own(&outcomes[k]);
        if let Some(middle) = own.estimate {
            bars.interval(&name, ink, middle, own.interval().unwrap_or([middle; 2]));
        }
    }
    bars.draw().captioned(
        format!("Expected {} under each regime", shown.name),
        format!("The estimates are cross-fitted, and the lines are {} intervals. Two that overlap may still differ clearly.", values.level),
    )
}

fn in_a_plane(analysis: &Analysis, values: &Values, tradeoff: Tradeoff) -> Figure {
    let shown = shown(analysis);
    let mut chart = Chart::new(axis(shown[0]), axis(shown[1]));
    let own = |outcomes: &[Estimate]| [0, 1].map(|k| shown[k].own(&outcomes[k]));
    let place = |[x, y]: &[Estimate; 2]| x.estimate.zip(y.estimate);
    if values.sequences.len() > MOST_NAMED {
        let places = values
            .sequences
            .iter()
            .filter_map(|regime| place(&own(&regime.outcomes)));
        chart.markers(
            "fixed regimes",
            Palette::of_arms(&analysis.model).spare(0),
            places,
        );
    }
    for (name, ink, outcomes) in named(analysis, values) {
        let own = own(outcomes);
        if let Some(point) = place(&own) {
            chart.error_bars(ink, &own[0], &own[1]);
            chart.markers(&name, ink, [point]);
        }
    }
    for (policy, rates) in shown_policies(analysis, values) {
        let own = own(&policy.outcomes);
        if let Some(point) = place(&own) {
            chart.error_bars(Ink::MAIN, &own[0], &own[1]);
            chart.dots("fitted policies", Ink::MAIN, [point]);
            chart.note(point, rates.unwrap_or_default());
        }
    }
    chart.draw().captioned(
        "What each regime would achieve",
        format!("The estimates are cross-fitted, and the bars are {} intervals. A fitted policy is labelled with its rate, the {}.", values.level, tradeoff.heading()),
    )
}

fn by_rate(
    analysis: &Analysis,
    values: &Values,
    tradeoff: Tradeoff,
    shown: Shown,
    k: usize,
) -> Figure {
    let scale = rate_scale(analysis, &analysis.stages);
    let mut chart = Chart::new(Axis::rates(tradeoff.heading(), scale), axis(shown));
    let policies = values.policies.iter();
    let points =
        Vec::from_iter(policies.map(|own| (scale.place(own.delta), shown.own(&own.outcomes[k]))));
    let band = points
        .iter()
        .filter_map(|(place, found)| Some((*place, found.interval()?)));
    chart.band(Ink::MAIN, &Vec::from_iter(band));
    let line = points
        .iter()
        .map(|(place, found)| (*place, found.estimate.unwrap_or(f64::NAN)));
    chart.line("that rate's policy", Ink::MAIN, line.clone());
    chart.dots("", Ink::MAIN, line);
    if let Some(usual) = shown.own(&values.observed[k]).estimate {
        chart.level(as_received(analysis), Ink::REFERENCE, usual);
    }
    chart.draw().captioned(
        format!("Expected {} by rate", shown.name),
        format!("Each dot is the value of learning a policy at that rate, and the band is its {} interval. {}", values.level, tradeoff.ends()),
    )
}
