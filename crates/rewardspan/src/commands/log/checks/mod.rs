//! Features that hold what cannot be known when a decision is made.

use episode_logs::checks::{gives_the_action_away, gives_the_outcome_away};
use rewardspan_io::log::{LogFile, LogOptions};
use rewardspan_message::{Doubt, Message, Remedy, message};
use rewardspan_report::wording::list;

/// The first doubt about a log's features, which are in the order of `options`.
pub(super) fn doubt_features(file: &LogFile, options: &LogOptions) -> Option<Doubt> {
    let features = || options.features.iter().zip(&file.features);
    let outcomes = features().filter(|(_, feature)| gives_the_outcome_away(feature, &file.log));
    let outcomes = Vec::from_iter(outcomes.map(|(name, _)| name));
    if !outcomes.is_empty() {
        let doubt = Doubt::new(
            format!(
                "each stay's first row of {} tells whether the patient dies",
                quoted(&outcomes)
            ),
            "That is the outcome under another name, which is not known when a decision is made",
        );
        return Some(doubt.way_out(leave_out(&outcomes, options)));
    }

    let is_known_before = |name: &str| {
        let mut known = options.known_before.iter();
        known.any(|known| known.trim().eq_ignore_ascii_case(name.trim()))
    };
    let suspects = features().filter(|(name, _)| !is_known_before(name));
    let actions =
        suspects.filter(|(_, feature)| gives_the_action_away(feature, &file.log, &file.doses));
    let actions = Vec::from_iter(actions.map(|(name, _)| name));
    (!actions.is_empty()).then(|| {
        Doubt::new(
            format!("the action of a row can be read from {} in the same row", quoted(&actions)),
            "Such a column may hold that row's own dose. A state would then give the decision away, and leave nothing to choose",
        )
        .way_out(leave_out(&actions, options))
        .way_out("If the last dose matters, use a column that holds the dose of the stay's previous row")
        .way_out(message!(
            "If it was measured before the decision, and the clinicians follow it by a strict rule, pass {}. The log then cannot show what breaking the rule would do",
            Remedy::list("known_before", options.known_before.iter().chain(actions))
        ))
    })
}

fn quoted(names: &[&String]) -> String {
    list(names.iter().map(|name| format!("`{name}`")), "and")
}

fn leave_out(suspects: &[&String], options: &LogOptions) -> Message {
    let rest = Vec::from_iter(
        options
            .features
            .iter()
            .filter(|name| !suspects.contains(name)),
    );
    match rest[..] {
        [] => message!("Name other columns in {}", Remedy::option("features")),
        _ => message!("To do without, pass {}", Remedy::list("features", rest)),
    }
}
