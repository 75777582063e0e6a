//! A component's optimal values, with their proof and their ties.

use std::borrow::Cow;

use super::certificate::{Candidate, SATURATED, best_exit};
use super::{
    Attempt, Component, Failure, Iterate, Method, NOISE, Problem, RightHandSide, Solved, System,
    WarmStart,
};
use crate::Progress;
use crate::error::Refusal;
use crate::real::Real;
use crate::values::{Need, larger};

impl Component<'_> {
    /// Solves the component, from `warm` if that suits it.
    pub fn solve(
        &self,
        side: &RightHandSide,
        need: Need,
        warm: Option<&WarmStart>,
        progress: &Progress,
    ) -> Result<Solved, Refusal> {
        // Far down a chain of components, the bounds of `f64` would add up to too much.
        let first_level =
            usize::from(side.inherited_error > 1e-10 * side.largest.max(side.largest_reward));
        let search_from = |warm| {
            let system = &*self.system;
            self.in_enough_precision(
                first_level,
                &mut Search {
                    system,
                    side,
                    need,
                    progress,
                    warm,
                },
            )
        };
        match warm
            .and_then(|warm| warm.start(self, side))
            .map(search_from)
        {
            // Another reward's policy may be much harder to evaluate than any that this one needs.
            None | Some(Err(Refusal::At(..))) => {
                search_from(Iterate::new(&self.system, self.first_policy(side)?))
            }
            Some(outcome) => outcome,
        }
    }
}

struct Search<'a> {
    system: &'a System,
    side: &'a RightHandSide,
    need: Need,
    progress: &'a Progress,
    /// The best policy so far that is sure to leave.
    warm: Iterate<f64>,
}

/// A right-hand side whose values are the true ones less `origin`.
struct Frame<'a, T: Real> {
    origin: f64,
    expected: Cow<'a, [T]>,
    absolute: Cow<'a, [f64]>,
    /// How far rounding in the change of origin can move a value.
    error: f64,
}

impl Attempt for Search<'_> {
    type Output = Solved;

    fn run<T: Real>(&mut self) -> Result<Solved, Failure> {
        let (frame, mut iterate) = self.start::<T>()?;
        let origin = frame.origin;
        let mut problem =
            Problem::new(self.system, &frame.expected, &frame.absolute, self.progress);
        if self.need == Need::Values {
            problem.slack = T::EPSILON.times(NOISE * self.side.largest);
        }
        let outcome = problem.optimise(&mut iterate, None);
        self.warm.method = iterate.method;
        let advantages = outcome?;
        let unshifted = iterate.clone().shifted(origin);
        self.warm = unshifted.converted();

        let mut entries = self.side.entries(&problem, &unshifted)?;
        let sizes = if origin != 0.0 {
            iterate.values.iter().map(|value| value.abs()).collect()
        } else {
            iterate.sizes(&entries)
        };

        let candidate = Candidate {
            iterate: &iterate,
            advantages: &advantages,
            sizes: &sizes,
        };
        let largest_reward = larger(self.side.largest_reward, origin.abs());
        let error = problem.certify(&candidate, self.need, largest_reward)?;
        for entry in &mut entries {
            entry.error = self.side.inherited_error
                + frame.error
                + error
                + f64::EPSILON / 2.0 * entry.value.abs();
        }
        let tied = match self.need {
            Need::Values => Vec::new(),
            Need::Ties => problem.ties(&iterate, &advantages, &sizes, &entries)?,
        };
        Ok(Solved {
            entries,
            policy: iterate.policy,
            tied,
            method: iterate.method,
        })
    }
}

impl<'a> Search<'a> {
    fn plain<T: Real>(&self) -> Frame<'a, T> {
        Frame {
            origin: 0.0,
            expected: T::list(&self.side.expected),
            absolute: Cow::Borrowed(&self.side.absolute),
            error: 0.0,
        }
    }

    /// The frame to work in, and the first iterate in it.
    ///
    /// Values are measured from the best way out if some come very close to it. No float tells
    /// `1 − 9⁻¹⁰⁰⁰` from `1 − 9⁻¹⁰⁰¹`, but any with a wide exponent tells their shortfalls apart.
    fn start<T: Real>(&mut self) -> Result<(Frame<'a, T>, Iterate<T>), Failure> {
        let crowds = |origin: f64, shortfall: f64| shortfall <= SATURATED * origin.abs();
        if self.need == Need::Ties && self.system.has_choices() {
            if T::BITS > 53 {
                if let Some(frame) = self.shifted::<T>()
                    && (self.warm.values.iter()).any(|v| crowds(frame.origin, frame.origin - v))
                {
                    let iterate = self.warm.converted::<T>().shifted(-frame.origin);
                    return Ok((frame, iterate));
                }
            } else if self.warm.method == Method::GaussSeidel
                && self.system.rates.iter().any(|rates| rates.leak == 0.0)
                && let Some(frame) = self.shifted::<T>()
            {
                // Passes keep the digits of tiny shortfalls in `f64` too. But a value much smaller
                // than the origin would lose its own.
                let mut iterate = self.warm.restarted(self.warm.policy.clone());
                Problem::new(self.system, &frame.expected, &frame.absolute, self.progress)
                    .iterate_values(&mut iterate)?;
                let (origin, mut values) =
                    (frame.origin, iterate.values.iter().map(|v| v.to_f64()));
                if iterate.method == Method::GaussSeidel
                    && values.clone().any(|value| crowds(origin, -value))
                    && values.all(|value| (origin + value).abs() >= 0.01 * origin.abs())
                {
                    return Ok((frame, iterate));
                }
                self.warm.method = iterate.method;
            }
        }
        Ok((self.plain(), self.warm.converted()))
    }

    /// The frame whose origin is the worth of the best way out, if no value can exceed that.
    fn shifted<T: Real>(&self) -> Option<Frame<'a, T>> {
        let RightHandSide {
            expected, absolute, ..
        } = self.side;
        let (origin, _) =
            best_exit(self.system, expected, absolute).filter(|best| best.0 != 0.0)?;
        let mut frame = Frame {
            origin,
            ..self.plain()
        };
        for (choice, rates) in self
            .system
            .rates
            .iter()
            .enumerate()
            .filter(|(_, rates)| rates.leak > 0.0)
        {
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
}
