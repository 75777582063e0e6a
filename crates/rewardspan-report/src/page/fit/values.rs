//! Plots of what each treatment regime would achieve.

use pwl_fqi::{Analysis, ValueEstimate, Values};

use crate::page::coefficients::delta_axis;
use crate::plot::{Axis, Chart, Figure, Ink};
use crate::text::fit::{regime_name, shown, shown_policies};
use crate::wording::Shown;

/// More fixed regimes than this share one entry in the key.
const MOST_NAMED: usize = 8;

pub(super) fn value_figures(analysis: &Analysis, values: &Values) -> [Figure; 3] {
    let shown = shown(analysis, values);
    [
        trade_off(values, shown),
        along_delta(analysis, values, shown[0], 0),
        along_delta(analysis, values, shown[1], 1),
    ]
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

fn trade_off(values: &Values, shown: [Shown; 2]) -> Figure {
    let mut chart = Chart::new(axis(shown[0]), axis(shown[1]));
    let place = |[x, y]: [ValueEstimate; 2]| (shown[0].own(x.value), shown[1].own(y.value));
    let mut marks = vec![(
        "usual care".to_owned(),
        Ink::REFERENCE,
        values.observed,
        true,
    )];
    let are_named = values.sequences.len() <= MOST_NAMED;
    for (i, sequence) in values.sequences.iter().enumerate() {
        marks.push(match are_named {
            true => (regime_name(sequence), Ink::nth(i), sequence.outcomes, true),
            false => (
                "fixed regimes".to_owned(),
                Ink::nth(0),
                sequence.outcomes,
                false,
            ),
        });
    }
    for (i, rule) in (if are_named { values.sequences.len() } else { 1 }..).zip(&values.rules) {
        marks.push((
            format!("the rule {}", rule.name),
            Ink::nth(i),
            rule.outcomes,
            true,
        ));
    }
    marks.retain(|(_, _, outcomes, _)| !outcomes.iter().any(ValueEstimate::is_withheld));
    for &(_, ink, outcomes, _) in marks.iter().filter(|(.., has_bars)| *has_bars) {
        chart.error_bars(
            ink,
            place(outcomes),
            outcomes.map(|mean| mean.margin(values.level)).into(),
        );
    }
    for (name, ink, outcomes, _) in &marks {
        chart.markers(name, *ink, [place(*outcomes)]);
    }
    let distinct = shown_policies(values).into_iter().map(|(policy, _)| policy);
    chart.dots(
        "fitted policies",
        Ink::MAIN,
        distinct.map(|policy| place(policy.outcomes)),
    );
    chart.draw().captioned(
        "What each regime would achieve",
        format!("The estimates are cross-fitted, and the bars are {} intervals. Values of δ that give the same advice have one dot.", values.level),
    )
}

fn along_delta(analysis: &Analysis, values: &Values, shown: Shown, k: usize) -> Figure {
    let mut chart = Chart::new(delta_axis(&analysis.model), axis(shown));
    let points = || {
        values
            .policies
            .iter()
            .map(|policy| (policy.delta.get(), policy.outcomes[k]))
    };
    let band = points().filter(|(_, found)| !found.is_withheld());
    let band = band.map(|(delta, found)| {
        (
            delta,
            [-1.0, 1.0].map(|side| shown.own(found.value + side * found.margin(values.level))),
        )
    });
    chart.band(Ink::nth(0), &Vec::from_iter(band));
    chart.line(
        "that δ's policy",
        Ink::nth(0),
        points().map(|(delta, found)| (delta, shown.own(found.value))),
    );
    chart.level(
        "usual care",
        Ink::REFERENCE,
        shown.own(values.observed[k].value),
    );
    chart.draw().captioned(
        format!("Expected {} along δ", shown.name),
        format!("The line is the value of learning a policy at each δ, and the band is its {} interval.", values.level),
    )
}
