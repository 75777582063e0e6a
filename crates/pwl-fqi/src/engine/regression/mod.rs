//! The regressions of one stratum: one for each reward, and one for the future.

mod blocks;
mod firth;
pub(crate) mod least_squares;
pub(crate) mod logistic;
mod newton;
pub(crate) mod smoother;

pub(super) use self::firth::firth;
use self::smoother::Smoother;
use super::q_function::Redundancy;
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
