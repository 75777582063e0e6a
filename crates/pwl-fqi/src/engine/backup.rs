//! One step of fitted-Q iteration, for every `u` at once.
//!
//! A regression is linear in its targets: `β = Σ_i w_i·y_i`, with `w_i` from the
//! [smoother](super::regression::smoother). So
//!
//! ```text
//! β(u) = (1 − u)·Σ_i w_i·r0_i + u·Σ_i w_i·r1_i + Σ_b M_b(u)·β′_b(u)
//! ```
//!
//! where `M_b(u) = Σ w_i·x′_iᵀ` over the patients whose best next arm at `u` is `b`. The
//! [matrix](super::transfer) `M` changes only where a patient's best next arm does, and then by
//! rank one. Those [switches](super::future) are sorted, merged with the later knots, and
//! [swept](super::sweep) once. Discrete states are the case `x = 1`, with a Q for each state.

use std::sync::atomic::{AtomicUsize, Ordering};

use mdp_core::Progress;

use super::error::Error;
use super::future::{Future, Later, Target};
use super::q_function::QFunction;
use super::regression::Regressions;
use super::rows::{Link, Rows};
use super::sweep::sweep;
use super::weights::Weights;
use crate::limits;

/// What the backups of all strata of one stage share.
pub(super) struct Backup<'a> {
    pub(super) stage: usize,
    pub(super) rows: &'a Rows,
    pub(super) weights: &'a Weights,
    /// By stage.
    pub(super) later: &'a [Later<'a>],
    pub(super) target: Target,
    pub(super) points: Option<&'a [f64]>,
    /// Numbers that the fit has stored so far.
    pub(super) stored: AtomicUsize,
    pub(super) progress: &'a Progress,
}

impl Backup<'_> {
    /// The Q function of the stratum that has these regressions. A bootstrap replicate of the last
    /// stage is given the `original` one.
    pub(super) fn q_function(
        &self,
        regressions: &Regressions,
        original: Option<&QFunction>,
    ) -> Result<QFunction, Error> {
        self.progress.tick("fitting")?;
        let rewards = self.fit_rewards(regressions, original)?;
        let (knots, coefficients) = match regressions.future() {
            None => {
                self.reserve(2)?;
                (vec![0.0, 1.0], rewards.concat())
            }
            Some(smoother) => {
                let future = Future::new(self.rows, smoother, self.later, self.target);
                let (mut start, switches) = future.search(self.progress)?;
                start.add_rewards(&rewards);
                let knots = self
                    .points
                    .map_or_else(|| future.knots(&switches), Vec::from);
                self.reserve(knots.len())?;
                let coefficients = sweep(&future, start, &switches, &knots, self.progress)?;
                (knots, coefficients)
            }
        };
        let mut q = QFunction {
            knots,
            coefficients,
            stride: self.rows.stride(),
            links: self.rows.links,
            redundancies: regressions.redundancies.clone(),
        };
        if self.points.is_none() {
            q.remove_straight_knots();
        }
        Ok(q)
    }

    /// The coefficients of each reward's own regression.
    fn fit_rewards(
        &self,
        regressions: &Regressions,
        original: Option<&QFunction>,
    ) -> Result<[Vec<f64>; 2], Error> {
        let rewards = |row: usize| self.target.rewards(&self.rows.visits[row], self.later);
        if let (Weights::Common(_), [Link::Identity, Link::Identity]) =
            (self.weights, self.rows.links)
        {
            return Ok(regressions.reward(0).fit(self.rows, rewards));
        }
        let fit = |reward: usize| {
            if self.rows.links[reward] == Link::Identity {
                let smoother = regressions.reward(reward);
                let [coefficients] = smoother.fit(self.rows, |row| [rewards(row)[reward]]);
                return Ok(coefficients);
            }
            let (stage, firth) = (self.stage, regressions.logistic(reward));
            firth
                .fit(self.rows, reward, original)
                .ok_or(Error::NotConverged { stage, reward })
        };
        let (first, second) = rayon::join(|| fit(0), || fit(1));
        Ok([first?, second?])
    }

    /// Counts a Q function with this many knots against the fit's limit, before it is built.
    fn reserve(&self, knots: usize) -> Result<(), Error> {
        let more = knots * (self.rows.stride() + 1);
        let numbers = self.stored.fetch_add(more, Ordering::Relaxed) + more;
        if numbers > limits::FIT_NUMBERS {
            return Err(Error::TooLarge { numbers });
        }
        Ok(())
    }
}
