//! A model within a horizon, as an acyclic model with a state for each state and step.

use std::num::NonZeroUsize;

use mdp_core::{Mdp, MdpBuilder, Outcome, PairId, RowSums, SolveError, Start, StateId, Transition};

/// The most transitions that an unrolled model may have. They take about 1 GB with two rewards.
const MAX_TRANSITIONS: usize = 10_000_000;

/// What a transition pays, given whether it is the last before the horizon.
pub type Pay<'a> = &'a dyn Fn(Transition, bool) -> f64;

/// A model whose stationary policies are another's policies that depend on time.
///
/// The first decision has every state and pair of the original, under their own numbers. Actions keep
/// their numbers throughout.
#[derive(Debug, Clone)]
pub struct Unrolled {
    /// The model, with a reward column for each [`Pay`].
    pub mdp: Mdp,
    /// The original start, at the first decision.
    pub start: Start,
    /// For each live state, the original one and the number of the decision, from 1.
    pub origins: Vec<(StateId, usize)>,
}

impl Unrolled {
    /// Unrolls a model. A stay that is cut off ends in survival if [`Mdp::survives_the_cut`].
    ///
    /// # Errors
    /// When the result would have more than 1e7 transitions.
    pub fn new(
        mdp: &Mdp,
        start: &Start,
        horizon: NonZeroUsize,
        rewards: &[Pay],
    ) -> Result<Self, SolveError> {
        let origins = reachable(mdp, horizon.get())?;
        let mut builder = MdpBuilder::with_rewards((0..rewards.len()).map(|k| k.to_string()));
        let actions = Vec::from_iter(mdp.action_names().iter().map(|name| builder.action(name)));
        let name =
            |&(state, step): &(StateId, usize)| format!("{} at step {step}", mdp.name(state));
        let states = Vec::from_iter(origins.iter().map(|origin| builder.state(&name(origin))));
        let cut = match mdp.survives_the_cut() {
            true => builder.outcome("the horizon", Outcome::Survival),
            false => builder.outcome("the horizon", Outcome::Other),
        };
        // By original state, where a transition of the current step leads.
        let mut onward = vec![cut; mdp.live_count()];
        for end in (mdp.live_count()..mdp.state_names().len()).map(StateId::new) {
            let outcome = mdp.outcome(end).expect("outcomes follow the live states");
            onward.push(builder.outcome(&format!("{} at the end", mdp.name(end)), outcome));
        }

        let (mut paid, mut at_cut) = (Vec::new(), vec![0.0; rewards.len()]);
        for (i, &(state, step)) in origins.iter().enumerate() {
            if i == 0 || origins[i - 1].1 != step {
                let later = (i..origins.len()).skip_while(|&j| origins[j].1 == step);
                for j in later.take_while(|&j| origins[j].1 == step + 1) {
                    onward[origins[j].0.index()] = states[j];
                }
            }
            let is_last = step == horizon.get();
            for pair in offered(mdp, state, step) {
                let (action, mut cut_off) = (actions[mdp.action_index(pair)], 0.0);
                for transition in mdp.transitions(pair) {
                    let Transition {
                        next, probability, ..
                    } = transition;
                    paid.clear();
                    paid.extend(rewards.iter().map(|pay| pay(transition, is_last)));
                    if is_last && mdp.outcome(next).is_none() {
                        cut_off += probability;
                        // A running mean, which is exact where all pay the same.
                        for (mean, paid) in at_cut.iter_mut().zip(&paid) {
                            *mean += (paid - *mean) * (probability / cut_off);
                        }
                    } else {
                        let next = onward[next.index()];
                        builder.rewarded_transition(states[i], action, next, probability, &paid);
                    }
                }
                if cut_off > 0.0 {
                    builder.rewarded_transition(states[i], action, cut, cut_off, &at_cut);
                    at_cut.fill(0.0);
                }
            }
        }
        let unrolled = builder
            .build(RowSums::Check)
            .expect("the original was checked");
        let chances = mdp.live_states().zip(start.chances().iter().copied());
        Ok(Self {
            start: Start::new(&unrolled, chances, RowSums::Check).expect("the start was checked"),
            mdp: unrolled,
            origins,
        })
    }
}

/// After the first decision, one action stands for all that repeat it.
fn offered(mdp: &Mdp, state: StateId, step: usize) -> Vec<PairId> {
    match step {
        1 => mdp.pairs(state).collect(),
        _ => mdp.distinct_pairs(state).collect(),
    }
}

/// Each state and step that some stay can be in, step by step.
fn reachable(mdp: &Mdp, horizon: usize) -> Result<Vec<(StateId, usize)>, SolveError> {
    let mut origins = Vec::from_iter(mdp.live_states().map(|state| (state, 1)));
    let (mut latest, mut transitions) = (vec![1; mdp.live_count()], 0);
    let mut done = 0;
    while let Some(&(state, step)) = origins.get(done) {
        for transition in offered(mdp, state, step)
            .into_iter()
            .flat_map(|pair| mdp.transitions(pair))
        {
            transitions += 1;
            let next = latest.get_mut(transition.next.index());
            if let Some(seen) = next.filter(|seen| step < horizon && **seen <= step) {
                *seen = step + 1;
                origins.push((transition.next, step + 1));
            }
        }
        if transitions > MAX_TRANSITIONS {
            let limit = step - 1;
            return Err(SolveError::HorizonTooLong { horizon, limit });
        }
        done += 1;
    }
    Ok(origins)
}
