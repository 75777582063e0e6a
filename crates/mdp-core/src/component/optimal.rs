//! A component's optimal values, with their proof and their ties.

use std::borrow::Cow;

use super::certificate::{Claim, SATURATED, summit};
use super::{
    Attempt, Component, Failure, Iterate, NOISE, Problem, RightHandSide, System, WarmStart,
};
use crate::Progress;
use crate::error::Refusal;
use crate::real::Real;
use crate::values::{Need, StateValue, larger};

/// A component's solution, by node of its [`System`].
pub(crate) struct Solved {
    pub entries: Vec<StateValue>,
    pub policy: Vec<u32>,
    /// Whether each choice is optimal. Empty unless ties were needed.
    pub tied: Vec<bool>,
    pub mixes_slowly: bool,
}

impl Component<'_> {
    /// Solves the component, from `lead` if that suits it.
    pub fn solve(
        &self,
        payoff: &RightHandSide,
        need: Need,
        lead: Option<&WarmStart>,
        progress: &Progress,
    ) -> Result<Solved, Refusal> {
        // Far down a chain of components, the bounds of `f64` would add up to too much.
        let first_level =
            usize::from(payoff.inherited_error > 1e-10 * payoff.largest.max(payoff.largest_reward));
        let search_from = |warm| {
            let system = &*self.system;
            self.in_enough_precision(
                first_level,
                &mut Search {
                    system,
                    payoff,
                    need,
                    progress,
                    warm,
                },
            )
        };
        match lead
            .and_then(|lead| lead.start(self, payoff))
            .map(search_from)
        {
            // Another reward's policy may be much harder to evaluate than any that this one needs.
            None | Some(Err(Refusal::At(..))) => {
                search_from(Iterate::new(self.first_policy(payoff)?))
            }
            Some(outcome) => outcome,
        }
    }
}

struct Search<'a> {
    system: &'a System,
    payoff: &'a RightHandSide,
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
        let frame = self.below_summit().unwrap_or_else(|| self.plain());
        let origin = frame.origin;
        let mut problem =
            Problem::new(self.system, &frame.expected, &frame.absolute, self.progress);
        if self.need == Need::Values {
            problem.slack = T::EPSILON.times(NOISE * self.payoff.largest);
        }
        let mut iterate = self.warm.converted::<T>().shifted(-origin);
        let outcome = problem.optimise(&mut iterate, None);
        self.warm.mixes_slowly = iterate.mixes_slowly;
        let gains = outcome?;
        let unshifted = iterate.clone().shifted(origin);
        self.warm = unshifted.converted();

        let mut entries = self
            .payoff
            .entries(self.system, &unshifted, self.progress)?;
        let sizes = if origin != 0.0 {
            iterate.values.iter().map(|value| value.abs()).collect()
        } else {
            iterate.sizes(&entries)
        };

        let claim = Claim {
            iterate: &iterate,
            gains: &gains,
            sizes: &sizes,
        };
        let largest_reward = larger(self.payoff.largest_reward, origin.abs());
        let error = problem.certify(&claim, self.need, largest_reward)?;
        for entry in &mut entries {
            entry.error = self.payoff.inherited_error
                + frame.error
                + error
                + f64::EPSILON / 2.0 * entry.value.abs();
        }
        let tied = match self.need {
            Need::Values => Vec::new(),
            Need::Ties => problem.ties(&iterate, &gains, &sizes, &entries)?,
        };
        Ok(Solved {
            entries,
            policy: iterate.policy,
            tied,
            mixes_slowly: iterate.mixes_slowly,
        })
    }
}

impl<'a> Search<'a> {
    fn plain<T: Real>(&self) -> Frame<'a, T> {
        Frame {
            origin: 0.0,
            expected: T::list(&self.payoff.expected),
            absolute: Cow::Borrowed(&self.payoff.absolute),
            error: 0.0,
        }
    }

    /// Values measured from the best way out, if some come very close to it. No float tells
    /// `1 − 9⁻¹⁰⁰⁰` from `1 − 9⁻¹⁰⁰¹`, but any with a wide exponent tells their shortfalls apart.
    fn below_summit<T: Real>(&self) -> Option<Frame<'a, T>> {
        if T::BITS == 53 || self.need == Need::Values || !self.system.has_choices() {
            return None;
        }
        let RightHandSide {
            expected, absolute, ..
        } = self.payoff;
        let (origin, _) = summit(self.system, expected, absolute)?;
        let is_close = |&value: &f64| origin - value <= SATURATED * origin.abs();
        if origin == 0.0 || !self.warm.values.iter().any(is_close) {
            return None;
        }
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
