//! A front's answer, and those to the user's rate and limits.

use rewardspan_message::{Message, Remedy, message};
use sparse_rewards::{AtRate, Bound, Constrained, Front, Limit};

use super::words::{amount, corner_name, rate_title, totals};
use crate::text::Summary;
use crate::wording::{count, list, list_some, significant};

/// The most strategies that a sentence takes in turn.
const MOST_NAMED: usize = 6;

pub(crate) fn verdict(found: &Front) -> String {
    let corners = &found.corners;
    let rates = Vec::from_iter(
        corners
            .iter()
            .filter_map(|it| it.rates.as_ref()?.rate_to)
            .map(amount),
    );
    let is_named = found.strategies.is_some() && corners.len() <= MOST_NAMED;
    let name = |corner| corner_name(found, corner);
    let best = match (&corners[..], &rates[..]) {
        ([only], _) if found.stopped_by.is_none() => format!(
            "{} is best however the rewards are weighed, with {}.",
            if is_named {
                name(0)
            } else {
                "One policy".to_owned()
            },
            totals(&only.totals)
        ),
        (_, []) => format!(
            "{} {}: each is the best of {} for some weighting of {}.",
            if found.stopped_by.is_none() {
                "The front has"
            } else {
                "The search found"
            },
            count(corners.len(), "corner"),
            if found.stopped_by.is_none() {
                "all policies"
            } else {
                "these"
            },
            list(found.scope.rewards.iter().map(|it| &it.name), "and")
        ),
        (_, [first, rest @ ..]) if is_named => {
            let middle = (1..)
                .zip(rest)
                .map(|(i, rate)| format!(", then {} up to {rate}", name(i)));
            format!(
                "{} is best up to {first} in {}{}, then {}.",
                name(0),
                rate_title(found),
                String::from_iter(middle),
                name(corners.len() - 1)
            )
        }
        (_, [first, ..]) => format!(
            "The front has {}. Up to {first} in {}, the best policy gives {}. Above {}, it gives {}.",
            count(corners.len(), "corner"),
            rate_title(found),
            totals(&corners[0].totals),
            rates[rates.len() - 1],
            totals(&corners[corners.len() - 1].totals)
        ),
    };
    best + &never_best(found).unwrap_or_default()
}

fn never_best(found: &Front) -> Option<String> {
    let strategies = &found
        .strategies
        .as_ref()
        .filter(|_| found.stopped_by.is_none())?
        .list;
    let names = Vec::from_iter(
        strategies
            .iter()
            .filter(|it| it.corner.is_none())
            .map(|it| &it.action),
    );
    let verb = if names.len() == 1 { "is" } else { "are" };
    (!names.is_empty()).then(|| format!(" {} {verb} never best.", list_some(names, MOST_NAMED)))
}

/// The best mixture within the limits, and the best policy at the rate, if those were asked for.
pub(crate) fn requests(found: &Front) -> Summary {
    let mut summary = Summary::default();
    if let Some(constrained) = &found.constrained {
        summary.verdict(within_limits(found, constrained));
    }
    if let Some(chosen) = &found.at_rate {
        summary.verdict(at_rate(found, chosen));
    }
    summary
}

fn at_rate(found: &Front, chosen: &AtRate) -> Message {
    message!(
        "At {} in {}, the best policy is {}, with {}. {} writes what it does, as policy.csv.",
        amount(chosen.rate.get()),
        rate_title(found),
        corner_name(found, chosen.corner),
        totals(&chosen.totals),
        Remedy::option("out")
    )
}

fn within_limits(found: &Front, constrained: &Constrained) -> String {
    let limit = |Limit {
                     reward,
                     bound,
                     total,
                 }: &Limit| match bound {
        Bound::AtMost => format!("{reward} at most {}", amount(*total)),
        Bound::AtLeast => format!("{reward} at least {}", amount(*total)),
    };
    let limits = list(constrained.limits.iter().map(limit), "and");
    let Some(best) = &constrained.totals else {
        return format!(
            "No policy, and no mixture of policies, has {limits}.{}",
            nearest(found, constrained)
        );
    };
    let shares = (0..)
        .zip(&constrained.mixture)
        .filter(|&(_, &share)| share > 0.0);
    let mixture = match Vec::from_iter(shares)[..] {
        [(only, _)] => format!("Every patient follows {}.", corner_name(found, only)),
        ref several => {
            let share = |&(corner, share): &(usize, &f64)| {
                format!(
                    "{} for {}%",
                    corner_name(found, corner),
                    significant(100.0 * share, 4)
                )
            };
            format!(
                "A draw at the start picks {} of patients.",
                list(several.iter().map(share), "and")
            )
        }
    };
    format!(
        "With {limits}, the best that any policy can do is {}. {mixture}",
        totals(best)
    )
}

/// How near the only limit is to one that can be met.
fn nearest(found: &Front, constrained: &Constrained) -> String {
    let [limit] = &constrained.limits[..] else {
        return String::new();
    };
    let totals = found
        .corners
        .iter()
        .map(|it| it.totals.of(1 - constrained.objective));
    match limit.bound {
        Bound::AtMost => format!(
            " The lowest is {}.",
            amount(totals.fold(f64::INFINITY, f64::min))
        ),
        Bound::AtLeast => format!(
            " The highest is {}.",
            amount(totals.fold(f64::NEG_INFINITY, f64::max))
        ),
    }
}
