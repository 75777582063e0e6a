//! What a log's estimates are adjusted for, and what that did.

use episode_logs::{Difference, HeldOut, RARE};
use rewardspan_message::{Remedy, message};

use super::names::name;
use super::tables::points;
use crate::text::{IMBALANCE, Summary, Table};
use crate::wording::{count, fixed, list, percent, significant};

/// A policy that is scored as the clinicians at this share of its steps says so in the headline.
const NOTABLY_DEFERRED: f64 = 0.2;

/// The gain before and after the adjustment, and the balance of the `most` features that have least.
pub(crate) fn adjustment(held_out: &HeldOut, most: usize) -> Summary {
    let mut summary = Summary::default();
    if held_out.adjusted_for.is_empty() {
        summary.paragraph(message!(
            "The estimates adjust for the states alone. If the log records more about why patients were treated, name those columns in {}, and the column of states in {}.",
            Remedy::option("features"),
            Remedy::option("state")
        ));
    }
    if held_out.adjustments.is_empty() {
        return summary;
    }
    let mut gains = Table::new([
        "gain in points",
        "by states alone",
        "adjusted",
        "rarely done",
        "left to clinicians",
    ]);
    for found in &held_out.adjustments {
        let [[before, ..], [after, ..]] = [&found.before, &found.after].map(points);
        gains.row([
            name(&found.policy),
            before,
            after,
            percent(found.rarely_done, 1),
            percent(found.left_to_clinicians, 1),
        ]);
    }
    summary.heading("Adjusting for the features").table(gains).paragraph(format!(
        "The gain over the clinicians is adjusted for {} and the stay's history. Rarely done is the share of a policy's steps at which it asks for what clinicians do under {} of the time for such a patient. Where its action is far rarer for the patient than in their state, the step is left to the clinicians, which draws the gain toward 0.",
        count(held_out.adjusted_for.len(), "feature"),
        percent(RARE, 0)
    ));

    let mut features = worst_balance(held_out);
    features.sort_by(|a, b| b.1[1].total_cmp(&a.1[1]));
    let mut balance = Table::new(["imbalance", "by states alone", "adjusted"]);
    for &(feature, [before, after]) in features.iter().take(most) {
        balance.row([feature, &fixed(before, 3), &fixed(after, 3)]);
    }
    if !features.is_empty() {
        let rest = features
            .len()
            .checked_sub(most + 1)
            .map(|rest| format!(" The other {} had less.", count(rest + 1, "feature")));
        summary.table(balance).paragraph(format!(
            "An imbalance is how far the rows that got a policy's action are from all the rows where it asks for one, in standard deviations. The largest over the policies is shown.{}",
            rest.unwrap_or_default()
        ));
    }
    let unbalanced = features.iter().filter(|(_, [_, after])| *after > IMBALANCE);
    let unbalanced = list(unbalanced.take(most).map(|(feature, _)| feature), "and");
    if !unbalanced.is_empty() {
        summary.caution(format!("An imbalance over {IMBALANCE} is left in {unbalanced}, so the estimates lean on the regression of the outcome."));
    }
    summary
}

/// Each feature's largest imbalance over the policies, before and after.
fn worst_balance(held_out: &HeldOut) -> Vec<(&str, [f64; 2])> {
    let all = || held_out.adjustments.iter().flat_map(|found| &found.balance);
    let worst = |feature: &'_ String| {
        let own = all()
            .filter(|own| own.feature == *feature)
            .map(|own| [own.before, own.after]);
        own.reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])])
    };
    held_out
        .adjusted_for
        .iter()
        .filter_map(|feature| Some((feature.as_str(), worst(feature)?)))
        .collect()
}

/// The headline's sentence on policies that ask for much that the log does not show.
pub(super) fn deferred(held_out: &HeldOut) -> Option<String> {
    let notable = held_out
        .adjustments
        .iter()
        .filter(|found| found.left_to_clinicians >= NOTABLY_DEFERRED);
    let shares = list(
        notable.map(|found| {
            format!(
                "{} under {}",
                percent(found.left_to_clinicians, 0),
                name(&found.policy)
            )
        }),
        "and",
    );
    (!shares.is_empty()).then(|| {
        format!("Steps that ask for what clinicians seldom do for such a patient are scored as doing what they did: {shares}.")
    })
}

/// How much hidden confounding would undo each of some gains that are claimed.
pub(super) fn tipping_odds<'a>(gains: impl Iterator<Item = &'a Difference>) -> Option<String> {
    let shown = |odds: f64| {
        if odds < 10.0 {
            fixed(odds, 2)
        } else {
            significant(odds, 2)
        }
    };
    let odds = Vec::from_iter(
        gains.filter_map(|gain| Some((shown(gain.tipping_odds?), name(&gain.policies[0])))),
    );
    let (first, _) = odds.first()?;
    let odds = match odds.iter().all(|(own, _)| own == first) {
        true => first.clone(),
        false => list(
            odds.iter()
                .map(|(odds, policy)| format!("{odds} ({policy})")),
            "or",
        ),
    };
    Some(format!(
        "That gain would no longer be clear if, at each decision, the patients who got the policy's action had {odds} times the odds of surviving for reasons that the log does not record."
    ))
}
