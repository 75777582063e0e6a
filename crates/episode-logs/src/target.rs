//! A policy that the user brings, which off-policy evaluation calls the target policy.

use foldhash::HashMap;
use mdp_core::{NameIndex, Names, Policy, RowSums};
use sparse_rewards::LOGGED_ACTION;

use crate::Error;
use crate::estimate::Fit;
use crate::features::Discretisation;
use crate::log::{Log, Visit};

/// A policy to evaluate on a log. Where it is silent, or asks for an action that the state does not
/// offer, it does what the clinicians did.
#[derive(Debug, Clone, PartialEq)]
pub struct TargetPolicy {
    /// What results call it.
    pub name: String,
    /// What it does.
    pub actions: TargetActions,
}

/// The ways to say what a policy does.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum TargetActions {
    /// Each of the log's actions equally often, in every state.
    Uniform,
    /// A state, an action and its chance there. States that the log lacks are ignored.
    ByState(Vec<(String, String, f64)>),
    /// Its action at each row of the log.
    ByRow {
        /// The actions.
        names: Names,
        /// Each row's position among them. It is silent where that is past their end.
        codes: Vec<u32>,
    },
    /// For each of a cohort's doses, the amount that it gives at each row.
    DosesByRow(Vec<Vec<f64>>),
}

/// What a policy asks for, in terms of one log's actions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Request {
    Action(u32),
    /// An action that the log never shows.
    Unknown,
    /// Whatever the clinicians did.
    Logged,
}

/// A target policy as a function of the state.
pub(crate) struct Requests {
    /// For a policy that was given by row: the log with each state split by what the policy asks for
    /// there, and the state that each part came from. The policy may have seen more than the state,
    /// and this lets its choice tell what it saw.
    pub split: Option<(Log, Vec<u32>)>,
    /// By state. `None` for the uniform policy.
    by_state: Option<Vec<Vec<(Request, f64)>>>,
}

/// A target policy in an estimated model. The lists are by live state.
pub(crate) struct Followed {
    pub policy: Policy,
    /// The chance that it asks for an action that the state does not offer.
    pub unsupported: Vec<f64>,
    /// The chance that it leaves the choice to the clinicians of its own accord.
    pub silent: Vec<f64>,
}

impl TargetPolicy {
    pub(crate) fn requests(&self, log: &Log, learned: &Discretisation) -> Requests {
        let actions: NameIndex = log.actions().iter().collect();
        let request = |name: &str| match actions.find(name) {
            _ if name.eq_ignore_ascii_case(LOGGED_ACTION) => Request::Logged,
            found => found.map_or(Request::Unknown, Request::Action),
        };
        match &self.actions {
            TargetActions::Uniform => Requests {
                split: None,
                by_state: None,
            },
            TargetActions::ByState(rows) => {
                let states: NameIndex = log.states().iter().collect();
                let mut by_state = vec![Vec::new(); log.states().len()];
                for (state, action, chance) in rows {
                    if let Some(state) = states.find(state) {
                        by_state[state as usize].push((request(action), *chance));
                    }
                }
                Requests {
                    split: None,
                    by_state: Some(by_state),
                }
            }
            TargetActions::ByRow { names, codes } => {
                let requests: Vec<Request> = names.iter().map(request).collect();
                Requests::by_row(log, |row| {
                    requests
                        .get(codes[row] as usize)
                        .copied()
                        .unwrap_or(Request::Logged)
                })
            }
            TargetActions::DosesByRow(doses) => Requests::by_row(log, |row| {
                Request::Action(learned.action(doses.iter().map(|amounts| amounts[row])))
            }),
        }
    }
}

impl Requests {
    fn by_row(log: &Log, request: impl Fn(usize) -> Request) -> Self {
        let rows = || log.visits.iter().enumerate();
        let mut counts: HashMap<(u32, Request), usize> = HashMap::default();
        for (row, visit) in rows().filter(|(_, visit)| visit.action != Visit::NO_ACTION) {
            *counts.entry((visit.state, request(row))).or_default() += 1;
        }
        let mut parts: Vec<(u32, Request)> = counts.keys().copied().collect();
        parts.sort_unstable();
        // A censored stay's last row holds no decision, so it joins the largest part of its state.
        let mut largest = vec![None; log.states().len()];
        for state in parts.chunk_by(|a, b| a.0 == b.0) {
            largest[state[0].0 as usize] = state.iter().copied().max_by_key(|part| counts[part]);
        }
        let visit = |(row, visit): (usize, &Visit)| {
            let part = match visit.action {
                Visit::NO_ACTION => largest[visit.state as usize],
                _ => Some((visit.state, request(row))),
            };
            let state = part.and_then(|part| parts.binary_search(&part).ok());
            Visit {
                state: state.unwrap_or(parts.len()) as u32,
                ..*visit
            }
        };
        // One more state takes the last rows whose own state has no decision at all.
        let names = (0..=parts.len()).map(|part| part.to_string()).collect();
        let split = log.recoded(names, log.actions().clone(), rows().map(visit).collect());
        Self {
            split: Some((split, parts.iter().map(|&(state, _)| state).collect())),
            by_state: Some(
                parts
                    .iter()
                    .map(|&(_, request)| vec![(request, 1.0)])
                    .collect(),
            ),
        }
    }

    /// The policy in `fit`, a model of the split log if there is one, and otherwise of `log`.
    pub fn follow(&self, log: &Log, fit: &Fit) -> Result<Followed, Error> {
        let mdp = &fit.model.mdp;
        let is_action = |name: &&str| !name.eq_ignore_ascii_case(LOGGED_ACTION);
        let share = 1.0 / log.actions().iter().filter(is_action).count().max(1) as f64;
        let mut chances = vec![0.0; mdp.pair_count()];
        let mut unsupported = vec![0.0; mdp.live_count()];
        for (logged_state, state) in fit
            .ids
            .iter()
            .enumerate()
            .filter_map(|(i, id)| Some((i, (*id)?)))
        {
            let Some(by_state) = &self.by_state else {
                let offered = mdp.pairs(state).rev().skip(1);
                unsupported[state.index()] = (1.0 - share * offered.len() as f64).max(0.0);
                offered.for_each(|pair| chances[pair.index()] = share);
                continue;
            };
            for &(request, chance) in &by_state[logged_state] {
                let pair = match request {
                    Request::Action(action) => fit.offered_pair(state, action),
                    Request::Unknown => None,
                    Request::Logged => continue,
                };
                *pair.map_or(&mut unsupported[state.index()], |pair| {
                    &mut chances[pair.index()]
                }) += chance;
            }
        }
        let mut silent = Vec::new();
        for state in mdp.live_states() {
            let rest = 1.0
                - mdp
                    .pairs(state)
                    .map(|pair| chances[pair.index()])
                    .sum::<f64>();
            // What rounding leaves over must not give a trap an exit.
            let rest = if rest < 1e-12 { 0.0 } else { rest };
            chances[fit.logged_pair(state).index()] = rest;
            silent.push((rest - unsupported[state.index()]).max(0.0));
        }
        Ok(Followed {
            policy: Policy::new(mdp, chances, RowSums::Normalize)?,
            unsupported,
            silent,
        })
    }
}
