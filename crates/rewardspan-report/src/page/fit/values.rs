//! Plots of what each treatment regime would achieve.

use pwl_fqi::{Analysis, Estimate, Values};

use crate::page::coefficients::delta_axis;
use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::fit::{regime_name, shown, shown_policies};
use crate::wording::Shown;

/// More fixed regimes than this share one entry in the key.
const MOST_NAMED: usize = 8;

pub(super) fn value_figures(analysis: &Analysis, values: &Values) -> Vec<Figure> {
    let shown = shown(analysis);
    let each = (0..shown.len()).map(|k| along_delta(analysis, values, shown[k], k));
    std::iter::once(trade_off(values, &shown))
        .chain(each)
        .collect()
}

fn axis(shown: Shown) -> Axis {
    let better = if shown.lower_is_better {
        "lower"
    } else {
        "higher"
    };
    let title = format!("{}: {better} is better", shown.title());
    if shown.is_chance {
        Axis::percent(title)
    } else {
        Axis::new(title)
    }
}

fn trade_off(values: &Values, shown: &[Shown]) -> Figure {
    let mut chart = Chart::new(axis(shown[0]), axis(shown[1]));
    let own = |outcomes: &[Estimate]| [0, 1].map(|k| shown[k].own(&outcomes[k]));
    let place = |[x, y]: &[Estimate; 2]| x.estimate.zip(y.estimate);
    let mut marks = vec![(
        "usual care".to_owned(),
        Ink::REFERENCE,
        own(&values.observed),
        true,
    )];
    let are_named = values.sequences.len() <= MOST_NAMED;
    for (i, sequence) in values.sequences.iter().enumerate() {
        let (name, ink) = match are_named {
            true => (regime_name(sequence), Ink::nth(i)),
            false => ("fixed regimes".to_owned(), Ink::nth(0)),
        };
        marks.push((name, ink, own(&sequence.outcomes), are_named));
    }
    for (i, rule) in (if are_named { values.sequences.len() } else { 1 }..).zip(&values.rules) {
        marks.push((
            format!("the rule {}", rule.name),
            Ink::nth(i),
            own(&rule.outcomes),
            true,
        ));
    }
    marks.retain(|(_, _, outcomes, _)| place(outcomes).is_some());
    for (_, ink, [x, y], _) in marks.iter().filter(|(.., has_bars)| *has_bars) {
        chart.error_bars(*ink, x, y);
    }
    for (name, ink, outcomes, _) in &marks {
        chart.markers(name, *ink, place(outcomes));
    }
    let distinct = shown_policies(values).into_iter();
    let distinct = distinct.filter_map(|(policy, _)| place(&own(&policy.outcomes)));
    chart.dots("fitted policies", Ink::MAIN, distinct);
    chart.draw().captioned(
        "What each regime would achieve",
        format!("The estimates are cross-fitted, and the bars are {} intervals. Values of δ that give the same advice have one dot.", values.level),
    )
}

fn along_delta(analysis: &Analysis, values: &Values, shown: Shown, k: usize) -> Figure {
    let mut chart = Chart::new(delta_axis(&analysis.model), axis(shown));
    let policies = values.policies.iter();
    let points =
        Vec::from_iter(policies.map(|policy| (policy.delta.get(), shown.own(&policy.outcomes[k]))));
    let band = points
        .iter()
        .filter_map(|(delta, found)| Some((*delta, found.interval()?)));
    chart.band(Ink::nth(0), &Vec::from_iter(band));
    let line = points
        .iter()
        .map(|(delta, found)| (*delta, found.estimate.unwrap_or(f64::NAN)));
    chart.line("that δ's policy", Ink::nth(0), line);
    if let Some(usual) = shown.own(&values.observed[k]).estimate {
        chart.level("usual care", Ink::REFERENCE, usual);
    }
    chart.draw().captioned(
        format!("Expected {} along δ", shown.name),
        format!("The line is the value of learning a policy at each δ, and the band is its {} interval.", values.level),
    )
}
