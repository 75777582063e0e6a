//! Lines and points against two axes.

use maud::{Markup, html};
use rewardspan_estimate::Estimate;

use super::annotations::{Tallies, beside};
use super::axis::Scale;
use super::ink::RULE;
use super::label::{self, LINE_HEIGHT};
use super::legend::{Legend, SAMPLE};
use super::{Axis, Drawing, Ink, Point, WIDTH, px, thin};

const AREA_HEIGHT: f64 = 230.0;

#[derive(Debug, Clone, Copy)]
enum Mark {
    Line,
    Markers,
    Dots,
    Highlight,
    /// The points go out along one edge and back along the other.
    Band,
    /// A line across the area at the height of the one point.
    Level,
    /// A line up the area through the one point.
    Upright,
    /// From the first point to the second, for each pair of points.
    Whiskers,
}

#[derive(Debug)]
struct Layer {
    mark: Mark,
    ink: Ink,
    points: Vec<Point>,
}

/// A plot against two axes. Layers are drawn in the order added, and listed in the key unless
/// their name is empty.
#[derive(Debug)]
pub struct Chart {
    x: Axis,
    y: Axis,
    layers: Vec<Layer>,
    legend: Legend,
    notes: Vec<(Point, String)>,
    tallies: Tallies,
}

impl Chart {
    /// An empty plot.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self {
            x,
            y,
            layers: Vec::new(),
            legend: Legend::default(),
            notes: Vec::new(),
            tallies: Tallies::default(),
        }
    }

    /// A line, broken where a point is not finite.
    pub fn line(&mut self, name: &str, ink: Ink, points: impl IntoIterator<Item = Point>) {
        self.legend.add(name, line_sample(ink));
        self.add(Mark::Line, ink, points);
    }

    /// A few points, each with a marker.
    pub(crate) fn markers(
        &mut self,
        name: &str,
        ink: Ink,
        points: impl IntoIterator<Item = Point>,
    ) {
        self.legend.add(name, ink.marker((SAMPLE / 2.0, 0.0)));
        self.add(Mark::Markers, ink, points);
    }

    /// A line with a marker at each point that was computed.
    pub fn marked_line(&mut self, name: &str, ink: Ink, points: &[Point]) {
        let sample = html! { (line_sample(ink)) (ink.marker((SAMPLE / 2.0, 0.0))) };
        self.legend.add(name, sample);
        self.add(Mark::Line, ink, points.iter().copied());
        self.add(Mark::Markers, ink, points.iter().copied());
    }

    /// Any number of points, as small dots.
    pub(crate) fn dots(&mut self, name: &str, ink: Ink, points: impl IntoIterator<Item = Point>) {
        self.legend.add(name, dots(ink, &[(SAMPLE / 2.0, 0.0)]));
        self.add(Mark::Dots, ink, points);
    }

    /// A broad pale line, to lie under the lines that it picks out.
    pub fn highlight(&mut self, name: &str, points: impl IntoIterator<Item = Point>) {
        let ink = Ink::REFERENCE;
        self.legend.add_area(name, ink.tint);
        self.add(Mark::Highlight, ink, points);
    }

    /// A shaded band, from each point's x and the lower and upper y there.
    pub(crate) fn band(&mut self, ink: Ink, points: &[(f64, [f64; 2])]) {
        let edge = |side: usize| points.iter().map(move |&(x, ends)| (x, ends[side]));
        self.add(Mark::Band, ink, edge(0).chain(edge(1).rev()));
    }

    /// A cross of the intervals of two estimates.
    pub(crate) fn error_bars(&mut self, ink: Ink, x: &Estimate, y: &Estimate) {
        let Some(centre) = x.estimate.zip(y.estimate) else {
            return;
        };
        let across = x.interval().into_iter().flatten().map(|x| (x, centre.1));
        let up = y.interval().into_iter().flatten().map(|y| (centre.0, y));
        self.add(Mark::Whiskers, ink, across.chain(up));
    }

    /// A horizontal line at `y`.
    pub fn level(&mut self, name: &str, ink: Ink, y: f64) {
        self.legend.add(name, line_sample(ink));
        self.add(Mark::Level, ink, [(f64::NAN, y)]);
    }

    /// A vertical line at `x`.
    pub(crate) fn upright(&mut self, name: &str, ink: Ink, x: f64) {
        self.legend.add(name, line_sample(ink));
        self.add(Mark::Upright, ink, [(x, f64::NAN)]);
    }

    /// The reference line `y = x + offset`, over the x of the layers so far.
    pub(crate) fn diagonal(&mut self, name: &str, offset: f64) {
        let xs = || self.layers.iter().flat_map(|l| &l.points).map(|p| p.0);
        let ends = [xs().fold(f64::NAN, f64::min), xs().fold(f64::NAN, f64::max)];
        self.line(name, Ink::REFERENCE, ends.map(|x| (x, x + offset)));
    }

    /// A short text beside a point.
    pub(crate) fn note(&mut self, point: Point, text: impl Into<String>) {
        self.notes.push((point, text.into()));
    }

    /// A row of numbers under the axis, each at its x, as for the patients at risk.
    pub(crate) fn tally(&mut self, title: &'static str, ink: Ink, numbers: Vec<(f64, String)>) {
        self.tallies.title = title;
        self.tallies.rows.push((line_sample(ink), numbers));
    }

    fn add(&mut self, mark: Mark, ink: Ink, points: impl IntoIterator<Item = Point>) {
        let points = points.into_iter().collect();
        self.layers.push(Layer { mark, ink, points });
    }

    /// Lays the plot out.
    pub fn draw(&self) -> Drawing {
        let points = || self.layers.iter().flat_map(|layer| &layer.points);
        let x = self.x.scale(points().map(|point| point.0));
        let y = self.y.scale(points().map(|point| point.1));
        let y_title = self.y.title(AREA_HEIGHT + 16.0);
        let left = LINE_HEIGHT * y_title.len() as f64 + y.label_width() + 14.0;
        let (legend, top) = self.legend.draw(left);
        let (right, bottom) = (WIDTH - 14.0, top + AREA_HEIGHT);
        let (x, y) = (x.onto(left, right), y.onto(bottom, top));
        let (x_axis, height) = self.x.draw_below(&x, top, bottom);
        let (tallies, height) = self.tallies.draw(&x, height);
        let marked = self
            .layers
            .iter()
            .filter(|layer| matches!(layer.mark, Mark::Markers | Mark::Dots));
        let marks = marked
            .flat_map(|layer| &layer.points)
            .map(|at| (x.place(at.0), y.place(at.1)));
        let notes = self
            .notes
            .iter()
            .map(|(at, text)| ((x.place(at.0), y.place(at.1)), text.as_str()));
        let body = html! {
            (legend) (x_axis) (tallies)
            @for (value, number) in &y.ticks {
                @let at = y.place(*value);
                path d={ "M" (px(left - 4.0)) " " (px(at)) "H" (right) } stroke=(RULE) {}
                (label::draw(number, (left - 7.0, at), "end"))
            }
            g transform="rotate(-90)" {
                @for (i, line) in y_title.iter().enumerate() {
                    @let place = (-f64::midpoint(top, bottom), 9.0 + LINE_HEIGHT * i as f64);
                    (label::draw(line, place, "middle"))
                }
            }
            path d={ "M" (px(left)) " " (top) "V" (bottom) "H" (right) }
                fill="none" stroke=(Ink::REFERENCE.colour) {}
            @for layer in &self.layers { (layer.draw(&x, &y)) }
            (beside(notes, marks, [(left, top), (WIDTH, bottom)]))
        };
        Drawing::new(height, body)
    }
}

impl Layer {
    fn draw(&self, x: &Scale, y: &Scale) -> Markup {
        let ink = self.ink;
        let place = |point: &Point| (x.place(point.0), y.place(point.1));
        let points: Vec<Point> = self.points.iter().map(place).collect();
        let between = |a: Point, b: Point| ink.stroke(&thin::line(&[place(&a), place(&b)]));
        match self.mark {
            Mark::Line => ink.stroke(&thin::line(&points)),
            Mark::Dots => dots(ink, &points),
            Mark::Markers => html! {
                @for &point in &points {
                    @if (point.0 + point.1).is_finite() { (ink.marker(point)) }
                }
            },
            Mark::Highlight => html! {
                path d=(thin::line(&points)) fill="none" stroke=(ink.tint) stroke-width="10"
                    stroke-linejoin="round" {}
            },
            Mark::Band => html! {
                path d=(thin::line(&points)) fill=(ink.colour) fill-opacity="0.16" {}
            },
            Mark::Whiskers => html! {
                path d=(points.chunks(2).map(thin::line).collect::<String>())
                    stroke=(ink.colour) stroke-opacity="0.55" {}
            },
            Mark::Level => between((x.data.0, self.points[0].1), (x.data.1, self.points[0].1)),
            Mark::Upright => between((self.points[0].0, y.data.0), (self.points[0].0, y.data.1)),
        }
    }
}

fn line_sample(ink: Ink) -> Markup {
    ink.stroke(&format!("M0 0H{SAMPLE}"))
}

fn dots(ink: Ink, points: &[Point]) -> Markup {
    let size = if points.len() > 2000 { 3 } else { 6 };
    html! {
        path d=(thin::dots(points)) stroke=(ink.colour) stroke-width=(size)
            stroke-linecap="round" stroke-opacity="0.8" {}
    }
}
