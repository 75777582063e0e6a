//! The engine's input: one row for each patient at each decision.

use super::arms::ArmSet;
use super::sigmoid::sigmoid;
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
    /// How each reward is regressed. Only the last stage may have a logit link.
    pub links: [Link; 2],
    /// The regressors, row by row.
    pub x: Vec<f64>,
    /// What happened in each row.
    pub visits: Vec<Visit>,
}

/// How a reward's mean depends on the linear predictor `x·β`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link {
    /// It is the mean, and is fitted by least squares.
    Identity,
    /// The reward is 0 or this number, and `x·β` is the log odds of the latter.
    Logit(f64),
}

impl Link {
    /// The mean reward at a value of the linear predictor.
    #[inline(always)]
    pub fn mean(self, predictor: f64) -> f64 {
        match self {
            Self::Identity => predictor,
            Self::Logit(event) => event * sigmoid(predictor)[0],
        }
    }
}

/// One patient at one decision, packed into 32 bytes since there can be millions.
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
    /// Both rewards, from this decision up to their next.
    pub rewards: [f64; 2],
    /// No visit leads to stage 0, so that stands for none.
    next_stage: u8,
    next_row: u32,
}

impl Visit {
    /// A patient's last decision, in stratum 0.
    pub fn new(patient: u32, arm: u8, open: ArmSet, rewards: [f64; 2]) -> Self {
        Self {
            patient,
            open,
            stratum: 0,
            arm,
            rewards,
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
    /// No rows yet, for a separate least-squares regression in each arm.
    pub fn new(arms: usize, width: usize) -> Self {
        Self {
            arms,
            width,
            shared: 0,
            strata: 1,
            resolution: 1e-10,
            links: [Link::Identity; 2],
            x: Vec::new(),
            visits: Vec::new(),
        }
    }

    /// Adds a row.
    pub fn push(&mut self, x: &[f64], visit: Visit) {
        self.x.extend_from_slice(x);
        self.visits.push(visit);
    }

    pub(crate) fn x(&self, row: usize) -> &[f64] {
        &self.x[row * self.width..][..self.width]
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
            && self.shared < self.width
            && self.x.len() == self.visits.len() * self.width
            && self.visits.iter().all(is_possible)
    }
}
