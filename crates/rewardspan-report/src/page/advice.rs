//! The page of some patients' advice.

use mdp_core::Range;
use pwl_fqi::{Advice, PatientAdvice};
use rewardspan_message::{Remedy, message};

use super::Page;
use super::fit::OBSERVATIONAL;
use super::triangle::triangle_of;
use crate::plot::{Axis, Bars, Figure, Ink, Palette, RateScale, Segment};
use crate::text::advice_overview;
use crate::text::advise::{clear_parts, key, spell_out};
use crate::wording::{ArmNames, Tradeoff, thousands};

/// Answers past this many are for a table.
const MOST_ANSWERS: usize = 50;

/// Each answer in words, with the rates or, of three outcomes, the weights at which each arm is best.
pub fn advice(advice: &Advice) -> Page {
    let mut page = Page::new("Advice for each patient");
    if advice.observational {
        page.caveat(OBSERVATIONAL);
    }
    page.add(advice_overview(advice))
        .add(key(advice).without_detail());
    let palette = Palette::new(advice.arms());
    for answer in advice.patients().take(MOST_ANSWERS) {
        let figures = [
            by_rate(advice, &answer, &palette),
            by_weights(advice, &answer, &palette),
        ];
        page.add(spell_out(advice, &answer).without_detail())
            .figures(figures.into_iter().flatten());
    }
    if let Some(more @ 1..) = advice.answer_count().checked_sub(MOST_ANSWERS) {
        page.paragraph(message!(
            "Not shown: {} more. Get them all with {}.",
            thousands(more),
            Remedy::word("out", "FILE")
        ));
    }
    page
}

fn by_rate(advice: &Advice, answer: &PatientAdvice, palette: &Palette) -> Option<Figure> {
    let tradeoff = Tradeoff::of(&advice.outcomes).filter(|_| !answer.ranges.is_empty())?;
    let median = |ranges: &mut dyn Iterator<Item = Range>| {
        let ends = ranges.flat_map(|range| [range.from, range.to]);
        RateScale::around_median(ends.map(|end| (end.exchange_rate().get(), 1.0)))
    };
    let scale = median(&mut answer.ranges.iter().map(|choice| choice.range))
        .or_else(|| median(&mut answer.undecided.into_iter().flatten().copied()))
        .unwrap_or(RateScale::around(1.0));
    let names = ArmNames::in_advice(advice, answer.stage);
    let segment = |range: Range, arms: &[&str]| Segment {
        from: scale.place(range.from),
        to: scale.place(range.to),
        text: names.list(arms, "or"),
        ink: if let [arm] = arms {
            palette.of(arm)
        } else {
            Ink::REFERENCE
        },
    };
    let mut bars = Bars::new(Axis::rates(tradeoff.heading(), scale), "");
    // A narrow range has no room for its arm's name.
    for own in &answer.ranges {
        if let [arm] = own.actions[..] {
            bars.key(&names.of(arm), palette.of(arm));
        }
    }
    bars.bar(
        "best estimate",
        answer
            .ranges
            .iter()
            .map(|own| segment(own.range, &own.actions)),
    );
    if answer.undecided.is_some() {
        let parts = answer.ranges.iter().flat_map(|own| {
            clear_parts(answer, own)
                .into_iter()
                .map(|part| segment(part, &own.actions))
        });
        bars.bar("clearly best", parts);
    }
    let title = format!(
        "The best arm by rate: patient {}, stage {}",
        answer.id, answer.stage
    );
    Some(bars.draw().captioned(title, tradeoff.ends()))
}

fn by_weights(advice: &Advice, answer: &PatientAdvice, palette: &Palette) -> Option<Figure> {
    let mut triangle = triangle_of(&advice.outcomes, advice.delta)?;
    let names = ArmNames::in_advice(advice, answer.stage);
    for (arm, measures) in answer.predictions.as_ref().filter(|all| !all.is_empty())? {
        let rewards = [0, 1, 2].map(|k| advice.outcomes[k].direction.sign() * measures[k]);
        triangle.option(&names.of(arm), palette.of(arm), rewards);
    }
    Some(triangle.captioned(
        format!(
            "The best arm at every weighting: patient {}, stage {}",
            answer.id, answer.stage
        ),
        "It is the best estimate, with no allowance for chance.",
    ))
}
