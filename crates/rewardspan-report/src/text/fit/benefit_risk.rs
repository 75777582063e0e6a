//! What heads every fit: each regime against the reference, in the outcomes' own units.

use pwl_fqi::{Analysis, BenefitRisk, BreakEven, OutcomeEffect};
use rewardspan_message::{Remedy, message};

use super::values::{shown, then};
use crate::text::Summary;
use crate::wording::{Shown, count, list, significant};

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
    let (mut summary, shown, regimes) = (
        Summary::default(),
        shown(analysis),
        headline_regimes(analysis),
    );
    for regime in &regimes {
        summary.verdict(finding(regime, &shown));
    }
    let has_interval = |regime: &&BenefitRisk| {
        regime
            .effects
            .iter()
            .any(|own| own.difference.low.is_some())
    };
    if !regimes.iter().any(has_interval) {
        return summary;
    }
    let mut notes = message!(
        "These are averages over all patients, with {} intervals.",
        analysis.level.to_string()
    );
    if analysis
        .data
        .assignment
        .iter()
        .any(|stage| stage.propensity.is_some())
    {
        notes.push(" The data are observational, so they are effects only if every confounder is among the propensity's terms. An E-value is the risk ratio, with both the arm and the outcome, at which one that is not could make the interval reach 0.");
    }
    let others = analysis.benefit_risk.len() - regimes.len();
    if others > 0 {
        let (others, tables) = (count(others, "more regime"), Remedy::option("tables"));
        notes.push(message!(
            " The table benefit_risk, from {}, has {others}.",
            tables
        ));
    }
    summary.paragraph(notes);
    summary
}

fn finding(regime: &BenefitRisk, shown: &[Shown]) -> String {
    let [own, reference] = regime.actions.each_ref().map(|actions| then(actions));
    let differences = || regime.effects.iter().map(|own| &own.difference);
    if differences().all(|difference| difference.estimate.is_none()) {
        let reason = differences().find_map(|difference| difference.withheld.as_deref());
        return format!(
            "\"{own}\" cannot be compared with \"{reference}\", since one of them has no value: {}.",
            reason.unwrap_or_default()
        );
    }
    let effects = shown
        .iter()
        .zip(&regime.effects)
        .map(|(shown, own)| shown.effect(&own.difference));
    format!(
        "Against \"{reference}\", \"{own}\" {}.{} {}",
        list(effects, "and"),
        e_values(&regime.effects, shown),
        choice(regime, shown)
    )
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
fn choice(regime: &BenefitRisk, shown: &[Shown]) -> String {
    let is_ahead = |k: usize| {
        let effect = regime.effects[k].difference.estimate.unwrap_or_default();
        effect != 0.0 && (effect < 0.0) == shown[k].lower_is_better
    };
    let side = |k: usize| if is_ahead(k) { "better" } else { "worse" };
    let Some(
        tie @ BreakEven {
            rate, low, high, ..
        },
    ) = regime.break_even
    else {
        return format!("It is {} on both, however they are weighed.", side(0));
    };
    let (one, rate_of) = (shown[1].amount("1"), |rate: f64| significant(rate, 2));
    let (worth, low) = (|rate: f64| shown[0].amount(&rate_of(rate)), rate_of(low));
    match (rate, high) {
        _ if tie.is_unbounded() => "The data do not show which is the better choice, since they set no limit on the rate at which the two break even.".to_owned(),
        (Some(rate), _) => {
            let clause = if is_ahead(1) { "only if" } else { "unless" };
            let interval = high.map_or(format!("at least {low}"), |high| format!("{low} to {}", rate_of(high)));
            format!("It is the better choice {clause} {one} matters more than {} ({interval}).", worth(rate))
        }
        (None, Some(high)) => format!("The data show it to be the {} choice if {one} matters more than {}.", side(1), worth(high)),
        (None, None) => format!("The data show it to be the {} choice if {one} matters less than {}.", side(0), worth(tie.low)),
    }
}
