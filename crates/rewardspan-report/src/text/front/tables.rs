//! A front's tables.

use sparse_rewards::{Corner, Front, Strategies, Strategy, Totals};

use super::words::{amount, changes, rate_cell, rate_title, totals};
use crate::text::audit::{chance, gamma};
use crate::text::{Summary, Table};
use crate::wording::{count, thousands};

/// The corners' totals, or every strategy's if there are few. Of more than `most` corners, it keeps those
/// that were asked for, and others at even steps.
pub(crate) fn corners(found: &Front, most: usize) -> Summary {
    let mut summary = Summary::default();
    if let Some(strategies) = found.strategies.as_ref().filter(|it| it.list.len() <= most) {
        summary
            .heading("Strategies")
            .table(strategy_table(found, strategies));
        return summary;
    }
    let all = found.corners.len();
    let mixed = found
        .constrained
        .iter()
        .flat_map(|it| &it.policies)
        .map(|it| it.0);
    let mut shown = Vec::from_iter(mixed.chain(found.at_rate.as_ref().map(|it| it.corner)));
    let spaced = if all <= most {
        all
    } else {
        most.saturating_sub(shown.len()).max(2)
    };
    shown.extend((0..spaced).map(|i| i * (all - 1) / (spaced - 1).max(1)));
    shown.sort_unstable();
    shown.dedup();

    let is_line = found.sweep.is_some();
    let mut table = Table::new(header(
        found,
        "corner",
        &["best at rates", "change from the one before"][..2 * usize::from(is_line)],
    ));
    for &i in &shown {
        let Corner { totals, rates, .. } = &found.corners[i];
        let further = rates.iter().flat_map(|it| {
            let survival = it.p_survival.filter(|_| shows_survival(found)).map(chance);
            survival
                .into_iter()
                .chain([rate_cell(it.rate_from, it.rate_to), changes(&it.changes)])
        });
        table.row(
            [thousands(i + 1)]
                .into_iter()
                .chain(cells(totals))
                .chain(further),
        );
    }
    summary.heading("The front").table(table);
    let mut notes = Vec::from_iter(
        (shown.len() < all)
            .then(|| format!("These are {} of the {}.", shown.len(), count(all, "corner"))),
    );
    notes.extend(is_line.then(|| format!("A rate is in {}.", rate_title(found))));
    if !notes.is_empty() {
        summary.paragraph(notes.join(" "));
    }
    summary
}

/// The chance of survival stands beside the totals, unless one of those bears its name.
fn shows_survival(found: &Front) -> bool {
    let has_it = found.sweep.as_ref().is_some_and(|line| line.best.is_some());
    has_it && found.scope.rewards.iter().all(|it| it.name != "survival")
}

fn header(found: &Front, first: &str, last: &[&str]) -> Vec<String> {
    let rewards = found.scope.rewards.iter().map(|it| it.name.as_str());
    let survival = shows_survival(found).then_some("survival");
    let titles = [first]
        .into_iter()
        .chain(rewards)
        .chain(survival)
        .chain(last.iter().copied());
    titles.map(String::from).collect()
}

fn cells(Totals(totals): &Totals) -> impl Iterator<Item = String> {
    totals.iter().map(|&(_, total)| amount(total))
}

/// The table of an incremental analysis: each strategy on the front is set against the one before it.
fn strategy_table(found: &Front, strategies: &Strategies) -> Table {
    let is_line = found.sweep.is_some();
    let mut titles = Vec::from_iter(
        found
            .scope
            .rewards
            .iter()
            .map(|it| format!("Δ {}", it.name))
            .filter(|_| is_line),
    );
    titles.push(if is_line {
        format!("best at {}", rate_title(found))
    } else {
        String::new()
    });
    let mut table = Table::new(header(
        found,
        "strategy",
        &Vec::from_iter(titles.iter().map(String::as_str)),
    ));
    for Strategy {
        action,
        totals,
        corner,
        dominated_by,
        ..
    } in &strategies.list
    {
        let rates = corner.and_then(|corner| found.corners[corner].rates.as_ref());
        let survival = shows_survival(found).then(|| {
            rates
                .and_then(|it| it.p_survival)
                .map(chance)
                .unwrap_or_default()
        });
        let before = corner.and_then(|corner| found.corners.get(corner.checked_sub(1)?));
        let step = |k: usize| {
            before
                .map(|it| amount(totals.of(k) - it.totals.of(k)))
                .unwrap_or_default()
        };
        let standing = match (rates, corner, dominated_by) {
            (Some(rates), ..) => rate_cell(rates.rate_from, rates.rate_to),
            (_, Some(_), _) => "on the front".to_owned(),
            (.., Some(better)) => format!("dominated by {better}"),
            _ if found.stopped_by.is_some() => String::new(),
            _ => "dominated by a mixture".to_owned(),
        };
        let row = [action.clone()]
            .into_iter()
            .chain(cells(totals))
            .chain(survival);
        table.row(
            row.chain((0..2).filter(|_| is_line).map(step))
                .chain([standing]),
        );
    }
    table
}

/// A row for the front at each γ.
pub(crate) fn by_gamma(fronts: &[Front]) -> Summary {
    let mut summary = Summary::default();
    let row = |found: &Front| {
        let mut row = vec![
            ("γ", gamma(found.scope.gamma)),
            ("corners", thousands(found.corners.len())),
        ];
        let rates = Vec::from_iter(
            found
                .corners
                .iter()
                .filter_map(|it| it.rates.as_ref()?.rate_to),
        );
        if let Some(line) = &found.sweep {
            let span = match rates[..] {
                [] => String::new(),
                [only] => amount(only),
                [first, .., last] => rate_cell(first, Some(last)),
            };
            row.push(("which meet at rates", span));
            row.extend(
                line.best
                    .as_ref()
                    .map(|best| ("most survival", chance(best.p_survival))),
            );
        }
        row.extend(
            found
                .at_rate
                .as_ref()
                .map(|it| ("at the rate", totals(&it.totals))),
        );
        let within = found
            .constrained
            .as_ref()
            .map(|it| it.totals.as_ref().map_or("none".to_owned(), totals));
        row.extend(within.map(|cell| ("within the limits", cell)));
        row
    };
    if let Some(first) = fronts.first() {
        let mut table = Table::new(row(first).into_iter().map(|(title, _)| title));
        for found in fronts {
            table.row(row(found).into_iter().map(|(_, cell)| cell));
        }
        summary.heading("At each γ").table(table);
    }
    summary
}
