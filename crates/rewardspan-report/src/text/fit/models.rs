//! Each stage's regression: its arms, its features and its coefficients.

use pwl_fqi::engine::Link;
use pwl_fqi::{Analysis, Coefficient, FeatureSummary, StageModel, StageSummary};

use super::MOST_LISTED;
use crate::text::{Summary, Table};
use crate::wording::{
    ArmNames, Tradeoff, at_rate, count, list, list_some, mixture, significant, thousands,
};

/// Each stage's arms, features and knots, and what could not be estimated.
pub(crate) fn models(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    summary.heading("Models");
    for stage in &analysis.stages {
        let arms = list(
            stage.arms.iter().map(|arm| {
                format!(
                    "{} ({})",
                    super::names::arm(analysis, stage.stage.index(), &arm.action),
                    thousands(arm.patients)
                )
            }),
            "and",
        );
        let features = if stage.features.is_empty() {
            "none".to_owned()
        } else {
            list(stage.features.iter().map(feature), "and")
        };
        let knots = Tradeoff::of(&analysis.outcomes).map(|_| count(stage.knots, "knot") + ". ");
        summary.bullet(format!(
            "Stage {}: {}Arms: {arms}. Features: {features}.",
            stage.stage,
            knots.unwrap_or_default()
        ));
    }
    let logistic = list(
        analysis.stages.iter().flat_map(|stage| &stage.logistic),
        "and",
    );
    if !logistic.is_empty() {
        let mut links = analysis.model.stages().iter().flat_map(StageModel::links);
        let whose = if links.any(|link| matches!(link, Link::Fraction(_))) {
            "a"
        } else {
            "Firth's"
        };
        summary.bullet(format!(
            "The last stage fits {logistic} by {whose} logistic regression, so that no prediction is impossible."
        ));
    }
    let competing = list(
        analysis.stages.iter().flat_map(|stage| &stage.competing),
        "and",
    );
    if !competing.is_empty() {
        summary.bullet(format!(
            "It fits {competing} together, so that their chances add up to at most 1."
        ));
    }
    for stage in &analysis.stages {
        summary.append(degeneracies(stage));
    }
    summary
}

fn feature(feature: &FeatureSummary) -> String {
    match feature.range {
        Some(_) => format!("{} ({})", feature.name, feature.kind),
        None => format!(
            "{} ({}: {})",
            feature.name,
            feature.kind,
            list_some(&feature.levels, MOST_LISTED)
        ),
    }
}

fn degeneracies(stage: &StageSummary) -> Summary {
    let (mut summary, number) = (Summary::default(), stage.stage);
    let (mut unseen, mut redundant) = (Vec::new(), Vec::new());
    for column in &stage.dropped {
        let arm = stage
            .arms
            .iter()
            .find(|arm| Some(&arm.action) == column.action.as_ref());
        match (arm, &column.state) {
            (Some(arm), Some(state)) => unseen.push(format!("{} in state {state}", arm.action)),
            (Some(arm), None) if arm.patients == 0 => unseen.push(arm.action.clone()),
            (Some(arm), None) => redundant.push(format!("{} in arm {}", column.term, arm.action)),
            (None, _) => redundant.push(column.term.clone()),
        }
    }
    unseen.dedup();
    if !unseen.is_empty() {
        summary.paragraph(format!(
            "At stage {number}, no analysed patient received {}.",
            list_some(unseen, MOST_LISTED)
        ));
    }
    if !redundant.is_empty() {
        let columns = list_some(redundant, 2 * MOST_LISTED);
        summary.paragraph(format!("Dropped at stage {number}, as constant, collinear or past the number of patients: {columns}. No reported Q depends on that choice."));
    }
    if stage.impossible > 0 {
        summary.caution(format!(
            "At stage {number}, least squares predicts what cannot happen for {} of {}, such as a chance above 1 or a time past the horizon.",
            thousands(stage.impossible),
            count(stage.patients, "patient")
        ));
    }
    if stage.not_estimable > 0 {
        let arms = stage.arms.iter().filter(|arm| arm.not_estimable > 0);
        let arms = list(
            arms.map(|arm| format!("{} for {}", arm.action, thousands(arm.not_estimable))),
            "and",
        );
        let patients = count(stage.not_estimable, "patient");
        summary.caution(format!("At stage {number}, some arm's Q is not estimable for {patients}, and is left out of their maximum: {arms}."));
    }
    summary
}

pub(crate) fn coefficients(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let Some(delta) = analysis.delta else {
        return summary;
    };
    let outcomes = &analysis.outcomes;
    summary
        .heading(format!("Coefficients{}", at_rate(outcomes, delta)))
        .paragraph(format!(
            "Q is the expected total of {}.",
            mixture(outcomes, delta)
        ));
    for (stage, model) in analysis.stages.iter().zip(analysis.model.stages()) {
        let apart = stage
            .coefficients
            .chunks(model.strata() * model.arms().len() * model.encoding().regressors.len());
        let names = ArmNames::in_model(&analysis.model, stage.stage.index());
        for (coefficients, link) in apart.zip(model.links().into_iter().chain([Link::Identity])) {
            let title = match (&coefficients[0].outcome, link) {
                (None, _) => format!("stage {}", stage.stage),
                (Some(outcome), Link::Identity) => {
                    format!("stage {}, {outcome} alone", stage.stage)
                }
                (Some(outcome), Link::Fraction(_)) => {
                    format!("stage {}, logit of {outcome} over the horizon", stage.stage)
                }
                (Some(outcome), Link::Competing(..)) => {
                    format!("stage {}, log odds of {outcome} against none", stage.stage)
                }
                (Some(outcome), Link::Logit(_)) => {
                    format!("stage {}, log odds of {outcome}", stage.stage)
                }
            };
            summary.table(coefficient_table(title, model, names, coefficients));
        }
    }
    summary
}

fn coefficient_table(
    title: String,
    model: &StageModel,
    names: ArmNames,
    coefficients: &[Coefficient],
) -> Table {
    let arms = model.arms().iter().map(|arm| names.of(arm));
    let mut table = Table::new(std::iter::once(title).chain(arms));
    let terms = &model.encoding().regressors;
    for stratum in coefficients.chunks(model.arms().len() * terms.len()) {
        for (j, term) in terms.iter().enumerate() {
            let name = if term.shared {
                format!("{} (shared)", term.name)
            } else {
                term.name.clone()
            };
            let values = stratum[j..].iter().step_by(terms.len());
            let cells = values.map(|cell| {
                cell.value
                    .map_or("dropped".to_owned(), |value| significant(value, 4))
            });
            table.row(std::iter::once(stratum[j].state.clone().unwrap_or(name)).chain(cells));
        }
    }
    table
}
