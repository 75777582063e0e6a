//! How a component is solved: by which method, in which precision, and from which origin.
//!
//! Every such choice is made in this file. None decides whether an answer is right, which the
//! [certificate](super::certificate) alone does. A poor choice only costs time.

use std::collections::BTreeMap;
use std::fmt;

use super::certificate::SATURATED;
use super::frame::Frame;
use super::{Component, Failure, Iterate, RightHandSide, System};
use crate::error::{Refusal, SolveError};
use crate::graph::Shape;
use crate::linear::SMALL;
use crate::real::{Real, Wide};

/// How a strongly connected component of several states is solved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strategy {
    /// How each policy is evaluated.
    pub method: Method,
    /// The float in which that is done.
    pub precision: Precision,
    /// What values are measured from.
    pub origin: Origin,
}

/// How many states each strategy has solved. A state that is its own component needs none.
pub type Strategies = BTreeMap<Strategy, usize>;

/// The ways to evaluate a policy. One that stalls hands over to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Gauss-Seidel passes, for a component that is many steps across.
    GaussSeidel,
    /// BiCGSTAB, for one that mixes fast.
    Krylov,
    /// The policy's own strongly connected blocks, each eliminated unless it would fill in.
    Blocks,
}

/// The bits of a float's mantissa. One that cannot prove its answer hands over to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each name gives its bits")]
pub enum Precision {
    Bits53 = 53,
    Bits128 = 128,
    Bits320 = 320,
    Bits1280 = 1280,
}

/// A number that is taken off all values, so that close ones keep the digits of their differences.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Values are as they are.
    Zero,
    /// The value of the best way out of the component, which no state can exceed.
    BestExit,
    /// A number just below values that all lie close together.
    Nearby,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = match self.method {
            Method::GaussSeidel => "Gauss-Seidel",
            Method::Krylov => "BiCGSTAB",
            Method::Blocks => "block elimination",
        };
        let origin = match self.origin {
            Origin::Zero => "0",
            Origin::BestExit => "the best exit",
            Origin::Nearby => "a nearby value",
        };
        let bits = self.precision as usize;
        write!(f, "{method} in {bits} bits, measured from {origin}")
    }
}

impl Method {
    pub(super) fn first(system: &System) -> Self {
        match system.forced {
            Some(forced) => forced.method,
            None if system.nodes() <= SMALL => Self::Blocks,
            None => match system.shape {
                Shape::Compact => Self::Krylov,
                Shape::Layered(_) => Self::GaussSeidel,
                Shape::Thin => Self::Blocks,
            },
        }
    }
}

impl Precision {
    /// Each precision, with the most edges that it takes on within minutes.
    const LIMITS: [(Self, usize); 4] = [
        (Self::Bits53, usize::MAX),
        (Self::Bits128, usize::MAX),
        (Self::Bits320, 10_000_000),
        (Self::Bits1280, 500_000),
    ];
}

impl RightHandSide {
    /// Errors add up from component to component. Once they have used a tenth of the 1e-9 that is
    /// promised, `f64` would add too much.
    pub(super) fn needs_wide_float(&self) -> bool {
        self.inherited_error > 1e-10 * self.largest.max(self.largest_reward)
    }
}

/// With a mean leak below this, the rounding of each value in `f64` adds up over a stay to more than
/// the certificate accepts.
const SLOW_LEAK: f64 = 2e-4;

/// In `f64`, a value that is a smaller share of its origin would lose more than two of its digits.
const LEAST_SHARE_OF_ORIGIN: f64 = 0.01;

impl<'a, T: Real> Frame<'a, T> {
    /// The frame of the best exit, where values may come so close to it that ties cannot be told from
    /// preferences. No float tells `1 − 9⁻¹⁰⁰⁰` from `1 − 9⁻¹⁰⁰¹`, but any with a wide exponent tells
    /// their shortfalls apart. In `f64`, only Gauss-Seidel passes keep the digits of tiny shortfalls,
    /// and it takes a choice that never leaks to make them tiny.
    pub fn for_close_ties(
        system: &System,
        side: &'a RightHandSide,
        last: &Iterate<f64>,
    ) -> Option<Self> {
        let may_linger = || system.rates.iter().any(|rates| rates.leak == 0.0);
        let is_wanted = match system.forced {
            Some(forced) => forced.origin == Origin::BestExit,
            None => T::BITS > 53 || last.method == Method::GaussSeidel && may_linger(),
        };
        let frame = is_wanted.then(|| Self::from_best_exit(system, side))??;
        // Nothing is known yet of the values in `f64`, so `suits` decides after a trial.
        let values = last.values.iter().copied();
        (T::BITS == 53 || frame.is_approached(system, values)).then_some(frame)
    }

    /// Whether to keep the frame of the best exit, after value iteration in it.
    pub fn suits(&self, system: &System, iterate: &Iterate<T>) -> bool {
        let values = || (iterate.values.iter()).map(|value| self.shift + value.to_f64());
        let keeps_digits = |value: f64| value.abs() >= LEAST_SHARE_OF_ORIGIN * self.shift.abs();
        T::BITS > 53
            || iterate.method == Method::GaussSeidel
                && self.is_approached(system, values())
                && values().all(keeps_digits)
    }

    fn is_approached(&self, system: &System, mut values: impl Iterator<Item = f64>) -> bool {
        system.forced.is_some()
            || values.any(|value| self.shift - value <= SATURATED * self.shift.abs())
    }

    /// The frame near the `last` values, where a chain mixes many times before it ends. It spares such
    /// a chain a wider float. Only where a chain mixes fast does its mean leak tell the length of stay.
    pub fn for_long_stays(
        system: &System,
        side: &'a RightHandSide,
        last: &Iterate<f64>,
    ) -> Option<Self> {
        let leak = || system.leaks(&last.policy).iter().sum::<f64>() / system.nodes() as f64;
        let is_wanted = match system.forced {
            Some(forced) => forced.origin == Origin::Nearby,
            None => T::BITS == 53 && last.method == Method::Krylov && leak() < SLOW_LEAK,
        };
        is_wanted.then(|| Self::nearby(system, side, &last.values))?
    }
}

/// A computation that can run in any arithmetic.
pub(crate) trait Attempt {
    type Output;

    fn run<T: Real>(&mut self, precision: Precision) -> Result<Self::Output, Failure>;
}

impl Component<'_> {
    /// Runs `attempt` in ever wider floats until it succeeds, and past `f64` at once if it `is_wide`.
    /// A refusal gives the last cause.
    pub fn in_enough_precision<A: Attempt>(
        &self,
        is_wide: bool,
        attempt: &mut A,
    ) -> Result<A::Output, Refusal> {
        let least = if is_wide {
            Precision::Bits128
        } else {
            Precision::Bits53
        };
        let first = (self.system.forced).map_or(least, |forced| least.max(forced.precision));
        let edges = self.system.rows.next.len();
        let refusal = |cause| Refusal::At(cause, self.members.to_vec());
        let mut cause: fn(_) -> _ = SolveError::IllConditioned;
        for (precision, most_edges) in Precision::LIMITS {
            let outcome = match precision {
                _ if precision < first || edges > most_edges => continue,
                Precision::Bits53 => attempt.run::<f64>(precision),
                Precision::Bits128 => attempt.run::<Wide<2>>(precision),
                Precision::Bits320 => attempt.run::<Wide<5>>(precision),
                Precision::Bits1280 => attempt.run::<Wide<20>>(precision),
            };
            cause = match outcome {
                Ok(output) => return Ok(output),
                Err(Failure::Closed(_) | Failure::Imprecise) => SolveError::IllConditioned,
                Err(Failure::Unsettled) => SolveError::Unsettled,
                Err(Failure::Intractable) => return Err(refusal(SolveError::Intractable)),
                Err(Failure::Overflow) => return Err(refusal(SolveError::Overflow)),
                Err(Failure::Endless(cycle)) => return Err(self.endless(&cycle)),
                Err(Failure::Stopped) => return Err(Refusal::Stopped),
            };
            let states = self.members.len();
            tracing::debug!(states, ?precision, "a component needs more precision");
        }
        Err(refusal(cause))
    }
}
