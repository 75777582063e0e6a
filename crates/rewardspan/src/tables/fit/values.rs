//! The values of a trial's treatment regimes, and their differences.

use std::io;

use pwl_fqi::{Analysis, ValueEstimate, Values};
use rewardspan_io::Cell;

use crate::tables::table::{EMPTY, ResultTable, Sink};

/// `values` and `differences`, if the regimes were evaluated.
pub(super) fn value_tables(analysis: &Analysis) -> Vec<ResultTable<'_>> {
    let Some(all) = &analysis.values else {
        return Vec::new();
    };
    let header = &[
        "policy",
        "delta",
        "actions",
        "outcome",
        "value",
        "standard_error",
        "gain",
        "gain_standard_error",
    ];
    let values = ResultTable::streamed("values", header, |sink| values(sink, analysis, all));
    let header = &[
        "first",
        "second",
        "outcome",
        "estimate",
        "standard_error",
        "low",
        "high",
    ];
    vec![
        values,
        ResultTable::streamed("differences", header, |sink| {
            differences(sink, analysis, all)
        }),
    ]
}

/// A withheld number has an empty cell.
fn cell(number: f64) -> Cell<'static> {
    (!number.is_nan()).then_some(number).into()
}

fn values(sink: Sink, analysis: &Analysis, values: &Values) -> io::Result<()> {
    let mut rows =
        |policy: [Cell; 3], outcomes: [ValueEstimate; 2], gains: Option<[ValueEstimate; 2]>| {
            let cells = |mean: ValueEstimate| [mean.value, mean.standard_error].map(cell);
            (0..2).try_for_each(|k| {
                let name = [Cell::from(&analysis.outcomes[k].name)];
                let gain = gains.map_or([EMPTY; 2], |gains| cells(gains[k]));
                sink(&[&policy[..], &name, &cells(outcomes[k]), &gain].concat())
            })
        };
    let gains = |name: &str| {
        values
            .difference(name, Values::OBSERVED)
            .map(|gain| gain.outcomes)
    };
    rows(
        [Values::OBSERVED.into(), EMPTY, EMPTY],
        values.observed,
        None,
    )?;
    for policy in &values.policies {
        rows(
            ["fitted".into(), policy.delta.get().into(), EMPTY],
            policy.outcomes,
            Some(policy.gains),
        )?;
    }
    for regime in &values.sequences {
        rows(
            ["fixed".into(), EMPTY, (&regime.name).into()],
            regime.outcomes,
            gains(&regime.name),
        )?;
    }
    for rule in &values.rules {
        rows(
            ["rule".into(), EMPTY, (&rule.name).into()],
            rule.outcomes,
            gains(&rule.name),
        )?;
    }
    Ok(())
}

fn differences(sink: Sink, analysis: &Analysis, values: &Values) -> io::Result<()> {
    for pair in &values.differences {
        for (k, outcome) in analysis.outcomes.iter().enumerate() {
            let (
                ValueEstimate {
                    value,
                    standard_error,
                },
                [low, high],
            ) = (pair.outcomes[k], pair.intervals[k]);
            let names = [&pair.first, &pair.second, &outcome.name].map(Cell::from);
            sink(&[&names[..], &[value, standard_error, low, high].map(cell)].concat())?;
        }
    }
    Ok(())
}
