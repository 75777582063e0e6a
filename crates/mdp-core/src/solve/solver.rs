//! Optimal values and policies.

use std::iter::once;
use std::num::NonZeroUsize;
use std::slice::from_ref;

use rayon::prelude::*;

use super::chain::q_values;
use super::engine::Engine;
use super::error::{Refusal, SolveError};
use super::fate::Fate;
use super::horizon;
use super::ledger::{Need, larger};
use super::pass::Answer;
use super::tie_break::TieBreak;
use crate::{Discount, Mdp, PairId, Policy, Progress, Reward, StateId};

/// Optimal values, and one policy that attains them. Lists are by live state.
#[derive(Debug, Clone, PartialEq)]
pub struct Optimum {
    /// The optimal values.
    pub values: Vec<f64>,
    /// What the policy does.
    pub actions: Vec<PairId>,
    /// How far any of `values` can be from the true optimum, or from the policy's own value.
    pub error_bound: f64,
}

/// Everything that a reward decides. Lists are by live state, unless they say otherwise.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Solution {
    /// The optimal values.
    pub values: Vec<f64>,
    /// The optimal Q, by pair.
    pub q: Vec<f64>,
    /// Whether each pair has its state's optimal Q.
    pub optimal: Vec<bool>,
    /// The policy with the highest chance of survival among those that attain `values`.
    pub actions: Vec<PairId>,
    /// How far any of `values` can be from the true optimum, or from the policy's own value.
    pub error_bound: f64,
    /// What becomes of patients under `actions`.
    pub fate: Fate,
    /// The lowest chance of survival over policies that only take `optimal` pairs. At γ = 1 such a
    /// policy may wait forever, and so fall short of `values`.
    pub worst_survival: Vec<f64>,
}

impl Solution {
    fn set_fate(&mut self, fate: Fate) {
        self.worst_survival.resize(fate.survival.len(), 1.0);
        self.worst_survival
            .iter_mut()
            .zip(&fate.survival)
            .for_each(|(worst, best)| *worst = worst.min(*best));
        self.fate = fate;
    }

    /// The policy that takes `actions`.
    pub fn policy(&self, mdp: &Mdp) -> Policy {
        Policy::deterministic(mdp, |state| self.actions[state.index()])
    }
}

/// Solves one model at one γ, for any number of rewards. They share its analysis of the graph, and
/// may be solved from several threads at once.
pub struct Solver<'a> {
    mdp: &'a Mdp,
    engine: Engine<'a>,
}

impl<'a> Solver<'a> {
    /// Analyses a model.
    pub fn new(mdp: &'a Mdp, discount: Discount, progress: &'a Progress) -> Self {
        let _span = tracing::debug_span!("analyse", states = mdp.live_count()).entered();
        let engine = Engine::new(&mdp.rows, mdp.state_names().len(), discount.get(), progress);
        Self { mdp, engine }
    }

    /// The optimal values and one policy, which is much less work than [`Solver::solve`].
    ///
    /// # Errors
    /// When a value is not finite, or cannot be proved to within 1e-9 of the values' scale.
    pub fn optimum(&self, reward: &Reward) -> Result<Optimum, SolveError> {
        self.optimum_each(from_ref(reward)).remove(0)
    }

    /// [`Solver::optimum`] for several rewards, which is less work than one at a time. A value far below
    /// the error bound may keep fewer of its own digits.
    pub fn optimum_each(&self, rewards: &[Reward]) -> Vec<Result<Optimum, SolveError>> {
        let _span = tracing::debug_span!("optimum", gamma = self.engine.gamma).entered();
        let answers = self
            .engine
            .solve_each(rewards, Need::Values)
            .into_par_iter();
        let optimum = |answer: Result<Answer, Refusal>| {
            let answer = answer.map_err(|refusal| refusal.named(self.mdp))?;
            Ok(Optimum {
                actions: pairs(self.mdp, answer.policy),
                values: answer.values,
                error_bound: answer.error,
            })
        };
        answers.map(optimum).collect()
    }

    /// The optimal Q by pair. Each is accurate relative to its own size, as in [`Solver::solve`], unless
    /// that is past the limits on precision. Then it is as accurate as in [`Solver::optimum`].
    ///
    /// # Errors
    /// As for [`Solver::optimum`].
    pub fn optimal_q(&self, reward: &Reward) -> Result<Vec<f64>, SolveError> {
        let solve = |need| {
            self.engine
                .solve(reward, need)
                .map_err(|refusal| refusal.named(self.mdp))
        };
        let answer = match solve(Need::Ties) {
            Err(SolveError::IllConditioned(_)) => solve(Need::Values),
            answer => answer,
        };
        Ok(q_values(
            self.mdp,
            reward,
            self.engine.gamma,
            &answer?.values,
        ))
    }

    /// The optimal values, every optimal action, and the best and worst ways to break ties.
    ///
    /// # Errors
    /// As for [`Solver::optimum`].
    pub fn solve(&self, reward: &Reward) -> Result<Solution, SolveError> {
        self.solve_each(from_ref(reward)).remove(0)
    }

    /// [`Solver::solve`] for several rewards, which is less work than one at a time.
    pub fn solve_each(&self, rewards: &[Reward]) -> Vec<Result<Solution, SolveError>> {
        let _span = tracing::info_span!("solve", gamma = self.engine.gamma).entered();
        let answers = self.engine.solve_each(rewards, Need::Ties).into_par_iter();
        let decide = |(answer, reward): (Result<Answer, Refusal>, &Reward)| {
            let solution = answer.and_then(|answer| self.decide(reward, answer));
            solution.map_err(|refusal| refusal.named(self.mdp))
        };
        let mut solutions = self.with_fates(answers.zip(rewards).map(decide).collect());
        // Q takes the most room, so it comes last.
        solutions
            .par_iter_mut()
            .zip(rewards)
            .for_each(|(solution, reward)| {
                if let Ok(solution) = solution {
                    solution.q = q_values(self.mdp, reward, self.engine.gamma, &solution.values);
                }
            });
        solutions
    }

    /// Follows each policy, once for all the solutions that share it.
    fn with_fates(
        &self,
        decided: Vec<Result<Solution, SolveError>>,
    ) -> Vec<Result<Solution, SolveError>> {
        let policy = |i: usize| decided[i].as_ref().ok().map(|solution| &solution.actions);
        let first_with_same = |i: usize| (0..i).find(|&j| policy(j) == policy(i)).unwrap_or(i);
        let firsts: Vec<usize> = (0..decided.len()).map(first_with_same).collect();
        let follow = |(i, &first): (usize, &usize)| {
            policy(i)
                .filter(|_| first == i)
                .map(|actions| self.fate(actions))
        };
        let mut fates: Vec<_> = firsts.par_iter().enumerate().map(follow).collect();
        let complete = |(i, solution): (usize, Result<Solution, SolveError>)| {
            let (mut solution, fate) = (solution?, &mut fates[firsts[i]]);
            // The last to need a fate takes it.
            let is_needed_later = firsts[i + 1..].contains(&firsts[i]);
            let fate = if is_needed_later {
                fate.clone()
            } else {
                fate.take()
            };
            solution.set_fate(fate.expect("the first solution with each policy was followed")?);
            Ok(solution)
        };
        decided.into_iter().enumerate().map(complete).collect()
    }

    /// A solution without its fate or Q. Its worst survival is empty if there is no tie to break.
    fn decide(&self, reward: &Reward, answer: Answer) -> Result<Solution, Refusal> {
        let (
            mdp,
            Engine {
                gamma,
                progress,
                state_count,
                ..
            },
        ) = (self.mdp, &self.engine);
        let (mut error_bound, mut worst_survival) = (answer.error, Vec::new());
        let ties = TieBreak::new(mdp, &answer, progress)?;
        let mut policy = answer.policy;
        if let Some(ties) = ties {
            if ties.best != policy {
                // Tied actions are only nearly equal, so measure what the tie-break gave up.
                let chain = mdp.rows.chain(&ties.best);
                let taken = ties.best.iter().map(|&choice| once((choice as usize, 1.0)));
                let attained = Engine::new(&chain, *state_count, *gamma, progress)
                    .solve(&reward.mixed(taken), Need::Values)?;
                let both = attained.values.iter().zip(&answer.values);
                let gap = both.map(|(a, b)| (a - b).abs()).fold(0.0, larger);
                error_bound = larger(error_bound, gap + attained.error);
            }
            (policy, worst_survival) = (ties.best, ties.worst_survival);
        }
        Ok(Solution {
            q: Vec::new(),
            optimal: mdp.by_pair(answer.tied),
            actions: pairs(mdp, policy),
            values: answer.values,
            error_bound,
            fate: Fate::default(),
            worst_survival,
        })
    }

    fn fate(&self, actions: &[PairId]) -> Result<Fate, SolveError> {
        let policy: Vec<u32> = actions
            .iter()
            .map(|&pair| self.mdp.choice(pair) as u32)
            .collect();
        Fate::of(
            self.mdp,
            &self.mdp.rows.chain(&policy),
            self.engine.progress,
        )
    }

    /// As [`Solver::solve`], when a stay is cut off after `horizon` transitions. The policy may
    /// depend on time; `q`, `optimal` and `actions` describe its first decision.
    ///
    /// # Errors
    /// When the horizon times the number of transitions is past 2e10, or a value overflows.
    pub fn solve_within(
        &self,
        reward: &Reward,
        horizon: NonZeroUsize,
    ) -> Result<Solution, SolveError> {
        horizon::solve(
            self.mdp,
            reward,
            self.engine.gamma,
            horizon,
            self.engine.progress,
        )
    }
}

pub(super) fn pairs(mdp: &Mdp, policy: Vec<u32>) -> Vec<PairId> {
    let pair = |(state, choice): (usize, u32)| mdp.pair_of(StateId::new(state), choice as usize);
    policy.into_iter().enumerate().map(pair).collect()
}
