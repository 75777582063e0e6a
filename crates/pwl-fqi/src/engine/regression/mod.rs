//! The regressions of one stratum: one for each reward, and one for the future.

mod blocks;
pub(crate) mod least_squares;
pub(crate) mod logistic;
mod newton;
pub(crate) mod smoother;

use self::blocks::Block;
use self::logistic::Cases;
use self::smoother::Smoother;
use super::q_function::{QFunction, Redundancy};
use super::rows::Rows;
use super::weights::{Component, Weights};

/// The smoother of each term of the target. Terms with the same weights share one.
pub(crate) struct Regressions {
    smoothers: Vec<Smoother>,
    rewards: [usize; 2],
    future: Option<usize>,
}

impl Regressions {
    pub(crate) fn new(rows: &Rows, members: &[u32], weights: &Weights) -> Self {
        let mut distinct: Vec<&[f64]> = Vec::new();
        let mut place = |component| {
            let weights = weights.of(component);
            let is_same = |other: &&[f64]| {
                std::ptr::eq(*other, weights)
                    || members
                        .iter()
                        .all(|&row| other[row as usize] == weights[row as usize])
            };
            distinct.iter().position(is_same).unwrap_or_else(|| {
                distinct.push(weights);
                distinct.len() - 1
            })
        };
        let rewards = [0, 1].map(|k| place(Component::Reward(k)));
        let goes_on = |&row: &u32| rows.visits[row as usize].next().is_some();
        let future = members
            .iter()
            .any(goes_on)
            .then(|| place(Component::Future));
        let smoothers = distinct
            .iter()
            .map(|weights| Smoother::new(rows, members, weights));
        Self {
            smoothers: smoothers.collect(),
            rewards,
            future,
        }
    }

    pub(crate) fn reward(&self, k: usize) -> &Smoother {
        &self.smoothers[self.rewards[k]]
    }

    /// There is none where nobody goes on to another decision.
    pub(crate) fn future(&self) -> Option<&Smoother> {
        self.future.map(|place| &self.smoothers[place])
    }

    /// The columns that any of the regressions dropped, since Q needs them all.
    pub(super) fn redundancies(&self) -> Vec<Redundancy> {
        let mut all = self.smoothers[0].redundancies.clone();
        for dropped in self.smoothers[1..]
            .iter()
            .flat_map(|other| &other.redundancies)
        {
            if !all.iter().any(|known| known.is_same(dropped)) {
                all.push(dropped.clone());
            }
        }
        all
    }
}

/// The log odds that a reward is not 0, by Firth's method, unless that does not converge.
/// A bootstrap replicate starts from the `original` fit.
pub(super) fn firth(
    rows: &Rows,
    members: &[u32],
    weights: &[f64],
    reward: usize,
    original: Option<&QFunction>,
) -> Option<Vec<f64>> {
    let mut coefficients = vec![0.0; rows.stride()];
    for block in Block::split(rows, members) {
        let (width, members) = (
            block.columns(),
            block.members.iter().map(|&row| row as usize),
        );
        let mut x = vec![0.0; members.len() * width];
        for (row, z) in members.clone().zip(x.chunks_exact_mut(width)) {
            block.write_row(row, z);
        }
        let is_event = |row: usize| u8::from(rows.visits[row].rewards[reward] != 0.0);
        let log_odds = original.map(|q| {
            let predictor =
                |row: usize| q.predictor(reward, rows.x(row), rows.visits[row].arm.into());
            Vec::from_iter(members.clone().map(predictor))
        });
        let cases = Cases {
            x: &x,
            width,
            classes: 2,
            observed: &Vec::from_iter(members.clone().map(is_event)),
            open: None,
            weights: &Vec::from_iter(members.map(|row| weights[row])),
        };
        let fit = cases.fit_by_firth(rows.resolution, log_odds.as_deref());
        block.spread(
            fit.converged.then_some(&fit.coefficients)?,
            &mut coefficients,
        );
    }
    Some(coefficients)
}
