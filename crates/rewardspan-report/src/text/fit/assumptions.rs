//! What the fit assumes of how the arms were assigned, and the ranges of the columns that it read.

use pwl_fqi::{Analysis, Assignment};

use super::MOST_LISTED;
use crate::text::Summary;
use crate::wording::{list, list_some, significant};

pub(crate) fn assignment(analysis: &Analysis) -> Summary {
    let (mut summary, stages) = (Summary::default(), &analysis.data.assignment);
    let at = |stage: &Assignment| {
        if stages.len() > 1 {
            format!(" at stage {}", stage.stage)
        } else {
            String::new()
        }
    };
    let given = stages
        .iter()
        .filter_map(|stage| Some(format!("{}{}", stage.chance.as_ref()?, at(stage))));
    let randomised = Vec::from_iter(stages.iter().filter(|stage| stage.propensity.is_none()));
    let mut text = "The fit assumes that the arms were randomised".to_owned();
    if randomised.len() < stages.len() {
        text += &format!(
            " at stage {}",
            list(randomised.iter().map(|stage| stage.stage), "and")
        );
    }
    text += &match list_some(given, MOST_LISTED) {
        given if given.is_empty() => {
            ", with the same chances for all who had the same arms open.".to_owned()
        }
        given => format!(". It weights by the chances in {given}."),
    };
    let tests = stages
        .iter()
        .filter_map(|stage| Some(format!("{}{}", significant(stage.balance?.p, 2), at(stage))));
    let tests = list_some(tests, MOST_LISTED);
    if analysis.data.randomised {
        text += " That was declared, and not checked.";
    } else if !tests.is_empty() {
        text += &format!(" A test of whether the features predict the arm gives p = {tests}.");
    }
    summary.heading("How the arms were assigned");
    if !randomised.is_empty() {
        summary.paragraph(text);
    }
    for stage in stages.iter().filter(|stage| !stage.never_given.is_empty()) {
        let pairs = stage
            .never_given
            .iter()
            .map(|pair| format!("{} after {}", pair.action, pair.after));
        summary.caution(format!(
            "At stage {0} nobody received {1}, yet the fit may advise it. If it was closed to them, say so with `--open {0}=COL`, naming the earlier action or whichever column decided.",
            stage.stage,
            list(pairs.take(MOST_LISTED), "or")
        ));
    }
    summary
}

/// A code for "missing" that was read as a number shows here.
pub(crate) fn ranges(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let ranges = analysis.data.ranges.iter().map(|range| {
        format!(
            "{} {} to {}",
            range.column,
            significant(range.min, 6),
            significant(range.max, 6)
        )
    });
    let ranges = Vec::from_iter(ranges).join("; ");
    if !ranges.is_empty() {
        summary.paragraph(format!("Ranges of the columns: {ranges}."));
    }
    summary
}
