//! Plots as SVG. Each stands alone, with no style sheet, and stays legible at a phone's width.
//!
//! A series has a dash pattern and a marker as well as a colour, and a plot's size does not grow
//! with its data: what falls on one pixel is drawn once.

mod annotations;
mod axis;
mod bars;
mod chart;
mod figure;
mod heat_map;
mod ink;
mod label;
mod legend;
mod rates;
mod thin;
mod triangle;

pub use axis::Axis;
pub use bars::{Bars, Segment};
pub use chart::Chart;
pub use figure::{Drawing, Figure};
pub(crate) use heat_map::{Cell, Levels, heat_map};
pub use ink::{Ink, Palette};
pub use rates::RateScale;
pub use triangle::Triangle;

/// The width of every plot, in pixels.
const WIDTH: f64 = 440.0;

/// A place in a plot's own units, or on the screen.
pub type Point = (f64, f64);

/// A length on the screen, rounded to a tenth of a pixel.
pub fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0 + 0.0
}
