//! Values that are measured from an origin near them, and so keep the digits of their differences.
//!
//! `b = leak` is worth 1 under every policy that ends, so `b − origin·leak` has the values `V − origin`.

use std::borrow::Cow;

use super::certificate::{SATURATED, best_exit};
use super::{Origin, RightHandSide, System};
use crate::real::Real;
use crate::values::larger;

/// Values are close together if their range is at most this share of their size. Measuring them
/// from nearby then gains a digit or more.
const CLOSE: f64 = 0.05;

/// The origin stays this share of the values away. Ties are judged against the distance from it, and values
/// that differ only by the rounding of the inputs must still tie.
const NEAREST: f64 = 1e-3;

/// A right-hand side whose values are the true ones less `shift`.
pub(super) struct Frame<'a, T: Real> {
    pub origin: Origin,
    /// The origin as a number.
    pub shift: f64,
    pub expected: Cow<'a, [T]>,
    pub absolute: Cow<'a, [f64]>,
    /// How far rounding in the change of origin can move a value, beyond what `absolute` allows for.
    pub error: f64,
}

impl<'a, T: Real> Frame<'a, T> {
    pub fn plain(side: &'a RightHandSide) -> Self {
        Self {
            origin: Origin::Zero,
            shift: 0.0,
            expected: T::list(&side.expected),
            absolute: Cow::Borrowed(&side.absolute),
            error: 0.0,
        }
    }

    /// The frame whose origin is the worth of the best way out, if no value can exceed that.
    pub fn from_best_exit(system: &System, side: &'a RightHandSide) -> Option<Self> {
        let (expected, absolute) = (&side.expected, &side.absolute);
        let (origin, _) = best_exit(system, expected, absolute).filter(|best| best.0 != 0.0)?;
        let mut frame = Self {
            origin: Origin::BestExit,
            shift: origin,
            ..Self::plain(side)
        };
        let ways_out = system.rates.iter().enumerate();
        for (choice, rates) in ways_out.filter(|(_, rates)| rates.leak > 0.0) {
            let rounding = rates.rounding() * (absolute[choice] + origin.abs() * rates.leak);
            let shortfall = T::of(expected[choice]) - T::of(origin).times(rates.leak);
            frame.expected.to_mut()[choice] = if shortfall < T::of(-rounding) {
                shortfall
            } else {
                T::ZERO
            };
            frame.absolute.to_mut()[choice] = -frame.expected[choice].to_f64();
            frame.error = larger(frame.error, 2.0 * rounding / rates.leak);
        }
        // A large reward beside a rare way out would lose too many digits.
        (frame.error <= SATURATED * origin.abs()).then_some(frame)
    }

    /// The frame whose origin is just below some `values`, if they are close together.
    pub fn nearby(system: &System, side: &'a RightHandSide, values: &[f64]) -> Option<Self> {
        let least = values.iter().copied().fold(f64::MAX, Real::smaller);
        let range = values.iter().copied().fold(f64::MIN, larger) - least;
        let origin =
            (range < CLOSE * least.abs()).then(|| least - larger(range, NEAREST * least.abs()))?;
        let moved = |list: &[f64], by: f64| {
            Vec::from_iter(
                list.iter()
                    .zip(&system.rates)
                    .map(|(b, rates)| b + by * rates.leak),
            )
        };
        Some(Self {
            origin: Origin::Nearby,
            shift: origin,
            expected: T::list(&moved(&side.expected, -origin)).into_owned().into(),
            absolute: moved(&side.absolute, origin.abs()).into(),
            error: 0.0,
        })
    }
}
