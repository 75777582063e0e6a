//! The best mixture of corners within limits on the totals. A coin that is tossed at the start picks one.

use mdp_core::SolveError;
use mdp_parametric::{Floor, Mixture, Objectives, best_mixture};
use serde::Serialize;

use super::{Front, RewardName, Totals};
use crate::problem::Problem;
use crate::{Decision, Error};

/// Which way a limit bounds a total.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    /// From above, which suits a negated column.
    AtMost,
    /// From below, which suits any other reward.
    AtLeast,
}

/// A limit on one reward's expected discounted total, with its column's sign.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Limit {
    /// The reward's name, without any minus.
    pub reward: String,
    /// Which way it bounds the total.
    pub bound: Bound,
    /// The limit.
    pub total: f64,
}

/// The best that any policy does within some limits.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Constrained {
    /// The limits.
    #[serde(skip)]
    pub limits: Vec<Limit>,
    /// The position of the reward that has none, and is made as good as it can be.
    #[serde(skip)]
    pub objective: usize,
    /// The totals, or `None` if no policy meets the limits.
    pub totals: Option<Totals>,
    /// The share of patients who follow each corner of the front.
    pub mixture: Vec<f64>,
    /// The position and the policy of each corner that has a share.
    #[serde(skip)]
    pub policies: Vec<(usize, Vec<Decision>)>,
}

/// Limits that have been checked against the rewards.
pub(super) struct Program {
    limits: Vec<Limit>,
    pub objective: usize,
    pub floors: Vec<Floor>,
}

impl Program {
    /// There is none without limits.
    pub fn new(rewards: &[RewardName], given: &[Limit]) -> Result<Option<Self>, Error> {
        let (mut limits, mut floors) = (Vec::new(), Vec::<Floor>::new());
        for limit in given {
            let is_it = |it: &RewardName| it.name.eq_ignore_ascii_case(&limit.reward);
            let reward = rewards
                .iter()
                .position(is_it)
                .ok_or_else(|| Error::LimitOnOther {
                    name: limit.reward.clone(),
                    rewards: rewards.iter().map(|it| it.name.clone()).collect(),
                })?;
            let own = &rewards[reward];
            if own.is_negated != (limit.bound == Bound::AtMost) {
                return Err(Error::LimitAgainstReward(own.clone()));
            } else if floors.iter().any(|floor| floor.reward == reward) || !limit.total.is_finite()
            {
                return Err(Error::LimitCount(rewards.len()));
            }
            floors.push(Floor {
                reward,
                least: own.signed(limit.total),
            });
            limits.push(Limit {
                reward: own.name.clone(),
                ..*limit
            });
        }
        let is_free = |&k: &usize| floors.iter().all(|floor| floor.reward != k);
        match Vec::from_iter((0..rewards.len()).filter(is_free))[..] {
            _ if given.is_empty() => Ok(None),
            [objective] => Ok(Some(Self {
                limits,
                objective,
                floors,
            })),
            _ => Err(Error::LimitCount(rewards.len())),
        }
    }

    /// The best mixture of a whole front.
    pub fn among(&self, front: &Front) -> Mixture {
        let points = Vec::from_iter(
            front
                .corners
                .iter()
                .map(|it| it.totals.maximised(&front.scope.rewards)),
        );
        best_mixture(
            &Vec::from_iter(points.iter().map(Vec::as_slice)),
            self.objective,
            &self.floors,
        )
    }

    pub fn finish(
        self,
        Mixture { shares, .. }: Mixture,
        front: &Front,
        problem: &Problem,
        objectives: &Objectives,
    ) -> Result<Constrained, SolveError> {
        let (rewards, mixture) = (&front.scope.rewards, shares.unwrap_or_default());
        let (mut sums, mut policies) = (vec![0.0; rewards.len()], Vec::new());
        for (i, (corner, share)) in front.corners.iter().zip(&mixture).enumerate() {
            if *share > 0.0 {
                let totals = corner.totals.maximised(rewards);
                (sums.iter_mut().zip(totals)).for_each(|(sum, total)| *sum += share * total);
                policies.push((i, problem.decisions(&objectives.policy(&corner.found_at)?)));
            }
        }
        // Rounding can carry a total just past its limit.
        (self.floors.iter()).for_each(|it| sums[it.reward] = sums[it.reward].max(it.least));
        Ok(Constrained {
            limits: self.limits,
            objective: self.objective,
            totals: (!policies.is_empty()).then(|| Totals::new(rewards, &sums)),
            mixture,
            policies,
        })
    }
}
