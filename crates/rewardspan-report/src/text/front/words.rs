//! A front's totals, rates, corners and changes in words.

use sparse_rewards::{Changes, Front, RewardName, STEPS_REWARD, Totals};

use crate::wording::{list, list_some, significant, thousands};

/// A total or a rate, with all the digits of a sum of money: `116,374`, `18.879`.
pub(super) fn amount(number: f64) -> String {
    with_digits(number, 5)
}

fn with_digits(number: f64, digits: usize) -> String {
    let whole_digits = number.abs().log10().floor() + 1.0;
    match (4.0..=15.0).contains(&whole_digits) && digits <= 5.max(whole_digits as usize) {
        true => format!(
            "{}{}",
            if number < 0.0 { "-" } else { "" },
            thousands(number.abs().round() as usize)
        ),
        false => significant(number, digits),
    }
}

/// `cost 116,374 and qaly 18.879`.
pub(super) fn totals(Totals(totals): &Totals) -> String {
    list(
        totals
            .iter()
            .map(|(name, total)| format!("{name} {}", amount(*total))),
        "and",
    )
}

/// A range of rates for a table, with as many digits as tell its ends apart.
pub(super) fn rate_cell(from: f64, to: Option<f64>) -> String {
    match (from, to) {
        (0.0, None) => "any".to_owned(),
        (_, None) => format!("over {}", amount(from)),
        (0.0, Some(to)) => format!("under {}", amount(to)),
        (_, Some(to)) => {
            let digits =
                (5..17).find(|&digits| with_digits(from, digits) != with_digits(to, digits));
            let [from, to] = [from, to].map(|end| with_digits(end, digits.unwrap_or(5)));
            format!("{from} to {to}")
        }
    }
}

/// One unit of the second reward, after "for each".
fn unit(found: &Front) -> String {
    let second = &found.scope.rewards[1];
    match second.name.as_str() {
        STEPS_REWARD => "step saved".to_owned(),
        "survival" => "survival".to_owned(),
        "death" => "death avoided".to_owned(),
        name if second.is_negated => format!("unit of {name} avoided"),
        name => format!("unit of {name}"),
    }
}

/// What a built-in reward pays −1 for, if it is named for that harm and so has totals below 0.
pub(crate) fn penalised(reward: &RewardName) -> Option<&'static str> {
    match reward.name.as_str() {
        _ if reward.is_negated => None,
        "death" if reward.is_design => Some("death"),
        STEPS_REWARD => Some("step"),
        _ => None,
    }
}

/// What a rate is: `cost for each unit of qaly`.
pub(crate) fn rate_title(found: &Front) -> String {
    format!("{} for each {}", found.scope.rewards[0].name, unit(found))
}

/// The actions that give a corner, in a model with one decision, or else its number from 1.
pub(crate) fn corner_name(found: &Front, corner: usize) -> String {
    let strategies = found.strategies.iter().flat_map(|it| &it.list);
    let own = Vec::from_iter(
        strategies
            .filter(|it| it.corner == Some(corner))
            .map(|it| &it.action),
    );
    match own.len() {
        0 => format!("corner {}", corner + 1),
        1..=3 => list(own, "or"),
        all => format!("{} or {} like it", own[0], all - 1),
    }
}

/// `ill: wait → treat, and 3 more`.
pub(crate) fn changes(found: &Changes) -> String {
    let Some(first) = found.changes.first() else {
        return String::new();
    };
    let step = first.step.map(|step| format!(" at step {step}"));
    let [from, to] = [&first.from, &first.to].map(|actions| list_some(actions, 2));
    let change = match (from.is_empty(), to.is_empty()) {
        (false, false) => format!("{from} → {to}"),
        (true, _) => format!("also {to}"),
        (_, true) => format!("no longer {from}"),
    };
    let rest = (found.states_changed > 1)
        .then(|| format!(", and {} more", thousands(found.states_changed - 1)));
    format!(
        "{}{}: {change}{}",
        first.state,
        step.unwrap_or_default(),
        rest.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_keeps_its_whole_digits_and_a_narrow_range_gets_more() {
        assert_eq!(
            [-116_374.448, 18.879_195, 0.0].map(amount),
            ["-116,374", "18.879", "0"]
        );
        assert_eq!(rate_cell(65_288.21, Some(65_288.34)), "65288.2 to 65288.3");
    }
}
