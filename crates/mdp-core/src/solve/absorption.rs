//! What becomes of patients in a Markov chain.

use std::borrow::Cow;

use super::decomposition::Decomposition;
use super::totals::Summands;
use crate::Outcome::{Death, Other, Survival};
use crate::error::SolveError;
use crate::graph::{Components, Predecessors};
use crate::model::Rows;
use crate::values::Need;
use crate::{Mdp, Progress};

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
        let is_trapped = matches!(rows, Cow::Owned(_));
        let ends = (live..sink).map(|state| {
            let is = |outcome| f64::from(mdp.ends_in(state, outcome));
            [is(Survival), is(Death), is(Other), 0.0]
        });
        let summands = Summands {
            step: [0.0, 0.0, 0.0, 1.0],
            ends: ends.chain([[0.0, 0.0, is_trapped.into(), 0.0]]).collect(),
            need: Need::Ties,
            guess: &|total, state, survival| match total {
                0 => guess.get(state).copied().unwrap_or(0.0),
                1 => 1.0 - survival,
                _ => 0.0,
            },
        };
        let (totals, _) = (decomposition.totals(&summands)).map_err(|it| it.named(mdp))?;
        let list = |k: usize, most: f64| {
            Vec::from_iter(totals.iter().map(|it| it.values[k].clamp(0.0, most) + 0.0))
        };
        let mut fate = Self {
            survival: list(0, 1.0),
            death: list(1, 1.0),
            neither: list(2, 1.0),
            steps: list(3, f64::INFINITY),
        };
        if is_trapped {
            let may_stay = Predecessors::new(&rows, |_| true)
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
