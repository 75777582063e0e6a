//! A drawing with its title and its reading, on a page or in a file.

use maud::{Markup, Render, html};

use super::ink::TEXT;
use super::label::{self, LINE_HEIGHT};
use super::{WIDTH, px};
use crate::wording::harmless;

const GUTTER: f64 = 16.0;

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

    /// Adds the title, and the one line that says how to read it.
    pub fn captioned(self, title: impl Into<String>, reading: impl Into<String>) -> Figure {
        Figure {
            title: title.into(),
            reading: reading.into(),
            drawing: self,
        }
    }
}

/// A captioned drawing.
#[derive(Debug, Clone)]
pub struct Figure {
    pub(crate) title: String,
    reading: String,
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

    fn panel(&self) -> Drawing {
        // Bold text is wider.
        let title = label::wrap(&self.title, 0.92 * WIDTH);
        let top = LINE_HEIGHT * title.len() as f64 + 4.0;
        let body = html! {
            g font-weight="bold" {
                @for (i, line) in title.iter().enumerate() {
                    (label::draw(line, (0.0, 8.0 + LINE_HEIGHT * i as f64), "start"))
                }
            }
            g transform={ "translate(0 " (top) ")" } { (self.drawing.body) }
        };
        Drawing::new(top + self.drawing.height, body)
    }
}

impl Render for Figure {
    fn render(&self) -> Markup {
        html! {
            figure {
                h3 { (harmless(&self.title)) }
                (svg(WIDTH, self.drawing.height, &self.title, &self.drawing.body))
                figcaption {
                    span { (harmless(&self.reading)) } " "
                    button.save type="button" { "Save as SVG" }
                }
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
            rect width="100%" height="100%" fill="#fff" {}
            (body)
        }
    }
}
