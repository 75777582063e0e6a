//! What heads every fit: each regime against the reference, in the outcomes' own units.

use pwl_fqi::{Analysis, BenefitRisk, BreakEven, OutcomeEffect, Role};
use rewardspan_message::{Message, Remedy, message};

use super::names::{self, shown};
use crate::text::{Summary, Table};
use crate::wording::{
    Shown, count, has_worths, list, significant, terms_of_outcomes, with_interval,
};

/// The effects on more outcomes than this stand in a table.
const MOST_IN_A_SENTENCE: usize = 3;
/// The regimes that the summary spells out.
const MOST_REGIMES: usize = 4;

/// The regimes that a summary and its figures show: the first that have an estimate, if any has.
pub(crate) fn headline_regimes(analysis: &Analysis) -> Vec<&BenefitRisk> {
    let mut regimes = Vec::from_iter(&analysis.benefit_risk);
    regimes.sort_by_key(|regime| {
        regime
            .effects
            .iter()
            .all(|own| own.difference.estimate.is_none())
    });
    regimes.truncate(MOST_REGIMES);
    regimes
}

pub(super) fn benefit_risk(analysis: &Analysis) -> Summary {
    let (mut summary, regimes) = (Summary::default(), headline_regimes(analysis));
    let mut against = match analysis.data.is_observational() {
        true => "In these observational data, against",
        false => "Against",
    };
    for regime in &regimes {
        summary.verdict(finding(analysis, regime, against));
        against = "Against";
    }
    let has_estimate = |regime: &&BenefitRisk| {
        (regime.effects.iter()).any(|own| own.difference.estimate.is_some())
    };
    let known = Vec::from_iter(regimes.iter().copied().filter(has_estimate));
    let mut notes = Message::from("No two fixed regimes can be compared.");
    if !known.is_empty() {
        notes = message!(
            "These are averages over all patients, with {} intervals.",
            analysis.level.to_string()
        );
        if analysis.outcomes.len() > MOST_IN_A_SENTENCE {
            summary.table(effects(analysis, &known));
        }
    }
    notes.push(terms_of_outcomes(
        &analysis.outcomes,
        analysis.model.glossary(),
    ));
    let others = analysis.benefit_risk.len() - regimes.len();
    if others > 0 {
        let (others, tables) = (count(others, "more regime"), Remedy::option("tables"));
        notes.push(message!(
            " The table benefit_risk, from {}, has {others}.",
            tables
        ));
    }
    summary.paragraph(notes);
    if analysis.data.is_observational() {
        let shown = shown(analysis);
        let has_e_value = known
            .iter()
            .any(|regime| !e_values(&regime.effects, &shown).is_empty());
        let e_value = has_e_value.then_some(" An E-value is the risk ratio, with both the arm and the outcome, at which a missed confounder could make the interval reach 0.");
        summary.caution(format!(
            "The data are observational, so these are effects only if every confounder is among the propensity's terms. No check can show that.{}",
            e_value.unwrap_or_default()
        ));
    }
    summary
}

fn finding(analysis: &Analysis, regime: &BenefitRisk, against: &str) -> String {
    let [own, reference] =
        (regime.actions.each_ref()).map(|actions| names::regime(analysis, actions));
    let differences = || regime.effects.iter().map(|own| &own.difference);
    if differences().all(|difference| difference.estimate.is_none()) {
        let reason = differences().find_map(|difference| difference.withheld.as_deref());
        return format!(
            "\"{own}\" cannot be compared with \"{reference}\", since one of them has no value: {}.",
            reason.unwrap_or_default()
        );
    }
    let shown = shown(analysis);
    let is_traded = analysis.outcomes[0].role != Role::Only;
    let spelt = if shown.len() > MOST_IN_A_SENTENCE {
        1 + usize::from(is_traded)
    } else {
        shown.len()
    };
    let effects = shown.iter().zip(&regime.effects).take(spelt);
    let effects = effects.map(|(shown, own)| shown.effect(&own.difference));
    let choice = is_traded.then(|| format!(" {}", choice(analysis, regime, &shown)));
    format!(
        "{against} \"{reference}\", \"{own}\" {}.{}{}",
        list(effects, "and"),
        e_values(&regime.effects, &shown),
        choice.unwrap_or_default()
    )
}

/// The effects that the sentences leave out, with a column for each regime.
fn effects(analysis: &Analysis, regimes: &[&BenefitRisk]) -> Table {
    let titles = regimes
        .iter()
        .map(|regime| names::regime(analysis, &regime.actions[0]));
    let mut table = Table::new(["effect on".to_owned()].into_iter().chain(titles));
    for (k, outcome) in analysis.outcomes.iter().enumerate() {
        if matches!(outcome.role, Role::Further { .. } | Role::Reported) {
            let (title, factor) = Shown::new(outcome).axis_of_effects();
            let cell =
                |regime: &&BenefitRisk| with_interval(&regime.effects[k].difference.times(factor));
            table.row([title].into_iter().chain(regimes.iter().map(cell)));
        }
    }
    table
}

/// Only an effect that is claimed has anything to explain away.
fn e_values(effects: &[OutcomeEffect], shown: &[Shown]) -> String {
    let claimed = effects
        .iter()
        .zip(shown)
        .filter(|(own, _)| own.difference.excludes(0.0));
    let each = claimed.filter_map(|(own, shown)| {
        Some(format!(
            "{} for {}",
            significant(own.e_value?.interval, 3),
            shown.name
        ))
    });
    match list(each, "and") {
        each if each.is_empty() => each,
        each => format!(" The E-value is {each}."),
    }
}

/// Which of the two is the better choice, and at which rates.
fn choice(analysis: &Analysis, regime: &BenefitRisk, shown: &[Shown]) -> String {
    // At a rate of 0, the further outcomes count together with the first.
    let second = shown[1].own(&regime.effects[1].difference);
    let gains = [
        regime.net_benefit(0.0).and_then(|gain| gain.estimate),
        second.estimate,
    ];
    let is_ahead = |k: usize| gains[k] > Some(0.0);
    let side = |k: usize| if is_ahead(k) { "better" } else { "worse" };
    let Some(
        tie @ BreakEven {
            rate, low, high, ..
        },
    ) = regime.break_even
    else {
        let (side, both) = (side(0), format!("{} and {}", shown[0].name, shown[1].name));
        return match shown.len() {
            2 => format!("It is {side} on both, however they are weighed."),
            _ if has_worths(&analysis.outcomes) => {
                format!("At the worths given, it is the {side} choice however {both} are weighed.")
            }
            _ => format!("It is {side} on both {both}, however they are weighed."),
        };
    };
    let (one, rate_of) = (shown[1].amount("1"), |rate: f64| significant(rate, 2));
    let (worth, low) = (|rate: f64| shown[0].amount(&rate_of(rate)), rate_of(low));
    // A regime that the data favour at no rate must not be introduced as the better choice.
    let is_ever_better = if is_ahead(1) {
        high.is_some()
    } else {
        tie.low > 0.0
    };
    let estimated =
        rate.map(|rate| format!(" By the estimates, the two break even at {}.", worth(rate)));
    let estimated = estimated.unwrap_or_default();
    match (rate, high) {
        _ if tie.is_unbounded() => "The data do not show which is the better choice, since they set no limit on the rate at which the two break even.".to_owned(),
        (Some(rate), _) if is_ever_better => {
            let clause = if is_ahead(1) { "only if" } else { "unless" };
            let interval = high.map_or(format!("at least {low}"), |high| format!("{low} to {}", rate_of(high)));
            format!("It is the better choice {clause} {one} matters more than {} ({interval}).", worth(rate))
        }
        (_, Some(high)) => format!("The data show it to be the {} choice if {one} matters more than {}.{estimated}", side(1), worth(high)),
        (_, None) => format!("The data show it to be the {} choice if {one} matters less than {}.{estimated}", side(0), worth(tie.low)),
    }
}
