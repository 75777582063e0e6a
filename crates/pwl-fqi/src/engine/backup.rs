//! One step of fitted-Q iteration, for every `u` at once.
//!
//! A regression is linear in its targets: `β = Σ_i w_i·y_i`, with `w_i` from the
//! [smoother](super::regression::smoother). So
//!
//! ```text
//! β(u) = Σ_k c_k(u)·Σ_i w_i·r_ki + Σ_b M_b(u)·β′_b(u)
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
use super::pointwise;
use super::q_function::QFunction;
use super::regression::Regressions;
use super::rows::Rows;
use super::sweep::sweep;
use super::vector::add_scaled;
use crate::limits;

/// What the backups of all strata of one stage share.
pub(super) struct Backup<'a> {
    pub(super) stage: usize,
    pub(super) rows: &'a Rows,
    /// By stage.
    pub(super) later: &'a [Later<'a>],
    pub(super) target: Target,
    pub(super) points: Option<&'a [f64]>,
    /// Numbers that the fit has stored so far.
    pub(super) stored: AtomicUsize,
    pub(super) progress: &'a Progress,
}

impl Backup<'_> {
    /// The last stage's Q function for the stratum that has these regressions. A bootstrap replicate
    /// is given the `original` one.
    pub(super) fn last_q_function(
        &self,
        regressions: &Regressions,
        original: Option<&QFunction>,
    ) -> Result<QFunction, Error> {
        self.progress.tick("fitting")?;
        self.reserve(2 + self.rows.outcomes())?;
        let stage = self.stage;
        (regressions.by_outcome(self.rows, original))
            .map_err(|reward| Error::NotConverged { stage, reward })
    }

    /// The same at an earlier stage.
    pub(super) fn q_function(&self, regressions: &Regressions) -> Result<QFunction, Error> {
        self.progress.tick("fitting")?;
        let rewards = self.fit_rewards(regressions);
        let at_points = regressions.projected_future().zip(self.points);
        let (knots, coefficients) = match (regressions.future(), at_points) {
            (None, Some((future, points))) => {
                self.reserve(points.len())?;
                let later = (self.later, self.target);
                let coefficients = pointwise::back_up(self.rows, future, later, &rewards, points);
                (points.to_vec(), coefficients)
            }
            (None, None) => {
                self.reserve(2)?;
                (vec![0.0, 1.0], rewards.concat())
            }
            (Some(smoother), _) => {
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
            outcomes: Vec::new(),
            redundancies: regressions.redundancies.clone(),
        };
        if self.points.is_none() {
            q.remove_straight_knots();
        }
        Ok(q)
    }

    /// The coefficients of the reward at each end of `u`: the mix of the outcomes' own.
    fn fit_rewards(&self, regressions: &Regressions) -> [Vec<f64>; 2] {
        let reward = |row, k| self.target.reward(self.rows, row, k, self.later);
        let mut ends = [0, 1].map(|_| vec![0.0; self.rows.stride()]);
        for (k, own) in regressions.least_squares(self.rows, reward) {
            for (end, weight) in ends.iter_mut().zip(self.rows.ends[k]) {
                add_scaled(end, weight, &own);
            }
        }
        ends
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
