//! The values of a trial's treatment regimes, and their differences.

use std::io;

use pwl_fqi::{Analysis, Delta, Estimate, Values};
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
        "low",
        "high",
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

fn values(sink: Sink, analysis: &Analysis, values: &Values) -> io::Result<()> {
    let mut rows = |policy: [Cell; 3], outcomes: &[Estimate], gains: Option<&[Estimate]>| {
        let cells = |mean: &Estimate| [mean.estimate, mean.standard_error].map(Cell::from);
        analysis
            .outcomes
            .iter()
            .enumerate()
            .try_for_each(|(k, outcome)| {
                let name = [Cell::from(&outcome.name)];
                let gain = gains.map_or([EMPTY; 2], |gains| cells(&gains[k]));
                sink(
                    &[
                        &policy[..],
                        &name,
                        &cells(&outcomes[k]),
                        &gain,
                        &[outcomes[k].low, outcomes[k].high].map(Cell::from),
                    ]
                    .concat(),
                )
            })
    };
    let gains = |name: &str| {
        values
            .difference(name, Values::OBSERVED)
            .map(|gain| gain.outcomes)
    };
    rows(
        [Values::OBSERVED.into(), EMPTY, EMPTY],
        &values.observed,
        None,
    )?;
    for policy in &values.policies {
        rows(
            ["fitted".into(), policy.delta.get().into(), EMPTY],
            &policy.outcomes,
            Some(&policy.gains),
        )?;
    }
    if let Some(found) = &values.constrained {
        let totals = analysis.outcomes.iter().zip(&found.outcomes);
        let rewards = totals.map(|(outcome, own)| own.total.times(outcome.direction.sign()));
        rows(
            [
                Values::CONSTRAINED.into(),
                found.delta.map(Delta::get).into(),
                EMPTY,
            ],
            &Vec::from_iter(rewards),
            gains(Values::CONSTRAINED).as_deref(),
        )?;
    }
    for regime in &values.sequences {
        rows(
            ["fixed".into(), EMPTY, (&regime.name).into()],
            &regime.outcomes,
            gains(&regime.name).as_deref(),
        )?;
    }
    for rule in &values.rules {
        rows(
            ["rule".into(), EMPTY, (&rule.name).into()],
            &rule.outcomes,
            gains(&rule.name).as_deref(),
        )?;
    }
    Ok(())
}

fn differences(sink: Sink, analysis: &Analysis, values: &Values) -> io::Result<()> {
    for pair in &values.differences {
        for (outcome, own) in analysis.outcomes.iter().zip(&pair.outcomes) {
            let names = [&pair.first, &pair.second, &outcome.name].map(Cell::from);
            let figures = [own.estimate, own.standard_error, own.low, own.high].map(Cell::from);
            sink(&[&names[..], &figures].concat())?;
        }
    }
    Ok(())
}
