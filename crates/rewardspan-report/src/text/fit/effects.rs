//! Each arm against the reference arm, term by term.

use std::collections::BTreeSet;

use pwl_fqi::{Analysis, Effect, EffectMeasure, Heterogeneity, StageSummary};
use rewardspan_message::{Remedy, message};

use super::names::arm;
use crate::text::{Summary, Table};
use crate::wording::{at_rate, count, list, mixture, significant, thousands};

/// Rows past this many are for a program to read.
const MOST_ROWS: usize = 200;

pub(crate) fn effects(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let stages = || {
        analysis
            .stages
            .iter()
            .filter(|stage| !stage.effects.is_empty())
    };
    let Some(delta) = analysis.delta.filter(|_| stages().next().is_some()) else {
        return summary;
    };
    if stages().any(|stage| stage.effects[0].outcome.is_none()) {
        let outcomes = &analysis.outcomes;
        summary
            .heading(format!("Effects{}", at_rate(outcomes, delta)))
            .paragraph(format!(
                "Q is the expected total of {}.",
                mixture(outcomes, delta)
            ));
    } else {
        summary.heading("Effects on each outcome");
    }
    for stage in stages() {
        for effects in stage
            .effects
            .chunk_by(|a, b| (&a.outcome, a.measure) == (&b.outcome, b.measure))
        {
            summary
                .paragraph(introduction(analysis, stage, &effects[0]))
                .table(table(analysis, stage, effects));
            if effects.len() > MOST_ROWS {
                summary.caution(message!(
                    "Not shown: {} more. Get them all with {}.",
                    thousands(effects.len() - MOST_ROWS),
                    Remedy::word("tables", "DIR")
                ));
            }
        }
        if !stage.features.is_empty() {
            summary.append(test(stage.heterogeneity.as_ref()));
        }
    }
    let all = stages().flat_map(|stage| &stage.effects);
    if all.clone().any(|effect| effect.term != "(intercept)") {
        summary.paragraph("An intercept compares the arms where every other term is 0, and a term's effect is for one more unit of it.");
    }
    let estimated = all.filter(|effect| effect.estimate.is_some());
    let reasons = BTreeSet::from_iter(estimated.filter_map(|effect| effect.withheld.as_ref()));
    if !reasons.is_empty() {
        let reasons = list(
            reasons.iter().map(|reason| format!("because {reason}")),
            "or",
        );
        summary.paragraph(format!("An interval is withheld {reasons}."));
    }
    summary
}

fn introduction(analysis: &Analysis, stage: &StageSummary, first: &Effect) -> String {
    let versus = arm(analysis, stage.stage.index(), &first.versus);
    let (errors, drawn) = match analysis.data.clusters {
        Some(_) => (
            "CR3 standard errors and Student's t on the clusters",
            " of clusters",
        ),
        None => ("HC3 standard errors", ""),
    };
    let what = match (&first.outcome, first.measure) {
        (Some(column), EffectMeasure::OddsRatio) => format!(
            "the odds ratio of {column} in each arm against arm {versus}, by Firth's logistic regression. A standard error is that of the log odds ratio"
        ),
        (Some(column), _) => {
            format!("{column} in each arm minus arm {versus}, with {errors}")
        }
        _ if stage.stage.number() == analysis.stages.len() => {
            format!("Q in each arm minus arm {versus}, with {errors}")
        }
        _ if analysis.bootstrap.is_some() => {
            format!("Q in each arm minus arm {versus}, by the m-out-of-n bootstrap{drawn}")
        }
        _ => format!("Q in each arm minus arm {versus}"),
    };
    format!("Stage {}: {what}.", stage.stage)
}

fn table(analysis: &Analysis, stage: &StageSummary, effects: &[Effect]) -> Table {
    let row = if effects[0].state.is_some() {
        "state"
    } else {
        "term"
    };
    let estimate = if effects[0].measure == EffectMeasure::OddsRatio {
        "odds ratio"
    } else {
        "estimate"
    };
    let interval = format!("{} interval", analysis.level);
    let mut table = Table::new(["arm", row, estimate, "standard error", &interval]);
    for effect in effects.iter().take(MOST_ROWS) {
        let number = |value: f64| significant(value, 4);
        let interval = match (effect.estimate, effect.interval()) {
            (None, _) => String::new(),
            (_, None) => "withheld".to_owned(),
            (_, Some([low, high])) => format!("{} to {}", number(low), number(high)),
        };
        table.row([
            arm(analysis, stage.stage.index(), &effect.action),
            effect.state.as_ref().unwrap_or(&effect.term).clone(),
            effect.estimate.map_or("not estimable".to_owned(), number),
            effect
                .standard_error
                .map(|error| significant(error, 3))
                .unwrap_or_default(),
            interval,
        ]);
    }
    table
}

fn test(heterogeneity: Option<&Heterogeneity>) -> Summary {
    let mut summary = Summary::default();
    if let Some(Heterogeneity {
        statistic,
        df,
        p,
        outcome,
        ..
    }) = heterogeneity
    {
        let which = outcome
            .as_ref()
            .map(|column| format!(" for {column}, allowing for a test of each outcome"));
        summary.paragraph(format!(
            "Do the arms' differences vary with the features? Wald's test gives {} on {} of freedom, p = {}{}.",
            significant(*statistic, 4),
            count(*df, "degree"),
            significant(*p, 2),
            which.unwrap_or_default(),
        ));
    }
    summary
}
