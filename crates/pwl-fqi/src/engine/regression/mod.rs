//! The regressions of one stratum: one for each outcome, and one for the future.

pub(crate) mod blocks;
mod bounded;
pub(crate) mod least_squares;
pub(crate) mod logistic;
mod newton;
pub(crate) mod projection;
pub(crate) mod smoother;
pub(super) mod sparse;

use rayon::prelude::*;

use self::blocks::Designs;
use self::bounded::Bounded;
use self::projection::Projection;
use self::smoother::Smoother;
use super::arms::OutcomeSet;
use super::link::Link;
use super::outcome_fit::OutcomeFit;
use super::q_function::{QFunction, Redundancy};
use super::rows::Rows;
use super::weights::{Component, Weights};

/// What the terms of the target that have the same weights share. Each part is made only if some
/// term needs it.
struct Shared {
    /// The outcomes that are fitted by least squares, and the others.
    linear: OutcomeSet,
    bent: OutcomeSet,
    smoother: Option<Smoother>,
    /// In its place, where the rows are sparse and only coefficients are wanted.
    projection: Option<Projection>,
    bounded: Option<Bounded>,
}

/// The terms of the target that get a [`Smoother`]. The others get a [`Projection`], which needs sparse rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Smoothed {
    All,
    Future,
    Nothing,
}

/// The regression of each term of the target.
pub(crate) struct Regressions {
    shared: Vec<Shared>,
    future: Option<usize>,
    /// The columns that any of the regressions dropped, since Q needs them all.
    pub(crate) redundancies: Vec<Redundancy>,
}

impl Regressions {
    /// Least squares for the future and for some `outcomes`, whatever the rows' links.
    pub(crate) fn new(
        rows: &Rows,
        members: &[u32],
        weights: &Weights,
        outcomes: OutcomeSet,
    ) -> Self {
        let links = vec![Link::Identity; rows.outcomes()];
        Self::of(rows, members, weights, outcomes, &links, Smoothed::All)
    }

    pub(super) fn of(
        rows: &Rows,
        members: &[u32],
        weights: &Weights,
        outcomes: OutcomeSet,
        links: &[Link],
        smoothed: Smoothed,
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
        // Competing events are one regression, which takes the weights of the first.
        let first = |k: usize| {
            (0..k)
                .find(|&j| links[j].competes_with(links[k]))
                .unwrap_or(k)
        };
        let places = (0..rows.outcomes()).map(|k| {
            outcomes
                .contains(k)
                .then(|| place(Component::Reward(first(k))))
        });
        let places = Vec::from_iter(places);
        let goes_on = |&row: &u32| rows.visits[row as usize].next().is_some();
        let future = members
            .iter()
            .any(goes_on)
            .then(|| place(Component::Future));
        let mut redundancies: Vec<Redundancy> = Vec::new();
        let prepare = |(place, weights): (usize, &[f64])| {
            let own = outcomes.filter(|k| places[k] == Some(place));
            let linear = own.filter(|k| links[k] == Link::Identity);
            let (members, designs) = Designs::new(rows, members, weights);
            for dropped in designs.redundancies() {
                if !redundancies.iter().any(|known| known.is_same(&dropped)) {
                    redundancies.push(dropped);
                }
            }
            let (is_future, is_linear) = (future == Some(place), !linear.is_empty());
            let has_smoother = match smoothed {
                Smoothed::All => is_future || is_linear,
                Smoothed::Future => is_future,
                Smoothed::Nothing => false,
            };
            Shared {
                linear,
                bent: own - linear,
                smoother: has_smoother.then(|| Smoother::of(rows, members, &designs, weights)),
                projection: (!has_smoother && (is_future || is_linear))
                    .then(|| Projection::of(designs.clone(), weights)),
                bounded: (own != linear).then(|| Bounded::new(rows, designs, weights)),
            }
        };
        Self {
            shared: distinct.into_iter().enumerate().map(prepare).collect(),
            future,
            redundancies,
        }
    }

    /// The smoother of an outcome that is fitted by least squares.
    pub(crate) fn reward(&self, k: usize) -> &Smoother {
        let own = self.shared.iter().find(|own| own.linear.contains(k));
        (own.and_then(|own| own.smoother.as_ref())).expect("a linear outcome has a smoother")
    }

    /// There is none where nobody goes on to another decision.
    pub(crate) fn future(&self) -> Option<&Smoother> {
        self.shared[self.future?].smoother.as_ref()
    }

    /// What stands in for that smoother, if anything does.
    pub(super) fn projected_future(&self) -> Option<&Projection> {
        self.shared[self.future?].projection.as_ref()
    }

    /// Each outcome that is fitted by least squares, with the coefficients of its `reward` in a row.
    pub(super) fn least_squares(
        &self,
        rows: &Rows,
        reward: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Vec<(usize, Vec<f64>)> {
        let mut all = Vec::new();
        for own in self.shared.iter().filter(|own| !own.linear.is_empty()) {
            let outcomes = Vec::from_iter(own.linear.iter());
            let fits = match &own.projection {
                Some(projection) => {
                    let fitted = projection.fit(rows, outcomes.len(), |row, targets| {
                        (targets.iter_mut().zip(&outcomes))
                            .for_each(|(it, &k)| *it = reward(row, k));
                    });
                    let own = |j: usize| {
                        fitted[j..]
                            .iter()
                            .step_by(outcomes.len())
                            .copied()
                            .collect()
                    };
                    (0..outcomes.len()).map(own).collect()
                }
                None => (self.reward(outcomes[0]))
                    .fit_each(rows, outcomes.len(), |row, j| reward(row, outcomes[j])),
            };
            all.extend(outcomes.into_iter().zip(fits));
        }
        all
    }

    /// The last stage's Q, from regressions of every outcome, or else an outcome whose regression does
    /// not converge. A bootstrap replicate starts from the `original` fit.
    pub(crate) fn by_outcome(
        &self,
        rows: &Rows,
        original: Option<&QFunction>,
    ) -> Result<QFunction, usize> {
        let unfitted = |&ends| OutcomeFit {
            link: Link::Identity,
            ends,
            coefficients: Vec::new(),
        };
        let mut fits = Vec::from_iter(rows.ends.iter().map(unfitted));
        for (k, coefficients) in self.least_squares(rows, |row, k| rows.rewards(row)[k]) {
            fits[k].coefficients = coefficients;
        }
        let mut jobs = Vec::new();
        for Shared { bent, bounded, .. } in &self.shared {
            let with = |k| bent.filter(|j| j == k || rows.links[k].competes_with(rows.links[j]));
            let groups = bent.iter().filter(|&k| with(k).first() == k).map(with);
            jobs.extend(groups.filter_map(|together| Some((bounded.as_ref()?, together))));
        }
        let fit =
            |&(bounded, together): &(&Bounded, OutcomeSet)| bounded.fit(rows, together, original);
        let found: Vec<_> = jobs.par_iter().map(fit).collect();
        for ((_, together), found) in jobs.iter().zip(found) {
            for (k, coefficients) in together.iter().zip(found.ok_or(together.first())?) {
                (fits[k].link, fits[k].coefficients) = (rows.links[k], coefficients);
            }
        }
        Ok(QFunction::mix(fits, self.redundancies.clone()))
    }
}

/// The last stage's Q in each stratum, with every outcome fitted by least squares.
pub(crate) fn linear_fit(rows: &Rows, weights: &Weights) -> Vec<QFunction> {
    let fit = |members: Vec<u32>| {
        let regressions =
            Regressions::new(rows, &members, weights, OutcomeSet::all(rows.outcomes()));
        (regressions.by_outcome(rows, None)).expect("least squares has a closed form")
    };
    rows.by_stratum().into_par_iter().map(fit).collect()
}
