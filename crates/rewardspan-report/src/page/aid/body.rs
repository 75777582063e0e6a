//! The aid's markup, which its script fills in.

use maud::{Markup, html};
use pwl_fqi::Role;
use pwl_fqi::engine::Target;

use super::contents::Contents;
use super::outcome_words::OutcomeWords;
use crate::plot::{Drawing, Figure};
use crate::wording::{list, significant};

pub(super) fn body(contents: &Contents) -> Markup {
    let Contents { model, labels, .. } = contents;
    let (counted, is_table_narrow) = (contents.counted().len(), contents.outcomes.len() <= 2);
    html! {
        (caveat(contents))
        noscript { p.caution { "The aid needs JavaScript." } }
        h2 { "The patient" }
        form #patient.on-screen autocomplete="off" {
            div.fields {
                button #new type="button" { "New patient" }
                div hidden[model.stages().len() == 1] {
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
        (further_outcomes(contents))
        h2 { "What the study suggests" }
        div aria-live="polite" { p #unlike.caution hidden {} p #unknown.caution hidden {} div #ranges {} }
        div #advice hidden {
            div.figures {
                @if counted > 1 { (preference(contents)) }
                div {
                    p #choice.verdict aria-live="polite" hidden {}
                    @if is_table_narrow { (expectations(contents)) }
                    @if counted == 3 {
                        div #triangle.on-screen { (blank(contents,
                            "The best estimate at every weighting",
                            "The nearer a point is to a corner, the more that outcome counts. The borders are estimates, and may be chance. Once you give your preference, a dot marks it.",
                        )) }
                    }
                }
            }
            @if !is_table_narrow { (expectations(contents)) }
            (analysis(contents))
        }
    }
}

fn caveat(contents: &Contents) -> Markup {
    let (counted, method) = (contents.counted(), contents.model.method());
    // A period that they all share is said once.
    let shared = (counted[0].period.as_ref())
        .filter(|_| counted.len() > 1 && counted.iter().all(|it| it.period == counted[0].period));
    let name = |outcome: &OutcomeWords| match shared {
        Some(_) => outcome.name.clone(),
        None => outcome.in_full(),
    };
    html! {
        p.caution {
            strong { "This is a research tool, not medical advice. " }
            "It shows what one study's data suggest about "
            @if counted.len() > 1 { "the trade-off between " }
            (list(counted.iter().map(name), "and"))
            @if let Some(period) = shared { ", each " (period) }
            "."
            @if method.target == Target::Regret {
                " Its treatments were not given at random, so the advice assumes that everything "
                "which decided both treatment and outcome was recorded."
            }
            @if method.finished_early {
                " Patients who ended the study early count as having 0 of each outcome from then "
                "on, so the advice depends on what 0 means for it."
            }
        }
    }
}

/// The sentence in which a patient fills in what outcome `k` is worth, and where it is said back.
fn question(contents: &Contents, k: usize, id: &str) -> Markup {
    let (first, own) = (&contents.outcomes[0], &contents.outcomes[k]);
    html! {
        div.on-screen {
            label {
                "To me, " (own.gain) (own.one) " is worth as much as " (first.gain)
                input.rate id=(id) type="text" inputmode="decimal" autocomplete="off" aria-describedby={ (id) "-hint" };
                " " (first.many) "."
            }
            small id={ (id) "-hint" } {}
        }
        p.said id={ (id) "-said" } aria-live="polite" {}
    }
}

/// What the outcomes after the second are worth. Only a model of one stage can take a patient's own word.
fn further_outcomes(contents: &Contents) -> Markup {
    let (further, is_open) = (
        2..contents.counted().len(),
        contents.model.stages().len() == 1,
    );
    let first = &contents.outcomes[0];
    html! {
        @if !further.is_empty() {
            h2 { "What the other outcomes are worth" }
            div #worths {
                @for k in further {
                    @let own = &contents.outcomes[k];
                    @if is_open {
                        (question(contents, k, &format!("worth-{k}")))
                    } @else if own.role == (Role::Further { worth: 0.0 }) {
                        p { "The advice does not count " (own.name) "." }
                    } @else {
                        @let rate = own.role.ends()[0] * first.per / own.per;
                        p {
                            "The advice takes it that " (own.gain) (own.one) " is worth as much as "
                            (first.gain) (first.amount(&significant(rate, 6))) "."
                        }
                    }
                }
                @if !is_open {
                    small { "The study has several decisions, and each allows for the later ones. So for any other worth, the model must be fitted again." }
                }
            }
        }
    }
}

fn preference(contents: &Contents) -> Markup {
    html! {
        div.preference {
            h3.on-screen { "Your preference" }
            (question(contents, 1, "rate"))
            input #slider type="range" min="0" max="1" step="0.01" value="0.5"
                autocomplete="off" aria-label="Preference";
            div #bar { (blank(contents,
                "The best treatment at each preference",
                "Each strip covers the preferences at which that treatment has the best estimate. Once you give yours, a pointer marks it.",
            )) }
        }
    }
}

fn expectations(contents: &Contents) -> Markup {
    let has_preference = contents.counted().len() > 1;
    let are_differences = contents.model.method().target == Target::Regret;
    html! {
        div #trade {
            @if are_differences {
                h3 { "How each treatment differs from the first" }
            } @else {
                h3 { "What to expect from each treatment" }
            }
            (table(html! {
                @for outcome in &contents.outcomes {
                    th.number scope="col" { (outcome.heading) " " small { (outcome.reading()) } }
                }
            }, "outcomes"))
            small {
                @if are_differences { "These are differences from the first treatment. " }
                "Each figure is an estimated average for similar patients."
                span #later {
                    " It assumes that later decisions follow "
                    @if has_preference { "your preference too." } @else { "this page too." }
                }
                span #untold { " The model tells the other outcomes apart only at the last decision." }
                span #impossible { " A dash stands for an estimate that is not a possible value, so the model fits this patient poorly." }
            }
        }
    }
}

/// Q and its intervals, which a patient need not read.
fn analysis(contents: &Contents) -> Markup {
    let level = contents
        .has_intervals
        .then_some(contents.model.method().level);
    let bands = level.map_or_else(String::new, |level| {
        format!(" A band is a {level} interval.")
    });
    let second = contents.counted().get(1);
    let rescaled = second.map(|second| match contents.scales.typical_rates[1] {
        1.0 => String::new(),
        rate => format!(
            " Here {} is multiplied by {}.",
            second.name,
            significant(rate, 1)
        ),
    });
    html! {
        details #analysis.on-screen {
            summary { "Details for the analyst" }
            @if second.is_some() {
                p {
                    "In the data's own units, this preference is " code { "advise --rate " span #own-rate {} }
                    ". Q is the expected mixture of the outcomes from this stage on, as that command gives it."
                }
            } @else {
                p { "Q is the expected outcome from this stage on, with the sign that makes more of it better." }
            }
            (table(html! {
                th scope="col" { "status" }
                th.number scope="col" { "Q" }
                th.number scope="col" { "behind by" }
                @if let Some(level) = level { th.number scope="col" { (level) " interval" } }
            }, "arms"))
            @if let Some(rescaled) = rescaled {
                div.figures {
                    div #q { (blank(contents, "Each treatment's Q", &format!("Q is the expected mixture of the outcomes. The highest line is best.{rescaled}"))) }
                    div #leads { (blank(contents, "The lead of the best treatment", &format!("Above 0, the treatment that is best at the pointer beats the other.{bands}{rescaled}"))) }
                }
            }
        }
    }
}

/// A figure that the script draws.
fn blank(contents: &Contents, title: &str, reading: &str) -> Figure {
    let mut figure = Drawing::new(1.0, html! {}).captioned(title, reading);
    figure.caveat =
        "This is for one patient, from a research tool, and is not medical advice.".to_owned();
    if contents.model.method().target == Target::Regret {
        figure.caveat.push_str(" The study was observational.");
    }
    figure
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
