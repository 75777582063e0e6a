//! The engine's input: one row for each patient at each decision.

use super::arms::{ArmSet, OutcomeSet};
use super::link::Link;
use super::regression::sparse::Sparse;
use super::vector::add_scaled;
use crate::limits;

/// The patients who face one decision.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rows {
    /// The number of arms.
    pub arms: usize,
    /// The number of regressors. The first is usually the constant 1.
    pub width: usize,
    /// How many of the last regressors have one coefficient for all arms.
    pub shared: usize,
    /// The number of groups that are fitted apart, such as discrete states.
    pub strata: usize,
    /// The relative size below which a difference between regressors is rounding.
    pub resolution: f64,
    /// How each outcome is regressed. Before the last stage, that is by least squares.
    pub links: Vec<Link>,
    /// Each outcome's weight in the reward at `u = 0` and at `u = 1`.
    pub ends: Vec<[f64; 2]>,
    /// The regressors, row by row.
    pub x: Vec<f64>,
    /// What happened in each row.
    pub visits: Vec<Visit>,
    /// Each outcome's reward from this decision up to the patient's next, row by row.
    pub rewards: Vec<f64>,
    /// The regressors again, where they are mostly the same in every row.
    pub(crate) sparse: Option<Sparse>,
}

/// One patient at one decision, packed into 16 bytes since there can be millions.
#[derive(Debug, Clone, Copy)]
pub struct Visit {
    /// The caller's number for the patient, which the fit does not use.
    pub patient: u32,
    /// The arms that they could have received.
    pub open: ArmSet,
    /// Their stratum.
    pub stratum: u16,
    /// The arm that they received.
    pub arm: u8,
    /// No visit leads to stage 0, so that stands for none.
    next_stage: u8,
    next_row: u32,
}

impl Visit {
    /// A patient's last decision, in stratum 0.
    pub fn new(patient: u32, arm: u8, open: ArmSet) -> Self {
        Self {
            patient,
            open,
            stratum: 0,
            arm,
            next_stage: 0,
            next_row: 0,
        }
    }

    /// The same visit, followed by a row of a later stage.
    #[must_use]
    pub fn then(self, next_stage: u8, next_row: u32) -> Self {
        Self {
            next_stage,
            next_row,
            ..self
        }
    }

    /// The stage and the row of the patient's next decision.
    pub fn next(&self) -> Option<(usize, usize)> {
        (self.next_stage > 0).then_some((self.next_stage.into(), self.next_row as usize))
    }
}

impl Rows {
    /// No rows yet, for a separate least-squares regression in each arm, of one outcome at each
    /// end of `u`.
    pub fn new(arms: usize, width: usize) -> Self {
        Self {
            arms,
            width,
            shared: 0,
            strata: 1,
            resolution: 1e-10,
            links: vec![Link::Identity; 2],
            ends: vec![[1.0, 0.0], [0.0, 1.0]],
            x: Vec::new(),
            visits: Vec::new(),
            rewards: Vec::new(),
            sparse: None,
        }
    }

    /// Adds a row.
    pub fn push(&mut self, x: &[f64], visit: Visit, rewards: &[f64]) {
        self.rewards.extend_from_slice(rewards);
        self.x.extend_from_slice(x);
        self.visits.push(visit);
    }

    pub(crate) fn x(&self, row: usize) -> &[f64] {
        &self.x[row * self.width..][..self.width]
    }

    /// The same finished rows, ready for a faster regression if many columns are nearly constant.
    pub(crate) fn with_sparse(mut self) -> Self {
        self.sparse = Sparse::of(&self);
        self
    }

    /// Readies coefficients by arm, regressor and regression for [`Rows::combine`].
    pub(crate) fn for_combining(&self, mut coefficients: Vec<f64>) -> Vec<f64> {
        if let Some(sparse) = &self.sparse {
            let per_arm = coefficients.len() / self.arms;
            (coefficients.chunks_exact_mut(per_arm)).for_each(|own| sparse.absorb_usual(own));
        }
        coefficients
    }

    /// Writes a row's `x·β_arm` in several regressions, whose coefficients are [ready](Rows::for_combining).
    #[inline]
    pub(crate) fn combine(&self, row: usize, arm: usize, coefficients: &[f64], sums: &mut [f64]) {
        sums.fill(0.0);
        let (count, own) = (sums.len(), &coefficients[arm * self.width * sums.len()..]);
        let mut add = |(j, &x): (usize, &f64)| add_scaled(sums, x, &own[j * count..][..count]);
        match self.sparse.as_ref().map(|sparse| sparse.row(row)) {
            Some((pattern, entries)) => pattern.iter().copied().zip(entries).for_each(&mut add),
            None => self.x(row).iter().enumerate().for_each(&mut add),
        }
    }

    pub(crate) fn outcomes(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub(crate) fn rewards(&self, row: usize) -> &[f64] {
        &self.rewards[row * self.outcomes()..][..self.outcomes()]
    }

    /// Each outcome's weight in the reward at a value of `u`.
    pub(crate) fn shares(&self, point: f64) -> Vec<f64> {
        let share = |[first, last]: &[f64; 2]| (1.0 - point) * first + point * last;
        self.ends.iter().map(share).collect()
    }

    /// The outcomes that have any weight in the reward.
    pub(crate) fn weighted(&self) -> OutcomeSet {
        OutcomeSet::all(self.outcomes()).filter(|k| self.ends[k] != [0.0; 2])
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.links.iter().all(|&link| link == Link::Identity)
    }

    /// The number of coefficients of all arms, with a shared one repeated in each.
    pub(crate) fn stride(&self) -> usize {
        self.arms * self.width
    }

    /// The rows of each stratum.
    pub(crate) fn by_stratum(&self) -> Vec<Vec<u32>> {
        if self.strata == 1 {
            return vec![(0..self.visits.len() as u32).collect()];
        }
        let mut strata = vec![Vec::new(); self.strata];
        for (row, visit) in (0..).zip(&self.visits) {
            strata[usize::from(visit.stratum)].push(row);
        }
        strata
    }

    pub(super) fn is_consistent(&self) -> bool {
        let is_possible = |visit: &Visit| {
            usize::from(visit.arm) < self.arms
                && usize::from(visit.stratum) < self.strata
                && (visit.open - ArmSet::all(self.arms)).is_empty()
        };
        (1..=limits::ARMS).contains(&self.arms)
            && (1..=limits::OUTCOMES + limits::REPORTED).contains(&self.outcomes())
            && self.ends.len() == self.outcomes()
            && self.rewards.len() == self.visits.len() * self.outcomes()
            && self.shared < self.width
            && self.x.len() == self.visits.len() * self.width
            && self.visits.iter().all(is_possible)
    }
}
