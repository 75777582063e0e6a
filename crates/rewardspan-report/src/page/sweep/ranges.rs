//! Each action's ranges of δ in the states that change, as bars and as a table.

use std::cmp::Reverse;

use mdp_core::{ActionRange, Delta, KNOT_TOLERANCE, Mdp, PairId, Range};
use rewardspan_message::{Remedy, message};
use sparse_rewards::RewardSweep;

use super::rate_axis;
use crate::page::Page;
use crate::plot::{Bars, Figure, Ink, RateScale, Segment};
use crate::text::{Summary, Table};
use crate::wording::{count, significant, thousands};

const STATES_PER_FIGURE: usize = 16;
const MOST_BARS: usize = 2 * STATES_PER_FIGURE;
const MOST_ROWS: usize = 1000;

pub(super) fn add_section(page: &mut Page, sweep: &RewardSweep, mdp: &Mdp) {
    let changing = changing_states(sweep);
    if changing.is_empty() {
        return;
    }
    page.heading(match sweep.horizon {
        Some(_) => "States whose first decision changes",
        None => "States whose action changes",
    });
    if changing.len() > MOST_BARS {
        let all = count(changing.len(), "state");
        page.paragraph(format!(
            "Of {all} that change, the bars show the {MOST_BARS} that change most often."
        ));
    }
    page.figures(range_bars(sweep, mdp, &changing));
    add_table(page, mdp, &changing);
}

pub(super) fn figures(sweep: &RewardSweep, mdp: &Mdp) -> Vec<Figure> {
    range_bars(sweep, mdp, &changing_states(sweep))
}

/// The ranges of each state that changes, those with the most changes first.
fn changing_states(sweep: &RewardSweep) -> Vec<&[ActionRange]> {
    let mut states: Vec<_> = sweep.sweep.changing_states().collect();
    states.sort_by_cached_key(|own| Reverse(cuts(own).len()));
    states
}

/// The distinct ends of one state's ranges.
fn cuts(ranges: &[ActionRange]) -> Vec<Delta> {
    let mut cuts: Vec<_> = ranges
        .iter()
        .flat_map(|own| [own.range.from, own.range.to])
        .collect();
    cuts.sort_by(|a, b| a.get().total_cmp(&b.get()));
    cuts.dedup();
    cuts
}

fn range_bars(sweep: &RewardSweep, mdp: &Mdp, changing: &[&[ActionRange]]) -> Vec<Figure> {
    let shown = &changing[..changing.len().min(MOST_BARS)];
    let figures = shown.len().div_ceil(STATES_PER_FIGURE).max(1);
    let draw = |(i, states): (usize, &[&[ActionRange]])| {
        let (axis, scale) = rate_axis(sweep);
        let mut bars = Bars::new(axis, "state");
        for ranges in states {
            bars.bar(mdp.name(ranges[0].state), segments(mdp, ranges, scale));
        }
        let title = if i == 0 {
            "Optimal actions along the exchange rate"
        } else {
            "Optimal actions along the exchange rate, continued"
        };
        bars.draw().captioned(
            title,
            "Each stretch names its optimal actions. A ▲ marks a rate at which others tie with them.",
        )
    };
    shown
        .chunks(shown.len().div_ceil(figures).max(1))
        .enumerate()
        .map(draw)
        .collect()
}

/// One state's stretches between cuts, and a segment of no width for each lone δ.
fn segments(mdp: &Mdp, ranges: &[ActionRange], scale: RateScale) -> Vec<Segment> {
    let cuts = cuts(ranges);
    let stretches = cuts.windows(2).map(|ends| Range {
        from: ends[0],
        to: ends[1],
    });
    // A range that stops just short of δ = 0 or 1 leaves a gap that is too narrow to draw.
    let stretches = stretches.filter(|stretch| {
        scale.place(stretch.to) - scale.place(stretch.from) > 2.0 * KNOT_TOLERANCE
    });
    let is_lone = |&cut: &_| {
        ranges
            .iter()
            .any(|own| own.range == Range { from: cut, to: cut })
    };
    let lone = cuts
        .iter()
        .copied()
        .filter(is_lone)
        .map(|cut| Range { from: cut, to: cut });
    let segment = |range: Range| {
        let optimal = ranges
            .iter()
            .filter(|own| own.range.contains(range.middle()));
        let pairs: Vec<PairId> = optimal.map(|own| own.pair).collect();
        let names = pairs.iter().map(|&pair| mdp.action(pair));
        let text = match pairs.len() {
            0..=3 => names.collect::<Vec<_>>().join(", "),
            tied => format!("{tied} tie"),
        };
        let ink = match pairs[..] {
            [only] => Ink::nth(mdp.action_index(only)),
            _ => Ink::REFERENCE,
        };
        Segment {
            from: scale.place(range.from),
            to: scale.place(range.to),
            text,
            ink,
        }
    };
    stretches.chain(lone).map(segment).collect()
}

fn add_table(page: &mut Page, mdp: &Mdp, changing: &[&[ActionRange]]) {
    let mut table = Table::new(["state", "action", "from rate", "to rate"]);
    let mut rows = 0;
    for ranges in changing {
        let mut ranges = ranges.to_vec();
        ranges.sort_by(|a, b| a.range.from.get().total_cmp(&b.range.from.get()));
        for own in ranges.iter().take(MOST_ROWS.saturating_sub(rows)) {
            let [from, to] =
                [own.range.from, own.range.to].map(|end| significant(end.exchange_rate().get(), 6));
            table.row([mdp.name(own.state), mdp.action(own.pair), &from, &to]);
        }
        rows += ranges.len();
    }
    if rows > MOST_ROWS {
        let (shown, all) = (thousands(MOST_ROWS), thousands(rows));
        page.paragraph(message!(
            "The table lists {shown} of their {all} ranges. {} writes them all.",
            Remedy::option("out")
        ));
    }
    let mut summary = Summary::default();
    summary.table(table.sortable());
    page.summary(summary);
}
