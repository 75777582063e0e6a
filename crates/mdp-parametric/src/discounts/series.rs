//! One policy's values, and every action's advantage, as power series around one γ.
//!
//! At `γ + h·x`, the values are `Σ W_k·x^k`, where `W_0` is the value at γ and
//! `W_k = h·(I − γP)⁻¹·P·W_k−1`. What the terms up to `K` leave out is exactly
//! `x^(K+1)·h·(I − (γ + h·x)·P)⁻¹·P·W_K`. That inverse has no negative entry and grows with `x`, so one
//! more solve, with `|W_K|` at the far end, bounds the remainder in each state.

use std::ops::Range;

use mdp_core::{Discount, Mdp, PairId, Progress, Reward, SolveError, Solver, StateId, Transition};

/// The remainder may be this share of the sizes of an action's terms.
const REMAINDER: f64 = 1e-12;

/// Below this, a number has too few digits to compare.
const NEGLIGIBLE: f64 = 1e-278;

/// The most terms after the constant.
pub(super) const MAX_DEGREE: usize = 14;

/// An action that repeats no earlier one of its state.
pub(super) struct Choice {
    pub state: StateId,
    pub pair: PairId,
    /// `Σ p·r`.
    reward: f64,
    /// `Σ p·|r|`.
    absolute: f64,
}

/// A model's choices under one reward.
pub(super) struct Choices<'a> {
    pub mdp: &'a Mdp,
    pub list: Vec<Choice>,
    /// Each live state's part of `list`.
    pub by_state: Vec<Range<usize>>,
    /// Whether there are rewards of both signs.
    can_cancel: bool,
}

impl<'a> Choices<'a> {
    pub fn new(mdp: &'a Mdp, pay: &dyn Fn(Transition) -> f64) -> Self {
        let (mut list, mut by_state, mut signs) = (Vec::new(), Vec::new(), [false; 2]);
        for state in mdp.live_states() {
            let first = list.len();
            for pair in mdp.distinct_pairs(state) {
                let (mut reward, mut absolute) = (0.0, 0.0);
                for term in mdp.transitions(pair).map(|it| it.probability * pay(it)) {
                    (reward, absolute) = (reward + term, absolute + term.abs());
                    signs = [signs[0] || term < 0.0, signs[1] || term > 0.0];
                }
                list.push(Choice {
                    state,
                    pair,
                    reward,
                    absolute,
                });
            }
            by_state.push(first..list.len());
        }
        Self {
            mdp,
            list,
            by_state,
            can_cancel: signs == [true; 2],
        }
    }

    /// The model that offers only these choices, of which each state must have one.
    pub fn restricted(&self, kept: impl IntoIterator<Item = usize>) -> Mdp {
        let mut is_kept = vec![false; self.mdp.pair_count()];
        (kept.into_iter()).for_each(|choice| is_kept[self.list[choice].pair.index()] = true);
        (self.mdp.restricted(|pair| is_kept[pair.index()])).expect("each state keeps an action")
    }

    /// `Σ p·f(s')` for each choice, where an ending counts as 0.
    fn onward(&self, by_state: &[f64]) -> Vec<f64> {
        let term = |it: Transition| it.probability * by_state.get(it.next.index()).unwrap_or(&0.0);
        let sum = |choice: &Choice| self.mdp.transitions(choice.pair).map(term).sum();
        self.list.iter().map(sum).collect()
    }
}

pub(super) struct Series<'a> {
    choices: &'a Choices<'a>,
    /// A choice for each state.
    policy: &'a [usize],
    /// The model with only those choices.
    chain: &'a Mdp,
    solver: Solver<'a>,
    progress: &'a Progress,
    gamma: f64,
    /// `h`.
    width: f64,
    pub degree: usize,
    /// For each choice, the coefficients of its advantage.
    advantages: Vec<[f64; MAX_DEGREE + 1]>,
    /// For each choice, the size of the terms of its Q and of the policy's.
    pub magnitudes: Vec<f64>,
    /// `W_K`, and `P·W_K` by choice.
    last: [Vec<f64>; 2],
    /// The largest of `W_K−1` and of `W_K`, as shares of their states' magnitudes.
    growth: [f64; 2],
}

impl<'a> Series<'a> {
    /// The series up to its constant term.
    pub fn new(
        choices: &'a Choices<'a>,
        policy: &'a [usize],
        chain: &'a Mdp,
        [gamma, width]: [f64; 2],
        progress: &'a Progress,
    ) -> Result<Self, SolveError> {
        let solver = solver_at(chain, gamma, progress);
        let total = |of: fn(&Choice) -> f64| {
            solver.optimal_q(&Reward::new(chain, |state, _| {
                of(&choices.list[policy[state.index()]])
            }))
        };
        let values = total(|choice| choice.reward)?;
        let onward = choices.onward(&values);
        let sizes = match choices.can_cancel {
            true => choices.onward(&total(|choice| choice.absolute)?),
            false => onward.clone(),
        };
        let size = |i: usize| choices.list[i].absolute + gamma * sizes[i].abs() + NEGLIGIBLE;
        let own = |choice: &Choice| policy[choice.state.index()];
        let magnitudes =
            (choices.list.iter().enumerate()).map(|(i, it)| size(i).max(size(own(it))));
        let mut series = Self {
            choices,
            policy,
            chain,
            progress,
            gamma,
            width,
            degree: 0,
            advantages: vec![[0.0; MAX_DEGREE + 1]; choices.list.len()],
            magnitudes: magnitudes.collect(),
            growth: [1.0; 2],
            last: Default::default(),
            solver,
        };
        series.set_coefficients(|i| choices.list[i].reward + gamma * onward[i]);
        series.last = [values, onward];
        Ok(series)
    }

    /// Adds a term.
    pub fn extend(&mut self) -> Result<(), SolveError> {
        let term = self.solver.optimal_q(&self.shifted(|last| last))?;
        let (onward, before) = (
            self.choices.onward(&term),
            std::mem::take(&mut self.last[1]),
        );
        let (gamma, width) = (self.gamma, self.width);
        self.degree += 1;
        self.set_coefficients(|i| gamma * onward[i] + width * before[i]);
        let shares = (term.iter().zip(self.policy)).map(|(w, &own)| w.abs() / self.magnitudes[own]);
        self.growth = [self.growth[1], shares.fold(0.0, f64::max)];
        self.last = [term, onward];
        Ok(())
    }

    /// The coefficients of a choice's advantage so far.
    pub fn advantage(&self, choice: usize) -> &[f64] {
        &self.advantages[choice][..=self.degree]
    }

    /// A forecast of the `x` up to which the terms so far are enough.
    pub fn likely_reach(&self) -> f64 {
        let [before, last] = self.growth;
        let next = if last > 0.0 {
            last * (last / before)
        } else {
            0.0
        };
        self.reach(0.1 * REMAINDER / next)
    }

    /// The `x`, at most `end`, up to which every advantage is proved to be within its [`REMAINDER`].
    pub fn proved_reach(&self, end: f64) -> Result<f64, SolveError> {
        let far = self.gamma + self.width * end;
        let left_out =
            solver_at(self.chain, far, self.progress).optimal_q(&self.shifted(f64::abs))?;
        let onward = self.choices.onward(&left_out);
        let of_q = |i: usize| self.width * self.last[1][i].abs() + far * onward[i];
        let room = self.choices.list.iter().enumerate().map(|(i, choice)| {
            REMAINDER * self.magnitudes[i] / (of_q(i) + left_out[choice.state.index()])
        });
        Ok(end.min(self.reach(room.fold(f64::INFINITY, f64::min))))
    }

    /// The `x`, at most 1, whose first power past the series is `power`.
    fn reach(&self, power: f64) -> f64 {
        power.powf(1.0 / (self.degree + 1) as f64).min(1.0)
    }

    /// The reward `h·f(W_K(s'))`.
    fn shifted(&self, f: fn(f64) -> f64) -> Reward {
        let last = |next: StateId| self.last[0].get(next.index()).map_or(0.0, |&last| f(last));
        Reward::new(self.chain, |_, transition| {
            self.width * last(transition.next)
        })
    }

    /// Sets the highest coefficient of each advantage, from that of each choice's Q.
    fn set_coefficients(&mut self, q: impl Fn(usize) -> f64) {
        for (choices, &own) in self.choices.by_state.iter().zip(self.policy) {
            let own = q(own);
            (choices.clone()).for_each(|i| self.advantages[i][self.degree] = q(i) - own);
        }
    }
}

pub(super) fn solver_at<'a>(mdp: &'a Mdp, gamma: f64, progress: &'a Progress) -> Solver<'a> {
    let discount = Discount::new(gamma).expect("the walk stays between 0 and 1");
    Solver::new(mdp, discount, progress)
}
