//! What becomes of patients in a Markov chain.

use std::borrow::Cow;

use super::decomposition::Decomposition;
use crate::error::SolveError;
use crate::graph::{Components, Predecessors};
use crate::model::Rows;
use crate::values::Need;
use crate::{Mdp, Outcome, Progress, Reward};

/// What becomes of patients, by the live state that they start in. Nothing here is discounted.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Fate {
    /// The chance of survival.
    pub survival: Vec<f64>,
    /// The chance of death.
    pub death: Vec<f64>,
    /// The chance of another ending, of staying forever, or of being cut off by a horizon.
    pub neither: Vec<f64>,
    /// The expected number of transitions, which is infinite where a stay may never end.
    pub steps: Vec<f64>,
}

impl Fate {
    /// The fate in a chain on the states of `mdp`, given a `guess` at its survival, which may be empty.
    pub(super) fn of(
        mdp: &Mdp,
        chain: &Rows,
        guess: &[f64],
        progress: &Progress,
    ) -> Result<Self, SolveError> {
        let _span = tracing::debug_span!("fate").entered();
        let (live, sink) = (chain.states(), mdp.state_names().len());
        let (rows, components) = ending_in(chain, sink);
        let decomposition =
            Decomposition::with_components(&rows, components, sink + 1, 1.0, progress);
        let count = |step: bool, end: &dyn Fn(usize) -> bool| {
            let ends = (live..=sink).map(|state| f64::from(end(state)));
            Reward::on_entering(live, f64::from(step), ends)
        };
        let ends_in = |state, outcome| state != sink && mdp.ends_in(state, outcome);
        let may_be_neither = matches!(rows, Cow::Owned(_)) || mdp.has(Outcome::Other);
        let survival = count(false, &|state| ends_in(state, Outcome::Survival));
        let survival = decomposition.solve_from(&survival, Need::Ties, guess);
        let survival = survival.map_err(|refusal| refusal.named(mdp))?;
        let others = [
            count(false, &|state| ends_in(state, Outcome::Death)),
            count(true, &|_| true),
            count(false, &|it| it == sink || ends_in(it, Outcome::Other)),
        ];
        let others = &others[..2 + usize::from(may_be_neither)];
        let others = decomposition.solve_each(others, Need::Ties, &survival.values);
        let mut answers = [Ok(survival)].into_iter().chain(others);
        let mut next = |most: f64| {
            let answer = answers.next().transpose().map_err(|it| it.named(mdp))?;
            let sums = answer.map_or_else(|| vec![0.0; live], |answer| answer.values);
            Ok::<_, SolveError>(sums.into_iter().map(|sum| sum.clamp(0.0, most)).collect())
        };
        let mut fate = Self {
            survival: next(1.0)?,
            death: next(1.0)?,
            steps: next(f64::INFINITY)?,
            neither: next(1.0)?,
        };
        if let Cow::Owned(rows) = &rows {
            let may_stay = Predecessors::new(rows, |_| true)
                .reaching(|state| rows.successors(state) == [sink as u32]);
            for (steps, _) in fate.steps.iter_mut().zip(may_stay).filter(|(_, may)| *may) {
                *steps = f64::INFINITY;
            }
        }
        Ok(fate)
    }
}

/// The same chain, except that each state of a set that is never left leads straight to `sink`,
/// and its components. It is borrowed if there is no such set.
pub(super) fn ending_in(chain: &Rows, sink: usize) -> (Cow<'_, Rows>, Components) {
    let components = Components::of(chain);
    let mut closed = vec![false; chain.states()];
    for (number, members) in components.iter().enumerate() {
        let index = components.member_index(number);
        let mut next = members.iter().flat_map(|&it| chain.successors(it as usize));
        let is_closed = next.all(|&next| index(next as usize).is_some());
        (members.iter()).for_each(|&state| closed[state as usize] = is_closed);
    }
    if !closed.contains(&true) {
        return (Cow::Borrowed(chain), components);
    }
    let rows = diverted(chain, sink, |state| closed[state]);
    let components = Components::of(&rows);
    (rows, components)
}

/// The same chain, except that each state that `stops` leads straight to `sink`.
pub(super) fn diverted(chain: &Rows, sink: usize, stops: impl Fn(usize) -> bool) -> Cow<'_, Rows> {
    let count = chain.states();
    if !(0..count).any(&stops) {
        return Cow::Borrowed(chain);
    }
    let mut rows = Rows::with_capacity(count, count, chain.next.len());
    let to_sink = [sink as u32];
    for state in 0..count {
        rows.push_row(if stops(state) {
            (&to_sink, &[1.0])
        } else {
            chain.row(state)
        });
        rows.end_state();
    }
    Cow::Owned(rows)
}
