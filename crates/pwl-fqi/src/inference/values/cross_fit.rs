//! Repeated cross-fitting: every regime's value, and the covariance of all those values.
//!
//! A patient's score is its mean over many deals of the folds, so that little depends on the seed.

use mdp_core::Progress;
use rayon::prelude::*;

use super::constrained::{Choice, Chooser};
use super::evidence::Evidence;
use super::folds::{Dealer, FOLDS, Folds};
use super::moments::Moments;
use super::regime::Choices;
use super::score::Scorer;
use super::tally::Tally;
use crate::Error;
use crate::engine::vector::add_scaled;
use crate::error::in_order;

/// The deals end once the spread between seeds is this share of a standard error.
const SEED_SPREAD: f64 = 1.0 / 16.0;
/// Where arms tie, that takes as many deals however large the trial is. So they also end once they
/// have covered this many visits, if their number is within [`DEALS`].
const VISITS: usize = 100_000;
const DEALS: [usize; 2] = [10, 200];

/// The regimes are the fitted policies, then the one that a `chooser` picks among them, and then the
/// given ones.
pub(super) struct CrossFit<'a> {
    pub(super) evidence: &'a Evidence<'a>,
    /// The scaled δ of each fitted policy.
    pub(super) points: &'a [f64],
    pub(super) chooser: Option<&'a Chooser<'a>>,
    pub(super) given: &'a [Choices],
}

pub(super) struct CrossFitted {
    pub(super) moments: Moments,
    pub(super) repeats: usize,
    pub(super) seed_spread: f64,
    /// What the chooser makes of all the patients.
    pub(super) choice: Option<Choice>,
}

impl CrossFit<'_> {
    pub(super) fn run(&self, seed: u64, progress: &Progress) -> Result<CrossFitted, Error> {
        let stages = self.evidence.trial.stages.iter();
        let visits: usize = stages.map(|stage| stage.rows.visits.len()).sum();
        // A chooser adds a fit for each of the ten pairs of folds and one for each fold, which makes
        // 20 fits in a deal in place of 5.
        let work = visits * if self.chooser.is_some() { 4 } else { 1 };
        let most = (VISITS / work + 1).clamp(DEALS[0], DEALS[1]);
        let fewest = (most / 3).min(DEALS[0]);
        let learned = self.points.len() + usize::from(self.chooser.is_some());
        let mut tally = Tally::new(self.evidence, learned + self.given.len(), learned);
        let (mut dealer, mut picks) = (Dealer::new(self.evidence, seed), Vec::new());
        while tally.deals() < fewest || (tally.deals() < most && tally.seed_spread() > SEED_SPREAD)
        {
            let folds = dealer.deal();
            let picked = self
                .chooser
                .map(|it| self.pick(it, &folds, progress))
                .transpose()?;
            let learn = |fold: usize| {
                let mut points = self.points.to_vec();
                points.extend(
                    picked
                        .as_ref()
                        .map(|picked| self.points[picked[fold].policy]),
                );
                Scorer::learn(
                    self.evidence,
                    &folds.members[fold],
                    &points,
                    self.given,
                    progress,
                )
            };
            tally.add(
                &folds,
                &in_order((0..FOLDS).into_par_iter().map(learn).collect())?,
            );
            picks.extend(picked.into_iter().flatten());
        }
        let (repeats, seed_spread) = (tally.deals(), tally.seed_spread());
        let (mut moments, mut choice) = (tally.finish(), None);
        if let Some(chooser) = self.chooser {
            let own = chooser.choose(
                |policy, k| moments.value((policy, k)),
                &self.apparent(&[], progress)?,
            );
            own.allow_for(&picks, self.points.len(), &mut moments);
            choice = Some(own);
        }
        Ok(CrossFitted {
            moments,
            repeats,
            seed_spread,
            choice,
        })
    }

    /// By outcome and policy, its value among the patients that it was fitted to: all but the `held_out`.
    fn apparent(&self, held_out: &[usize], progress: &Progress) -> Result<Vec<Vec<f64>>, Error> {
        let training = self.evidence.weights.without(held_out);
        let patients =
            Vec::from_iter((0..training.future.len()).filter(|&i| training.future[i] > 0.0));
        let sums = Scorer::learn(self.evidence, held_out, self.points, &[], progress)?
            .weighted_sums(&patients);
        let means = |(k, sums): (usize, &[f64])| {
            let total: f64 = training.of(k).iter().sum();
            Vec::from_iter(sums.iter().map(|sum| sum / total))
        };
        Ok(sums
            .chunks_exact(self.points.len())
            .enumerate()
            .map(means)
            .collect())
    }

    /// For each fold, the policy that the other four choose by cross-fitting among themselves. The fit
    /// that leaves out folds `a` and `b` serves twice: its scores of `b` go into the choice for `a`,
    /// and its scores of `a` into the choice for `b`.
    fn pick(
        &self,
        chooser: &Chooser,
        folds: &Folds,
        progress: &Progress,
    ) -> Result<Vec<Choice>, Error> {
        let (evidence, policies) = (self.evidence, self.points.len());
        let pairs = Vec::from_iter((0..FOLDS).flat_map(|a| (0..a).map(move |b| [a, b])));
        let sums_of_pair = |pair: &[usize; 2]| {
            let members = pair.map(|fold| &folds.members[fold][..]);
            let scorer = Scorer::learn(evidence, &members.concat(), self.points, &[], progress)?;
            Ok(members.map(|members| scorer.weighted_sums(members)))
        };
        let parts = in_order(pairs.par_iter().map(sums_of_pair).collect())?;
        let mut sums = [(); FOLDS].map(|()| vec![0.0; policies * evidence.outcomes()]);
        for ([a, b], [of_a, of_b]) in pairs.into_iter().zip(parts) {
            add_scaled(&mut sums[a], 1.0, &of_b);
            add_scaled(&mut sums[b], 1.0, &of_a);
        }
        let choose = |fold: usize| {
            let training = evidence.weights.without(&folds.members[fold]);
            let totals = Vec::from_iter(
                (0..evidence.outcomes()).map(|k| training.of(k).iter().sum::<f64>()),
            );
            let apparent = self.apparent(&folds.members[fold], progress)?;
            Ok(chooser.choose(
                |policy, k| sums[fold][k * policies + policy] / totals[k],
                &apparent,
            ))
        };
        in_order((0..FOLDS).into_par_iter().map(choose).collect())
    }
}
