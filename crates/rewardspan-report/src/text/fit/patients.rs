//! Who was analysed, who ended early, and how those who were lost are made up for.

use pwl_fqi::{Analysis, ArmFlow, LeftOut, LossPoint, Missing, StageSummary};
use rewardspan_message::{Remedy, message};

use super::MOST_LISTED;
use crate::text::{Summary, Table};
use crate::wording::{fixed, list, list_some, percent, thousands};

/// Who was used at each stage, and who was left out and why.
pub(crate) fn flow(analysis: &Analysis) -> Summary {
    let stages = &analysis.stages;
    let titles = stages.iter().map(|stage| format!("stage {}", stage.stage));
    let mut table = Table::new(std::iter::once("patients".to_owned()).chain(titles));
    let mut row = |label: &str, counts: Vec<usize>| {
        if counts.iter().any(|&count| count > 0) {
            table.row(std::iter::once(label.to_owned()).chain(counts.into_iter().map(thousands)));
        }
    };
    let left_out =
        |why: fn(&LeftOut) -> usize| stages.iter().map(|stage| why(&stage.left_out)).collect();
    row("used", stages.iter().map(|stage| stage.patients).collect());
    row("do not face the decision", left_out(|out| out.not_facing));
    row("finished before it", left_out(|out| out.finished));
    row(
        "dropped out just before it",
        left_out(|out| out.dropped_out),
    );
    row("have an empty cell there", left_out(|out| out.incomplete));
    row("lost at another stage", left_out(|out| out.lost_elsewhere));
    row("censored before the horizon", left_out(|out| out.censored));
    let mut summary = Summary::default();
    summary.heading("Who was analysed");
    if stages
        .iter()
        .any(|stage| stage.patients < analysis.enrolled)
    {
        summary.table(table);
    }
    summary.table(flow_by_arm(analysis));
    if !analysis.empty_cells.is_empty() {
        let cells = analysis.empty_cells.iter().map(|cells| {
            format!(
                "{} in {} at stage {}",
                thousands(cells.patients),
                cells.column,
                cells.stage
            )
        });
        summary.paragraph(format!("Empty cells: {}.", list_some(cells, MOST_LISTED)));
    }
    let is_lost = |stage: &StageSummary| stage.left_out.dropped_out + stage.left_out.incomplete > 0;
    if analysis.missing == Some(Missing::Drop) && stages.iter().any(is_lost) {
        summary.caution(message!("Lost patients were left out of every stage. That biases the estimates if being lost depends on how a patient fared; {} corrects for what was observed.", Remedy::word("missing", "weight")));
    }
    summary
}

/// What became of those who received each arm. A reason that holds for nobody has no column.
fn flow_by_arm(analysis: &Analysis) -> Table {
    type Count = fn(&ArmFlow) -> usize;
    let columns: [(&str, Count); 5] = [
        ("received", |arm| {
            arm.analysed + arm.dropped_out + arm.incomplete + arm.censored
        }),
        ("used", |arm| arm.analysed),
        ("dropped out", |arm| arm.dropped_out),
        ("empty cell", |arm| arm.incomplete),
        ("censored", |arm| arm.censored),
    ];
    let flow = &analysis.data.flow;
    let columns = Vec::from_iter(
        columns
            .into_iter()
            .filter(|(_, count)| flow.iter().any(|arm| count(arm) > 0)),
    );
    let mut table =
        Table::new(std::iter::once("arm").chain(columns.iter().map(|(title, _)| *title)));
    for arm in flow {
        let name = super::names::arm(analysis, arm.stage.index(), &arm.action);
        let name = match analysis.stages.len() {
            1 => name,
            _ => format!("stage {}: {name}", arm.stage),
        };
        table.row(
            std::iter::once(name).chain(columns.iter().map(|(_, count)| thousands(count(arm)))),
        );
    }
    table
}

pub(crate) fn early_ends(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let ending = |stage: &&StageSummary| stage.arms.iter().any(|arm| arm.finished_early > 0);
    let stages: Vec<&StageSummary> = analysis.stages.iter().filter(ending).collect();
    if !stages.is_empty() && analysis.data.pays_by_stage {
        summary.caution("Patients who finish early get a further reward of 0, so the advice depends on where each reward has its zero.");
    }
    for stage in stages {
        let treated = stage.arms.iter().filter(|arm| arm.patients > 0);
        let shares = treated.map(|arm| {
            format!(
                "{} of arm {}",
                percent(arm.finished_early as f64 / arm.patients as f64, 1),
                arm.action
            )
        });
        summary.bullet(format!(
            "After stage {}, {} end early.",
            stage.stage,
            list(shares, "and")
        ));
    }
    summary
}

pub(crate) fn weights(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let Some(weights) = analysis
        .weights
        .as_ref()
        .filter(|weights| weights.max > 1.0)
    else {
        return summary;
    };
    let [min, max] = [weights.min, weights.max].map(|weight| fixed(weight, 2));
    let effective = thousands(weights.effective_patients.round() as usize);
    summary.paragraph(format!("Weights for being observed range from {min} to {max}, and leave the precision of {effective} patients."));
    for model in &weights.models {
        let when = match model.point {
            LossPoint::Condition => "before it is known who faces",
            LossPoint::Treatment => "before treatment at",
            LossPoint::Rewards => "after treatment at",
            LossPoint::Otherwise => "while skipping",
            _ => "after",
        };
        let given = if model.given.is_empty() {
            "no column".to_owned()
        } else {
            list(&model.given, "and")
        };
        let (lost, at_risk) = (thousands(model.lost), thousands(model.at_risk));
        let what = model.outcome.as_ref().map_or("Lost".to_owned(), |outcome| {
            format!("Lacking only {outcome}")
        });
        summary.bullet(format!(
            "{what} {when} stage {}: {lost} of {at_risk}, modelled on {given}.",
            model.stage
        ));
    }
    summary
}
