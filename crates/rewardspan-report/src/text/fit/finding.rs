//! Whether the best choice depends on the patient.

use pwl_fqi::{Analysis, Comparison, PolicyValue, StageSummary, Values};
use rewardspan_message::{Message, Remedy, message};

use super::MOST_LISTED;
use super::names::{regime, shown, study};
use super::values::{at_shown_deltas, gain, rate_of};
use crate::text::Summary;
use crate::wording::{Shown, Tradeoff, at_rate, list, list_some, outcome_of_gains, significant};

const QUESTION: &str = "Does the best choice depend on the patient?";

pub(super) fn personalising(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    if analysis
        .stages
        .iter()
        .all(|stage| stage.features.is_empty())
    {
        summary.paragraph(message!(
            "{QUESTION} The fit has no features, so it cannot tell. Name some with {}.",
            Remedy::option("features")
        ));
        return summary;
    }
    let tests = heterogeneity(analysis);
    match (analysis.values.as_ref()).and_then(|values| against_best_fixed(analysis, values)) {
        Some(finding) => summary.verdict(format!("{QUESTION} {finding}{tests}")),
        None => summary.paragraph(message!(
            "{QUESTION} {}{tests}{}",
            in_the_fit(analysis),
            untested(analysis)
        )),
    };
    summary
}

/// Whether personalising beats the best fixed regime: at the rate that was asked for, or else at those
/// that the tables show. There is no finding if no fixed regime has a value.
fn against_best_fixed(analysis: &Analysis, values: &Values) -> Option<String> {
    let asked = |policy: &&PolicyValue| analysis.delta.is_none_or(|delta| delta == policy.delta);
    let tradeoff = Tradeoff::of(&analysis.outcomes);
    let policies = at_shown_deltas(values)
        .into_iter()
        .filter(|policy| tradeoff.is_none() || asked(policy));
    let compared: Vec<(&PolicyValue, &Comparison)> = policies
        .filter_map(|policy| Some((policy, policy.versus_best_fixed.as_ref()?)))
        .collect();
    let winning = Vec::from_iter(
        compared
            .iter()
            .filter(|(_, versus)| versus.gain.low > Some(0.0)),
    );
    let (study, tried) = (study(analysis), compared.len());
    Some(match (&compared[..], &winning[..]) {
        ([], _) => return None,
        ([(policy, versus)], _) => {
            let ([gain, low, high], _) = gain(analysis, policy)?;
            let gain = Shown::new(outcome_of_gains(&analysis.outcomes, policy.delta)).gain(&gain);
            let claim = match &versus.gain {
                gain if gain.low > Some(0.0) => "Personalising beats".to_owned(),
                gain if gain.excludes(0.0) => "Personalising does worse than".to_owned(),
                _ => format!("The {study} does not show that personalising beats"),
            };
            let rate = at_rate(&analysis.outcomes, policy.delta);
            format!(
                "{claim} the best fixed regime, \"{}\"{}{rate}: the net benefit is {gain} ({low} to {high}).",
                regime(analysis, &values.sequences[versus.sequence].actions),
                if rate.is_empty() { "" } else { "," },
            )
        }
        (_, []) => format!(
            "The {study} does not show that personalising beats the best fixed regime, at any of the {tried} rates that were tried."
        ),
        _ if winning.len() == tried => format!(
            "Personalising beats the best fixed regime at each of the {tried} rates that were tried."
        ),
        _ => format!(
            "Personalising beats the best fixed regime at {} {}. The {study} does not show that at the other rates that were tried, of {tried} in all.",
            list(winning.iter().map(|(policy, _)| rate_of(policy)), "and at"),
            tradeoff?.heading(),
        ),
    })
}

/// What the fit advises, which is no evidence by itself.
fn in_the_fit(analysis: &Analysis) -> &'static str {
    let is_divided = |stage: &StageSummary| {
        let shares = stage.arms.iter().flat_map(|arm| &arm.best);
        !stage.features.is_empty() && shares.copied().any(|share| share > 0.0 && share < 1.0)
    };
    match analysis.stages.iter().any(is_divided) {
        true => "The fit advises different arms to different patients, which may be chance.",
        false => "The fit advises the same arm whatever a patient's features are.",
    }
}

fn untested(analysis: &Analysis) -> Message {
    match analysis.values {
        Some(_) => " No fixed regime has a value to set that against.".into(),
        None => message!(
            " {} tests whether personalising beats the best fixed regime.",
            Remedy::switch("values")
        ),
    }
}

/// Each stage's test, with a space before it, if a rate was asked for.
fn heterogeneity(analysis: &Analysis) -> String {
    let tests = analysis.stages.iter().filter_map(|stage| {
        let p = significant(stage.heterogeneity.as_ref()?.p, 2);
        Some(match analysis.stages.len() {
            1 => p,
            _ => format!("{p} at stage {}", stage.stage),
        })
    });
    match list_some(tests, MOST_LISTED) {
        tests if tests.is_empty() => tests,
        tests => format!(
            " A test of whether the arms' effects vary with the features gives p = {tests}."
        ),
    }
}

/// Which fixed regime has the best estimate of each outcome, if there are several to choose from.
pub(super) fn best_fixed(analysis: &Analysis) -> Summary {
    let (mut summary, shown) = (Summary::default(), shown(analysis));
    let sequences = analysis.values.iter().flat_map(|values| &values.sequences);
    let known = || sequences.clone().filter(|regime| regime.withheld.is_none());
    let best = |k: usize| {
        let best = known()
            .filter_map(|regime| regime.outcomes[k].estimate)
            .reduce(f64::max)?;
        let mut leaders = known().filter(|regime| regime.outcomes[k].estimate == Some(best));
        let only = leaders.next().filter(|_| leaders.next().is_none())?;
        Some(format!(
            "of {} is \"{}\"",
            shown[k].name,
            regime(analysis, &only.actions)
        ))
    };
    let leaders = list((0..shown.len()).filter_map(best), "and");
    if !leaders.is_empty() && known().count() > 1 {
        summary.paragraph(format!(
            "The fixed regime with the best estimate {leaders}."
        ));
    }
    summary
}
