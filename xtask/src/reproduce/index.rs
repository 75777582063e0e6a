//! The page that sets each claim beside our result.

use maud::{Markup, html};
use rewardspan_report::page::{Page, Provenance};
use rewardspan_report::text::Table;
use rewardspan_report::wording::count;

use super::{Finding, Part, Standing};

pub fn overview(findings: &[&Finding]) -> Table {
    let mut table = Table::new(["claim", "outcome"]);
    for finding in findings {
        table.row([finding.title, outcome(finding)]);
    }
    table
}

fn outcome(finding: &Finding) -> &'static str {
    if finding.checks.iter().all(|check| check.holds) {
        finding.standing.label()
    } else {
        "A CHECK FAILS"
    }
}

pub fn page(parts: &[Part]) -> String {
    let findings: Vec<_> = parts.iter().flat_map(|part| &part.findings).collect();
    let mut page = Page::new("Two papers, reproduced");
    page.verdict(verdict(&findings));
    page.add(contents(&findings));
    for part in parts {
        page.add(html! { h1 { (part.title) } })
            .paragraph(part.source);
        for finding in &part.findings {
            page.add(html! {
                h2 id=(finding.name) { (finding.title) }
                div.claim {
                    section { h3 { "The claim" } p { (finding.claim) } }
                    section.differs[finding.standing == Standing::Differs] {
                        h3 { (outcome(finding)) }
                        p { (finding.result) }
                        @if let Some(aside) = &finding.aside { p { (aside) } }
                    }
                }
            });
            page.figures(finding.figures.iter().cloned());
            page.add(&finding.tables).add(checks(finding));
        }
    }
    page.html(&Provenance {
        command: "cargo xtask reproduce".to_owned(),
        inputs: Vec::new(),
    })
}

fn verdict(findings: &[&Finding]) -> String {
    let with = |standing| findings.iter().filter(|f| f.standing == standing).count();
    let checks = || findings.iter().flat_map(|finding| &finding.checks);
    format!(
        "{} agree with the papers, {} differ from them in some part, and {} go beyond them. \
         {} of {} against reference figures and identities hold.",
        count(
            with(Standing::Reproduced) + with(Standing::ReproducedOnOurs),
            "result"
        ),
        with(Standing::Differs),
        with(Standing::Beyond),
        checks().filter(|check| check.holds).count(),
        count(checks().count(), "check"),
    )
}

fn contents(findings: &[&Finding]) -> Markup {
    html! {
        table {
            thead { tr { th scope="col" { "claim" } th scope="col" { "outcome" } } }
            tbody {
                @for finding in findings { tr {
                    td { a href={ "#" (finding.name) } { (finding.title) } }
                    td {
                        @if finding.standing == Standing::Differs {
                            strong { (outcome(finding)) }
                        } @else {
                            (outcome(finding))
                        }
                    }
                } }
            }
        }
    }
}

fn checks(finding: &Finding) -> Markup {
    let mut table = Table::new(["check", "expected", "found", "holds"]);
    for check in &finding.checks {
        let holds = if check.holds { "yes" } else { "NO" };
        table.row([&check.what, &check.expected, &check.found, holds]);
    }
    html! { details { summary { (count(finding.checks.len(), "check")) } (table) } }
}
