//! One policy's values, and every action's advantage, as power series around one γ.
//!
//! At `γ + h·x`, the values are `Σ W_k·x^k`, where `W_0` is the value at γ and
//! `W_k = h·(I − γP)⁻¹·P·W_k−1`. A higher term needs fewer digits, so it is solved roughly, and misses its
//! equation by a residual `ρ_k`. What the terms up to `K` leave out is then exactly
//! `(I − (γ + h·x)·P)⁻¹·(x^(K+1)·h·P·W_K + Σ x^k·ρ_k)`. That inverse has no negative entry and grows with
//! `x`, so one more solve, with the sizes of those terms at the far end, bounds the remainder in each state.

use std::ops::Range;

use mdp_core::{Discount, Mdp, PairId, Progress, Reward, SolveError, Solver, StateId, Transition};

/// The remainder may be this share of the sizes of an action's terms.
const REMAINDER: f64 = 1e-12;

/// A term that has to meet its equation more closely than this is solved in full, with a proof.
const FINEST_ROUGH: f64 = 1e-14;

/// A solve that only gives sizes meets its equations to within this share of `1 − γ`, and so its values are
/// off by about that share.
const SIZES: f64 = 0.01;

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
        let sum = |choice: &Choice| self.mdp.mean_after(choice.pair, by_state);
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
    /// Each `W_k` by state, with its residual `ρ_k` if it is rough.
    terms: Vec<(Vec<f64>, Option<Vec<f64>>)>,
    /// `P·W_K`, by choice.
    onward: Vec<f64>,
    /// The largest of `W_K−1` and of `W_K`, as shares of their states' magnitudes.
    growth: [f64; 2],
}

impl<'a> Series<'a> {
    /// The series up to its linear term, given a `guess` at the values, which may be empty.
    pub fn new(
        choices: &'a Choices<'a>,
        policy: &'a [usize],
        chain: &'a Mdp,
        [gamma, width]: [f64; 2],
        guess: &[f64],
        progress: &'a Progress,
    ) -> Result<Self, SolveError> {
        let solver = solver_at(chain, gamma, progress);
        let paying = |of: fn(&Choice) -> f64| {
            Reward::by_state(chain, |state| of(&choices.list[policy[state.index()]]))
        };
        let values = solver.values(&paying(|choice| choice.reward), guess)?;
        let onward = choices.onward(&values);
        let sizes = match choices.can_cancel {
            true => {
                let absolute = paying(|choice| choice.absolute);
                choices.onward(&solver.rough_values(&absolute, SIZES * (1.0 - gamma))?)
            }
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
            terms: vec![(values, None)],
            onward: Vec::new(),
            solver,
        };
        series.set_coefficients(|i| choices.list[i].reward + gamma * onward[i]);
        series.onward = onward;
        series.add_term(0.0)?;
        Ok(series)
    }

    /// Adds a term, with enough digits for any `x` up to `end`.
    pub fn extend(&mut self, end: f64) -> Result<(), SolveError> {
        // A residual adds up over a stay. Where values fall steeply, one counts for longer than 1/(1 − γ).
        let stay = (self.ratio() / self.width).max((1.0 - self.gamma).recip());
        let size = self.growth[1] * self.ratio() * end.powi(self.degree as i32 + 1);
        self.add_term((0.1 * REMAINDER / (stay * size)).min(SIZES * (1.0 - self.gamma)))
    }

    /// Adds a term that meets its equation to within this `share` of its size.
    fn add_term(&mut self, share: f64) -> Result<(), SolveError> {
        let (gamma, width, policy) = (self.gamma, self.width, self.policy);
        let before = std::mem::take(&mut self.onward);
        let reward = Reward::by_state(self.chain, |state| width * before[policy[state.index()]]);
        let is_rough = share > FINEST_ROUGH;
        let term = match is_rough {
            true => self.solver.rough_values(&reward, share)?,
            false => self.solver.values(&reward, &[])?,
        };
        let onward = self.choices.onward(&term);
        let q = |i: usize| gamma * onward[i] + width * before[i];
        self.degree += 1;
        self.set_coefficients(q);
        let by_state = || term.iter().zip(policy);
        let shares = by_state().map(|(w, &own)| w.abs() / self.magnitudes[own]);
        self.growth = [self.growth[1], shares.fold(0.0, f64::max)];
        let residuals = is_rough.then(|| by_state().map(|(w, &own)| q(own) - w).collect());
        self.terms.push((term, residuals));
        self.onward = onward;
        Ok(())
    }

    /// The policy's values at `x`, by state.
    pub fn values_at(&self, x: f64) -> Vec<f64> {
        let at = |state: usize| {
            self.terms
                .iter()
                .rfold(0.0, |sum, it| sum * x + it.0[state])
        };
        (0..self.policy.len()).map(at).collect()
    }

    /// The coefficients of a choice's advantage so far.
    pub fn advantage(&self, choice: usize) -> &[f64] {
        &self.advantages[choice][..=self.degree]
    }

    /// A forecast of the `x` up to which the terms so far are enough, with `more` of them.
    pub fn likely_reach(&self, more: usize) -> f64 {
        let left_out = self.growth[1] * self.ratio().powi(more as i32 + 1);
        let power = 0.1 * REMAINDER / left_out;
        power.powf(1.0 / (self.degree + more + 1) as f64).min(1.0)
    }

    /// By how much the terms grew last.
    fn ratio(&self) -> f64 {
        let [before, last] = self.growth;
        if last > 0.0 { last / before } else { 0.0 }
    }

    /// An `x`, at most `end`, up to which every advantage is proved to be within its [`REMAINDER`].
    pub fn proved_reach(&self, mut end: f64) -> Result<f64, SolveError> {
        loop {
            let room = self.room(end)?;
            if room >= 1.0 {
                return Ok(end);
            }
            end *= 0.9 * room.powf(1.0 / (self.degree + 1) as f64);
        }
    }

    /// How many times the remainder up to `x` fits into what is allowed, for the choice where that is least.
    fn room(&self, x: f64) -> Result<f64, SolveError> {
        let (far, scale) = (self.gamma + self.width * x, x.powi(self.degree as i32 + 1));
        let cut_off = |choice: usize| scale * self.width * self.onward[choice].abs();
        let reward = Reward::by_state(self.chain, |state| {
            let residuals = self.terms.iter().map(|(_, it)| it.as_ref());
            let sizes = residuals.map(|it| it.map_or(0.0, |it| it[state.index()].abs()));
            cut_off(self.policy[state.index()]) + sizes.rfold(0.0, |sum, size| sum * x + size)
        });
        // A rough solve may fall short by its share at each step, which a higher discount makes up for.
        let share = SIZES * (1.0 - far);
        let solver = solver_at(self.chain, far / (1.0 - share), self.progress);
        let left_out = solver.rough_values(&reward, share)?;
        let onward = self.choices.onward(&left_out);
        let room = self.choices.list.iter().enumerate().map(|(i, choice)| {
            let remainder = cut_off(i) + far * onward[i] + left_out[choice.state.index()];
            REMAINDER * self.magnitudes[i] * (1.0 - share) / remainder.abs()
        });
        Ok(room.fold(f64::INFINITY, f64::min))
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
