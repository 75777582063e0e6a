//! Every exchange rate from 0 to ∞ on a line of finite length.

use mdp_core::Delta;

use super::label;
use crate::wording::significant;

/// Places a rate at `rate / (rate + middle)`. A value that is piecewise linear in δ is so along
/// this line too, and the rates within tenfold of `middle` take up four fifths of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RateScale {
    middle: f64,
}

impl RateScale {
    /// A scale with about this rate in its middle. It is rounded to 1, 2 or 5 times a power of ten.
    pub fn around(rate: f64) -> Self {
        let nearest = round_rates(rate).min_by(|a, b| {
            let distance = |round: &f64| (round / rate).ln().abs();
            distance(a).total_cmp(&distance(b))
        });
        let middle = nearest.filter(|rate| rate.is_normal() && *rate > 0.0);
        Self {
            middle: middle.unwrap_or(1.0),
        }
    }

    /// A scale around the median of some rates, each with its weight. The ends have no say.
    pub fn around_median(weighted: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let counts = |&(rate, weight): &(f64, f64)| rate.is_normal() && weight > 0.0;
        let mut rates = Vec::from_iter(weighted.into_iter().filter(counts));
        rates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = rates.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
        let median = rates.iter().find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        median.map(|&(rate, _)| Self::around(rate))
    }

    /// The rate in the middle.
    pub fn middle(self) -> f64 {
        self.middle
    }

    /// Where the rate of this δ lies, from 0 to 1.
    pub fn place(self, delta: Delta) -> f64 {
        delta.get() / delta.mix(self.middle, 1.0)
    }

    /// The δ at a place.
    pub fn delta(self, place: f64) -> Delta {
        let second = place * self.middle;
        Delta::clamped(second / (1.0 - place + second))
    }

    /// Round rates with their places, as many as have room on a line of `length` pixels. The ends are
    /// left free for a label of one character.
    pub(super) fn ticks(self, length: f64) -> Vec<(f64, String)> {
        let mut rates = Vec::from_iter(round_rates(self.middle));
        let distance = |rate: &f64| (rate / self.middle).ln().abs();
        rates.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let mut ticks = vec![(0.0, "0".to_owned()), (1.0, "∞".to_owned())];
        for rate in rates {
            let (place, number) = (rate / (rate + self.middle), significant(rate, 1));
            let is_clear = |(other, text): &(f64, String)| {
                let needed = f64::midpoint(label::width(text), label::width(&number)) + 12.0;
                (place - other).abs() * length >= needed
            };
            if ticks.iter().all(is_clear) {
                ticks.push((place, number));
            }
        }
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks
    }
}

/// 1, 2 and 5 times each power of ten near `rate`.
fn round_rates(rate: f64) -> impl Iterator<Item = f64> {
    let powers = (-2..=2).map(move |step| 10f64.powf(rate.log10().floor() + f64::from(step)));
    powers.flat_map(|power| [power, 2.0 * power, 5.0 * power])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_rate_lies_half_way_and_each_tick_at_its_rate() {
        let scale = RateScale::around(1750.0);
        assert_eq!(scale.middle(), 2000.0);
        let ticks = scale.ticks(380.0);
        assert!(ticks.len() >= 7, "{ticks:?}");
        assert!(ticks.contains(&(0.5, "2000".to_owned())));
        for (place, number) in &ticks[1..ticks.len() - 1] {
            let delta = scale.delta(*place);
            assert_eq!(significant(delta.exchange_rate().get(), 6), *number);
            assert!((scale.place(delta) - place).abs() < 1e-9);
        }
    }

    #[test]
    fn a_rate_that_is_no_number_gives_the_scale_of_delta() {
        for rate in [0.0, f64::NAN, f64::INFINITY] {
            assert_eq!(RateScale::around(rate).middle(), 1.0);
        }
    }
}
