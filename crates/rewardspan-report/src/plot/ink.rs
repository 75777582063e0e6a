//! How one series differs from the next: by colour, by dashes and by marker.

use maud::{Markup, html};
use serde::Serialize;

use super::{Point, px};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, each with a tint on which
/// black text is legible. Their yellow is too faint for a line.
const COLOURS: [(&str, &str); 7] = [
    ("#0072b2", "#a6cee8"),
    ("#d55e00", "#f5bf94"),
    ("#009e73", "#a3e0cd"),
    ("#cc79a7", "#ebcadd"),
    ("#e69f00", "#f9e0a6"),
    ("#56b4e9", "#d7edfa"),
    ("#222222", "#c9c9c9"),
];

const DASHES: [&str; 5] = ["none", "8 4", "2 3", "9 3 2 3", "14 4"];

/// Outlines around (0, 0): a circle, a square, a triangle and a diamond.
const MARKERS: [&str; 4] = [
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
    "m-4-4h8v8h-8z",
    "m0-5.5l5.5 9.5h-11z",
    "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
];

pub(super) const TEXT: &str = "#1c2430";
pub(super) const MUTED: &str = "#59636f";
pub(super) const RULE: &str = "#e3e7ec";

/// The look of one series.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Ink {
    /// For lines and markers.
    pub colour: &'static str,
    /// For areas.
    pub tint: &'static str,
    dashes: &'static str,
    #[serde(skip)]
    marker: &'static str,
}

impl Ink {
    /// For the one curve that a plot is about.
    pub(crate) const MAIN: Self = Self {
        colour: TEXT,
        dashes: DASHES[0],
        ..Self::REFERENCE
    };

    /// For what the data are compared with.
    pub const REFERENCE: Self = Self {
        colour: MUTED,
        tint: "#dfe3e8",
        dashes: "4 4",
        marker: MARKERS[3],
    };

    /// The look of the series with this number. The lists' lengths share no factor, so the first
    /// 35 lines all differ.
    pub fn nth(series: usize) -> Self {
        let (colour, tint) = COLOURS[series % COLOURS.len()];
        Self {
            colour,
            tint,
            dashes: DASHES[series % DASHES.len()],
            marker: MARKERS[series % MARKERS.len()],
        }
    }

    /// The same colour, with the dashes and the marker of the series with this number.
    pub(crate) fn styled_as(self, series: usize) -> Self {
        let (colour, tint) = (self.colour, self.tint);
        Self {
            colour,
            tint,
            ..Self::nth(series)
        }
    }

    pub(super) fn stroke(self, path: &str) -> Markup {
        let width = if self == Self::REFERENCE { 1.25 } else { 2.0 };
        html! {
            path d=(path) fill="none" stroke=(self.colour) stroke-width=(width)
                stroke-dasharray=(self.dashes) stroke-linejoin="round" {}
        }
    }

    /// It is translucent, so that it hides no marker beneath it.
    pub(super) fn marker(self, (x, y): Point) -> Markup {
        html! {
            path d={ "M" (px(x)) " " (px(y)) (self.marker) } fill=(self.colour) fill-opacity="0.3"
                stroke=(self.colour) stroke-width="1.5" {}
        }
    }
}

/// A look for each name, so that an arm has the same one in every figure and at every stage.
#[derive(Debug, Clone)]
pub struct Palette<'a>(Vec<&'a str>);

impl<'a> Palette<'a> {
    /// A name's first appearance decides its look.
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut seen = std::collections::HashSet::new();
        Self(
            names
                .into_iter()
                .filter(|name| seen.insert(*name))
                .collect(),
        )
    }

    /// Those of a model's arms, in the order of the stages.
    pub fn of_arms(model: &'a pwl_fqi::FittedModel) -> Self {
        let arms = model.stages().iter().flat_map(|stage| stage.arms());
        Self::new(arms.map(String::as_str))
    }

    /// The look of a name. Any other name has the first [spare](Self::spare) one.
    pub fn of(&self, name: &str) -> Ink {
        let place = self.0.iter().position(|known| *known == name);
        place.map_or(self.spare(0), Ink::nth)
    }

    /// A look that no name has.
    pub fn spare(&self, number: usize) -> Ink {
        Ink::nth(self.0.len() + number)
    }
}
