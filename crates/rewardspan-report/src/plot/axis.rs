//! A titled axis, and the scale that places numbers along it.

use maud::{Markup, html};

use super::ink::RULE;
use super::{RateScale, WIDTH, label, px};
use crate::wording::{fixed, significant};

/// A titled axis. Unless it is given ends, it fits the data.
#[derive(Debug, Clone)]
pub struct Axis {
    title: String,
    ends: Option<(f64, f64)>,
    is_percent: bool,
    rates: Option<RateScale>,
    step: Option<f64>,
}

impl Axis {
    /// An axis of plain numbers.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ends: None,
            is_percent: false,
            rates: None,
            step: None,
        }
    }

    /// An axis of shares from 0 to 1, labelled as percentages.
    pub(crate) fn percent(title: impl Into<String>) -> Self {
        Self {
            is_percent: true,
            ..Self::new(title)
        }
    }

    /// The axis from δ = 0, where only `r0` counts, to δ = 1.
    pub fn delta(r0: &str, r1: &str) -> Self {
        Self::new(format!("δ, from only {r0} (0) to only {r1} (1)")).between(0.0, 1.0)
    }

    /// A horizontal axis of all exchange rates. Its data are [places](RateScale::place) on `scale`.
    pub fn rates(title: impl Into<String>, scale: RateScale) -> Self {
        Self {
            rates: Some(scale),
            ..Self::new(title).between(0.0, 1.0)
        }
    }

    /// Fixes the ends.
    pub(crate) fn between(self, low: f64, high: f64) -> Self {
        let ends = Some((low, high));
        Self { ends, ..self }
    }

    /// Fixes the distance between ticks.
    pub(crate) fn in_steps(self, step: f64) -> Self {
        let step = Some(step);
        Self { step, ..self }
    }

    pub(super) fn title(&self, room: f64) -> Vec<String> {
        label::wrap(&self.title, room)
    }

    pub(super) fn scale(&self, data: impl Iterator<Item = f64>) -> Scale {
        let (low, high) = self.ends.unwrap_or_else(|| padded_extent(data));
        let unit = if self.is_percent { 100.0 } else { 1.0 };
        let step = (self.step).unwrap_or_else(|| round_step((high - low) * unit / 6.0));
        let first = (low * unit / step - 1e-9).ceil() as i64;
        let last = (high * unit / step + 1e-9).floor() as i64;
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let tick = |multiple| {
            let value = multiple as f64 * step;
            let number = if self.step.is_some() {
                significant(value, 4)
            } else if (1e-6..1e7).contains(&step) {
                fixed(value, decimals)
            } else {
                significant(value, 12)
            };
            (
                value / unit,
                number + if self.is_percent { "%" } else { "" },
            )
        };
        let is_possible = |&(share, _): &(f64, _)| !self.is_percent || (0.0..=1.0).contains(&share);
        Scale {
            data: (low, high),
            screen: (0.0, 1.0),
            rates: self.rates,
            ticks: (first..=last).map(tick).filter(is_possible).collect(),
        }
    }

    /// Draws the axis along the bottom of an area from `top` to `bottom`, with its rules. Also
    /// returns the height of the whole plot.
    pub(super) fn draw_below(&self, scale: &Scale, top: f64, bottom: f64) -> (Markup, f64) {
        let middle = f64::midpoint(scale.screen.0, scale.screen.1);
        let title = self.title(2.0 * (WIDTH - middle) - 4.0);
        let room = (scale.screen.1 - scale.screen.0) / scale.ticks.len().max(1) as f64;
        let every = match self.rates {
            Some(_) => 1,
            None => ((scale.label_width() + 6.0) / room).ceil() as usize,
        };
        let markup = html! {
            @for (i, (value, number)) in scale.ticks.iter().enumerate() {
                @let x = scale.place(*value);
                path d={ "M" (px(x)) " " (px(top)) "V" (px(bottom + 4.0)) } stroke=(RULE) {}
                @if i % every == 0 {
                    @let x = x.min(WIDTH - label::width(number) / 2.0);
                    (label::draw(number, (x, bottom + 14.0), "middle"))
                }
            }
            (label::draw_lines(&title, (middle, bottom + 26.5), "middle"))
        };
        (markup, bottom + 30.0 + label::height(&title))
    }
}

/// A linear map from data to the screen, with labelled round numbers along it.
#[derive(Debug)]
pub(super) struct Scale {
    pub data: (f64, f64),
    pub screen: (f64, f64),
    pub ticks: Vec<(f64, String)>,
    /// Rates are not evenly spaced, so which of them have room depends on the length.
    rates: Option<RateScale>,
}

impl Scale {
    pub fn onto(self, from: f64, to: f64) -> Self {
        let screen = (from, to);
        let ticks = self
            .rates
            .map_or(self.ticks, |rates| rates.ticks(to - from));
        Self {
            screen,
            ticks,
            ..self
        }
    }

    pub fn place(&self, value: f64) -> f64 {
        let share = (value - self.data.0) / (self.data.1 - self.data.0);
        self.screen.0 + share * (self.screen.1 - self.screen.0)
    }

    pub fn label_width(&self) -> f64 {
        let widths = self.ticks.iter().map(|(_, number)| label::width(number));
        widths.fold(0.0, f64::max)
    }
}

/// The data's extent with a margin. Differences at the level of rounding are not magnified.
fn padded_extent(data: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = data.filter(|value| value.is_finite());
    let extent = finite.fold(None, |extent, value| {
        let (low, high) = extent.unwrap_or((value, value));
        Some((value.min(low), value.max(high)))
    });
    let (low, high) = extent.unwrap_or((0.0, 1.0));
    let size = low.abs().max(high.abs());
    let margin = if size < 1e-300 {
        1.0
    } else if high - low > 1e-9 * size {
        0.05 * high - 0.05 * low
    } else {
        0.05 * size
    };
    (low - margin, high + margin)
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, data: &[f64]) -> Vec<String> {
        let ticks = axis.scale(data.iter().copied()).ticks;
        ticks.into_iter().map(|(_, number)| number).collect()
    }

    #[test]
    fn ticks_are_round_numbers_with_the_decimals_that_they_need() {
        let delta = labels(Axis::delta("a", "b"), &[]);
        assert_eq!(delta, ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        let survival = labels(Axis::percent(""), &[0.868, 0.875]);
        assert_eq!(survival, ["86.8%", "87.0%", "87.2%", "87.4%"]);
    }

    #[test]
    fn flat_empty_and_extreme_data_get_distinct_ticks() {
        let nan = f64::NAN;
        for data in [
            [0.0, 0.0],
            [nan, nan],
            [1.0, 1.0 + 1e-15],
            [1e-30, 3e-30],
            [-1e200, 1e200],
        ] {
            let labels = labels(Axis::new(""), &data);
            assert!((2..=7).contains(&labels.len()), "{labels:?}");
            assert!(labels.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
