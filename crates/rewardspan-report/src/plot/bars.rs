//! Rows of labelled segments along one axis: ranges of δ, or shares of a whole.

use maud::{Markup, html};

use super::axis::Scale;
use super::legend::{Legend, SAMPLE};
use super::{Axis, Drawing, Ink, WIDTH, label, px};
use crate::wording::harmless;

/// The space above and below the name of a row.
const PADDING: f64 = 4.5;

/// One stretch of a bar. One of no width is drawn as a pointer.
#[derive(Debug, Clone)]
pub struct Segment {
    /// Where it starts.
    pub from: f64,
    /// Where it ends.
    pub to: f64,
    /// What is written on it, where that fits.
    pub text: String,
    /// Its look.
    pub ink: Ink,
}

#[derive(Debug)]
enum Row {
    Segments(Vec<Segment>),
    Interval {
        ink: Ink,
        middle: f64,
        ends: [f64; 2],
    },
}

/// A plot of named horizontal bars.
#[derive(Debug)]
pub struct Bars {
    axis: Axis,
    row_title: String,
    rows: Vec<(String, Row)>,
    rule: Option<f64>,
    legend: Legend,
}

impl Bars {
    /// An empty plot. `row_title` says what the rows are.
    pub fn new(axis: Axis, row_title: &str) -> Self {
        Self {
            axis,
            row_title: row_title.to_owned(),
            rows: Vec::new(),
            rule: None,
            legend: Legend::default(),
        }
    }

    /// Adds an entry to the key.
    pub(crate) fn key(&mut self, name: &str, ink: Ink) {
        self.legend.add_area(name, ink.tint);
    }

    /// Draws a vertical line at `x`.
    pub(crate) fn rule_at(&mut self, x: f64) {
        self.rule = Some(x);
    }

    /// Adds a bar.
    pub fn bar(&mut self, name: &str, segments: impl IntoIterator<Item = Segment>) {
        let row = Row::Segments(segments.into_iter().collect());
        self.rows.push((name.to_owned(), row));
    }

    /// Adds an estimate, with a line between the ends of its interval.
    pub(crate) fn interval(&mut self, name: &str, ink: Ink, middle: f64, ends: [f64; 2]) {
        let row = Row::Interval { ink, middle, ends };
        self.rows.push((name.to_owned(), row));
    }

    /// Lays the plot out.
    pub fn draw(&self) -> Drawing {
        let names = self.rows.iter().map(|(name, _)| name);
        let widths = names.chain([&self.row_title]).map(|n| label::width(n));
        let room = widths.fold(0.0, f64::max).min(140.0);
        let left = room + 12.0;
        let ends = self.rows.iter().flat_map(|(_, row)| row.ends());
        let scale = self
            .axis
            .scale(ends.chain(self.rule))
            .onto(left, WIDTH - 20.0);
        let notes = self.notes(&scale);
        let mut legend = self.legend.clone();
        for (i, text) in notes.iter().enumerate() {
            legend.add(text, label::draw(&note_mark(i), (SAMPLE, 0.0), "end"));
        }
        let (legend, below_legend) = legend.draw(left);
        let row_title = label::wrap(&self.row_title, room);
        let top = below_legend - 3.0 + label::height(&row_title);
        let (mut rows, mut bottom) = (Vec::new(), top);
        for (name, row) in &self.rows {
            let lines = label::wrap(name, room);
            let height = label::height(&lines) + 2.0 * PADDING;
            rows.push(label::draw_lines(
                &lines,
                (left - 8.0, bottom + PADDING),
                "end",
            ));
            rows.push(row.draw(&scale, bottom + height / 2.0, &notes));
            bottom += height;
        }
        let (axis, height) = self.axis.draw_below(&scale, top, bottom);
        let body = html! {
            (legend) (axis)
            @if let Some(x) = self.rule {
                (Ink::REFERENCE.stroke(&format!("M{} {top}V{bottom}", px(scale.place(x)))))
            }
            g font-style="italic" {
                (label::draw_lines(&row_title, (left - 8.0, below_legend - 3.0), "end"))
            }
            @for row in rows { (row) }
        };
        Drawing::new(height, body)
    }

    /// The names that are too long for a segment, which the key spells out under a mark.
    fn notes(&self, scale: &Scale) -> Vec<&str> {
        let mut notes = Vec::new();
        for (_, row) in &self.rows {
            let Row::Segments(segments) = row else {
                continue;
            };
            for segment in segments {
                let text = segment.text.as_str();
                if text.contains(char::is_alphabetic)
                    && !segment.fits(text, scale)
                    && segment.fits(&note_mark(notes.len()), scale)
                    && !notes.contains(&text)
                {
                    notes.push(text);
                }
            }
        }
        notes
    }
}

fn note_mark(note: usize) -> String {
    format!("[{}]", note + 1)
}

impl Row {
    fn ends(&self) -> Vec<f64> {
        match self {
            Self::Segments(segments) => segments.iter().flat_map(|s| [s.from, s.to]).collect(),
            Self::Interval { ends, .. } => ends.to_vec(),
        }
    }

    fn draw(&self, scale: &Scale, y: f64, notes: &[&str]) -> Markup {
        match *self {
            Self::Segments(ref segments) => html! {
                @for segment in segments { (segment.draw(scale, y, notes)) }
            },
            Self::Interval { ink, middle, ends } => html! {
                @let [from, to] = ends.map(|x| px(scale.place(x)));
                path d={ "M" (from) " " (y) "H" (to) } stroke=(ink.colour) stroke-width="2" {}
                (ink.marker((scale.place(middle), y)))
            },
        }
    }
}

impl Segment {
    fn fits(&self, text: &str, scale: &Scale) -> bool {
        label::width(text) + 2.0 <= scale.place(self.to) - scale.place(self.from)
    }

    fn draw(&self, scale: &Scale, y: f64, notes: &[&str]) -> Markup {
        let (from, to) = (scale.place(self.from), scale.place(self.to));
        let mark = notes
            .iter()
            .position(|note| *note == self.text)
            .map(note_mark);
        let mut texts = [&self.text].into_iter().chain(&mark);
        let shown = texts.find(|text| self.fits(text, scale));
        html! {
            @if self.from == self.to {
                path d={ "M" (px(from)) " " (y + 2.0) "l5 9h-10z" } {
                    title { (harmless(&self.text)) }
                }
            } @else if to - from >= 0.05 {
                g {
                    title { (harmless(&self.text)) }
                    rect x=(px(from)) y=(y - 10.0) width=(px(px(to) - px(from))) height="20"
                        fill=(self.ink.tint) stroke=(self.ink.colour) stroke-width="0.75" {}
                    @if let Some(text) = shown { (label::draw(text, (f64::midpoint(from, to), y), "middle")) }
                }
            }
        }
    }
}
