//! What each treatment regime would achieve, and how the regimes compare.

use mdp_core::Range;
use pwl_fqi::{Analysis, Estimate, PolicyValue, Values};

use super::MOST_LISTED;
use super::names::{as_received, regime, shown};
use crate::text::{Summary, Table};
use crate::wording::{
    Shown, Tradeoff, count, list, list_some, significant, thousands, to_width, unit_of_gains,
};

/// The fitted policies at the δ that tables show.
pub(super) fn at_shown_deltas(values: &Values) -> Vec<&PolicyValue> {
    let is_shown = |policy: &&PolicyValue| {
        values
            .shown
            .iter()
            .any(|delta| (delta.get() - policy.delta.get()).abs() < 1e-14)
    };
    values.policies.iter().filter(is_shown).collect()
}

/// The middle policy of each run of rates that give the same advice, with that run in words, unless only
/// one outcome counts. Their values differ only in how surely the advice is learned, and would read as a
/// trade-off.
pub(crate) fn shown_policies<'a>(
    analysis: &Analysis,
    values: &'a Values,
) -> Vec<(&'a PolicyValue, Option<String>)> {
    let (policies, is_traded) = (
        at_shown_deltas(values),
        Tradeoff::of(&analysis.outcomes).is_some(),
    );
    let runs = policies.chunk_by(|a, b| a.advice == b.advice).map(|run| {
        let (from, to) = (run[0].delta, run[run.len() - 1].delta);
        let rates = match Tradeoff::cell(Range { from, to }).as_str() {
            "any" => "any rate".to_owned(),
            rates if from == to => format!("rate {rates}"),
            rates => format!("rates {rates}"),
        };
        (run[run.len() / 2], is_traded.then_some(rates))
    });
    runs.collect()
}

pub(super) fn rate_of(policy: &PolicyValue) -> String {
    significant(policy.delta.exchange_rate().get(), 3)
}

/// A policy's gain over the best fixed regime, the ends of its interval, and their unit.
pub(super) fn gain(analysis: &Analysis, policy: &PolicyValue) -> Option<([String; 3], String)> {
    let (unit, factor) = unit_of_gains(&analysis.outcomes, policy.delta);
    let gain = policy.versus_best_fixed.as_ref()?.gain.times(factor);
    Some((to_width(gain.estimate?, gain.interval()?), unit))
}

/// One row of the table of values.
struct Regime<'a> {
    name: String,
    outcomes: &'a [Estimate],
    followers: usize,
    usual_care: usize,
    withheld: &'a Option<String>,
}

fn regimes<'a>(analysis: &Analysis, values: &'a Values) -> Vec<Regime<'a>> {
    let policies = shown_policies(analysis, values)
        .into_iter()
        .map(|(policy, rates)| Regime {
            name: rates.map_or("fitted".to_owned(), |rates| format!("fitted for {rates}")),
            outcomes: &policy.outcomes,
            followers: policy.followers,
            usual_care: policy.usual_care,
            withheld: &policy.withheld,
        });
    let sequences = values.sequences.iter().map(|sequence| Regime {
        name: regime(analysis, &sequence.actions),
        outcomes: &sequence.outcomes,
        followers: sequence.followers,
        usual_care: sequence.usual_care,
        withheld: &sequence.withheld,
    });
    let rules = values.rules.iter().map(|rule| Regime {
        name: format!("the rule {}", rule.name),
        outcomes: &rule.outcomes,
        followers: rule.followers,
        usual_care: rule.usual_care,
        withheld: &rule.withheld,
    });
    policies.chain(sequences).chain(rules).collect()
}

pub(crate) fn values(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    let Some(values) = &analysis.values else {
        return summary;
    };
    let (shown, regimes) = (shown(analysis), regimes(analysis, values));
    let titles = ["regime", "followed by"].map(String::from);
    let mut table = Table::new(titles.into_iter().chain(shown.iter().map(Shown::title)));
    let mut row = |name: &str, followers: usize, outcomes: &[Estimate]| {
        let estimates = shown
            .iter()
            .zip(outcomes)
            .map(|(shown, mean)| shown.estimate(mean));
        table.row(
            [name.to_owned(), thousands(followers)]
                .into_iter()
                .chain(estimates),
        );
    };
    row(as_received(analysis), analysis.patients, &values.observed);
    regimes
        .iter()
        .for_each(|regime| row(&regime.name, regime.followers, regime.outcomes));
    let lower = Vec::from_iter(
        shown
            .iter()
            .filter(|shown| shown.lower_is_better)
            .map(|shown| shown.name),
    );
    let direction = match lower.is_empty() {
        true => String::new(),
        false => format!(" Lower is better in {}.", list(lower, "and")),
    };
    let rates = Tradeoff::of(&analysis.outcomes).map(|tradeoff| {
        format!(
            " A rate is the {}. Rates that give the same advice share the row of the middle one.",
            tradeoff.heading()
        )
    });
    summary
        .heading("Expected outcomes")
        .paragraph(format!(
            "Totals ± one standard error, by augmented inverse-probability weighting.{direction} The first row is all patients, on the arms that they received. A fitted row is the value of the learning procedure: a policy is fitted to four fifths of the patients and scored on the rest, averaged over {} of the patients.{}",
            count(values.repeats, "random split"),
            rates.unwrap_or_default()
        ))
        .table(table)
        .append(caveats(analysis, &regimes));
    summary
        .append(against_best_fixed(analysis, values))
        .append(differences(analysis, values));
    summary
}

fn caveats(analysis: &Analysis, regimes: &[Regime]) -> Summary {
    let mut summary = Summary::default();
    let withheld = regimes
        .iter()
        .filter_map(|r| Some(format!("\"{}\" ({})", r.name, r.withheld.as_ref()?)));
    let withheld = list_some(withheld, MOST_LISTED);
    if !withheld.is_empty() {
        summary.caution(format!("Withheld: {withheld}."));
    }
    let partial = regimes
        .iter()
        .filter(|r| r.usual_care > 0 && r.withheld.is_none());
    let partial =
        partial.map(|r| format!("{} under \"{}\"", count(r.usual_care, "patient"), r.name));
    let partial = list_some(partial, MOST_LISTED);
    if !partial.is_empty() {
        summary.caution(format!(
            "Where a regime has no open arm that enough such patients received, they keep the arm that they had ({}). That holds for {partial}.",
            as_received(analysis)
        ));
    }
    summary
}

fn against_best_fixed(analysis: &Analysis, values: &Values) -> Summary {
    let (mut summary, tradeoff) = (Summary::default(), Tradeoff::of(&analysis.outcomes));
    let interval = format!("{} interval", values.level);
    let titles = ["best fixed regime"]
        .into_iter()
        .chain(tradeoff.map(|_| "rate"));
    let mut table = Table::new(titles.chain(["net benefit", &interval]));
    let mut units = Vec::new();
    for policy in at_shown_deltas(values) {
        if let Some(versus) = &policy.versus_best_fixed
            && let Some(([gain, low, high], unit)) = gain(analysis, policy)
        {
            let name = regime(analysis, &values.sequences[versus.sequence].actions);
            let cells = [name].into_iter().chain(tradeoff.map(|_| rate_of(policy)));
            table.row(cells.chain([gain, format!("{low} to {high}")]));
            units.push(unit);
        }
    }
    units.dedup();
    if !units.is_empty() {
        summary
            .heading("The fitted policy against the best fixed regime")
            .paragraph(format!("The net benefit is in {}. Above 0 it favours the fitted policy. Each interval allows for having picked the best regime.", units.join(", and at the rate ∞ in ")))
            .table(table);
    }
    summary
}

/// Each fixed regime and each rule against the reference regime, or else against the arms as received.
fn differences(analysis: &Analysis, values: &Values) -> Summary {
    let (mut summary, shown) = (Summary::default(), shown(analysis));
    let known = values
        .sequences
        .iter()
        .filter(|sequence| sequence.withheld.is_none());
    let mut named =
        Vec::from_iter(known.map(|own| (own.name.as_str(), regime(analysis, &own.actions))));
    let reference = analysis
        .benefit_risk
        .first()
        .map(|regime| regime.versus.as_str());
    let (base, base_label) = match named.iter().position(|(name, _)| Some(*name) == reference) {
        Some(place) => named.remove(place),
        None => (Values::OBSERVED, as_received(analysis).to_owned()),
    };
    named.truncate(2 * MOST_LISTED);
    named.extend(
        (values.rules.iter()).map(|rule| (rule.name.as_str(), format!("the rule {}", rule.name))),
    );
    if named.is_empty() {
        return summary;
    }
    let titles = shown.iter().map(Shown::heading_of_differences);
    let mut table = Table::new(std::iter::once("regime".to_owned()).chain(titles));
    for (name, label) in named {
        let Some(difference) = values.difference(name, base) else {
            continue;
        };
        let cells = shown.iter().zip(&difference.outcomes);
        table.row(std::iter::once(label).chain(cells.map(|(shown, own)| shown.difference(own))));
    }
    summary
        .heading(format!(
            "Differences from \"{base_label}\", with {} intervals",
            values.level
        ))
        .table(table);
    summary
}
