//! Each fixed regime against the reference.

use pwl_fqi::Analysis;
use rewardspan_io::Cell;

use crate::tables::table::ResultTable;

const HEADER: [&str; 10] = [
    "action",
    "versus",
    "outcome",
    "estimate",
    "standard_error",
    "low",
    "high",
    "break_even",
    "break_even_low",
    "break_even_high",
];

/// A row for each regime and outcome. A rate with no upper limit has `inf` there.
pub(super) fn benefit_risk_table(analysis: &Analysis) -> ResultTable<'_> {
    ResultTable::streamed("benefit_risk", &HEADER, |sink| {
        for regime in &analysis.benefit_risk {
            let rates = regime.break_even.map_or([None; 3], |tie| {
                [tie.rate, Some(tie.low), tie.high.or(Some(f64::INFINITY))]
            });
            for effect in &regime.effects {
                let (names, own) = (
                    [&regime.action, &regime.versus, &effect.outcome],
                    &effect.difference,
                );
                let figures = [own.estimate, own.standard_error, own.low, own.high];
                sink(
                    &[
                        &names.map(Cell::from)[..],
                        &figures.map(Cell::from),
                        &rates.map(Cell::from),
                    ]
                    .concat(),
                )?;
            }
        }
        Ok(())
    })
}
