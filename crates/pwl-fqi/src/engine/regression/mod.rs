//! The regressions of one stratum: one for each reward, and one for the future.

mod blocks;
mod firth;
pub(crate) mod least_squares;
pub(crate) mod logistic;
mod newton;
pub(crate) mod smoother;

use self::blocks::Designs;
use self::firth::Firth;
use self::smoother::Smoother;
use super::q_function::Redundancy;
use super::rows::{Link, Rows};
use super::weights::{Component, Weights};

/// What the terms of the target that have the same weights share. Each part is made only if some
/// term needs it.
struct Shared {
    smoother: Option<Smoother>,
    firth: Option<Firth>,
}

/// The regression of each term of the target.
pub(crate) struct Regressions {
    shared: Vec<Shared>,
    rewards: [usize; 2],
    future: Option<usize>,
    /// The columns that any of the regressions dropped, since Q needs them all.
    pub(super) redundancies: Vec<Redundancy>,
}

impl Regressions {
    /// Least squares for every term, whatever the rows' links.
    pub(crate) fn new(rows: &Rows, members: &[u32], weights: &Weights) -> Self {
        Self::with_links(rows, members, weights, [Link::Identity; 2])
    }

    pub(super) fn with_links(
        rows: &Rows,
        members: &[u32],
        weights: &Weights,
        links: [Link; 2],
    ) -> Self {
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
        let mut redundancies: Vec<Redundancy> = Vec::new();
        let prepare = |(place, weights): (usize, &[f64])| {
            let links = (0..2).filter(|&k| rewards[k] == place).map(|k| links[k]);
            let is_linear = future == Some(place) || links.clone().any(|l| l == Link::Identity);
            let is_logistic = links.clone().any(|link| link != Link::Identity);
            let (members, designs) = Designs::new(rows, members, weights);
            for dropped in designs.redundancies() {
                if !redundancies.iter().any(|known| known.is_same(&dropped)) {
                    redundancies.push(dropped);
                }
            }
            Shared {
                smoother: is_linear.then(|| Smoother::of(rows, members, &designs, weights)),
                firth: is_logistic.then(|| Firth::new(rows, designs, weights)),
            }
        };
        Self {
            shared: distinct.into_iter().enumerate().map(prepare).collect(),
            rewards,
            future,
            redundancies,
        }
    }

    /// The smoother of a reward whose link is the identity.
    pub(crate) fn reward(&self, k: usize) -> &Smoother {
        let smoother = self.shared[self.rewards[k]].smoother.as_ref();
        smoother.expect("a linear reward has a smoother")
    }

    /// The regression of a reward whose link is the logit.
    pub(super) fn logistic(&self, k: usize) -> &Firth {
        let firth = self.shared[self.rewards[k]].firth.as_ref();
        firth.expect("a logistic reward has its regressors")
    }

    /// There is none where nobody goes on to another decision.
    pub(crate) fn future(&self) -> Option<&Smoother> {
        self.shared[self.future?].smoother.as_ref()
    }
}
