//! Fitted-Q iteration for every trade-off at once, on plain numbers.
//!
//! This is the algorithm of Lizotte, Bowling and Murphy. From the last stage back, it regresses
//!
//! ```text
//! y_i(u) = Σ_k c_k(u)·r_ki + max_b Q′(x′_i, b, u)    on    Q(x, a, u) = x·β_a(u)
//! ```
//!
//! for every `u` from 0 to 1, where primes mark the patient's next decision. Each outcome's
//! weight `c_k` is a line in `u`: with two outcomes, they are `1 − u` and `u`. Each `β_a` is
//! piecewise linear in `u`. The tolerances suit rewards and regressors whose size is near 1, so a
//! [`Trial`](crate::Trial) scales its columns first, and `u` is then δ in the scaled units.
//!
//! ```
//! use pwl_fqi::Progress;
//! use pwl_fqi::engine::{ArmSet, Problem, Rows, Target, Visit, Weights};
//!
//! // Two patients start on one arm. They go on to an arm each, which pays one outcome only.
//! let (mut first, mut second) = (Rows::new(1, 1), Rows::new(2, 1));
//! for (patient, rewards) in [(0, [1.0, 0.0]), (1, [0.0, 1.0])] {
//!     first.push(&[1.0], Visit::new(patient, 0, ArmSet::all(1)).then(1, patient), &[0.0; 2]);
//!     second.push(&[1.0], Visit::new(patient, patient as u8, ArmSet::all(2)), &rewards);
//! }
//! let weights = [Weights::equal(&first), Weights::equal(&second)];
//! let problem = Problem::new([&first, &second], Target::Maximum)?;
//! let q = problem.fit(&weights, &Progress::default())?;
//!
//! // The first stage's Q is max(1 − u, u).
//! assert_eq!(q[0][0].knots(), [0.0, 0.5, 1.0]);
//! assert!((q[0][0].at(0.2).value(&[1.0], 0) - 0.8).abs() < 1e-12);
//! # Ok::<(), pwl_fqi::engine::Error>(())
//! ```

mod arms;
mod backup;
pub(crate) mod envelope;
mod error;
mod future;
mod link;
mod outcome_fit;
mod pointwise;
pub(crate) mod q_function;
pub(crate) mod regression;
mod rows;
pub(crate) mod sigmoid;
mod sweep;
mod transfer;
pub(crate) mod vector;
mod weights;

use std::borrow::Cow;
use std::sync::atomic::AtomicUsize;

use mdp_core::Progress;
use rayon::prelude::*;

pub use self::arms::ArmSet;
pub(crate) use self::arms::OutcomeSet;
use self::backup::Backup;
use self::envelope::Envelope;
pub use self::error::Error;
use self::future::Later;
pub use self::future::Target;
pub use self::link::Link;
pub use self::outcome_fit::OutcomeFit;
pub use self::q_function::{QAt, QFunction, Redundancy};
use self::regression::{Regressions, Smoothed};
pub use self::rows::{Rows, Visit};
pub(crate) use self::weights::Component;
pub use self::weights::Weights;

/// Q functions by stage, then stratum.
pub type QFunctions = Vec<Vec<QFunction>>;

/// The rows of every stage, known to fit together.
#[derive(Debug, Clone)]
pub struct Problem<'a> {
    stages: Vec<Cow<'a, Rows>>,
    target: Target,
    /// For each stage, the earliest stage whose targets need its Q, or else the stage itself.
    needed_from: Vec<usize>,
    /// The stages before this one are not fitted.
    first: usize,
    /// The only points at which the coefficients are wanted, if not at every knot.
    points: Option<&'a [f64]>,
    /// For a bootstrap replicate, the original fit of the last stage.
    original: &'a [QFunction],
}

impl<'a> Problem<'a> {
    /// Checks the stages' rows.
    ///
    /// # Errors
    /// When a visit names an arm, a stratum or a next visit that does not exist, or a stage's
    /// sizes contradict each other.
    pub fn new(stages: impl IntoIterator<Item = &'a Rows>, target: Target) -> Result<Self, Error> {
        Self::of(stages.into_iter().map(Cow::Borrowed).collect(), target)
    }

    /// As [`Problem::new`]. A fit frees the rows that it owns as soon as it has done with them.
    pub(crate) fn of(stages: Vec<Cow<'a, Rows>>, target: Target) -> Result<Self, Error> {
        let mut needed_from: Vec<usize> = (0..stages.len()).collect();
        for (stage, rows) in stages.iter().enumerate() {
            let is_last = stage + 1 == stages.len();
            if !rows.is_consistent()
                || (!is_last && !rows.is_linear())
                || rows.ends != stages[0].ends
            {
                return Err(Error::Inconsistent { stage });
            }
            let earliest = match target {
                Target::Maximum => stage,
                Target::Regret => needed_from[stage],
            };
            for (later, row) in rows.visits.iter().filter_map(Visit::next) {
                if later <= stage || stages.get(later).is_none_or(|to| row >= to.visits.len()) {
                    return Err(Error::Inconsistent { stage });
                }
                needed_from[later] = needed_from[later].min(earliest);
            }
        }
        Ok(Self {
            stages,
            target,
            needed_from,
            first: 0,
            points: None,
            original: &[],
        })
    }

    /// Leaves the stages before `first` unfitted.
    pub(crate) fn starting_at(self, first: usize) -> Self {
        Self { first, ..self }
    }

    /// Finds the coefficients at these points alone, which ascend from 0 to 1. They are exact
    /// there, since a backup at one point needs the later stages at that point only.
    pub(crate) fn only_at(self, points: &'a [f64]) -> Self {
        let points = Some(points);
        Self { points, ..self }
    }

    /// Makes it a bootstrap replicate, whose logistic regressions start from the `original` fit of
    /// the last stage and stop sooner.
    pub(crate) fn replicating(self, original: &'a [QFunction]) -> Self {
        Self { original, ..self }
    }

    /// Fits every stage's Q, given the weights of each stage's rows.
    ///
    /// # Errors
    /// When the weights do not match the rows, the fit passes
    /// [`FIT_NUMBERS`](crate::limits::FIT_NUMBERS), a logistic regression does not converge, or
    /// `progress` stops the work.
    pub fn fit(self, weights: &[Weights], progress: &Progress) -> Result<QFunctions, Error> {
        self.fit_inspecting(weights, progress, |_, _, _| Ok(()))
    }

    /// As [`Problem::fit`], and shows `inspect` each stage's rows and Q, from the last stage back.
    pub(crate) fn fit_inspecting<E: From<Error>>(
        mut self,
        weights: &[Weights],
        progress: &Progress,
        mut inspect: impl FnMut(usize, &Rows, &[QFunction]) -> Result<(), E>,
    ) -> Result<QFunctions, E> {
        let mut fitted: QFunctions = vec![Vec::new(); self.stages.len()];
        let mut prepared = None;
        for stage in (self.first..self.stages.len()).rev() {
            let regressions = match prepared.take() {
                Some(regressions) => regressions,
                None => self.regressions(stage, weights),
            }?;
            // The stage before needs nothing of this one to be factorised, and fills idle threads.
            let backed_up;
            (backed_up, prepared) = rayon::join(
                || self.back_up(stage, regressions, &fitted, progress),
                || (stage > self.first).then(|| self.regressions(stage - 1, weights)),
            );
            fitted[stage] = backed_up?;
            for later in (stage + 1..fitted.len()).filter(|&t| self.needed_from[t] >= stage) {
                self.stages[later] = Cow::Owned(Rows::new(1, 1));
            }
            inspect(stage, &self.stages[stage], &fitted[stage])?;
        }
        Ok(fitted)
    }

    /// The regressions of each stratum of a stage.
    fn regressions(&self, stage: usize, weights: &[Weights]) -> Result<Vec<Regressions>, Error> {
        let rows = &self.stages[stage];
        let weights = weights.get(stage).filter(|weights| weights.cover(rows));
        let weights = weights.ok_or(Error::Inconsistent { stage })?;
        // Only the last stage keeps each outcome's own regression.
        let outcomes = match stage + 1 == self.stages.len() {
            true => OutcomeSet::all(rows.outcomes()),
            false => rows.weighted(),
        };
        let smoothed = match (&rows.sparse, self.points) {
            (None, _) => Smoothed::All,
            (Some(_), None) => Smoothed::Future,
            (Some(_), Some(_)) => Smoothed::Nothing,
        };
        let strata = rows.by_stratum().into_par_iter();
        Ok(strata
            .map(|members| {
                Regressions::of(rows, &members, weights, outcomes, &rows.links, smoothed)
            })
            .collect())
    }

    /// Fits each stratum of a stage, once the later stages are `fitted`.
    fn back_up(
        &self,
        stage: usize,
        regressions: Vec<Regressions>,
        fitted: &QFunctions,
        progress: &Progress,
    ) -> Result<Vec<QFunction>, Error> {
        let _span = tracing::debug_span!("back up", stage = stage + 1).entered();
        let prepare = |t: usize| {
            let is_needed = t > stage && self.needed_from[t] <= stage;
            let strata = if is_needed { &fitted[t][..] } else { &[] };
            Later {
                rows: &self.stages[t],
                envelopes: Envelope::of_each(strata, self.stages[t].arms),
            }
        };
        let backup = Backup {
            stage,
            rows: &self.stages[stage],
            later: &Vec::from_iter((0..fitted.len()).map(prepare)),
            target: self.target,
            points: self.points,
            stored: AtomicUsize::new(fitted.iter().flatten().map(QFunction::numbers).sum()),
            progress,
        };
        let strata = regressions.into_par_iter().enumerate();
        strata
            .map(|(stratum, own)| match stage + 1 == fitted.len() {
                true => backup.last_q_function(&own, self.original.get(stratum)),
                false => backup.q_function(&own),
            })
            .collect()
    }
}
