//! Optimal values and policies.

use std::iter::once;
use std::num::NonZeroUsize;
use std::slice::from_ref;
use std::sync::Arc;

use rayon::prelude::*;

use super::absorption::Fate;
use super::decomposition::Decomposition;
use super::horizon;
use super::pass::Answer;
use super::solution::{Optimum, Solution, pairs, q_values};
use super::tie_break::TieBreak;
use crate::error::{Refusal, SolveError};
use crate::values::{Need, larger};
use crate::{Discount, Mdp, PairId, Progress, Reward, Strategy};

/// Solves one model at one γ, for any number of rewards. They share its analysis of the graph, and
/// may be solved from several threads at once.
pub struct Solver<'a> {
    pub(crate) mdp: &'a Mdp,
    pub(crate) decomposition: Decomposition<'a>,
}

impl<'a> Solver<'a> {
    /// Analyses a model.
    pub fn new(mdp: &'a Mdp, discount: Discount, progress: &'a Progress) -> Self {
        let _span = tracing::debug_span!("analyse", states = mdp.live_count()).entered();
        let decomposition =
            Decomposition::new(&mdp.rows, mdp.state_names().len(), discount.get(), progress);
        Self { mdp, decomposition }
    }

    /// Begins each component with this strategy, in order to test or to time it. It gives way as any
    /// other does: where its method stalls, its precision proves nothing, or its origin does not fit.
    #[must_use]
    pub fn forcing(mut self, strategy: Strategy) -> Self {
        self.decomposition.force(strategy);
        self
    }

    /// The optimal values and one policy, which is much less work than [`Solver::solve`]. A value
    /// far below the error bound may keep few of its own digits.
    ///
    /// # Errors
    /// When a value is not finite, or cannot be proved to within 1e-9 of the values' scale, or when
    /// the reward was made for another model.
    pub fn optimum(&self, reward: &Reward) -> Result<Optimum, SolveError> {
        let _span = tracing::debug_span!("optimum", gamma = self.decomposition.gamma).entered();
        let answer = self.answers(from_ref(reward), Need::Values).remove(0)?;
        Ok(Optimum {
            actions: pairs(self.mdp, answer.policy),
            values: answer.values,
            error_bound: answer.error,
            strategies: answer.strategies,
        })
    }

    /// The optimal Q by pair. Each is accurate relative to its own size, as in [`Solver::solve`], unless
    /// that is past the limits on precision. Then it is as accurate as in [`Solver::optimum`].
    ///
    /// # Errors
    /// As for [`Solver::optimum`].
    pub fn optimal_q(&self, reward: &Reward) -> Result<Vec<f64>, SolveError> {
        let solve = |need| self.answers(from_ref(reward), need).remove(0);
        let answer = match solve(Need::Ties) {
            Err(
                SolveError::IllConditioned(_)
                | SolveError::Intractable(_)
                | SolveError::Unsettled(_),
            ) => solve(Need::Values),
            answer => answer,
        };
        Ok(q_values(
            self.mdp,
            reward,
            self.decomposition.gamma,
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
        let _span = tracing::info_span!("solve", gamma = self.decomposition.gamma).entered();
        let (mdp, progress) = (self.mdp, self.decomposition.progress);
        let answers = self.answers(rewards, Need::Ties);
        let break_ties = |answer: &Answer| {
            progress.tick("breaking ties")?;
            let ties = TieBreak::new(mdp, &answer.tied, progress);
            Ok(ties.map_err(|refusal| refusal.named(mdp))?.map(Arc::new))
        };
        let decide = |(found, reward): (Result<_, SolveError>, &Reward)| {
            let (answer, ties): (Answer, Option<Arc<TieBreak>>) = found?;
            let solution = self.decide(reward, answer, ties.as_deref());
            solution.map_err(|refusal| refusal.named(mdp))
        };
        let with_ties = once_for_each_kind(answers, |a, b| a.tied == b.tied, break_ties);
        let decided = with_ties.into_par_iter().zip(rewards).map(decide).collect();
        let follow = |solution: &Solution| self.fate(&solution.actions);
        let with_fates = once_for_each_kind(decided, |a, b| a.actions == b.actions, follow);
        let complete = |(mut solution, fate): (Solution, Fate)| {
            solution.set_fate(fate);
            solution
        };
        let mut solutions = Vec::from_iter(with_fates.into_iter().map(|found| found.map(complete)));
        // Q takes the most room, so it comes last.
        solutions
            .par_iter_mut()
            .zip(rewards)
            .for_each(|(solution, reward)| {
                if let Ok(solution) = solution {
                    solution.q =
                        q_values(self.mdp, reward, self.decomposition.gamma, &solution.values);
                }
            });
        solutions
    }

    /// Each reward's answer. One that belongs to another model is a fault of the whole call.
    fn answers(&self, rewards: &[Reward], need: Need) -> Vec<Result<Answer, SolveError>> {
        if !rewards.iter().all(|reward| reward.belongs_to(self.mdp)) {
            return rewards
                .iter()
                .map(|_| Err(SolveError::ForeignReward))
                .collect();
        }
        let answers = self.decomposition.solve_each(rewards, need);
        for (reward, answer) in answers.iter().enumerate() {
            for (strategy, states) in answer.iter().flat_map(|answer| &answer.strategies) {
                tracing::info!(reward, states, "solved by {strategy}");
            }
        }
        answers
            .into_iter()
            .map(|answer| answer.map_err(|refusal| refusal.named(self.mdp)))
            .collect()
    }

    /// A solution without its fate or Q. Its worst survival is empty if there is no tie to break.
    fn decide(
        &self,
        reward: &Reward,
        answer: Answer,
        ties: Option<&TieBreak>,
    ) -> Result<Solution, Refusal> {
        let (
            mdp,
            Decomposition {
                gamma,
                progress,
                state_count,
                ..
            },
        ) = (self.mdp, &self.decomposition);
        let (mut error_bound, mut worst_survival) = (answer.error, Vec::new());
        let mut policy = answer.policy;
        if let Some(ties) = ties {
            let best = ties.best(mdp, &policy);
            if best != policy {
                // Tied actions are only nearly equal, so measure what the tie-break gave up.
                let chain = mdp.rows.chain(&best);
                let taken = best.iter().map(|&choice| once((choice as usize, 1.0)));
                let attained = Decomposition::new(&chain, *state_count, *gamma, progress)
                    .solve(&reward.mixed(taken), Need::Values)?;
                let both = attained.values.iter().zip(&answer.values);
                let gap = both.map(|(a, b)| (a - b).abs()).fold(0.0, larger);
                error_bound = larger(error_bound, gap + attained.error);
            }
            (policy, worst_survival) = (best, ties.worst_survival.clone());
        }
        Ok(Solution {
            q: Vec::new(),
            optimal: mdp.by_pair(answer.tied),
            actions: pairs(mdp, policy),
            values: answer.values,
            error_bound,
            fate: Fate::default(),
            worst_survival,
            strategies: answer.strategies,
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
            self.decomposition.progress,
        )
    }

    /// The policy of [`Solver::solve_within`] at every step, from the first decision on. In an acyclic
    /// model it stops one step past the longest stay, if that comes before the horizon.
    ///
    /// # Errors
    /// As for [`Solver::solve_within`], or when the steps times the states are past 2.5e8.
    pub fn schedule(
        &self,
        reward: &Reward,
        horizon: NonZeroUsize,
    ) -> Result<Vec<Vec<PairId>>, SolveError> {
        SolveError::unless_own(self.mdp, reward)?;
        let Decomposition {
            gamma, progress, ..
        } = self.decomposition;
        horizon::schedule(self.mdp, reward, gamma, horizon, progress)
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
        SolveError::unless_own(self.mdp, reward)?;
        horizon::solve(
            self.mdp,
            reward,
            self.decomposition.gamma,
            horizon,
            self.decomposition.progress,
        )
    }
}

/// Each item with the result of `work`, which is done once for all the items that are alike.
fn once_for_each_kind<T: Sync, R: Clone + Send>(
    items: Vec<Result<T, SolveError>>,
    are_alike: impl Fn(&T, &T) -> bool,
    work: impl Fn(&T) -> Result<R, SolveError> + Sync,
) -> Vec<Result<(T, R), SolveError>> {
    let is_like =
        |i: usize, j: usize| matches!((&items[i], &items[j]), (Ok(a), Ok(b)) if are_alike(a, b));
    let first_like = |i: usize| (0..i).find(|&j| is_like(i, j)).unwrap_or(i);
    let firsts: Vec<usize> = (0..items.len()).map(first_like).collect();
    let if_first = |(i, item): (usize, &Result<T, _>)| {
        item.as_ref().ok().filter(|_| firsts[i] == i).map(&work)
    };
    let mut results: Vec<_> = items.par_iter().enumerate().map(if_first).collect();
    let pair = |(i, item): (usize, Result<T, SolveError>)| {
        let (item, result) = (item?, &mut results[firsts[i]]);
        // The last to need a result takes it.
        let is_needed_later = firsts[i + 1..].contains(&firsts[i]);
        let result = if is_needed_later {
            result.clone()
        } else {
            result.take()
        };
        Ok((item, result.expect("the first of each kind was worked on")?))
    };
    items.into_iter().enumerate().map(pair).collect()
}
