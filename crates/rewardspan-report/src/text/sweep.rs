//! A sweep's survival along the exchange rate.

use mdp_core::{Delta, Piece, Range};
use rewardspan_message::{Message, Remedy, message};
use sparse_rewards::{DesignMark, MostSurvival, RewardSweep, SAME_SURVIVAL, STEPS_REWARD};

use super::audit::{chance, design_key, design_name, forbidden, gamma, start};
use super::{Summary, Table};
use crate::wording::{Measure, Tradeoff, count, list_some, signed, significant, thousands};

/// How many pieces a terminal shows in brief.
const PIECES_SHOWN: usize = 10;

/// Which rates save the most patients, how each design compares, and survival between the knots.
pub fn sweep(found: &RewardSweep) -> Summary {
    let mut summary = Summary::default();
    // Rounding to one digit may go down by a third, and a bound must not.
    let bound = significant(1.5 * found.sweep.error_bound, 1);
    summary.verdict(verdict(found)).append(findings(found));
    summary.paragraph(format!(
        "Values are proved to within {bound} at every rate."
    ));
    summary
}

/// All that follows the answer.
pub(super) fn findings(found: &RewardSweep) -> Summary {
    let mut summary = Summary::default();
    summary.append(designs(found));
    match found.sweep.pieces.len() > PIECES_SHOWN {
        true => summary.abridged(pieces(found, PIECES_SHOWN), pieces(found, usize::MAX)),
        false => summary.append(pieces(found, PIECES_SHOWN)),
    };
    summary.paragraph(setting(found));
    summary
}

/// The two rewards as a rate of the first for the second, which is how a user gives one.
pub(crate) fn rate_title(found: &RewardSweep) -> String {
    let [first, last] = measures(found);
    Tradeoff::new(first, last).heading()
}

fn measures(found: &RewardSweep) -> [Measure<'_>; 2] {
    found.rewards.each_ref().map(|name| match name.as_str() {
        STEPS_REWARD => Measure {
            name: "stay",
            unit: Some("steps"),
        },
        "death" => "death avoided".into(),
        name => name.strip_prefix('-').unwrap_or(name).into(),
    })
}

/// The two rewards as an exchange rate. Where one is `steps`, the other is priced in steps.
struct Exchange<'a> {
    tradeoff: Tradeoff<'a>,
    is_reversed: bool,
}

impl<'a> Exchange<'a> {
    fn new(found: &'a RewardSweep) -> Self {
        let [first, last] = measures(found);
        let is_reversed = found.rewards[1] == STEPS_REWARD;
        Self {
            tradeoff: if is_reversed {
                Tradeoff::new(last, first)
            } else {
                Tradeoff::new(first, last)
            },
            is_reversed,
        }
    }

    fn point(&self, delta: Delta) -> Range {
        self.oriented(Range {
            from: delta,
            to: delta,
        })
    }

    fn oriented(&self, range: Range) -> Range {
        let mirrored = |delta: Delta| Delta::clamped(1.0 - delta.get());
        if self.is_reversed {
            Range {
                from: mirrored(range.to),
                to: mirrored(range.from),
            }
        } else {
            range
        }
    }
}

pub(crate) fn verdict(found: &RewardSweep) -> String {
    let horizon = found.horizon.map(|steps| match found.alive_at_horizon {
        true => format!(
            ", where survival is being alive after {}",
            count(steps.get(), "step")
        ),
        false => format!(" and within {}", count(steps.get(), "step")),
    });
    let setting = format!("γ = {}{}", gamma(found.gamma), horizon.unwrap_or_default());
    let most = found
        .best
        .as_ref()
        .map(|best| format!("At {setting}, {} ", most_survival(found, best)));
    let changes = match (found.sweep.knots.len(), found.horizon) {
        (0, _) => "No state's optimal actions change with the rate.".to_owned(),
        (knots, horizon) => format!(
            "Optimal actions change at {}{} in {} of {}.",
            count(knots, "rate"),
            if horizon.is_some() {
                ", and the first decision"
            } else {
                ","
            },
            thousands(found.states_that_change),
            count(found.states, "state")
        ),
    };
    most.unwrap_or_default() + &changes
}

fn most_survival(found: &RewardSweep, best: &MostSurvival) -> String {
    let (exchange, survival) = (Exchange::new(found), chance(best.p_survival));
    let most = match best.ranges[..] {
        [Range::WHOLE] => {
            format!("every exchange rate saves the same share of patients, {survival}.")
        }
        [range] => format!(
            "the most patients survive, {survival}, {}.",
            exchange.tradeoff.condition(exchange.oriented(range))
        ),
        _ => format!(
            "the most patients survive, {survival}, at rates of {} {}.",
            list_some(
                best.ranges
                    .iter()
                    .map(|&range| Tradeoff::cell(exchange.oriented(range))),
                3
            ),
            exchange.tradeoff.heading()
        ),
    };
    // At γ = 1 the policy at an end need not be the limit of those beside it.
    let falls_short = |design: &DesignMark| {
        let (delta, survival) = (design.delta?, design.p_survival?);
        let is_listed = best.ranges.iter().any(|range| range.contains(delta));
        (is_listed && survival < best.p_survival - SAME_SURVIVAL).then(|| {
            let worth = exchange.tradeoff.worth(exchange.point(delta).from);
            format!(" But if {worth}, survival is {}.", chance(survival))
        })
    };
    let mut exceptions: Vec<String> = found.designs.iter().filter_map(falls_short).collect();
    exceptions.sort_unstable();
    exceptions.dedup();
    most + &exceptions.concat()
}

pub(crate) fn setting(found: &RewardSweep) -> Message {
    let exchange = Exchange::new(found);
    let inverse = match exchange.is_reversed {
        true => message!(
            "The figures, the front and {} have its inverse, so that 50 here is 0.02 there. ",
            Remedy::option("rate")
        ),
        false => Message::default(),
    };
    message!(
        "{} An exchange rate is in {}. {}{}{}",
        design_key(found.designs.iter().map(|design| &*design.name)),
        exchange.tradeoff.heading(),
        inverse,
        start(&found.start, found.states),
        forbidden(found.forbidden_pairs)
    )
}

/// The rate that each design stands for, and its survival beside the best.
pub(crate) fn designs(found: &RewardSweep) -> Summary {
    let (mut summary, exchange) = (Summary::default(), Exchange::new(found));
    let Some(best) = &found.best else {
        return summary;
    };
    let mut table = Table::new(["design", "rate", "survival", "points from the best rate"]);
    for design in &found.designs {
        let rate = design
            .delta
            .map_or("none".into(), |delta| Tradeoff::cell(exchange.point(delta)));
        let [survival, gap] = match design.p_survival {
            Some(survival) => [
                chance(survival),
                signed(100.0 * (survival - best.p_survival), 2),
            ],
            None => ["not solvable".into(), String::new()],
        };
        table.row([design_name(&design.name), rate, survival, gap]);
    }
    summary.heading("Designs").table(table);
    summary
}

/// At most `most` pieces. Of more, it keeps those that start the largest changes in survival.
pub(crate) fn pieces(found: &RewardSweep, most: usize) -> Summary {
    let (pieces, exchange) = (&found.sweep.pieces, Exchange::new(found));
    let jump = |i: usize| {
        if i == 0 {
            f64::INFINITY
        } else {
            (sparse_rewards::survival(&pieces[i]) - sparse_rewards::survival(&pieces[i - 1])).abs()
        }
    };
    let mut firsts: Vec<usize> = (0..pieces.len()).collect();
    firsts.sort_by(|&a, &b| jump(b).total_cmp(&jump(a)));
    firsts.truncate(most);
    firsts.sort_unstable();

    let mut table = Table::new([&exchange.tradeoff.heading(), "survival", ""]);
    for (&first, &end) in firsts
        .iter()
        .zip(firsts.iter().skip(1).chain([&pieces.len()]))
    {
        let group = &pieces[first..end];
        let range = Range {
            from: group[0].range.from,
            to: group[group.len() - 1].range.to,
        };
        let chances = group.iter().map(sparse_rewards::survival);
        let [low, high] = [
            chances.clone().fold(1.0, f64::min),
            chances.fold(0.0, f64::max),
        ]
        .map(chance);
        let survival = if low == high {
            low
        } else {
            format!("{low} to {high}")
        };
        let is_best = |piece: &Piece| {
            let mut best = found.best.iter().flat_map(|best| &best.ranges);
            best.any(|best| best.contains(piece.range.middle()))
        };
        let mark = match group.iter().filter(|piece| is_best(piece)).count() {
            0 => "",
            all if all == group.len() => "best",
            _ => "holds the best",
        };
        table.row([
            Tradeoff::cell(exchange.oriented(range)),
            survival,
            mark.into(),
        ]);
    }
    let mut summary = Summary::default();
    summary
        .heading("Survival along the exchange rate")
        .table(table);
    if pieces.len() > most {
        let count = thousands(pieces.len());
        summary.paragraph(format!(
            "The {count} ranges of the rate are grouped at the largest changes in survival."
        ));
    }
    summary
}
