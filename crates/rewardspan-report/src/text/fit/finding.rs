//! The finding that heads a fit whose regimes were evaluated.

use pwl_fqi::{Analysis, Comparison, PolicyValue, Values};

use super::values::{at_shown_deltas, delta_of, figures, regime_name, shown};
use crate::wording::{Tradeoff, list};

/// Whether personalising beats the best fixed regime: at the δ that was asked for, or else at those
/// that the tables show. There is no finding if no fixed regime has a value.
pub(super) fn personalising(analysis: &Analysis, values: &Values) -> Option<String> {
    let asked = |policy: &&PolicyValue| analysis.delta.is_none_or(|delta| delta == policy.delta);
    let policies = at_shown_deltas(values).into_iter().filter(asked);
    let compared: Vec<(&PolicyValue, &Comparison)> = policies
        .filter_map(|policy| Some((policy, policy.versus_best_fixed.as_ref()?)))
        .collect();
    let winning = Vec::from_iter(
        compared
            .iter()
            .filter(|(_, versus)| versus.gain.low > Some(0.0)),
    );
    Some(match (&compared[..], &winning[..]) {
        ([], _) => return None,
        ([(policy, versus)], _) => {
            let [gain, low, high] = figures(&versus.gain)?;
            let claim = match versus {
                _ if versus.gain.low > Some(0.0) => "personalising beats",
                _ if versus.gain.excludes(0.0) => "personalising does worse than",
                _ => "the trial does not show that personalising beats",
            };
            format!(
                "At δ = {}, where {}, {claim} the best fixed regime, \"{}\": the gain is {gain} ({} interval {low} to {high}).",
                delta_of(policy),
                Tradeoff::of(&analysis.outcomes).worth(policy.delta),
                regime_name(&values.sequences[versus.sequence]),
                values.level,
            )
        }
        (_, []) => format!(
            "The trial does not show that personalising beats the best fixed regime, at any of the {} trade-offs below.",
            compared.len()
        ),
        _ if winning.len() == compared.len() => format!(
            "Personalising beats the best fixed regime at each of the {} trade-offs below.",
            compared.len()
        ),
        _ => format!(
            "Personalising beats the best fixed regime at δ = {}. The trial does not show that at the other trade-offs below.",
            list(winning.iter().map(|(policy, _)| delta_of(policy)), "and")
        ),
    })
}

/// Which fixed regime has the best estimate of each outcome, if there are several to choose from.
pub(super) fn best_fixed(analysis: &Analysis, values: &Values) -> Option<String> {
    let shown = shown(analysis);
    let known = || {
        values
            .sequences
            .iter()
            .filter(|regime| regime.withheld.is_none())
    };
    known().nth(1)?;
    let best = |k: usize| {
        let best = known()
            .filter_map(|regime| regime.outcomes[k].estimate)
            .reduce(f64::max)?;
        let mut leaders = known().filter(|regime| regime.outcomes[k].estimate == Some(best));
        let only = leaders.next().filter(|_| leaders.next().is_none())?;
        Some(format!("of {} is \"{}\"", shown[k].name, regime_name(only)))
    };
    let leaders = list((0..shown.len()).filter_map(best), "and");
    (!leaders.is_empty()).then(|| format!("The fixed regime with the best estimate {leaders}."))
}
