//! The tables of a fit.

mod benefit_risk;
mod values;

use std::io;

use pwl_fqi::{Analysis, Delta, EffectMeasure};
use rewardspan_io::Cell;

use self::benefit_risk::benefit_risk_table;
use self::values::value_tables;
use super::table::{EMPTY, ResultTable, Sink};

/// `coefficients`, `shares`, `benefit_risk`, `effects` if a δ was given, and `values` and `differences` if the
/// regimes were evaluated.
pub fn fit_tables(analysis: &Analysis) -> Vec<ResultTable<'_>> {
    let header = &["stage", "state", "delta", "action", "term", "value"];
    let coefficients =
        ResultTable::streamed("coefficients", header, |sink| coefficients(sink, analysis));
    let shares = ResultTable::streamed(
        "shares",
        &["stage", "delta", "action", "share", "undecided"],
        |sink| shares(sink, analysis),
    );
    let header = &[
        "stage",
        "state",
        "delta",
        "outcome",
        "action",
        "versus",
        "term",
        "measure",
        "estimate",
        "standard_error",
        "low",
        "high",
    ];
    let effects = analysis.delta.map(|delta| {
        ResultTable::streamed("effects", header, move |sink| {
            effects(sink, analysis, delta)
        })
    });
    [coefficients, shares, benefit_risk_table(analysis)]
        .into_iter()
        .chain(effects)
        .chain(value_tables(analysis))
        .collect()
}

/// At every knot, so that straight lines between the rows are exact.
fn coefficients(sink: Sink, analysis: &Analysis) -> io::Result<()> {
    for (number, stage) in (1_usize..).zip(analysis.model.stages()) {
        let terms = &stage.encoding().regressors;
        for stratum in 0..stage.strata() {
            let state = stage.encoding().states().map(|states| &states[stratum]);
            for delta in stage.knots(stratum) {
                let names = stage
                    .arms()
                    .iter()
                    .flat_map(|arm| terms.iter().map(move |term| (arm, &term.name)));
                for ((arm, term), value) in names.zip(stage.coefficients(stratum, delta)) {
                    sink(&[
                        number.into(),
                        state.into(),
                        delta.get().into(),
                        arm.into(),
                        term.into(),
                        value.into(),
                    ])?;
                }
            }
        }
    }
    Ok(())
}

/// An effect on one outcome alone belongs to no δ.
fn effects(sink: Sink, analysis: &Analysis, delta: Delta) -> io::Result<()> {
    for stage in &analysis.stages {
        for effect in &stage.effects {
            let measure = match effect.measure {
                EffectMeasure::OddsRatio => "odds_ratio",
                _ => "difference",
            };
            sink(&[
                stage.stage.number().into(),
                effect.state.as_ref().into(),
                effect.outcome.is_none().then_some(delta.get()).into(),
                effect.outcome.as_ref().into(),
                (&effect.action).into(),
                (&effect.versus).into(),
                (&effect.term).into(),
                measure.into(),
                effect.estimate.into(),
                effect.standard_error.into(),
                effect.low.into(),
                effect.high.into(),
            ])?;
        }
    }
    Ok(())
}

/// The row with no action is the share of ties.
fn shares(sink: Sink, analysis: &Analysis) -> io::Result<()> {
    for stage in &analysis.stages {
        for (k, delta) in analysis.grid.iter().enumerate() {
            let arms = stage
                .arms
                .iter()
                .map(|arm| (Cell::from(&arm.action), arm.best[k]));
            let undecided = stage.undecided.as_ref().map(|shares| shares[k]);
            for (arm, share) in arms.chain([(EMPTY, stage.tied[k])]) {
                sink(&[
                    stage.stage.number().into(),
                    delta.get().into(),
                    arm,
                    share.into(),
                    undecided.into(),
                ])?;
            }
        }
    }
    Ok(())
}
