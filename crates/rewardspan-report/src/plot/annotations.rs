//! Text that a chart sets beside its points, or under its axis.

use maud::{Markup, html};

use super::axis::Scale;
use super::ink::TEXT;
use super::label::{self, LINE_HEIGHT};
use super::{Point, WIDTH, px};

/// Rows of numbers under an axis. Each starts with the sample of its series.
#[derive(Debug, Default)]
pub(super) struct Tallies {
    pub title: &'static str,
    pub rows: Vec<(Markup, Vec<(f64, String)>)>,
}

impl Tallies {
    /// Draws them from `top` down. Also returns where they end.
    pub fn draw(&self, x: &Scale, top: f64) -> (Markup, f64) {
        if self.rows.is_empty() {
            return (Markup::default(), top);
        }
        let middle = |line: usize| top + LINE_HEIGHT * (line as f64 + 0.5);
        let markup = html! {
            g font-style="italic" { (label::draw(self.title, (2.0, middle(0)), "start")) }
            @for (line, (sample, numbers)) in (1..).zip(&self.rows) {
                g.tally transform={ "translate(0 " (px(middle(line))) ")" } {
                    (sample)
                    @for (at, number) in numbers {
                        @let across = x.place(*at).min(WIDTH - label::width(number) / 2.0);
                        (label::draw(number, (across, 0.0), "middle"))
                    }
                }
            }
        };
        (markup, middle(self.rows.len()) + LINE_HEIGHT)
    }
}

/// Each text at the nearest place to its point that lies between two corners and covers no other text
/// and none of the `points`. A line joins it to its own.
pub(super) fn beside<'a>(
    notes: impl Iterator<Item = (Point, &'a str)>,
    points: impl Iterator<Item = Point>,
    [(left, top), (right, bottom)]: [Point; 2],
) -> Markup {
    let mut notes = notes.peekable();
    if notes.peek().is_none() {
        return Markup::default();
    }
    // The middle of each box that is taken, and half its width.
    let mut taken = Vec::from_iter(points.map(|point| (point, 5.0)));
    let mut drawn = Vec::new();
    for ((x, y), text) in notes {
        let half = label::width(text) / 2.0;
        let rises =
            (0..12).flat_map(|step| [-1.0, 1.0].map(|side| side * (12.0 + 7.0 * f64::from(step))));
        let mut places =
            rises.flat_map(|rise| [1.0, -1.0].map(|side| (x + side * (half + 18.0), y + rise)));
        let is_free = |&(x, y): &Point| {
            let is_apart = |&((a, b), other): &(Point, f64)| {
                (x - a).abs() >= half + other || (y - b).abs() >= 14.0
            };
            (left + half..=right - half).contains(&x)
                && (top + 6.0..=bottom - 6.0).contains(&y)
                && taken.iter().all(is_apart)
        };
        if let Some(place) = places.find(is_free) {
            taken.push((place, half));
            drawn.push(html! {
                @let end = x + 18f64.copysign(place.0 - x);
                path d={ "M" (px(x)) " " (px(y)) "L" (px(end)) " " (px(place.1)) } stroke=(TEXT) stroke-width="0.75" {}
                g.note {
                    rect x=(px(place.0 - half)) y=(px(place.1 - 6.0)) width=(px(2.0 * half)) height="13" fill="#fff" fill-opacity="0.8" {}
                    (label::draw(text, place, "middle"))
                }
            });
        }
    }
    html! { @for note in drawn { (note) } }
}
