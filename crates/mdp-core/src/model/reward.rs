//! A reward function, reduced to what a solver needs.

use super::{Identity, Mdp, Outcome, Rows, StateId, Transition};

/// What the transitions of one model pay. The solvers refuse it for any model but that one and its
/// clones.
#[derive(Debug, Clone, PartialEq)]
pub struct Reward {
    /// `None` for a reward that the solvers make for their own use.
    model: Option<Identity>,
    rule: Rule,
    span: Span,
    /// What a horizon's last transition pays besides, if it leads to a live state.
    pub(crate) at_the_cut: f64,
}

/// What single transitions pay.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Span {
    /// The lowest and the highest of them and 0.
    ends: [f64; 2],
    /// The smallest size but 0.
    smallest: f64,
}

impl Span {
    const EMPTY: Self = Self {
        ends: [0.0; 2],
        smallest: f64::INFINITY,
    };

    fn with(self, reward: f64) -> Self {
        let size = Some(reward.abs()).filter(|&size| size > 0.0);
        Self {
            ends: [self.ends[0].min(reward), self.ends[1].max(reward)],
            smallest: self.smallest.min(size.unwrap_or(f64::INFINITY)),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Rule {
    /// The reward depends only on the next state, so it needs no list by choice. `pays` has one
    /// entry for all live states, and then one for each outcome.
    OnEntering {
        last_live: usize,
        pays: Vec<f64>,
    },
    ByChoice(Vec<ExpectedReward>),
}

/// The expected reward of one choice.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct ExpectedReward {
    /// `Σ p·r`, or 0 if that is only the rounding error of terms that cancel.
    pub expected: f64,
    /// `Σ p·|r|`, which sets the size of rounding errors.
    pub absolute: f64,
}

impl ExpectedReward {
    #[inline(always)]
    fn sure(reward: f64) -> Self {
        Self {
            expected: reward,
            absolute: reward.abs(),
        }
    }

    /// See [`Rule::OnEntering`].
    #[inline(always)]
    fn on_entering(
        edges: impl Iterator<Item = (usize, f64)>,
        last_live: usize,
        pays: &[f64],
    ) -> Self {
        Self::mean(
            edges.map(|(next, chance)| (chance, Self::sure(pays[next.saturating_sub(last_live)]))),
        )
    }

    /// The mean of some rewards, each paired with its chance.
    #[inline(always)]
    fn mean(terms: impl Iterator<Item = (f64, Self)>) -> Self {
        let (mut expected, mut absolute) = (0.0, 0.0);
        for (chance, pay) in terms {
            expected += chance * pay.expected;
            absolute += chance * pay.absolute;
        }
        let cancels = expected.abs() < 2.0 * f64::EPSILON * absolute;
        Self {
            expected: if cancels { 0.0 } else { expected },
            absolute,
        }
    }
}

impl Reward {
    /// The reward that pays `pay(state, transition)` for each transition out of a state.
    ///
    /// An expected reward that is only the rounding error of terms that cancel becomes 0.
    pub fn new(mdp: &Mdp, pay: impl Fn(StateId, Transition) -> f64) -> Self {
        let (mut pays, mut span) = (Vec::with_capacity(mdp.rows.choice_count()), Span::EMPTY);
        for state in mdp.live_states() {
            for choice in mdp.rows.choices(state.index()) {
                let terms = mdp.choice_transitions(choice).map(|transition| {
                    let reward = pay(state, transition);
                    span = span.with(reward);
                    (transition.probability, ExpectedReward::sure(reward))
                });
                pays.push(ExpectedReward::mean(terms));
            }
        }
        Self {
            model: Some(mdp.identity),
            rule: Rule::ByChoice(pays),
            span,
            at_the_cut: 0.0,
        }
    }

    /// Pays `pay(state)` for any transition out of a state.
    pub fn by_state(mdp: &Mdp, pay: impl Fn(StateId) -> f64) -> Self {
        let pays = mdp.live_states().flat_map(|state| {
            let pay = ExpectedReward::sure(pay(state));
            mdp.rows.choices(state.index()).map(move |_| pay)
        });
        Self {
            model: Some(mdp.identity),
            ..Self::by_choice(pays.collect())
        }
    }

    /// Pays for reaching survival and for reaching death, and for nothing else.
    pub fn terminal(mdp: &Mdp, survival: f64, death: f64) -> Self {
        Self::with_steps(mdp, survival, death, 0.0)
    }

    /// As [`Reward::terminal`], and pays `step` for each transition between live states.
    pub fn with_steps(mdp: &Mdp, survival: f64, death: f64, step: f64) -> Self {
        let ends = mdp.outcomes.iter().map(|outcome| match outcome {
            Outcome::Survival => survival,
            Outcome::Death => death,
            Outcome::Other => 0.0,
        });
        Self {
            model: Some(mdp.identity),
            ..Self::on_entering(mdp.live_count(), step, ends)
        }
    }

    /// The same reward, which within a horizon also pays `amount` for a last transition that leads to a
    /// live state.
    #[must_use]
    pub fn at_the_cut(self, amount: f64) -> Self {
        Self {
            at_the_cut: amount,
            ..self
        }
    }

    /// Whether this reward was made for `mdp`.
    pub(crate) fn belongs_to(&self, mdp: &Mdp) -> bool {
        self.model == Some(mdp.identity)
    }

    /// Pays `step` for entering any of `live` states, and one of `ends` for each state after them.
    /// It suits any rows on those states.
    pub(crate) fn on_entering(live: usize, step: f64, ends: impl IntoIterator<Item = f64>) -> Self {
        let pays: Vec<f64> = [step].into_iter().chain(ends).collect();
        Self {
            model: None,
            span: pays.iter().copied().fold(Span::EMPTY, Span::with),
            rule: Rule::OnEntering {
                last_live: live - 1,
                pays,
            },
            at_the_cut: 0.0,
        }
    }

    /// What a choice of `rows` pays.
    #[inline(always)]
    pub(crate) fn of(&self, rows: &Rows, choice: usize) -> ExpectedReward {
        match &self.rule {
            Rule::ByChoice(pays) => pays[choice],
            Rule::OnEntering { last_live, pays } => {
                let is_paid = |&(next, _): &(usize, f64)| next > *last_live || pays[0] != 0.0;
                let paid = rows.edges(choice).rev().take_while(is_paid);
                ExpectedReward::on_entering(paid, *last_live, pays)
            }
        }
    }

    /// The same, for a caller who is to `visit` each edge anyway. On short rows, a second loop costs
    /// more than its arithmetic, since its end is hard to predict.
    #[inline(always)]
    pub(crate) fn visiting(
        &self,
        rows: &Rows,
        choice: usize,
        mut visit: impl FnMut(usize, f64),
    ) -> ExpectedReward {
        let edges = rows
            .edges(choice)
            .inspect(|&(next, chance)| visit(next, chance));
        match &self.rule {
            Rule::ByChoice(pays) => {
                edges.for_each(drop);
                pays[choice]
            }
            Rule::OnEntering { last_live, pays } => {
                ExpectedReward::on_entering(edges, *last_live, pays)
            }
        }
    }

    /// The reward of a chain whose states take mixtures of choices, each a list of choice and share.
    pub(crate) fn mixed<M: Iterator<Item = (usize, f64)>>(
        &self,
        mixtures: impl Iterator<Item = M>,
    ) -> Self {
        let Rule::ByChoice(pays) = &self.rule else {
            return self.clone();
        };
        let mean =
            |mixture: M| ExpectedReward::mean(mixture.map(|(choice, share)| (share, pays[choice])));
        Self {
            model: None,
            rule: Rule::ByChoice(mixtures.map(mean).collect()),
            ..*self
        }
    }

    /// The sum of some rewards of `mdp`, each times its weight, which is not negative.
    pub fn weighted(mdp: &Mdp, terms: &[(f64, &Self)]) -> Self {
        let are_own = terms.iter().all(|(_, reward)| reward.belongs_to(mdp));
        if !are_own {
            return Self::by_choice(Vec::new());
        }
        Self {
            model: Some(mdp.identity),
            ..Self::sum(&mdp.rows, terms)
        }
    }

    /// As [`Reward::weighted`], for any rewards on `rows`.
    pub(crate) fn sum(rows: &Rows, terms: &[(f64, &Self)]) -> Self {
        let sum = |choice| {
            let terms = terms.iter();
            ExpectedReward::mean(terms.map(|&(weight, reward)| (weight, reward.of(rows, choice))))
        };
        Self::by_choice((0..rows.choice_count()).map(sum).collect())
    }

    /// What each choice of some rows pays, as if for a single transition.
    pub(crate) fn by_choice(pays: Vec<ExpectedReward>) -> Self {
        let sizes = pays.iter().map(|pay| pay.absolute.copysign(pay.expected));
        Self {
            model: None,
            span: sizes.fold(Span::EMPTY, Span::with),
            rule: Rule::ByChoice(pays),
            at_the_cut: 0.0,
        }
    }

    /// The same reward in another `unit`, which is positive.
    pub(crate) fn divided(&self, unit: f64) -> Self {
        let mut reward = self.clone();
        let Span { ends, smallest } = &mut reward.span;
        ends.iter_mut()
            .chain([smallest])
            .for_each(|end| *end /= unit);
        match &mut reward.rule {
            Rule::OnEntering { pays, .. } => pays.iter_mut().for_each(|pay| *pay /= unit),
            Rule::ByChoice(pays) => pays.iter_mut().for_each(|pay| {
                (pay.expected, pay.absolute) = (pay.expected / unit, pay.absolute / unit);
            }),
        }
        reward
    }

    /// The size of the largest reward of a single transition.
    pub fn largest(&self) -> f64 {
        self.span.ends[1].max(-self.span.ends[0])
    }

    /// The size of the smallest that is not 0.
    pub(crate) fn smallest(&self) -> f64 {
        self.span.smallest
    }

    /// Whether there are rewards of both signs, so that terms can cancel.
    pub(crate) fn can_cancel(&self) -> bool {
        self.span.ends[0] < 0.0 && self.span.ends[1] > 0.0
    }
}
