//! A component's optimal values, with their proof and their ties.

use super::certificate::{Candidate, SATURATED};
use super::frame::Frame;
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
                    underflows: false,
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
    /// Whether the last attempt lacked only a wider exponent, and no digits.
    underflows: bool,
}

impl Attempt for Search<'_> {
    type Output = Solved;

    fn run<T: Real>(&mut self) -> Result<Solved, Failure> {
        let (frame, mut iterate) = self.start::<T>()?;
        let (origin, problem) = (frame.origin, self.problem(&frame));
        self.underflows = false;
        let outcome = problem.optimise(&mut iterate, None);
        self.warm.method = iterate.method;
        let advantages = outcome?;
        let unshifted = iterate.clone().shifted(origin);
        self.warm = unshifted.converted();
        if origin == 0.0 && Frame::<T>::from_near(self.system, self.side, &self.warm).is_some() {
            return self.run::<T>();
        }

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
        // A wider float's bound is mostly the rounding of the inputs, which the rewards measure.
        let size = if T::BITS > 53 {
            larger(self.side.largest_reward, origin.abs())
        } else {
            origin.abs()
        };
        let error = problem.certify(&candidate, self.need, size)?;
        for entry in &mut entries {
            entry.error = self.side.inherited_error
                + frame.error
                + error
                + f64::EPSILON / 2.0 * entry.value.abs();
        }
        let tied = match self.need {
            Need::Values => Vec::new(),
            Need::Ties => problem.ties(&iterate, &advantages, &sizes, &entries, |_, _| false)?,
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
    fn problem<'f, T: Real>(&self, frame: &'f Frame<T>) -> Problem<'f, T>
    where
        'a: 'f,
    {
        let mut problem =
            Problem::new(self.system, &frame.expected, &frame.absolute, self.progress);
        if self.need == Need::Values {
            problem.slack = T::EPSILON.times(NOISE * self.side.largest);
        }
        if self.underflows {
            problem.resolution = T::of(NOISE * f64::EPSILON);
        }
        problem
    }

    fn has_ties_to_find(&self) -> bool {
        self.need == Need::Ties && self.system.has_choices()
    }

    /// The frame to work in, and the first iterate in it.
    ///
    /// Values are measured from the best way out if some come very close to it. No float tells
    /// `1 − 9⁻¹⁰⁰⁰` from `1 − 9⁻¹⁰⁰¹`, but any with a wide exponent tells their shortfalls apart.
    fn start<T: Real>(&mut self) -> Result<(Frame<'a, T>, Iterate<T>), Failure> {
        let (system, side, takes_passes) = (
            self.system,
            self.side,
            self.warm.method == Method::GaussSeidel,
        );
        // Passes keep the digits of tiny shortfalls in `f64` too.
        let may_crowd =
            T::BITS > 53 || takes_passes && system.rates.iter().any(|rates| rates.leak == 0.0);
        if self.has_ties_to_find()
            && may_crowd
            && let Some(frame) = Frame::<T>::from_best_exit(system, side)
        {
            let crowds = |value: &f64| frame.origin - value <= SATURATED * frame.origin.abs();
            if T::BITS == 53 || self.warm.values.iter().any(crowds) {
                // From 0, passes find the tiniest shortfalls as soon as the largest.
                let first = match takes_passes {
                    true => self.warm.restarted(self.warm.policy.clone()),
                    false => self.improved_in_f64()?.converted(),
                };
                let iterate = self.iterated(&frame, first)?;
                let values = || {
                    iterate
                        .values
                        .iter()
                        .map(|value| frame.origin + value.to_f64())
                };
                // In `f64`, a value much smaller than the origin would lose its own digits.
                let suits_f64 = || {
                    iterate.method == Method::GaussSeidel
                        && values().any(|value| crowds(&value))
                        && values().all(|value| value.abs() >= 0.01 * frame.origin.abs())
                };
                if T::BITS > 53 || suits_f64() {
                    return Ok((frame, iterate));
                }
                self.warm.method = iterate.method;
            }
        }
        let frame =
            Frame::from_near(system, side, &self.warm).unwrap_or_else(|| Frame::plain(side));
        let iterate = self.iterated(&frame, self.warm.converted::<T>().shifted(-frame.origin))?;
        Ok((frame, iterate))
    }

    /// A start that is measured from the best way out. Most rounds of policy iteration need only the
    /// shortfalls' first digits.
    fn improved_in_f64(&self) -> Result<Iterate<f64>, Failure> {
        let frame = Frame::from_best_exit(self.system, self.side).ok_or(Failure::Imprecise)?;
        let first = self.warm.clone().shifted(-frame.origin);
        let mut improved = first.clone();
        match self.problem(&frame).optimise(&mut improved, None) {
            Ok(_) => Ok(improved),
            Err(Failure::Stopped) => Err(Failure::Stopped),
            Err(_) => Ok(first),
        }
    }

    /// An iterate after value iteration, unless some of its values underflow. Every action would
    /// then tie far into a grid, and the tie-break would face stays without end.
    fn iterated<T: Real>(
        &mut self,
        frame: &Frame<T>,
        mut iterate: Iterate<T>,
    ) -> Result<Iterate<T>, Failure> {
        let unsettled = self.problem(frame).iterate_values(&mut iterate)?;
        let reached = unsettled.as_ref().unwrap_or(&iterate);
        let is_lost = |value: &T| *value != T::ZERO && value.abs() < T::NEGLIGIBLE;
        if reached.method == Method::GaussSeidel
            && self.has_ties_to_find()
            && reached.values.iter().any(is_lost)
            && reached.values.iter().all(|value| value.is_finite())
        {
            self.warm.values = reached.clone().shifted(frame.origin).converted().values;
            self.underflows = true;
            return Err(Failure::Imprecise);
        }
        Ok(iterate)
    }
}
