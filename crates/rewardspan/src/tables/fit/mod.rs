//! The tables of a fit.

mod benefit_risk;
mod values;

use std::io;

use pwl_fqi::engine::Link;
use pwl_fqi::{Analysis, Delta, EffectMeasure, Role, StageModel};
use rewardspan_io::Cell;

use self::benefit_risk::benefit_risk_table;
use self::values::value_tables;
use super::table::{EMPTY, ResultTable, Sink};

/// `coefficients`, `shares`, `benefit_risk`, `outcome_coefficients` if there are more than two outcomes,
/// `effects` if a δ was given, and `values` and `differences` if the regimes were evaluated.
pub fn fit_tables(analysis: &Analysis) -> Vec<ResultTable<'_>> {
    let header = &["stage", "state", "delta", "action", "term", "value"];
    let coefficients =
        ResultTable::streamed("coefficients", header, |sink| coefficients(sink, analysis));
    let shares = ResultTable::streamed(
        "shares",
        &[
            "stage",
            "delta",
            "action",
            "share",
            "undecided",
            "best_in_replicates",
        ],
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
    let header = &["state", "outcome", "link", "action", "term", "value"];
    let by_outcome = (analysis.outcomes.len() > 2).then(|| {
        ResultTable::streamed("outcome_coefficients", header, |sink| {
            outcome_coefficients(sink, analysis)
        })
    });
    [coefficients, shares, benefit_risk_table(analysis)]
        .into_iter()
        .chain(by_outcome)
        .chain(effects)
        .chain(value_tables(analysis))
        .collect()
}

/// How many δ have rows of their own. Where one outcome counts, the first stands for all.
fn distinct_deltas(analysis: &Analysis) -> usize {
    match analysis.outcomes[0].role {
        Role::Only => 1,
        _ => usize::MAX,
    }
}

/// A row for each of a stage's coefficients, which begins with the `keys`.
fn by_term(
    sink: Sink,
    stage: &StageModel,
    keys: [Cell; 3],
    values: Vec<Option<f64>>,
) -> io::Result<()> {
    let terms = &stage.encoding().regressors;
    let names =
        (stage.arms().iter()).flat_map(|arm| terms.iter().map(move |term| (arm, &term.name)));
    for ((arm, term), value) in names.zip(values) {
        let [first, second, third] = keys;
        sink(&[first, second, third, arm.into(), term.into(), value.into()])?;
    }
    Ok(())
}

/// At every knot, so that straight lines between the rows are exact.
fn coefficients(sink: Sink, analysis: &Analysis) -> io::Result<()> {
    for (number, stage) in (1_usize..).zip(analysis.model.stages()) {
        for stratum in 0..stage.strata() {
            let state = stage.encoding().states().map(|states| &states[stratum]);
            for delta in stage
                .knots(stratum)
                .into_iter()
                .take(distinct_deltas(analysis))
            {
                let keys = [number.into(), state.into(), delta.get().into()];
                by_term(sink, stage, keys, stage.coefficients(stratum, delta))?;
            }
        }
    }
    Ok(())
}

/// Each outcome's own regression at the last stage, which the two ends of δ show only for two.
fn outcome_coefficients(sink: Sink, analysis: &Analysis) -> io::Result<()> {
    let Some(stage) = analysis.model.stages().last() else {
        return Ok(());
    };
    for stratum in 0..stage.strata() {
        let state = stage.encoding().states().map(|states| &states[stratum]);
        for (k, (outcome, link)) in analysis.outcomes.iter().zip(stage.links()).enumerate() {
            let (name, link) = match link {
                Link::Identity => (&outcome.name, "identity"),
                Link::Competing(..) => (&outcome.measure, "multinomial"),
                Link::Logit(_) | Link::Fraction(_) => (&outcome.measure, "logit"),
            };
            let keys = [state.into(), name.into(), link.into()];
            by_term(sink, stage, keys, stage.outcome_coefficients(stratum, k))?;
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
        for (k, delta) in analysis
            .grid
            .iter()
            .enumerate()
            .take(distinct_deltas(analysis))
        {
            let arms = stage.arms.iter().map(|arm| {
                let in_replicates = arm.best_in_replicates.as_ref().map(|shares| shares[k]);
                (Cell::from(&arm.action), arm.best[k], in_replicates)
            });
            let undecided = stage.undecided.as_ref().map(|shares| shares[k]);
            for (arm, share, in_replicates) in arms.chain([(EMPTY, stage.tied[k], None)]) {
                sink(&[
                    stage.stage.number().into(),
                    delta.get().into(),
                    arm,
                    share.into(),
                    undecided.into(),
                    in_replicates.into(),
                ])?;
            }
        }
    }
    Ok(())
}
