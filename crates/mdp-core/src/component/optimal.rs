//! A component's optimal values, with their proof and their ties.
//!
//! This is policy iteration (Puterman, *Markov Decision Processes*, section 6.4). It starts from a
//! proper policy, which is one that is sure to leave the component. Where Gauss-Seidel passes suit the
//! component, modified policy iteration (section 6.5) first brings that policy close to optimal. The
//! result stands only if the certificate bounds its error.

use super::certificate::Candidate;
use super::frame::Frame;
use super::{
    Attempt, Component, Failure, Iterate, Method, NOISE, Origin, Precision, Problem, RightHandSide,
    Strategy, System,
};
use crate::Progress;
use crate::error::Refusal;
use crate::real::Real;
use crate::values::{Need, StateValue};

/// A component's solution, by node of its [`System`].
pub(crate) struct Solved {
    pub entries: Vec<StateValue>,
    pub policy: Vec<u32>,
    /// Whether each choice is optimal. Empty unless ties were needed.
    pub tied: Vec<bool>,
    pub strategy: Strategy,
}

impl Component<'_> {
    /// `guess` gives a first value for each of the model's states.
    pub fn solve(
        &self,
        side: &RightHandSide,
        need: Need,
        guess: &dyn Fn(usize) -> f64,
        progress: &Progress,
    ) -> Result<Solved, Refusal> {
        let mut last = Iterate::new(&self.system, self.first_policy(side)?);
        // Only BiCGSTAB gains by a guess. Among choices, its rounding would decide which of several equal
        // policies is reported.
        if last.method == Method::Krylov && !self.system.has_choices() {
            for (member, &state) in self.members.iter().enumerate() {
                last.values[self.node_of(member)] = guess(state as usize);
            }
        }
        let mut search = Search {
            system: &self.system,
            side,
            need,
            progress,
            last,
            underflows: false,
        };
        self.in_enough_precision(side.needs_wide_float(), &mut search)
    }
}

struct Search<'a> {
    system: &'a System,
    side: &'a RightHandSide,
    need: Need,
    progress: &'a Progress,
    /// The best proper policy so far, with its values measured from 0. Each attempt starts from it.
    last: Iterate<f64>,
    /// Whether the last attempt lacked only a wider exponent, and no digits.
    underflows: bool,
}

impl Attempt for Search<'_> {
    type Output = Solved;

    fn run<T: Real>(&mut self, precision: Precision) -> Result<Solved, Failure> {
        let (mut frame, mut iterate) = self.start::<T>()?;
        let mut advantages = self.optimise(&frame, &mut iterate)?;
        // Only now is it known whether the values lie close together.
        let is_rough = matches!(self.need, Need::Roughly(_));
        if frame.origin == Origin::Zero
            && !is_rough
            && let Some(nearby) = Frame::for_long_stays(self.system, self.side, &self.last)
        {
            (frame, iterate) = self.start_in(nearby)?;
            advantages = self.optimise(&frame, &mut iterate)?;
        }

        let problem = self.problem(&frame);
        self.underflows = false;
        let mut entries = (self.side).entries(&problem, &iterate.clone().shifted(frame.shift))?;
        let sizes = match frame.origin {
            Origin::Zero => iterate.sizes(&entries),
            _ => iterate.values.iter().map(|value| value.abs()).collect(),
        };
        let candidate = Candidate {
            iterate: &iterate,
            advantages: &advantages,
            sizes: &sizes,
            tied: &[],
            least_scale: frame.shift.abs(),
            largest_reward: self.side.largest_reward,
        };
        let error = match is_rough {
            true => 0.0,
            false => problem.certify(&candidate, self.need, &mut Vec::new())?,
        };
        for entry in &mut entries {
            let stored = f64::EPSILON / 2.0 * entry.value.abs();
            entry.error = self.side.inherited_error + frame.error + error + stored;
        }
        let tied = match self.need {
            Need::Ties => problem.ties(&iterate, &advantages, &sizes, &entries, |_, _| false)?,
            _ => Vec::new(),
        };
        Ok(Solved {
            entries,
            policy: iterate.policy,
            tied,
            strategy: Strategy {
                method: iterate.method,
                precision,
                origin: frame.origin,
            },
        })
    }
}

/// A frame, and an iterate whose values are measured in it.
type Start<'a, T> = (Frame<'a, T>, Iterate<T>);

impl<'a> Search<'a> {
    fn problem<'f, T: Real>(&self, frame: &'f Frame<T>) -> Problem<'f, T>
    where
        'a: 'f,
    {
        let mut problem =
            Problem::new(self.system, &frame.expected, &frame.absolute, self.progress);
        match self.need {
            Need::Roughly(share) => problem.resolution = problem.resolution.larger(T::of(share)),
            Need::Values => problem.slack = T::EPSILON.times(NOISE * self.side.largest),
            Need::Ties => {}
        }
        if self.underflows {
            problem.resolution = T::of(NOISE * f64::EPSILON);
        }
        problem
    }

    fn has_ties_to_find(&self) -> bool {
        self.need == Need::Ties && self.system.has_choices()
    }

    /// Policy iteration. Returns the advantage of every choice at the final values.
    fn optimise<T: Real>(
        &mut self,
        frame: &Frame<T>,
        iterate: &mut Iterate<T>,
    ) -> Result<Vec<T>, Failure> {
        let outcome = self.problem(frame).optimise(iterate, None);
        self.last.method = iterate.method;
        if outcome.is_ok() {
            self.last = iterate.clone().shifted(frame.shift).converted();
        }
        self.underflows &= outcome.is_ok();
        outcome
    }

    fn start<T: Real>(&mut self) -> Result<Start<'a, T>, Failure> {
        let (system, side) = (self.system, self.side);
        if self.has_ties_to_find()
            && let Some(frame) = Frame::<T>::for_close_ties(system, side, &self.last)
        {
            let first = match self.last.method {
                // From 0, passes find the tiniest shortfalls as soon as the largest.
                Method::GaussSeidel => self.last.restarted(self.last.policy.clone()),
                _ => self.shortfalls_in_f64()?.converted(),
            };
            let iterate = self.value_iteration(&frame, first)?;
            if frame.suits(system, &iterate) {
                return Ok((frame, iterate));
            }
            self.last.method = iterate.method;
        }
        self.start_in(Frame::plain(side))
    }

    fn start_in<T: Real>(&mut self, frame: Frame<'a, T>) -> Result<Start<'a, T>, Failure> {
        let first = self.last.converted::<T>().shifted(-frame.shift);
        let iterate = self.value_iteration(&frame, first)?;
        Ok((frame, iterate))
    }

    /// A start that is measured from the best exit. Most rounds of policy iteration need only the
    /// shortfalls' first digits, so they are spared the wider float.
    fn shortfalls_in_f64(&self) -> Result<Iterate<f64>, Failure> {
        let frame = Frame::from_best_exit(self.system, self.side).ok_or(Failure::Imprecise)?;
        let first = self.last.clone().shifted(-frame.shift);
        let mut improved = first.clone();
        match self.problem(&frame).optimise(&mut improved, None) {
            Ok(_) => Ok(improved),
            Err(Failure::Stopped) => Err(Failure::Stopped),
            Err(_) => Ok(first),
        }
    }

    /// An iterate after Gauss-Seidel value iteration, unless some of its values underflow. Every action
    /// would then tie far into a grid, and the tie-break would face stays without end.
    fn value_iteration<T: Real>(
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
            self.last.values = reached.clone().shifted(frame.shift).converted().values;
            self.underflows = true;
            return Err(Failure::Imprecise);
        }
        Ok(iterate)
    }
}
