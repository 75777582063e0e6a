//! Each design's optimal policy, and where two of them disagree.

use std::num::NonZeroUsize;

use mdp_core::{Mdp, PairId, Progress, Reward, Solution, Solver, StateId};
use rayon::prelude::*;
use serde::Serialize;

use crate::named_reward::NamedReward;
use crate::{DesignName, Error, Model, Settings};

/// Solves each design: the usual three, then the further ones, then `own` if the model rewards an
/// outcome. Returns their names and solutions.
///
/// # Errors
/// When the settings are not usable, or a design's values are not finite or cannot be proved.
pub fn solve_designs(
    model: &Model,
    settings: &Settings,
    progress: &Progress,
) -> Result<Vec<(DesignName, Solution)>, Error> {
    let rewards = NamedReward::designs(&model.mdp, model.own_kind, settings)?;
    let solved = solve_each(model, &rewards, settings, progress);
    rewards
        .into_iter()
        .zip(solved)
        .map(|(reward, solution)| Ok((reward.design(), solution?)))
        .collect()
}

/// Each design's name and its [`Solution::optimal`], which is less work than [`solve_designs`].
///
/// # Errors
/// As for [`solve_designs`].
pub fn optimal_pairs(
    model: &Model,
    settings: &Settings,
    progress: &Progress,
) -> Result<Vec<(DesignName, Vec<bool>)>, Error> {
    if settings.horizon.is_some() {
        let solved = solve_designs(model, settings, progress)?.into_iter();
        return Ok(solved.map(|(name, own)| (name, own.optimal)).collect());
    }
    let designs = NamedReward::designs(&model.mdp, model.own_kind, settings)?;
    let rewards: Vec<Reward> = designs.par_iter().map(NamedReward::reward).collect();
    let found = Solver::new(&model.mdp, settings.discount, progress).optimal_pairs(&rewards);
    let named = |(design, found): (NamedReward, Result<_, _>)| {
        let found = found.map_err(Error::solving(format!("design `{}`", design.name)))?;
        Ok((design.design(), found))
    };
    designs.into_iter().zip(found).map(named).collect()
}

/// A policy that depends on time: for each step from the first, the pair that each live state takes.
pub type Schedule = Vec<Vec<PairId>>;

/// Each design's name and its policy at every step of a horizon, as in [`Solver::schedule`].
///
/// # Errors
/// When the settings are not usable, or the horizon is too long for the model.
pub fn schedule_designs(
    model: &Model,
    settings: &Settings,
    horizon: NonZeroUsize,
    progress: &Progress,
) -> Result<Vec<(DesignName, Schedule)>, Error> {
    let solver = Solver::new(&model.mdp, settings.discount, progress);
    let schedule = |design: NamedReward| {
        let schedule = solver.schedule(&design.reward(), horizon);
        let schedule = schedule.map_err(Error::solving(format!("design `{}`", design.name)))?;
        Ok((design.design(), schedule))
    };
    let designs = NamedReward::designs(&model.mdp, model.own_kind, settings)?;
    designs.into_iter().map(schedule).collect()
}

pub(crate) fn solve_each(
    model: &Model,
    rewards: &[NamedReward],
    settings: &Settings,
    progress: &Progress,
) -> Vec<Result<Solution, Error>> {
    let solver = Solver::new(&model.mdp, settings.discount, progress);
    let lowered: Vec<Reward> = rewards.par_iter().map(NamedReward::reward).collect();
    let solved = match settings.horizon {
        Some(horizon) => lowered
            .par_iter()
            .map(|reward| solver.solve_within(reward, horizon))
            .collect(),
        None => solver.solve_each(&lowered),
    };
    let refused = |reward: &NamedReward| Error::solving(format!("design `{}`", reward.name));
    solved
        .into_iter()
        .zip(rewards)
        .map(|(solved, reward)| solved.map_err(refused(reward)))
        .collect()
}

/// How two solutions' sets of optimal actions compare in one state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    /// The sets are equal.
    Same,
    /// They differ, but share an action.
    Partial,
    /// They share no action: the designs conflict.
    Disjoint,
}

impl Overlap {
    /// Compares two solutions of `mdp` in a live state.
    pub fn of(mdp: &Mdp, solutions: [&Solution; 2], state: StateId) -> Self {
        Self::between(mdp, solutions.map(|own| &own.optimal[..]), state)
    }

    /// The same from whether each pair is optimal in each.
    pub fn between(mdp: &Mdp, [a, b]: [&[bool]; 2], state: StateId) -> Self {
        let mut marks = mdp
            .pairs(state)
            .map(|pair| (a[pair.index()], b[pair.index()]));
        if marks.clone().all(|(a, b)| a == b) {
            Self::Same
        } else if marks.any(|(a, b)| a && b) {
            Self::Partial
        } else {
            Self::Disjoint
        }
    }
}

/// The number of states in which two designs disagree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Disagreement {
    /// The designs' names.
    pub designs: [DesignName; 2],
    /// States where their sets of optimal actions share no action.
    pub conflicts: usize,
    /// States where the sets are not equal, conflicts included.
    pub set_differences: usize,
}

impl Disagreement {
    /// Counts over all live states.
    pub fn count(mdp: &Mdp, designs: [&DesignName; 2], solutions: [&Solution; 2]) -> Self {
        let mut counts = Self {
            designs: designs.map(Clone::clone),
            conflicts: 0,
            set_differences: 0,
        };
        for overlap in mdp
            .live_states()
            .map(|state| Overlap::of(mdp, solutions, state))
        {
            counts.conflicts += usize::from(overlap == Overlap::Disjoint);
            counts.set_differences += usize::from(overlap != Overlap::Same);
        }
        counts
    }
}
