//! Optimal values and policies.

use std::iter::{once, zip};
use std::slice::from_ref;
use std::sync::Arc;

use rayon::prelude::*;

use super::absorption::Fate;
use super::decomposition::Decomposition;
use super::pass::Answer;
use super::solution::{Optimum, Solution, pairs, q_values};
use super::tie_break::TieBreak;
use crate::error::{Refusal, SolveError};
use crate::values::{Need, larger};
use crate::{Discount, Mdp, Progress, Reward, Strategy};

/// Solves one model at one γ, for any number of rewards. They share its analysis of the graph, and
/// may be solved from several threads at once.
pub struct Solver<'a> {
    pub(crate) mdp: &'a Mdp,
    pub(crate) decomposition: Decomposition<'a>,
}

/// An answer, and the ways to break its ties if it has any.
type Tied = (Answer, Option<Arc<TieBreak>>);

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
        let answer = self.answer(reward, Need::Values, &[])?;
        Ok(Optimum {
            actions: pairs(self.mdp, answer.policy),
            values: answer.values,
            error_bound: answer.error,
            strategies: answer.strategies,
        })
    }

    /// The optimal values, from a `guess` that may be empty. Each is accurate relative to its own size, as in
    /// [`Solver::solve`], unless that is past the limits on precision. Then it is as accurate as in
    /// [`Solver::optimum`].
    ///
    /// # Errors
    /// As for [`Solver::optimum`].
    pub fn values(&self, reward: &Reward, guess: &[f64]) -> Result<Vec<f64>, SolveError> {
        use SolveError::{IllConditioned, Intractable, Unsettled};
        let answer = match self.answer(reward, Need::Ties, guess) {
            Err(IllConditioned(_) | Intractable(_) | Unsettled(_)) => {
                self.answer(reward, Need::Values, guess)
            }
            answer => answer,
        };
        Ok(answer?.values)
    }

    /// Values that meet Bellman's equation to within a `share` of the sizes of its terms. They are not
    /// proved, so they suit a caller who bounds the effect of their residuals.
    ///
    /// # Errors
    /// When a value is not finite, or the reward was made for another model.
    pub fn rough_values(&self, reward: &Reward, share: f64) -> Result<Vec<f64>, SolveError> {
        Ok(self.answer(reward, Need::Roughly(share), &[])?.values)
    }

    /// The optimal Q by pair, as accurate as [`Solver::values`].
    ///
    /// # Errors
    /// As for [`Solver::optimum`].
    pub fn optimal_q(&self, reward: &Reward) -> Result<Vec<f64>, SolveError> {
        let (gamma, values) = (self.decomposition.gamma, self.values(reward, &[])?);
        Ok(q_values(self.mdp, reward, gamma, &values))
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
        let answers = self.answers(rewards);
        let break_ties = |answer: &Answer| {
            progress.tick("breaking ties")?;
            let ties = TieBreak::new(mdp, &answer.tied, progress);
            Ok(ties.map_err(|refusal| refusal.named(mdp))?.map(Arc::new))
        };
        let decide = |(found, reward): (Result<Tied, SolveError>, &Reward)| {
            let (mut answer, ties) = found?;
            if let Some(ties) = &ties {
                let best = ties.best(mdp, &answer.policy);
                (self.adopt(best, reward, &mut answer)).map_err(|refusal| refusal.named(mdp))?;
            }
            Ok((answer, ties))
        };
        let follow = |(answer, ties): &Tied| {
            let survival = ties.as_ref().map_or(&[][..], |ties| &ties.best_survival);
            Fate::of(mdp, &mdp.rows.chain(&answer.policy), survival, progress)
        };
        let complete = |(found, reward): (Result<(Tied, Fate), SolveError>, &Reward)| {
            let ((answer, ties), fate) = found?;
            let worst = ties
                .as_ref()
                .map_or(&fate.survival, |it| &it.worst_survival);
            Ok(Solution {
                worst_survival: Vec::from_iter(zip(worst, &fate.survival).map(|(a, b)| a.min(*b))),
                q: q_values(mdp, reward, self.decomposition.gamma, &answer.values),
                optimal: mdp.by_pair(answer.tied),
                actions: pairs(mdp, answer.policy),
                values: answer.values,
                error_bound: answer.error,
                fate,
                strategies: answer.strategies,
            })
        };
        let found = once_for_each_kind(answers, |a, b| a.tied == b.tied, break_ties);
        let found = found.into_par_iter().zip(rewards).map(decide).collect();
        let found = once_for_each_kind(found, |a: &Tied, b| a.0.policy == b.0.policy, follow);
        found.into_par_iter().zip(rewards).map(complete).collect()
    }

    /// Each reward's [`Solution::optimal`] alone, which spares breaking its ties and following its policy.
    pub fn optimal_pairs(&self, rewards: &[Reward]) -> Vec<Result<Vec<bool>, SolveError>> {
        let answers = self.answers(rewards).into_iter();
        Vec::from_iter(answers.map(|answer| Ok(self.mdp.by_pair(answer?.tied))))
    }

    /// Each reward's answer with its ties, side by side.
    fn answers(&self, rewards: &[Reward]) -> Vec<Result<Answer, SolveError>> {
        let answer = |reward| self.answer(reward, Need::Ties, &[]);
        let answers: Vec<Result<Answer, _>> = rewards.par_iter().map(answer).collect();
        for (reward, answer) in answers.iter().enumerate() {
            for (strategy, states) in answer.iter().flat_map(|it| &it.strategies) {
                tracing::info!(reward, states, "solved by {strategy}");
            }
        }
        answers
    }

    fn answer(&self, reward: &Reward, need: Need, guess: &[f64]) -> Result<Answer, SolveError> {
        SolveError::unless_own(self.mdp, reward)?;
        let answer = self.decomposition.solve_from(reward, need, guess);
        answer.map_err(|refusal| refusal.named(self.mdp))
    }

    /// Gives an answer another policy of tied actions. They are only nearly equal, so this measures what
    /// it gives up.
    fn adopt(&self, policy: Vec<u32>, reward: &Reward, answer: &mut Answer) -> Result<(), Refusal> {
        if policy != answer.policy {
            let (own, chain) = (&self.decomposition, self.mdp.rows.chain(&policy));
            let taken = policy.iter().map(|&choice| once((choice as usize, 1.0)));
            let chain = Decomposition::new(&chain, own.state_count, own.gamma, own.progress);
            let attained = chain.solve_from(&reward.mixed(taken), Need::Values, &answer.values)?;
            let gaps = zip(&attained.values, &answer.values).map(|(a, b)| (a - b).abs());
            answer.error = larger(answer.error, gaps.fold(0.0, larger) + attained.error);
            answer.policy = policy;
        }
        Ok(())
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
