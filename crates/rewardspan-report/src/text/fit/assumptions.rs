//! What the fit assumes of how the arms were assigned.

use pwl_fqi::{Analysis, Assignment};
use rewardspan_message::{Remedy, message};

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
        summary.caution(message!(
            "At stage {} nobody received {}, yet the fit may advise it. If it was closed to them, say so with {}, naming the earlier action or whichever column decided.",
            stage.stage.to_string(),
            list(pairs.take(MOST_LISTED), "or"),
            Remedy::keyed("open", stage.stage, ["COL"])
        ));
    }
    summary
}
