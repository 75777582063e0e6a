//! Rewards that a file puts on an outcome's own rows.
//!
//! A stay ends at its outcome, so those rows are never taken. But many models pay for an outcome
//! only there, and would lose all that they say about survival.

use std::collections::{BTreeMap, HashMap};

use mdp_core::Names;
use rewardspan_message::{Remedy, message};

use super::OutcomeRewards;
use crate::Faults;

/// Rewards within this share of each other are the same but for the rounding of `float32`.
const ROUNDING: f64 = 1e-6;

/// A model's transitions, before they are checked.
pub(super) struct Transitions<'a> {
    /// The state, action and next state of a row, and its probability.
    pub row: &'a dyn Fn(usize) -> ([usize; 3], f64),
    pub is_outcome: &'a [bool],
    pub names: &'a Names,
}

/// What entering an outcome pays already.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entering {
    /// Nothing, or only what the action pays wherever it leads.
    Nothing,
    Otherwise,
    /// What its own rows pay.
    TheSame,
}

/// What the transitions of a live state's action pay.
#[derive(Default)]
struct Pair {
    /// The lowest and the highest.
    span: Option<(f64, f64)>,
    /// What it would be expected to pay, if outcomes paid on entering what their own rows do.
    from_outcomes: f64,
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= ROUNDING * a.abs().max(b.abs())
}

impl Transitions<'_> {
    /// Adds to a `column` of `rewards` what the user has asked to be paid on entering an outcome.
    /// Where they have not said, it reports each outcome whose only reward is on its own rows.
    pub fn settle(
        &self,
        column: &str,
        rewards: &mut [f64],
        choice: Option<OutcomeRewards>,
        faults: &mut Faults,
    ) {
        let own = self.own_rows(rewards);
        if own.is_empty() || choice == Some(OutcomeRewards::Ignore) {
            return;
        }
        let pay = |how| Remedy::word("outcome_rewards", how);
        let mut paid = HashMap::new();
        for (outcome, entering) in self.entering(rewards, &own) {
            let (name, (lowest, highest)) = (&self.names[outcome], own[&outcome]);
            let is_one_amount = is_close(lowest, highest);
            match (choice, entering) {
                (_, Entering::TheSame) | (None, Entering::Otherwise) => {}
                (Some(_), _) if is_one_amount => _ = paid.insert(outcome, highest),
                _ if is_one_amount => faults.add(message!(
                    "outcome `{name}` has a `{column}` of {highest} on its own rows, which are never taken, since a stay ends there. Pass {} to pay it on entering the outcome, or {}",
                    pay("once"),
                    pay("ignore"),
                )),
                _ => faults.add(message!(
                    "outcome `{name}` has a `{column}` from {lowest} to {highest} on its own rows, which are never taken, since a stay ends there. Make them equal and pass {}, or pass {}",
                    pay("once"),
                    pay("ignore"),
                )),
            }
        }
        for (row, reward) in rewards.iter_mut().enumerate() {
            let ([.., next], _) = (self.row)(row);
            *reward += paid.get(&next).unwrap_or(&0.0);
        }
    }

    /// The rows that can happen, each with its reward.
    fn possible(&self, rewards: &[f64]) -> impl Iterator<Item = ([usize; 3], f64, f64)> {
        let rows = rewards.iter().enumerate().map(|(row, &reward)| {
            let (place, chance) = (self.row)(row);
            (place, chance, reward)
        });
        rows.filter(|&(_, chance, _)| chance > 0.0)
    }

    /// The lowest and highest reward on the own rows of each outcome that has one.
    fn own_rows(&self, rewards: &[f64]) -> HashMap<usize, (f64, f64)> {
        let mut spans = HashMap::new();
        for ([state, ..], _, reward) in self.possible(rewards) {
            if self.is_outcome[state] {
                let span = spans.entry(state).or_insert((reward, reward));
                *span = (reward.min(span.0), reward.max(span.1));
            }
        }
        spans.retain(|_, span| *span != (0.0, 0.0));
        spans
    }

    /// What is paid for entering each of the outcomes in `own`, if anything leads to it.
    fn entering(
        &self,
        rewards: &[f64],
        own: &HashMap<usize, (f64, f64)>,
    ) -> BTreeMap<usize, Entering> {
        let live = || (self.possible(rewards)).filter(|&([state, ..], ..)| !self.is_outcome[state]);
        let ending = || live().filter(|([.., next], ..)| own.contains_key(next));
        let mut pairs: HashMap<[usize; 2], Pair> = HashMap::new();
        for ([state, action, next], chance, _) in ending() {
            pairs.entry([state, action]).or_default().from_outcomes += chance * own[&next].1;
        }
        for ([state, action, _], _, reward) in live() {
            if let Some(Pair { span, .. }) = pairs.get_mut(&[state, action]) {
                let (lowest, highest) = span.unwrap_or((reward, reward));
                *span = Some((reward.min(lowest), reward.max(highest)));
            }
        }
        // One pair's reward can match by chance, so an outcome counts as paid only if all do.
        let mut found = BTreeMap::new();
        for ([state, action, next], _, reward) in ending() {
            let pair = &pairs[&[state, action]];
            let is_flat = pair.span == Some((reward, reward));
            let entering = match reward {
                _ if is_close(reward, own[&next].1) => Entering::TheSame,
                _ if is_flat && is_close(reward, pair.from_outcomes) => Entering::TheSame,
                _ if is_flat || reward == 0.0 => Entering::Nothing,
                _ => Entering::Otherwise,
            };
            let least = found.entry(next).or_insert(entering);
            *least = entering.min(*least);
        }
        found
    }
}
