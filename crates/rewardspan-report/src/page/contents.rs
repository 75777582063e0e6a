//! The list of a long page's sections.

use maud::{PreEscaped, html};

/// A page with fewer headings is short enough to scroll through.
const FEWEST_HEADINGS: usize = 6;

/// The body of a page, with a link to each heading before the first of them, and so after the finding.
/// Users' text is escaped by now, so every tag in `body` is the page's own.
pub(super) fn with_contents(body: String) -> String {
    let mut sections = body.split("<h2>");
    let opening = sections.next().unwrap_or_default();
    let sections = Vec::from_iter((1..).zip(sections));
    if sections.len() < FEWEST_HEADINGS {
        return body;
    }
    let page = html! {
        (PreEscaped(opening))
        nav aria-label="Contents" {
            strong { "Contents" }
            ol {
                @for (number, section) in &sections {
                    @let title = section.split("</h2>").next().unwrap_or_default();
                    li { a href={ "#section-" (number) } { (PreEscaped(title)) } }
                }
            }
        }
        @for (number, section) in &sections {
            (PreEscaped(format!("<h2 id=\"section-{number}\">{section}")))
        }
    };
    page.into_string()
}
