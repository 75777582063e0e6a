//! What each treatment regime would achieve, and how the regimes compare.

use pwl_fqi::{Analysis, Estimate, PolicyValue, SequenceValue, Values};

use super::MOST_LISTED;
use crate::text::{Summary, Table};
use crate::wording::{Shown, Tradeoff, count, list, list_some, significant, thousands, to_width};

pub(crate) fn shown(analysis: &Analysis) -> Vec<Shown<'_>> {
    analysis.outcomes.iter().map(Shown::new).collect()
}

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

/// The middle policy of each run of δ that give the same advice, with that run in words. Their values
/// differ only in how surely the advice is learned, and would read as a trade-off.
pub(crate) fn shown_policies(values: &Values) -> Vec<(&PolicyValue, String)> {
    let policies = at_shown_deltas(values);
    let runs = policies
        .chunk_by(|a, b| a.advice == b.advice)
        .map(|run| match run {
            [first, .., last] => (
                run[run.len() / 2],
                format!("{} to {}", delta_of(first), delta_of(last)),
            ),
            _ => (run[0], delta_of(run[0])),
        });
    runs.collect()
}

pub(crate) fn regime_name(sequence: &SequenceValue) -> String {
    then(&sequence.actions)
}

/// `drug, then augment`.
pub(crate) fn then(actions: &[String]) -> String {
    let faced = actions.iter().filter(|action| !action.is_empty());
    Vec::from_iter(faced.map(String::as_str)).join(", then ")
}

/// δ to three digits, or as many more as tell it from 1.
pub(crate) fn delta_of(policy: &PolicyValue) -> String {
    let delta = policy.delta.get();
    let nines = (-(1.0 - delta).log10()).clamp(0.0, 12.0) as usize;
    significant(delta, 3 + nines.saturating_sub(1))
}

/// An estimate and the ends of its interval, if it has them.
pub(super) fn figures(estimate: &Estimate) -> Option<[String; 3]> {
    Some(to_width(estimate.estimate?, estimate.interval()?))
}

/// One row of the table of values.
struct Regime<'a> {
    name: String,
    outcomes: &'a [Estimate],
    followers: usize,
    usual_care: usize,
    withheld: &'a Option<String>,
}

fn regimes(values: &Values) -> Vec<Regime<'_>> {
    let policies = shown_policies(values)
        .into_iter()
        .map(|(policy, deltas)| Regime {
            name: format!("fitted for δ = {deltas}"),
            outcomes: &policy.outcomes,
            followers: policy.followers,
            usual_care: policy.usual_care,
            withheld: &policy.withheld,
        });
    let sequences = values.sequences.iter().map(|sequence| Regime {
        name: regime_name(sequence),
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
    let (shown, regimes) = (shown(analysis), regimes(values));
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
    row("usual care", analysis.patients, &values.observed);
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
    summary
        .heading("Expected outcomes")
        .paragraph(format!(
            "Totals ± one standard error, by augmented inverse-probability weighting.{direction} Usual care is the arms as they were assigned. A fitted row is the value of the learning procedure: a policy is fitted to four fifths of the patients and scored on the rest, over {} of the folds. Values of δ that give the same advice share the row of the middle one.",
            count(values.repeats, "deal")
        ))
        .table(table)
        .append(caveats(&regimes));
    summary
        .append(against_best_fixed(analysis, values))
        .append(differences(analysis, values));
    summary
}

fn caveats(regimes: &[Regime]) -> Summary {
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
            "Where a regime has no open arm that enough such patients received, it gives usual care. It does so for {partial}."
        ));
    }
    summary
}

fn against_best_fixed(analysis: &Analysis, values: &Values) -> Summary {
    let (mut summary, policies) = (Summary::default(), at_shown_deltas(values));
    if policies
        .iter()
        .all(|policy| policy.versus_best_fixed.is_none())
    {
        return summary;
    }
    let interval = format!("{} interval", values.level);
    let mut table = Table::new(["best fixed regime", "δ", "rate", "gain", &interval]);
    for policy in policies {
        if let Some(versus) = &policy.versus_best_fixed
            && let Some([gain, low, high]) = figures(&versus.gain)
        {
            let name = regime_name(&values.sequences[versus.sequence]);
            let rate = significant(policy.delta.exchange_rate().get(), 3);
            table.row([
                name,
                delta_of(policy),
                rate,
                gain,
                format!("{low} to {high}"),
            ]);
        }
    }
    summary
        .heading("The fitted policy against the best fixed regime")
        .paragraph(format!("The rate is the {}. The gain is in the reward (1 − δ)·r0 + δ·r1. Each interval allows for having picked the best regime.", Tradeoff::of(&analysis.outcomes).heading()))
        .table(table);
    summary
}

/// Each fixed regime and each rule against the first fixed regime with the most reference arms, or
/// else against usual care.
fn differences(analysis: &Analysis, values: &Values) -> Summary {
    let (mut summary, shown) = (Summary::default(), shown(analysis));
    let sequences = values
        .sequences
        .iter()
        .filter(|sequence| sequence.withheld.is_none());
    let mut sequences = Vec::from_iter(sequences);
    let other_arms = |sequence: &&SequenceValue| {
        sequence
            .actions
            .iter()
            .filter(|arm| !analysis.reference.contains(arm))
            .count()
    };
    sequences.sort_by_key(other_arms);
    let mut named = Vec::from_iter(
        sequences
            .into_iter()
            .map(|sequence| (sequence.name.as_str(), regime_name(sequence))),
    );
    let (base, base_label) = match named.is_empty() {
        true => (Values::OBSERVED, "usual care".to_owned()),
        false => named.remove(0),
    };
    named.truncate(2 * MOST_LISTED);
    named.extend(
        values
            .rules
            .iter()
            .map(|rule| (rule.name.as_str(), format!("the rule {}", rule.name))),
    );
    if named.is_empty() {
        return summary;
    }
    let title = |shown: &Shown| {
        if shown.is_chance {
            format!("{} (% points)", shown.name)
        } else {
            shown.title()
        }
    };
    let mut table = Table::new(std::iter::once("regime".to_owned()).chain(shown.iter().map(title)));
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
