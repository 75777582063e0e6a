//! The decision aid: the one page that computes, from the coefficients that it holds.

mod abridge;
mod contents;

use maud::{Markup, PreEscaped, html};
use pwl_fqi::{FittedModel, Level};
use serde::Serialize;

use self::abridge::{Knots, Replicates};
use super::Page;
use crate::plot::{Drawing, Figure};
use crate::text::Summary;
use crate::wording::{Tradeoff, count, harmless, significant, thousands};

const STYLE: &str = include_str!("../../../assets/aid/aid.css");

/// Each comes after those whose constants it reads while loading.
const MODULES: [&str; 7] = [
    include_str!("../../../assets/aid/model.js"),
    include_str!("../../../assets/aid/wording.js"),
    include_str!("../../../assets/aid/advise.js"),
    include_str!("../../../assets/aid/intervals.js"),
    include_str!("../../../assets/aid/form.js"),
    include_str!("../../../assets/aid/plots.js"),
    include_str!("../../../assets/aid/main.js"),
];

/// A decision aid, and how much of its model it holds.
#[derive(Debug, Serialize)]
pub struct Aid {
    /// The number of stages.
    pub stages: usize,
    /// The model's knots, summed over its stages and discrete states.
    pub knots: usize,
    /// Those that fit in the page.
    pub knots_kept: usize,
    /// How far leaving the rest out can move Q, as a share of the outcomes' size, for a patient
    /// whose features are a typical distance from the mean.
    pub tolerance: f64,
    /// The model's bootstrap replicates.
    pub replicates: usize,
    /// Those that fit in the page.
    pub replicates_kept: usize,
    /// The steps of the grid of δ that they were moved to, or 0 if they are as in the model.
    pub grid_steps: usize,
    /// The level of the intervals.
    pub level: Level,
    /// The page.
    #[serde(skip)]
    pub page: Page,
}

impl Aid {
    /// Builds the aid for a fitted model.
    pub fn new(model: &FittedModel) -> Self {
        let knots = Knots::choose(model);
        let replicates = Replicates::choose(model, knots.bytes());
        let mut aid = Self {
            stages: model.stages().len(),
            knots: knots.total,
            knots_kept: knots.kept(),
            tolerance: knots.tolerance,
            replicates: model.replicates(),
            replicates_kept: replicates.kept,
            grid_steps: replicates.steps,
            level: model.method().level,
            page: Page::new("Decision aid"),
        };
        // In JSON a `<` can only be inside a string, where this means the same and ends no script.
        let json = contents::json(model, &knots, &replicates).replace('<', "\\u003c");
        let notes = aid.notes();
        aid.page
            .add(body(model, replicates.kept > 0))
            .heading("About this page")
            .add(notes)
            .add(html! { script #model type="application/json" { (PreEscaped(json)) } })
            .program(STYLE, script());
        aid
    }

    /// What the page holds, and what it leaves out.
    pub fn notes(&self) -> Summary {
        let mut notes = Summary::default();
        notes.bullet(
            "The page holds fitted coefficients and each feature's range, and no patient rows. \
             What is typed into it is neither stored nor sent.",
        );
        if self.knots_kept < self.knots {
            notes.bullet(format!(
                "To stay under 5 MB it keeps {} of the model's {}. That moves Q by about {} of the \
                 outcomes' size at most, so a range may end apart from that of \
                 `rewardspan advise`.",
                thousands(self.knots_kept),
                count(self.knots, "knot"),
                significant(self.tolerance, 1),
            ));
        }
        notes.bullet(match (self.replicates, self.replicates_kept) {
            (0, _) => {
                "The ranges are point estimates, and may be noise. Fit with `--bootstrap 200` to \
                       see where the data can tell the treatments apart."
                    .to_owned()
            }
            (_, 0) => "The ranges are point estimates, since the bootstrap replicates do not fit \
                       in 5 MB. `rewardspan advise` gives their intervals."
                .to_owned(),
            (all, kept) => format!(
                "The {} intervals come from {} of the model's {}.{}",
                self.level,
                if kept == all {
                    "all".to_owned()
                } else {
                    thousands(kept)
                },
                count(all, "bootstrap replicate"),
                match self.grid_steps {
                    0 => String::new(),
                    steps => format!(
                        " To fit in the page, they are interpolated between {} values of δ.",
                        steps + 1
                    ),
                },
            ),
        });
        notes
    }
}

/// The modules as one, since a page that is one file cannot import.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let own: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    own.join("\n")
}

/// A figure that the script draws.
fn blank(title: &str, reading: &str) -> Figure {
    Drawing::new(1.0, html! {}).captioned(title, reading)
}

fn body(model: &FittedModel, has_intervals: bool) -> Markup {
    let Tradeoff { r0, r1 } = Tradeoff::of(model.outcomes());
    let level = has_intervals.then_some(model.method().level);
    let stripes = level.map_or("", |_| " Stripes mark where the data cannot decide.");
    let bands = level.map_or_else(String::new, |level| {
        format!(" A band is a {level} interval.")
    });
    html! {
        p.caution {
            strong { "This is a research tool, not medical advice. " }
            "It shows what one trial's data suggest about the trade-off between "
            (harmless(&r0.to_string())) " and " (harmless(&r1.to_string()))
            ". More is better in both."
        }
        noscript { p.caution { "The aid needs JavaScript." } }
        h2 { "The patient" }
        form #patient autocomplete="off" {
            div.fields { div {
                label for="stage" { "Decision" }
                select #stage { @for stage in 1..=model.stages().len() { option { "Stage " (stage) } } }
            } }
        }
        h2 { "What the trial suggests" }
        div aria-live="polite" { p #unlike.caution hidden {} div #ranges {} }
        @if !has_intervals { p { small { "These ranges are point estimates." } } }
        div #advice hidden {
            h2 { "Your preference" }
            div.figures {
                div.preference {
                    label {
                        "To me, " (harmless(&r1.one())) " is worth "
                        input #rate type="text" inputmode="decimal" autocomplete="off" aria-describedby="rate-hint";
                        " " (harmless(&r0.many())) "."
                    }
                    small #rate-hint {}
                    input #slider type="range" min="0" max="1" step="0.01" value="0.5"
                        autocomplete="off" aria-label="Preference";
                    div #bar { (blank("The best treatment at each preference", &format!("The pointer is your preference.{stripes}"))) }
                }
                div { p #choice {} (arms_table(level)) }
                div #q { (blank("Each treatment's Q", "Q is the expected mixture of both outcomes from this stage on. The highest line is best.")) }
                div #leads { (blank("The lead of the best treatment", &format!("Above 0, the treatment that is best at your preference beats the other.{bands}"))) }
            }
        }
    }
}

fn arms_table(level: Option<Level>) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr {
                    th scope="col" { "treatment" }
                    th scope="col" { "status" }
                    th.number scope="col" { "Q" }
                    th.number scope="col" { "behind by" }
                    @if let Some(level) = level { th.number scope="col" { (level) " interval" } }
                } }
                tbody #arms {}
            }
        }
    }
}
