//! Held-out totals of a sweep's two rewards, at some corners of its front.
//!
//! A corner's total is the clinicians' plus its gain, which is scored as in [`gain`](super::gain), with
//! discounted visits. Each fold solves its own model in the middle of the corner's range of δ.

use mdp_core::{Piece, Range};
use rayon::prelude::*;
use rewardspan_estimate::Estimate;
use serde::{Serialize, Serializer};
use sparse_rewards::{RewardSweep, Settings, payments, solve_mixture};

use super::deal::{Fold, deals};
use super::folds::{OrWithheld, or_withheld};
use super::gain::{Behaviour, Ratios};
use super::inference::Patients;
use crate::adjustment::{Adjustment, Returns, Total};
use crate::rule::Rule;
use crate::sample::{Sample, Sampler};
use crate::{Error, Study};

/// A front of more corners is evaluated at this many, evenly spaced along it.
const MOST_CORNERS: usize = 8;
/// A narrower piece's two totals cannot be told from its values.
const NARROWEST: f64 = 1e-6;

/// The expected discounted totals of a sweep's rewards, on held-out stays.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOutFront {
    /// The number of corners that the estimated model's front has.
    pub corners_in_all: usize,
    /// At most eight of them, in ascending order of δ.
    pub corners: Vec<Corner>,
    /// The clinicians' totals.
    pub clinicians: Totals<Estimate>,
}

/// A range of δ whose policies have the same totals in the estimated model.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Corner {
    /// Where it lies.
    #[serde(flatten)]
    pub range: Range,
    /// Its totals on held-out stays.
    pub totals: Totals<Estimate>,
    /// Those in the model, which are optimistic.
    pub in_sample: Totals<f64>,
}

/// Each reward's name and total. In JSON it is an object by name.
#[derive(Debug, Clone, PartialEq)]
pub struct Totals<T>(pub [(String, T); 2]);

impl<T: Serialize> Serialize for Totals<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, total)| (name, total)))
    }
}

/// One stay's scores for the two rewards, and then its weight.
type StayTotals = [f64; 3];

pub(crate) fn held_out_front(
    study: &Study,
    sampler: &Sampler,
    sweep: &RewardSweep,
    settings: &Settings,
) -> Result<HeldOutFront, Error> {
    let _span = tracing::info_span!("held_out_front").entered();
    let (log, resampling) = (study.log, study.resampling);
    let adjustment = Adjustment::new(log, sampler.cohort, None, resampling.seed, sampler.progress)?;
    let returns = |name: &String| {
        let paid = payments(study.model, name, settings)?;
        adjustment.returns(&Total::of(&paid, settings.discount.get(), log))
    };
    let all = corners(&sweep.sweep.pieces);
    let scoring = Scoring {
        returns: [returns(&sweep.rewards[0])?, returns(&sweep.rewards[1])?],
        adjustment: &adjustment,
        corners: spaced(&all),
        sampler,
        sweep,
        settings,
    };

    // Each corner's scores by stay, as means over the repeats, and then the clinicians'.
    let mut means: Vec<OrWithheld<_>> =
        vec![Ok(vec![[0.0; 3]; log.stay_count()]); scoring.corners.len() + 1];
    let deals = deals(sampler, resampling.seed);
    let repeats = deals.len() as f64;
    for folds in deals {
        let score = |fold: &Fold| {
            or_withheld(sampler.with(&fold.copies, fold.seed, |training| {
                scoring.fold(training, fold)
            }))
        };
        for (fold, scored) in folds
            .iter()
            .zip(folds.par_iter().map(score).collect::<Result<Vec<_>, _>>()?)
        {
            for (policy, means) in means.iter_mut().enumerate() {
                match (
                    scored.as_ref().and_then(|scored| scored[policy].as_ref()),
                    &mut *means,
                ) {
                    (Ok(scores), Ok(means)) => {
                        for (&(stay, _), score) in fold.stays.iter().zip(scores) {
                            means[stay] =
                                std::array::from_fn(|i| means[stay][i] + score[i] / repeats);
                        }
                    }
                    (Err(reason), Ok(_)) => *means = Err(reason.clone()),
                    (_, Err(_)) => {}
                }
            }
        }
    }

    let patients = Patients::of(log, resampling.level);
    let totals = |policy: usize| {
        let is_observed = policy == scoring.corners.len() && !sampler.has_given_start();
        named(sweep, |reward| {
            match (&means[policy], &means[scoring.corners.len()]) {
                (Ok(scores), Ok(usual)) => {
                    let gains = scores
                        .iter()
                        .zip(usual)
                        .map(|(own, usual)| own[reward] - usual[reward]);
                    let gain = gains.sum::<f64>() / scores.len() as f64;
                    patients.total(
                        |stay| scores[stay][reward],
                        |stay| scores[stay][2],
                        gain,
                        is_observed,
                    )
                }
                (Err(reason), _) | (_, Err(reason)) => Estimate::withheld(reason, resampling.level),
            }
        })
    };
    let corner = |(policy, &(range, in_sample)): (usize, &InSample)| Corner {
        range,
        totals: totals(policy),
        in_sample: named(sweep, |reward| in_sample[reward]),
    };
    Ok(HeldOutFront {
        corners_in_all: all.len(),
        corners: scoring.corners.iter().enumerate().map(corner).collect(),
        clinicians: totals(scoring.corners.len()),
    })
}

fn named<T>(sweep: &RewardSweep, total: impl Fn(usize) -> T) -> Totals<T> {
    Totals([0, 1].map(|reward| (sweep.rewards[reward].clone(), total(reward))))
}

/// A corner's range, and its two totals in the model.
type InSample = (Range, [f64; 2]);

/// A piece's value is a line, whose ends at δ = 0 and 1 are its two totals.
fn corners(pieces: &[Piece]) -> Vec<InSample> {
    let mut corners: Vec<InSample> = Vec::new();
    for Piece {
        range,
        value_from,
        value_to,
        ..
    } in pieces
        .iter()
        .filter(|piece| piece.range.width() >= NARROWEST)
    {
        let slope = (value_to - value_from) / range.width();
        let first = value_from - slope * range.from.get();
        let (totals, size) = ([first, first + slope], first.abs() + slope.abs());
        match corners.last_mut() {
            Some((last, own)) if (0..2).all(|i| (own[i] - totals[i]).abs() <= NARROWEST * size) => {
                last.to = range.to
            }
            _ => corners.push((*range, totals)),
        }
    }
    corners
}

fn spaced(corners: &[InSample]) -> Vec<InSample> {
    if corners.len() <= MOST_CORNERS {
        return corners.to_vec();
    }
    // Along the front the first total only falls, and the second only rises.
    let [first, last] = [corners[0].1, corners[corners.len() - 1].1];
    let share = |totals: [f64; 2], i: usize| {
        (totals[i] - first[i]).abs() / (last[i] - first[i]).abs().max(f64::MIN_POSITIVE)
    };
    let nearest = |place: usize| {
        let wanted = 2.0 * place as f64 / (MOST_CORNERS - 1) as f64;
        let distance = |corner: &InSample| (share(corner.1, 0) + share(corner.1, 1) - wanted).abs();
        corners
            .iter()
            .copied()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let mut chosen = Vec::from_iter((0..MOST_CORNERS).filter_map(nearest));
    chosen.dedup();
    chosen
}

struct Scoring<'a> {
    sampler: &'a Sampler<'a>,
    sweep: &'a RewardSweep,
    settings: &'a Settings,
    adjustment: &'a Adjustment<'a>,
    returns: [Returns; 2],
    corners: Vec<InSample>,
}

impl Scoring<'_> {
    /// The scores of one fold's stays at each corner, and then under the clinicians.
    fn fold(
        &self,
        training: &Sample,
        fold: &Fold,
    ) -> Result<Vec<OrWithheld<Vec<StayTotals>>>, Error> {
        let (model, progress) = (training.model()?, self.sampler.progress);
        let rewards = self.sweep.rewards.each_ref().map(String::as_str);
        let learn = |(range, _): &InSample| {
            let solution = solve_mixture(&model, rewards, range.middle(), self.settings, progress);
            or_withheld(
                solution
                    .map(|solution| Rule::Stationary(solution.policy(&model.mdp)))
                    .map_err(Error::from),
            )
        };
        let rules: Vec<OrWithheld<Rule>> =
            self.corners.iter().map(learn).collect::<Result<_, _>>()?;
        let behaviour = Behaviour::new(
            training,
            self.adjustment.choices.as_ref(),
            rules.iter().flatten(),
        );

        let from_start = self
            .returns
            .each_ref()
            .map(|returns| behaviour.prospects(model.start.chances(), returns));
        let clinicians = |&(stay, _): &(usize, usize)| {
            let [first, second] = [0, 1].map(|reward| match self.sampler.has_given_start() {
                true => from_start[reward](stay),
                false => f64::from(self.returns[reward][training.log.rows(stay).start].observed),
            });
            [first, second, 1.0]
        };
        let clinicians: Vec<StayTotals> = fold.stays.iter().map(clinicians).collect();
        let score = |rule: &Rule| {
            let (discount, longest) = (self.settings.discount.get(), training.fit.longest_stay);
            let occupancy =
                rule.discounted_occupancy(&model.mdp, &model.start, discount, longest, progress)?;
            if occupancy.extrapolates {
                return Ok(Err(
                    "it would rest on stays ten times as long as the log's longest".to_owned(),
                ));
            }
            let ratios = Ratios::stationary(training.fit, &occupancy.visits[0]);
            let lost = self
                .returns
                .each_ref()
                .map(|returns| behaviour.prospects(&occupancy.trapped, returns));
            let of_stay = |(&(stay, _), usual): (&(usize, usize), &StayTotals)| {
                let mut totals = [0, 1].map(|reward| usual[reward] - lost[reward](stay));
                let weight = behaviour.requests(rule, &ratios, stay, |request| {
                    for (total, returns) in totals.iter_mut().zip(&self.returns) {
                        *total += request.contrast() * f64::from(returns[request.row].advantage);
                    }
                });
                [
                    totals[0],
                    totals[1],
                    weight + occupancy.trapped.iter().sum::<f64>(),
                ]
            };
            Ok(Ok(fold
                .stays
                .iter()
                .zip(&clinicians)
                .map(of_stay)
                .collect()))
        };
        let mut scores = Vec::new();
        for rule in rules {
            scores.push(match rule {
                Ok(rule) => or_withheld(score(&rule))?.flatten(),
                Err(reason) => Err(reason),
            });
        }
        scores.push(Ok(clinicians));
        Ok(scores)
    }
}
