//! The key above a plot, which wraps onto as many rows as it needs.

use maud::{Markup, html};

use super::label::{self, LINE_HEIGHT};
use super::{WIDTH, px};

/// The width of a sample. It is drawn from (0, 0) to (`SAMPLE`, 0).
pub(super) const SAMPLE: f64 = 26.0;
const GAP: f64 = 2.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Legend(Vec<(String, Markup)>);

impl Legend {
    /// Adds an entry, unless its name is empty or already there.
    pub fn add(&mut self, name: &str, sample: Markup) {
        if !name.is_empty() && self.0.iter().all(|(listed, _)| listed != name) {
            self.0.push((name.to_owned(), sample));
        }
    }

    pub fn add_area(&mut self, name: &str, fill: &str) {
        let sample = html! { rect y="-6" width=(SAMPLE) height="12" fill=(fill) {} };
        self.add(name, sample);
    }

    /// Starts at `left` if that leaves room for one row. Also returns the height that it takes.
    pub fn draw(&self, left: f64) -> (Markup, f64) {
        let widths = self
            .0
            .iter()
            .map(|(name, _)| SAMPLE + 18.0 + label::width(name));
        let left = left.min(WIDTH - widths.sum::<f64>()).max(2.0);
        let (mut x, mut y, mut bottom) = (left, 12.0, 0.0_f64);
        let mut entries = Vec::new();
        for (name, sample) in &self.0 {
            let width = SAMPLE + 6.0 + label::width(name);
            if x > left && x + width > WIDTH {
                (x, y) = (left, bottom + GAP + LINE_HEIGHT / 2.0);
            }
            let lines = label::wrap(name, WIDTH - x - SAMPLE - 6.0);
            entries.push(html! {
                g transform={ "translate(" (px(x)) " " (y) ")" } {
                    (sample) (label::draw_lines(&lines, (SAMPLE + 6.0, -LINE_HEIGHT / 2.0), "start"))
                }
            });
            bottom = y - LINE_HEIGHT / 2.0 + label::height(&lines);
            x += width + 12.0;
        }
        let height = (bottom + 7.5).max(10.0);
        (html! { @for entry in entries { (entry) } }, height)
    }
}
