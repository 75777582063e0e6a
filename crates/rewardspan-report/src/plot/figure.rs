//! A drawing with its title and its reading, on a page or in a file.

use maud::{Markup, Render, html};

use super::ink::{MUTED, TEXT};
use super::{WIDTH, label, px};
use crate::wording::harmless;

const GUTTER: f64 = 16.0;
const MARGIN: f64 = 4.0;

/// SVG elements that fill the plots' common width by a height.
#[derive(Debug, Clone)]
pub struct Drawing {
    height: f64,
    body: Markup,
}

impl Drawing {
    /// Wraps elements whose text takes the plots' common font and colour.
    pub fn new(height: f64, body: Markup) -> Self {
        Self { height, body }
    }

    /// Adds the title, and a sentence or two on how to read it. A saved figure has no other context.
    pub fn captioned(self, title: impl Into<String>, reading: impl Into<String>) -> Figure {
        Figure {
            title: title.into(),
            reading: reading.into(),
            caveat: String::new(),
            drawing: self,
        }
    }
}

/// A captioned drawing.
#[derive(Debug, Clone)]
pub struct Figure {
    pub(crate) title: String,
    reading: String,
    /// What its page says of all its findings, and a saved figure must therefore say itself.
    pub(crate) caveat: String,
    drawing: Drawing,
}

impl Figure {
    /// One SVG file that holds `figures` as titled panels, two to a row, under a heading.
    pub fn sheet(heading: &str, figures: &[Self]) -> String {
        let mut panels = Vec::new();
        let mut top = 3.0 * GUTTER;
        for row in figures.chunks(2) {
            let mut height: f64 = 0.0;
            for (column, figure) in row.iter().enumerate() {
                let left = GUTTER + (WIDTH + GUTTER) * column as f64;
                let panel = figure.panel();
                height = height.max(panel.height);
                panels.push(html! {
                    g transform={ "translate(" (left) " " (px(top)) ")" } { (panel.body) }
                });
            }
            top += height + GUTTER;
        }
        let width = GUTTER + (WIDTH + GUTTER) * figures.len().min(2) as f64;
        let body = html! {
            g font-size="16" { (label::draw(heading, (GUTTER, 1.4 * GUTTER), "start")) }
            @for panel in panels { (panel) }
        };
        svg(width, top, heading, &body).into_string() + "\n"
    }

    /// An SVG file that stands alone, with the title and the reading above the drawing.
    pub fn svg(&self) -> String {
        let Drawing { height, body } = self.panel();
        svg(WIDTH, height, &self.title, &body).into_string() + "\n"
    }

    fn heading(&self) -> Drawing {
        // Bold text is wider.
        let title = label::wrap(&self.title, 0.92 * WIDTH);
        let reading = label::wrap(&self.reading, WIDTH - 2.0 * MARGIN);
        let below_title = MARGIN + label::height(&title);
        let below_reading = below_title + label::height(&reading);
        let mut caveat = label::wrap(&self.caveat, WIDTH - 2.0 * MARGIN);
        caveat.retain(|line| !line.is_empty());
        let body = html! {
            g font-weight="bold" { (label::draw_lines(&title, (MARGIN, MARGIN), "start")) }
            g fill=(MUTED) { (label::draw_lines(&reading, (MARGIN, below_title), "start")) }
            g font-style="italic" { (label::draw_lines(&caveat, (MARGIN, below_reading), "start")) }
        };
        Drawing::new(below_reading + label::height(&caveat) + MARGIN, body)
    }

    fn panel(&self) -> Drawing {
        let heading = self.heading();
        let body = html! {
            (heading.body)
            g transform={ "translate(0 " (heading.height) ")" } { (self.drawing.body) }
        };
        Drawing::new(heading.height + self.drawing.height, body)
    }
}

impl Render for Figure {
    fn render(&self) -> Markup {
        let heading = self.heading();
        html! {
            figure {
                h3 { (harmless(&self.title)) }
                (svg(WIDTH, self.drawing.height, &self.title, &self.drawing.body))
                figcaption {
                    span { (harmless(&self.reading)) } " "
                    button.save type="button" { "Save as SVG" }
                }
                // The script saves the drawing, which it may have made itself, under this heading.
                template { (svg(WIDTH, heading.height, &self.title, &heading.body)) }
            }
        }
    }
}

fn svg(width: f64, height: f64, title: &str, body: &Markup) -> Markup {
    let height = px(height);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) }
            width=(width) height=(height) role="img" aria-label=(harmless(title))
            font-family="Helvetica, Arial, sans-serif" font-size="13" fill=(TEXT) {
            title { (harmless(title)) }
            rect width="100%" height="100%" fill="#fff" {}
            (body)
        }
    }
}
