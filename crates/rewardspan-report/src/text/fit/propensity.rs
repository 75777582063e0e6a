//! The overlap and the balance of arms that were not randomised.

use pwl_fqi::{Analysis, PropensitySummary, StageSummary, TermBalance, limits};
use rewardspan_message::{Remedy, message};

use super::MOST_LISTED;
use crate::text::{IMBALANCE, Summary, Table};
use crate::wording::{count, fixed, list_some, significant, thousands};

/// The table of balance lists this many terms, from the least balanced.
const MOST_TERMS: usize = 20;

pub(crate) fn propensity(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let stages = analysis.stages.iter().zip(&analysis.data.assignment);
    let modelled =
        Vec::from_iter(stages.filter_map(|(stage, own)| Some((stage, own.propensity.as_ref()?))));
    if modelled.is_empty() {
        return summary;
    }
    summary.paragraph(
        "The fit allows for how the arms were chosen by dynamic weighted least squares.",
    );
    for (stage, model) in modelled {
        summary
            .append(overlap(analysis, stage, model))
            .append(balance(stage, &model.balance));
    }
    summary
        .paragraph("A difference is the largest between two arms' means, in standard deviations.");
    summary
}

fn overlap(analysis: &Analysis, stage: &StageSummary, model: &PropensitySummary) -> Summary {
    let given = if model.given.is_empty() {
        "nothing".to_owned()
    } else {
        list_some(&model.given, 3 * MOST_LISTED)
    };
    let mut text = format!(
        "Stage {}: the chance of each arm depends on {given}. The smallest chance of an open arm is {}",
        stage.stage,
        significant(model.smallest_chance, 2)
    );
    if model.rare > 0 {
        text += &format!(
            ", and it is under {} for {}",
            limits::RARE_CHANCE,
            count(model.rare, "patient")
        );
    }
    let range = |quantiles: &[f64]| match quantiles {
        [least, .., most] => format!("{} to {}", fixed(*least, 3), fixed(*most, 3)),
        _ => String::new(),
    };
    let mut table = Table::new([
        "arm",
        "patients",
        "effective",
        "their chance of it",
        "the others' chance",
    ]);
    for (arm, own) in stage.arms.iter().zip(&model.overlap) {
        table.row([
            super::names::arm(analysis, stage.stage.index(), &arm.action),
            thousands(arm.patients),
            thousands(own.effective_patients.round() as usize),
            range(&own.received),
            range(&own.others),
        ]);
    }
    let mut summary = Summary::default();
    summary.paragraph(text + ".").table(table);
    summary
}

fn balance(stage: &StageSummary, terms: &[TermBalance]) -> Summary {
    let (mut summary, mut terms) = (Summary::default(), Vec::from_iter(terms));
    terms.sort_by(|a, b| b.before.max(b.after).total_cmp(&a.before.max(a.after)));
    let mut table = Table::new(["term", "difference as assigned", "with the weights"]);
    for term in terms.iter().take(MOST_TERMS) {
        table.row([
            term.term.clone(),
            fixed(term.before, 3),
            fixed(term.after, 3),
        ]);
    }
    if !terms.is_empty() {
        summary.table(table);
    }
    if terms.len() > MOST_TERMS {
        summary.paragraph(message!(
            "Not shown: {}. {} has them all.",
            count(terms.len() - MOST_TERMS, "more term"),
            Remedy::switch("json")
        ));
    }
    let unbalanced = terms.iter().filter(|term| term.after > IMBALANCE);
    let unbalanced = list_some(unbalanced.map(|term| &term.term), MOST_LISTED);
    if !unbalanced.is_empty() {
        summary.caution(message!(
            "At stage {}, the weighted arms still differ by over {IMBALANCE} standard deviations in {unbalanced}. Give {} any such term that it lacks, or else its square or its products.",
            stage.stage.to_string(),
            Remedy::option("propensity")
        ));
    }
    summary
}
