//! The aid's markup, which its script fills in.

use maud::{Markup, html};
use pwl_fqi::engine::Target;

use super::contents::Contents;
use crate::plot::{Drawing, Figure};
use crate::wording::significant;

pub(super) fn body(contents: &Contents) -> Markup {
    let Contents { model, labels, .. } = contents;
    let (r0, r1) = (&contents.outcomes[0], &contents.outcomes[1]);
    let is_observational = model.method().target == Target::Regret;
    html! {
        p.caution {
            strong { "This is a research tool, not medical advice. " }
            "It shows what one study's data suggest about the trade-off between "
            (r0.in_full()) " and " (r1.in_full()) "."
            @if is_observational {
                " Its treatments were not given at random, so the advice assumes that everything "
                "which decided both treatment and outcome was recorded."
            }
            @if model.method().finished_early {
                " Patients who ended the study early count as having 0 of both outcomes from then "
                "on, so the advice depends on what 0 means for each outcome."
            }
        }
        noscript { p.caution { "The aid needs JavaScript." } }
        h2 { "The patient" }
        form #patient.on-screen autocomplete="off" {
            div.fields {
                button #new type="button" { "New patient" }
                div {
                    label for="stage" { "Decision" }
                    select #stage { @for t in 0..model.stages().len() { option { (labels.stage(t)) } } }
                }
            }
            div #fields {}
        }
        div.on-paper {
            p.blanks { "Name" span {} "Date" span {} }
            ul #entered {}
        }
        h2 { "What the trial suggests" }
        div aria-live="polite" { p #unlike.caution hidden {} div #ranges {} }
        div #advice hidden {
            div.figures {
                div.preference {
                    div.on-screen {
                        h3 { "Your preference" }
                        label {
                            "To me, " (r1.gain) (r1.one) " is worth as much as " (r0.gain)
                            input #rate type="text" inputmode="decimal" autocomplete="off" aria-describedby="rate-hint";
                            " " (r0.many) "."
                        }
                        small #rate-hint {}
                    }
                    p #said aria-live="polite" {}
                    input #slider type="range" min="0" max="1" step="0.01" value="0.5"
                        autocomplete="off" aria-label="Preference";
                    div #bar { (blank(
                        "The best treatment at each preference",
                        "Each strip covers the preferences at which that treatment is best. Once you give yours, a pointer marks it.",
                    )) }
                }
                div {
                    p #choice.verdict aria-live="polite" {}
                    div #trade {
                        h3 { "What to expect from each treatment" }
                        (table(html! {
                            @for outcome in &contents.outcomes {
                                th.number scope="col" { (outcome.heading) " " small { (outcome.reading()) } }
                            }
                        }, "outcomes"))
                        small {
                            @if is_observational { "These are differences from the first treatment. " }
                            "Each figure is an estimated average for similar patients."
                            span #later { " It assumes that later decisions follow your preference too." }
                            span #impossible { " A dash stands for an estimate that is not a possible value, so the model fits this patient poorly." }
                        }
                    }
                }
            }
            (analysis(contents, &r1.name))
        }
    }
}

/// Q and its intervals, which a patient need not read.
fn analysis(contents: &Contents, second: &str) -> Markup {
    let level = contents
        .has_intervals
        .then_some(contents.model.method().level);
    let bands = level.map_or_else(String::new, |level| {
        format!(" A band is a {level} interval.")
    });
    let rescaled = match contents.typical_rate {
        1.0 => String::new(),
        rate => format!(" Here {second} is multiplied by {}.", significant(rate, 1)),
    };
    html! {
        details #analysis.on-screen {
            summary { "Details for the analyst" }
            p { "Q is the expected mixture of both outcomes from this stage on, at δ = " span #delta {} ". In the data's own units, as " code { "advise" } " takes it, that is a rate of " span #own-rate {} "." }
            (table(html! {
                th scope="col" { "status" }
                th.number scope="col" { "Q" }
                th.number scope="col" { "behind by" }
                @if let Some(level) = level { th.number scope="col" { (level) " interval" } }
            }, "arms"))
            div.figures {
                div #q { (blank("Each treatment's Q", &format!("Q is the expected mixture of both outcomes. The highest line is best.{rescaled}"))) }
                div #leads { (blank("The lead of the best treatment", &format!("Above 0, the treatment that is best at the pointer beats the other.{bands}{rescaled}"))) }
            }
        }
    }
}

/// A figure that the script draws.
fn blank(title: &str, reading: &str) -> Figure {
    Drawing::new(1.0, html! {}).captioned(title, reading)
}

/// A table with a row for each treatment.
fn table(headings: Markup, id: &str) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr { th scope="col" { "treatment" } (headings) } }
                tbody id=(id) {}
            }
        }
    }
}
