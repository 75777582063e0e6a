//! An audit's answer for every γ in a range.

use mdp_core::Discount;
use sparse_rewards::{EveryGamma, GammaPiece, GammaRange};

use super::{chance, design_name, gamma};
use crate::text::front::changes;
use crate::text::{Summary, Table};
use crate::wording::{count, significant, thousands};

/// A knot, with enough digits to show how far it is from 1. `is_rounded_up` suits a claim about all γ
/// above it.
fn knot(gamma: f64, is_rounded_up: bool) -> String {
    let decimals = (3.0 - (1.0 - gamma).log10().floor()).clamp(4.0, 10.0);
    let scaled = gamma * 10_f64.powf(decimals);
    // A knot is known to 1e-9, so one that close to a round number is that number.
    let rounded = if is_rounded_up {
        (scaled - 10_f64.powf(decimals - 10.0)).ceil()
    } else {
        scaled.round()
    };
    significant(rounded / 10_f64.powf(decimals), 12)
}

pub(crate) fn verdict(found: &EveryGamma) -> String {
    let GammaRange {
        from,
        to,
        agree_from,
        last_change,
        agree_at_one,
        ..
    } = found.range;
    let whole = format!("from {} to {}", gamma(from), gamma(to));
    let top = if to == Discount::NONE {
        "just below 1".to_owned()
    } else {
        format!("at {}", gamma(to))
    };
    let since = |first: f64| match first <= from.get() {
        true => "throughout".to_owned(),
        false => format!("from {} on", knot(first, true)),
    };
    let agreement = match (agree_from, found.range.same_survival_from) {
        (Some(first), _) => format!("Of the γ {whole}, the designs agree {}.", since(first)),
        (None, Some(first)) => format!(
            "Of the γ {whole}, the designs give the same survival {}, but their optimal actions still differ {top}.",
            since(first)
        ),
        (None, None) => format!(
            "Of the γ {whole}, the designs never come to agree: their survival still differs {top}."
        ),
    };
    let at_one = match (agree_from.is_some(), agree_at_one) {
        (true, Some(false)) => " At γ = 1 itself they differ.",
        (false, Some(true)) => " At γ = 1 itself they agree.",
        (_, None) if to == Discount::NONE => " At γ = 1 itself they have no solution.",
        _ => "",
    };
    let settled = match last_change {
        Some(last) => format!(
            "Above {}, no design's optimal actions change again in this range.",
            knot(last, true)
        ),
        None => "No design's optimal actions change in this range.".to_owned(),
    };
    format!("{agreement}{at_one} {settled}")
}

/// Each design's knots and survival over the whole range.
pub(crate) fn overview(found: &EveryGamma) -> Summary {
    let mut table = Table::new([
        "design",
        "changes",
        "the last at γ",
        "survival at first",
        "lowest",
        "highest",
        "at last",
    ]);
    for (name, pieces) in &found.designs {
        let (survivals, last) = (
            pieces.iter().map(|it| it.p_survival),
            &pieces[pieces.len() - 1],
        );
        let [lowest, highest] = [
            survivals.clone().fold(1.0, f64::min),
            survivals.fold(0.0, f64::max),
        ];
        let last_knot = if pieces.len() > 1 {
            knot(last.from, false)
        } else {
            String::new()
        };
        let chances = [pieces[0].p_survival, lowest, highest, last.p_survival].map(chance);
        table.row(
            [design_name(name), thousands(pieces.len() - 1), last_knot]
                .into_iter()
                .chain(chances),
        );
    }
    let mut summary = Summary::default();
    let title = format!(
        "Every γ from {} to {}",
        gamma(found.range.from),
        gamma(found.range.to)
    );
    summary.heading(title).table(table);
    summary
}

/// The first `most` knots of each design, with what changes there.
pub(crate) fn knots(found: &EveryGamma, most: usize) -> Summary {
    let mut table = Table::new(["design", "from γ", "survival", "change"]);
    for (name, pieces) in &found.designs {
        for GammaPiece {
            from,
            p_survival,
            changes: own,
            ..
        } in pieces.iter().take(most)
        {
            table.row([
                design_name(name),
                significant(*from, 9),
                chance(*p_survival),
                changes(own),
            ]);
        }
    }
    let mut summary = Summary::default();
    summary
        .heading("Where the optimal actions change")
        .table(table.sortable());
    if found.designs.iter().any(|(_, pieces)| pieces.len() > most) {
        summary.paragraph(format!(
            "These are the first {} of each design.",
            count(most, "piece")
        ));
    }
    summary
}
