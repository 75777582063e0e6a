//! A trial's outcomes together: how each counts in the reward, and the time that they cover.

use mdp_core::Delta;
use pwl_fqi::{Glossary, Kind, Outcome, Period, Role};
use rewardspan_message::{Message, Remedy, message};

use super::outcome::unit_of_time;
use super::{Shown, Tradeoff, list, significant};

/// The outcome in whose units a gain in the reward at this δ is put: the first, in which every rate is,
/// unless that does not count there.
pub(crate) fn outcome_of_gains(outcomes: &[Outcome], delta: Delta) -> &Outcome {
    let counted = outcomes.iter().find(|outcome| weight(outcome, delta) > 0.0);
    counted.unwrap_or(&outcomes[0])
}

/// What a gain in the reward at this δ is put in, and what to multiply it by.
pub(crate) fn unit_of_gains(outcomes: &[Outcome], delta: Delta) -> (String, f64) {
    let base = outcome_of_gains(outcomes, delta);
    let (unit, factor) = Shown::new(base).unit_of_gains();
    (unit, factor / weight(base, delta))
}

fn weight(outcome: &Outcome, delta: Delta) -> f64 {
    let [first, second] = outcome.role.ends();
    delta.mix(first, second)
}

/// What Q stands for at this δ: `0.5 × relief - 0.5 × pain`.
pub(crate) fn mixture(outcomes: &[Outcome], delta: Delta) -> String {
    let mut sum = String::new();
    for outcome in outcomes
        .iter()
        .filter(|outcome| weight(outcome, delta) > 0.0)
    {
        let shown = Shown::new(outcome);
        sum += match (shown.lower_is_better, sum.is_empty()) {
            (true, true) => "minus ",
            (true, false) => " - ",
            (false, true) => "",
            (false, false) => " + ",
        };
        sum += &match significant(weight(outcome, delta), 6).as_str() {
            "1" => shown.name.to_owned(),
            weight => format!("{weight} × {}", shown.name),
        };
    }
    sum
}

/// What follows a heading that holds at one δ alone: ` where only relief counts`.
pub(crate) fn at_rate(outcomes: &[Outcome], delta: Delta) -> String {
    let worth = Tradeoff::of(outcomes).map(|tradeoff| tradeoff.worth(delta));
    worth
        .map(|worth| format!(" where {worth}"))
        .unwrap_or_default()
}

/// Whether some outcome after the second has a worth above 0.
pub(crate) fn has_worths(outcomes: &[Outcome]) -> bool {
    (outcomes.iter()).any(|outcome| matches!(outcome.role, Role::Further { worth } if worth > 0.0))
}

/// Sentences on the horizon, and on how each outcome past the second counts. Each begins with a space.
pub(crate) fn terms_of_outcomes(outcomes: &[Outcome], glossary: &Glossary) -> Message {
    let mut text = Message::from(horizons(outcomes, glossary));
    let names = |role: Role| {
        let own = outcomes.iter().filter(|outcome| outcome.role == role);
        Some(list(own.map(Outcome::title), "or")).filter(|names| !names.is_empty())
    };
    let first = Shown::new(&outcomes[0]);
    let worths = outcomes.iter().filter_map(|outcome| match outcome.role {
        Role::Further { worth } if worth > 0.0 => {
            let (one, worth) = (Shown::new(outcome).amount("1"), significant(worth, 6));
            Some(format!("{one} as {}", first.amount(&worth)))
        }
        _ => None,
    });
    if has_worths(outcomes) {
        text.push(format!(" The choice counts {}.", list(worths, "and")));
    }
    if let Some(names) = names(Role::Further { worth: 0.0 }) {
        text.push(message!(
            " The worth of {names} is 0, so that does not count until {} gives it one.",
            Remedy::option("worth")
        ));
    }
    if let Some(names) = names(Role::Reported) {
        text.push(format!(
            " The choice takes no account of {names}, which is only reported."
        ));
    }
    text
}

fn horizons(outcomes: &[Outcome], glossary: &Glossary) -> String {
    let timed = outcomes.iter().filter_map(|outcome| match &outcome.period {
        Period::Horizon { time, until, .. } => Some((outcome.title(), time, *until)),
        _ => None,
    });
    let Some((_, time, until)) = timed.clone().next() else {
        return String::new();
    };
    let (names, until) = (
        list(timed.map(|(name, ..)| name), "and"),
        significant(until, 6),
    );
    match time_unit(outcomes, glossary, time) {
        Some(unit) => format!(" The horizon of {names} is {until} {unit}."),
        None => format!(" The horizon of {names} is {time} = {until}."),
    }
}

/// The unit of a column of times: the one that it was given, that of an outcome which is such a time, or
/// the one in its name.
pub(crate) fn time_unit<'a>(
    outcomes: &'a [Outcome],
    glossary: &'a Glossary,
    column: &str,
) -> Option<&'a str> {
    let given = glossary.units.iter().rfind(|(name, _)| name == column);
    let mut times = outcomes.iter().filter(|outcome| outcome.kind == Kind::Time);
    given
        .map(|(_, [_, many])| many.as_str())
        .or(times.find_map(|outcome| outcome.unit.as_deref()))
        .or(unit_of_time(column))
}
