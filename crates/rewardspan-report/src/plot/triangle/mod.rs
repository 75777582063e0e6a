//! The triangle of all weightings of three outcomes, with the region in which each option is best
//! (Lizotte, Bowling and Murphy, 2012).

mod regions;

use maud::{Markup, html};

use self::regions::{CORNERS, Triple, area_and_centre, region};
use super::label::{self, LINE_HEIGHT};
use super::legend::{Legend, SAMPLE};
use super::{Drawing, Figure, Ink, Point, RateScale, WIDTH, px};
use crate::wording::{Measure, Tradeoff, harmless, list, list_some};

const SIDE: f64 = 300.0;
const HEIGHT: f64 = SIDE * 0.866_025_403_784_438_6;
/// The room for the title of an edge, and for the name of a lower corner.
const TITLE_ROOM: f64 = 230.0;
const CORNER_ROOM: f64 = 104.0;
/// A longer title of a sloping edge would leave the plot, and goes in the key.
const MOST_TITLE_LINES: usize = 3;
/// The key lists this many regions, from the largest.
const MOST_IN_KEY: usize = 12;
/// A smaller share of the triangle is an edge or a corner, but for rounding.
const NO_AREA: f64 = 1e-12;

/// A plot of which option is best at each weighting of three outcomes. Each outcome is first divided
/// by its spread among the options, so the picture does not depend on the units.
#[derive(Debug)]
pub struct Triangle<'a> {
    outcomes: [Measure<'a>; 3],
    options: Vec<Candidate>,
    paths: Vec<(String, Vec<Triple>)>,
}

#[derive(Debug)]
struct Candidate {
    /// Options with the same values share one region.
    names: Vec<String>,
    ink: Ink,
    values: Triple,
}

struct Region {
    name: String,
    ink: Ink,
    corners: Vec<Triple>,
    area: f64,
    centre: Triple,
}

impl<'a> Triangle<'a> {
    /// An empty plot. Rates are in units of the first outcome, and on the far edge of the second.
    pub fn new(outcomes: [Measure<'a>; 3]) -> Self {
        Self {
            outcomes,
            options: Vec::new(),
            paths: Vec::new(),
        }
    }

    /// Adds an option with its three finite values, in each of which more is better.
    pub fn option(&mut self, name: &str, ink: Ink, values: [f64; 3]) {
        match self.options.iter_mut().find(|known| known.values == values) {
            Some(known) => known.names.push(name.to_owned()),
            None => self.options.push(Candidate {
                names: vec![name.to_owned()],
                ink,
                values,
            }),
        }
    }

    /// Marks one weighting, or the line through several. Each holds a weight for one unit of each
    /// outcome. A negative weight lies outside the triangle, and then nothing is marked.
    pub fn mark(&mut self, name: &str, weights: &[[f64; 3]]) {
        if weights.iter().flatten().all(|&weight| weight >= 0.0) {
            self.paths.push((name.to_owned(), weights.to_vec()));
        }
    }

    /// Lays the plot out. Its reading says how to read the triangle, and goes on with `remark`.
    pub fn captioned(&self, title: impl Into<String>, remark: &str) -> Figure {
        let (mut regions, mut nowhere): (Vec<_>, Vec<_>) =
            self.regions().partition(|region| region.area > NO_AREA);
        regions.sort_by(|a, b| b.area.total_cmp(&a.area));
        let mut reading = "Each point is one way to weigh the three, and its colour shows the best choice there. At a corner only one counts. A rate holds all along the line from its mark to the far corner.".to_owned();
        if !nowhere.is_empty() {
            let names = list_some(nowhere.drain(..).map(|region| region.name), 8);
            reading += &format!(" Best nowhere: {names}.");
        }
        let reading = format!("{reading} {remark}");
        self.draw(&regions).captioned(title, reading.trim_end())
    }

    /// What each outcome is divided by. Their ratios to the first are round numbers.
    fn sizes(&self) -> Triple {
        let spreads = [0, 1, 2].map(|k| {
            let values = || self.options.iter().map(|option| option.values[k]);
            let spread = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
            let largest = values().map(f64::abs).fold(0.0, f64::max);
            let mut sizes = [spread, largest].into_iter();
            sizes.find(|&size| size > 1e-9 * largest).unwrap_or(1.0)
        });
        spreads.map(|spread| spreads[0] / RateScale::around(spreads[0] / spread).middle())
    }

    fn regions(&self) -> impl Iterator<Item = Region> {
        let sizes = self.sizes();
        let scaled = move |option: &Candidate| [0, 1, 2].map(|k| option.values[k] / sizes[k]);
        self.options.iter().map(move |option| {
            let corners = region(scaled(option), self.options.iter().map(scaled));
            let (area, centre) = area_and_centre(&corners);
            Region {
                name: list(&option.names, "or"),
                ink: option.ink,
                corners,
                area,
                centre,
            }
        })
    }

    fn draw(&self, regions: &[Region]) -> Drawing {
        let (mut legend, sizes) = (Legend::default(), self.sizes());
        let mut labels = Vec::new();
        for (place, region) in regions.iter().take(MOST_IN_KEY).enumerate() {
            let number = format!("[{}]", place + 1);
            let is_named = region.holds(&region.name);
            match is_named || !region.holds(&number) {
                true => legend.add_area(&region.name, region.ink.tint),
                false => legend.add_area(&format!("{number} {}", region.name), region.ink.tint),
            }
            let text = if is_named { &region.name } else { &number };
            if region.holds(text) {
                labels.push(label::draw(text, on_screen(region.centre), "middle"));
            }
        }
        for (name, weights) in &self.paths {
            let sample = [(0.0, 0.0), (SAMPLE, 0.0)];
            let middle = [(SAMPLE / 2.0, 0.0)];
            legend.add(
                name,
                mark(if weights.len() > 1 { &sample } else { &middle }),
            );
        }
        let edges = [[0, 1], [0, 2], [1, 2]].map(|ends| self.edge(ends, sizes, &mut legend));
        let (legend, below_legend) = legend.draw(2.0);
        let only = |k: usize, room| label::wrap(&format!("only {}", self.outcomes[k].name), room);
        let (first, second, third) = (only(0, CORNER_ROOM), only(1, CORNER_ROOM), only(2, 200.0));
        let top = below_legend + label::height(&third).max(LINE_HEIGHT) + 12.0;
        let below = (label::height(&first).max(label::height(&second)) + 22.0).max(edges[0].1);
        let scaled = |weights: &Triple| on_screen([0, 1, 2].map(|k| weights[k] * sizes[k]));
        let body = html! {
            (legend)
            g transform={ "translate(0 " (px(top)) ")" } {
                @for region in regions {
                    path.region d={ (path(region.corners.iter().copied().map(on_screen))) "Z" }
                        fill=(region.ink.tint) stroke=(region.ink.colour) stroke-linejoin="round" {
                        title { (harmless(&region.name)) }
                    }
                }
                @for (edge, _) in &edges { (edge) }
                @for (_, weights) in &self.paths { (mark(&Vec::from_iter(weights.iter().map(scaled)))) }
                @for label in labels { (label) }
                g font-weight="bold" {
                    (label::draw_lines(&first, (2.0, HEIGHT + 22.0), "start"))
                    (label::draw_lines(&second, (WIDTH - 2.0, HEIGHT + 22.0), "end"))
                    (label::draw_lines(&third, (WIDTH / 2.0, -12.0 - label::height(&third)), "middle"))
                }
            }
        };
        Drawing::new(top + HEIGHT + below + 4.0, body)
    }

    /// The axis of rates between two corners, and how far out from the edge it reaches.
    fn edge(&self, [from, to]: [usize; 2], sizes: Triple, legend: &mut Legend) -> (Markup, f64) {
        let title = Tradeoff::new(self.outcomes[from], self.outcomes[to]).heading();
        let mut lines = label::wrap(&title, TITLE_ROOM);
        let is_base = to == 1;
        if !is_base && lines.len() > MOST_TITLE_LINES {
            let letter = ["(a)", "(b)"][from];
            legend.add(&title, label::draw(letter, (SAMPLE, 0.0), "end"));
            lines = vec![letter.to_owned()];
        }
        let ratio = sizes[from] / sizes[to];
        let scale = RateScale::around(ratio);
        // A round rate, placed by the edge's own ratio, which on the far edge need not be round.
        let ticks = scale.ticks(SIDE).into_iter().map(|(place, number)| {
            let second = place * scale.middle();
            (second / (second + (1.0 - place) * ratio), number)
        });
        let ticks = Vec::from_iter(ticks.filter(|(place, _)| 0.0 < *place && *place < 1.0));
        let at = |place: f64| {
            on_screen([0, 1, 2].map(|k| (1.0 - place) * CORNERS[from][k] + place * CORNERS[to][k]))
        };
        // Text runs from left to right, which on the far edge is from its second corner.
        let (angle, direction) = [(0, 1.0), (-60, 1.0), (60, -1.0)][from + to - 1];
        let (outward, middle) = (if is_base { 1.0 } else { -1.0 }, at(0.5));
        let depth = 24.0 + label::height(&lines);
        let far = on_screen(CORNERS[3 - from - to]);
        let markup = html! {
            @for (place, _) in ticks.iter().filter(|_| from == 0) {
                path d=(path([at(*place), far])) stroke=(Ink::MAIN.colour) stroke-opacity="0.1" {}
            }
            g transform={ "translate(" (px(middle.0)) " " (px(middle.1)) ") rotate(" (angle) ")" } {
                path d=(path([(-SIDE / 2.0, 0.0), (SIDE / 2.0, 0.0)])) stroke=(Ink::REFERENCE.colour) {}
                @for (place, number) in &ticks {
                    @let x = direction * SIDE * (place - 0.5);
                    path d=(path([(x, 0.0), (x, 4.0 * outward)])) stroke=(Ink::REFERENCE.colour) {}
                    (label::draw(number, (x, 13.0 * outward), "middle"))
                }
                (label::draw_lines(&lines, (0.0, if is_base { 24.0 } else { -depth }), "middle"))
            }
        };
        (markup, depth)
    }
}

impl Region {
    /// Whether a line of text at its centre lies within it.
    fn holds(&self, text: &str) -> bool {
        let (x, y) = on_screen(self.centre);
        let (across, up) = (label::width(text) / 2.0, 6.0);
        let corners = Vec::from_iter(self.corners.iter().copied().map(on_screen));
        let mut sides = corners.iter().zip(corners.iter().cycle().skip(1));
        sides.all(|(from, to)| {
            let (dx, dy) = (to.0 - from.0, to.1 - from.1);
            let clearance = (dx * (y - from.1) - dy * (x - from.0)).abs();
            clearance + 1e-6 >= across * dy.abs() + up * dx.abs()
        })
    }
}

/// The first outcome's corner is at the lower left, the second's at the lower right, and the apex
/// is at height 0.
fn on_screen(weights: Triple) -> Point {
    let total: f64 = weights.iter().sum();
    let [first, second, third] = weights.map(|weight| weight / total);
    (
        (WIDTH + SIDE * (second - first)) / 2.0,
        HEIGHT * (1.0 - third),
    )
}

fn path(points: impl IntoIterator<Item = Point>) -> String {
    let points = points
        .into_iter()
        .map(|(x, y)| format!("{} {}", px(x), px(y)));
    format!("M{}", Vec::from_iter(points).join("L"))
}

fn mark(points: &[Point]) -> Markup {
    match points {
        [point] => Ink::MAIN.marker(*point),
        _ => Ink::MAIN.stroke(&path(points.iter().copied())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn areas(unit: f64) -> Vec<(String, f64)> {
        let mut triangle = Triangle::new(["a", "b", "c"].map(Measure::from));
        for (name, [a, b, c]) in [
            ("A", CORNERS[0]),
            ("B", CORNERS[1]),
            ("twin", CORNERS[1]),
            ("C", CORNERS[2]),
            ("poor", [0.1; 3]),
        ] {
            triangle.option(name, Ink::MAIN, [a, 7.0 * unit + b * unit, c / unit]);
        }
        let svg = triangle.captioned("", "").svg();
        assert!(svg.contains("poor.") && !svg.contains("NaN"));
        let regions = triangle.regions();
        regions.map(|region| (region.name, region.area)).collect()
    }

    #[test]
    fn the_regions_do_not_depend_on_the_units_and_twins_share_one() {
        for unit in [1.0, 1e6] {
            let third = 1.0 / 3.0;
            let expected = [
                ("A", third),
                ("B or twin", third),
                ("C", third),
                ("poor", 0.0),
            ];
            for ((name, area), (known, share)) in areas(unit).iter().zip(expected) {
                assert!(
                    name == known && (area - share).abs() < 1e-12,
                    "{name} {area}"
                );
            }
        }
    }
}
