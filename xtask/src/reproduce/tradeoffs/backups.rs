//! The poster's two backups, and the ranges of δ that they give one patient.

use anyhow::Result;
use envs::trials::LongTrial;
use pwl_fqi::{Choice, Delta, StageId};
use rewardspan_report::page::coefficient_figures;
use rewardspan_report::plot::{Axis, Bars, Chart, Figure, Ink, Point, Segment};
use rewardspan_report::text::Table;
use rewardspan_report::wording::{Measure, Tradeoff, count, fixed, list};

use super::{DESIGN, Fitted};
use crate::reproduce::{Finding, Standing};

const LAST: StageId = StageId::at(DESIGN.stages - 1);
const BEFORE_LAST: StageId = StageId::at(DESIGN.stages - 2);

pub fn discrete(fitted: &Fitted) -> Result<Finding> {
    let mut finding = Finding::new(
        "discrete-backup",
        "Discrete states",
        "At the last stage each arm's Q is a line in δ, and V is their upper envelope. One stage \
         earlier, Q is an average of such envelopes, so it is continuous and piecewise linear. Each \
         arm's range of δ can be put to a patient as an exchange rate.",
    );
    let advice = examine(&mut finding, fitted)?;
    let is_convex = fitted
        .curves(BEFORE_LAST)?
        .iter()
        .all(|curve| is_convex(curve));
    finding.holds("an average of envelopes is convex", is_convex);
    let seven_eighths = pwl_fqi::Range {
        from: Delta::clamped(0.875),
        to: Delta::ONE,
    };
    finding.equal(
        "the poster's rate of 7 for 1, which is δ = 7/8",
        tradeoff().condition(seven_eighths).as_str(),
        "if one point of functioning is worth more than 7 points of relief",
    );
    Ok(finding.conclude(
        Standing::ReproducedOnOurs,
        format!(
            "With three states of severity, all of this holds on the simulated trial. {advice}"
        ),
    ))
}

pub fn regression(fitted: &Fitted) -> Result<Finding> {
    let mut finding = Finding::new(
        "regression-backup",
        "Continuous states",
        "With linear regression in place of averages, the last stage's Q is still a line in δ. The \
         coefficients one stage earlier are weighted sums of the patients' envelopes, so they are \
         piecewise linear too.",
    );
    let advice = examine(&mut finding, fitted)?;
    finding
        .figures
        .extend(coefficient_figures(&fitted.model, BEFORE_LAST));
    let is_convex = fitted
        .curves(BEFORE_LAST)?
        .iter()
        .all(|curve| is_convex(curve));
    finding.holds("a regression's Q need not be convex", !is_convex);
    Ok(finding.conclude(
        Standing::ReproducedOnOurs,
        format!(
            "With three features, this holds on the simulated trial. Some of the weights are \
             negative, so before the last stage Q is not convex, and a convex hull need not find \
             the best arms there. {advice}"
        ),
    ))
}

fn tradeoff() -> Tradeoff<'static> {
    let [r0, r1] = LongTrial::OUTCOMES.map(|name| Measure {
        name,
        unit: Some("points"),
    });
    Tradeoff::new(r0, r1)
}

fn delta_axis() -> Axis {
    Axis::delta(LongTrial::OUTCOMES[0], LongTrial::OUTCOMES[1])
}

/// Adds what both backups show, and returns the first patient's advice in words.
fn examine(finding: &mut Finding, fitted: &Fitted) -> Result<String> {
    let advice = fitted.advise()?;
    let stages: Vec<_> = advice
        .patients()
        .take(DESIGN.stages)
        .map(|own| own.ranges)
        .collect();
    let arms = fitted.model.stage(LAST)?.arms();
    let (lines, bent) = (fitted.curves(LAST)?, fitted.curves(BEFORE_LAST)?);
    finding.figures = vec![
        envelope(arms, &lines, &stages[LAST.index()]),
        earlier(arms, &bent),
        range_bars(arms, &stages),
    ];
    finding.equal(
        "knots of Q at the last stage",
        fitted.model.stage(LAST)?.knot_count(),
        0,
    );
    finding.holds("Q bends one stage earlier", bent[0].len() > 2);
    for delta in [0.0, 0.3, 0.5, 0.875, 1.0] {
        let distance = fitted.distance_from_a_fit_at(Delta::clamped(delta))?;
        finding.near(
            format!("distance from an ordinary fit at δ = {delta}"),
            distance,
            0.0,
        );
    }
    let mut table = Table::new(["stage", "best arm", "from δ", "to δ", &tradeoff().heading()]);
    for (stage, choices) in (1..).zip(&stages) {
        for Choice { range, actions, .. } in choices {
            let [from, to] = [range.from, range.to].map(|end| fixed(end.get(), 6));
            table.row([
                format!("{stage}"),
                actions.join(", "),
                from,
                to,
                Tradeoff::cell(*range),
            ]);
        }
    }
    finding.table("The best arms for simulated patient 1:", table);
    let sentence = |choice: &Choice| {
        format!(
            "{} {}",
            list(&choice.actions, "or"),
            tradeoff().condition(choice.range)
        )
    };
    let sentences: Vec<_> = stages[0].iter().map(sentence).collect();
    Ok(format!(
        "Patient 1 should start with {}.",
        sentences.join("; ")
    ))
}

fn is_convex(curve: &[Point]) -> bool {
    curve.windows(3).all(|knots| {
        let share = Delta::clamped((knots[1].0 - knots[0].0) / (knots[2].0 - knots[0].0));
        knots[1].1 <= share.mix(knots[0].1, knots[2].1) + 1e-12
    })
}

fn add_arms(chart: &mut Chart, arms: &[String], curves: &[Vec<Point>]) {
    for (i, (arm, curve)) in arms.iter().zip(curves).enumerate() {
        chart.line(arm, Ink::nth(i), curve.iter().copied());
    }
}

fn envelope(arms: &[String], lines: &[Vec<Point>], choices: &[Choice]) -> Figure {
    let ends = choices
        .iter()
        .flat_map(|choice| [choice.range.from, choice.range.to]);
    let highest = |delta: Delta| {
        let heights = lines.iter().map(|line| delta.mix(line[0].1, line[1].1));
        (delta.get(), heights.fold(f64::NEG_INFINITY, f64::max))
    };
    let mut chart = Chart::new(delta_axis(), Axis::new("Q"));
    chart.highlight("V, the upper envelope", ends.map(highest));
    add_arms(&mut chart, arms, lines);
    chart.draw().captioned(
        "The last stage, for simulated patient 1",
        "Each arm's Q is a line, and V bends where the best arm changes.",
    )
}

fn earlier(arms: &[String], curves: &[Vec<Point>]) -> Figure {
    let mut chart = Chart::new(delta_axis(), Axis::new("Q"));
    add_arms(&mut chart, arms, curves);
    let knots = count(curves[0].len() - 2, "knot");
    chart.draw().captioned(
        "One stage earlier, for simulated patient 1",
        format!("Each arm's Q is straight between {knots}."),
    )
}

fn range_bars(arms: &[String], stages: &[Vec<Choice>]) -> Figure {
    let segment = |choice: &Choice| Segment {
        from: choice.range.from.get(),
        to: choice.range.to.get(),
        text: choice.actions.join(", "),
        ink: arms
            .iter()
            .position(|arm| choice.actions == [arm])
            .map_or(Ink::REFERENCE, Ink::nth),
    };
    let mut bars = Bars::new(delta_axis(), "stage");
    for (stage, choices) in (1..).zip(stages) {
        bars.bar(&format!("{stage}"), choices.iter().map(segment));
    }
    bars.draw().captioned(
        "Each arm's range of δ, for simulated patient 1",
        "At δ, one point of functioning is worth δ/(1 − δ) points of relief.",
    )
}
