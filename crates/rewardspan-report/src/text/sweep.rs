//! The summary of a sweep.

use mdp_core::{Delta, Piece, Range};
use rewardspan_message::{Message, Remedy, message};
use sparse_rewards::{DesignMark, RewardSweep, SAME_SURVIVAL, STEPS_REWARD};

use super::audit::{chance, design_key, design_name, forbidden, start};
use super::{Summary, Table};
use crate::wording::{Measure, Tradeoff, count, list_some, signed, significant, thousands};

/// How many pieces a terminal shows.
const PIECES_SHOWN: usize = 12;

/// Which δ saves the most patients, how each design compares, and the pieces between the knots.
pub fn sweep(found: &RewardSweep) -> Summary {
    let mut summary = Summary::default();
    // Rounding to one digit may go down by a third, and a bound must not.
    let bound = significant(1.5 * found.sweep.error_bound, 1);
    summary.verdict(verdict(found)).append(findings(found));
    summary.paragraph(format!("Values are proved to within {bound} at every δ."));
    summary
}

/// All that follows the answer.
pub(super) fn findings(found: &RewardSweep) -> Summary {
    let mut summary = Summary::default();
    summary
        .paragraph(setting(found))
        .append(designs(found))
        .append(pieces(found, PIECES_SHOWN));
    summary
}

/// The two rewards as an exchange rate. Where one is `steps`, the other is priced in steps.
struct Exchange<'a> {
    tradeoff: Tradeoff<'a>,
    is_reversed: bool,
}

impl<'a> Exchange<'a> {
    fn new(found: &'a RewardSweep) -> Self {
        let [first, last] = found.rewards.each_ref().map(|name| match name.as_str() {
            STEPS_REWARD => Measure {
                name: "stay",
                unit: Some("steps"),
            },
            "death" => "death avoided".into(),
            name => name.into(),
        });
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

pub(super) fn span(range: Range) -> String {
    let ends = |digits| [range.from, range.to].map(|delta| significant(delta.get(), digits));
    let is_distinct =
        |[from, to]: &[String; 2]| from != to && (to == "1") == (range.to == Delta::ONE);
    match (4..=12).map(ends).find(is_distinct) {
        Some([from, to]) => format!("{from} to {to}"),
        None => significant(range.from.get(), 4),
    }
}

pub(crate) fn verdict(found: &RewardSweep) -> String {
    let (best, exchange) = (&found.best, Exchange::new(found));
    let survival = chance(best.p_survival);
    let most = match best.ranges[..] {
        [Range::WHOLE] => {
            format!("every δ between 0 and 1 saves the same share of patients, {survival}.")
        }
        [range] => format!(
            "δ = {} saves the most patients, {survival}: that is, {}.",
            span(range),
            exchange.tradeoff.condition(exchange.oriented(range))
        ),
        _ => format!(
            "δ = {} save the most patients, {survival}.",
            list_some(best.ranges.iter().map(|&range| span(range)), 3)
        ),
    };
    // At γ = 1 the policy at an end need not be the limit of those beside it.
    let falls_short = |design: &DesignMark| {
        let (delta, survival) = (design.delta?, design.p_survival?);
        let is_listed = best.ranges.iter().any(|range| range.contains(delta));
        (is_listed && survival < best.p_survival - SAME_SURVIVAL).then(|| {
            format!(
                " At δ = {} itself, survival is {}.",
                delta.get(),
                chance(survival)
            )
        })
    };
    let mut exceptions: Vec<String> = found.designs.iter().filter_map(falls_short).collect();
    exceptions.sort_unstable();
    exceptions.dedup();
    let most = format!("At γ = {}, {most}{}", found.gamma, exceptions.concat());
    match found.sweep.knots.len() {
        0 => format!("{most} No state's optimal actions change between δ = 0 and 1."),
        knots => format!(
            "{most} Optimal actions change at {}, in {} of {}.",
            count(knots, "knot"),
            thousands(found.states_that_change),
            count(found.states, "state")
        ),
    }
}

pub(crate) fn setting(found: &RewardSweep) -> Message {
    let [first, last] = &found.rewards;
    message!(
        "{} The reward here is (1 − δ)·{first} + δ·{last}, at γ = {}. Each δ stands for an exchange \
         rate, which is how much of one reward a unit of the other is worth. A knot is a δ where the \
         optimal actions change. {}{}",
        design_key(found.designs.iter().map(|design| &*design.name)),
        found.gamma.to_string(),
        start(&found.start, found.states),
        forbidden(found.forbidden_pairs)
    )
}

/// Each design's place on the line, and its survival beside the best.
pub(crate) fn designs(found: &RewardSweep) -> Summary {
    let mut table = Table::new(["design", "δ", "survival", "points from the best δ"]);
    for design in &found.designs {
        let delta = design
            .delta
            .map_or("off this line".into(), |delta| significant(delta.get(), 4));
        let [survival, gap] = match design.p_survival {
            Some(survival) => [
                chance(survival),
                signed(100.0 * (survival - found.best.p_survival), 2),
            ],
            None => ["not solvable".into(), String::new()],
        };
        table.row([design_name(&design.name), delta, survival, gap]);
    }
    let mut summary = Summary::default();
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

    let mut table = Table::new(["δ", &exchange.tradeoff.heading(), "survival", ""]);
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
            let mut best = found.best.ranges.iter();
            best.any(|best| best.contains(piece.range.middle()))
        };
        let mark = match group.iter().filter(|piece| is_best(piece)).count() {
            0 => "",
            all if all == group.len() => "best",
            _ => "holds the best",
        };
        table.row([
            span(range),
            Tradeoff::cell(exchange.oriented(range)),
            survival,
            mark.into(),
        ]);
    }
    let mut summary = Summary::default();
    summary.heading("Along δ").table(table);
    if pieces.len() > most {
        let count = thousands(pieces.len());
        summary.paragraph(message!(
"The {count} pieces are grouped at the largest changes in survival. {} and {} give them all.",
Remedy::option("out"),
Remedy::switch("json")
));
    }
    summary
}
