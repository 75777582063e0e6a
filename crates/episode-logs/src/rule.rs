//! A policy in an estimated model, followed forward from the start and valued backward from the end.

use mdp_core::{Chain, Mdp, Outcome, PairId, Policy, Progress, Start, StateId};

use crate::Error;

/// A chance this small is left out: a patient still in a stay, or one who might leave a trap.
const NEGLIGIBLE: f64 = 1e-12;

/// A figure may not rest on stays that are this many times as long as the log's longest.
pub const EXTRAPOLATION_LIMIT: usize = 10;
/// It does if the mean stay is that long, or that of a group which gives this much survival.
const LATE_SURVIVAL: f64 = 0.01;

/// What a policy does at each step.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Rule {
    Stationary(Policy),
    /// The pair in each state, for each of the last decisions before a horizon. Any earlier decision
    /// is the same as the first of these.
    Scheduled {
        stages: Vec<Vec<PairId>>,
        horizon: usize,
    },
}

/// The chances of survival and of death.
pub(crate) type Chances = [f64; 2];

/// Where a policy takes its patients.
pub(crate) struct Occupancy {
    /// Under a horizon, the chance of being in each live state at each step, until nobody is left.
    /// Otherwise one list, of the expected visits, which leaves out those in a trap.
    pub visits: Vec<Vec<f64>>,
    /// Whether the policy's survival rests on stays far longer than any in the log.
    pub extrapolates: bool,
    /// The chance of being parked in a trap at each live state, unless `visits` follows the patient there.
    pub trapped: Vec<f64>,
}

/// The chances of each outcome from every state, the outcomes included.
pub(crate) enum Values {
    Eventual(Vec<Chances>),
    /// At each step up to a horizon.
    ByStep(Vec<Vec<Chances>>),
}

impl Values {
    pub fn at(&self, step: usize, state: StateId) -> Chances {
        match self {
            Self::Eventual(values) => values[state.index()],
            Self::ByStep(steps) => steps
                .get(step)
                .map_or([0.0; 2], |values| values[state.index()]),
        }
    }

    pub fn from(&self, start: &Start) -> Chances {
        let states = start.chances().iter().enumerate();
        mix(states.map(|(state, &chance)| (chance, self.at(0, StateId::new(state)))))
    }
}

/// The weighted sum of some chances.
pub(crate) fn mix(terms: impl Iterator<Item = (f64, Chances)>) -> Chances {
    terms.fold([0.0; 2], |[a, b], (weight, [x, y])| {
        [a + weight * x, b + weight * y]
    })
}

impl Rule {
    pub fn chance(&self, step: usize, state: StateId, pair: PairId) -> f64 {
        match self {
            Self::Stationary(policy) => policy.probability(pair),
            Self::Scheduled { stages, horizon } => {
                let stage = (step + stages.len()).saturating_sub(*horizon);
                f64::from(stages[stage][state.index()] == pair)
            }
        }
    }

    /// Whether it ever takes a pair.
    pub fn takes(&self, state: StateId, pair: PairId) -> bool {
        match self {
            Self::Stationary(policy) => policy.probability(pair) > 0.0,
            Self::Scheduled { stages, .. } => {
                stages.iter().any(|stage| stage[state.index()] == pair)
            }
        }
    }

    fn taken<'a>(
        &'a self,
        mdp: &Mdp,
        step: usize,
        state: StateId,
    ) -> impl Iterator<Item = (PairId, f64)> + use<'a> {
        let chances = mdp
            .pairs(state)
            .map(move |pair| (pair, self.chance(step, state, pair)));
        chances.filter(|&(_, chance)| chance > 0.0)
    }

    /// The chance of being in each live state one step after `now`.
    pub fn advance(&self, mdp: &Mdp, step: usize, now: &[f64]) -> Vec<f64> {
        let mut next = vec![0.0; mdp.state_names().len()];
        for (state, &mass) in mdp.live_states().zip(now).filter(|&(_, &mass)| mass > 0.0) {
            for (pair, chance) in self.taken(mdp, step, state) {
                for transition in mdp.transitions(pair) {
                    next[transition.next.index()] += mass * chance * transition.probability;
                }
            }
        }
        next.truncate(now.len());
        next
    }

    /// Follows the policy from `start`, within `horizon` if there is one. A scheduled policy needs one.
    pub fn occupancy(
        &self,
        mdp: &Mdp,
        start: &Start,
        horizon: Option<usize>,
        longest_stay: usize,
        progress: &Progress,
    ) -> Result<Occupancy, Error> {
        let limit = EXTRAPOLATION_LIMIT * longest_stay;
        let mut now = start.chances().to_vec();
        let Some(horizon) = horizon else {
            let chain = Chain::new(mdp, self.stationary(), progress);
            let (fate, mut visits) = (chain.fate()?, chain.visits(start)?);
            for (visits, _) in visits
                .iter_mut()
                .zip(&fate.neither)
                .filter(|&(_, &neither)| neither > 1.0 - NEGLIGIBLE)
            {
                *visits = 0.0;
            }
            let extrapolates = visits.iter().sum::<f64>() > limit as f64
                || self.has_slow_survivors(mdp, now, &fate.survival, limit, progress)?;
            let arrivals = self
                .advance(mdp, 0, &visits)
                .into_iter()
                .zip(start.chances());
            let trapped = arrivals
                .zip(&fate.neither)
                .map(|((arriving, starting), &neither)| {
                    if neither > 1.0 - NEGLIGIBLE {
                        arriving + starting
                    } else {
                        0.0
                    }
                });
            return Ok(Occupancy {
                extrapolates,
                trapped: trapped.collect(),
                visits: vec![visits],
            });
        };
        let mut visits = Vec::new();
        while visits.len() < horizon && now.iter().sum::<f64>() > NEGLIGIBLE {
            progress.tick("following a policy")?;
            let next = self.advance(mdp, visits.len(), &now);
            visits.push(std::mem::replace(&mut now, next));
        }
        let extrapolates = visits
            .get(limit)
            .is_some_and(|left| left.iter().sum::<f64>() > LATE_SURVIVAL);
        Ok(Occupancy {
            visits,
            extrapolates,
            trapped: vec![0.0; now.len()],
        })
    }

    /// As [`Rule::occupancy`] without a horizon, when each later visit counts for `discount` times the last.
    pub fn discounted_occupancy(
        &self,
        mdp: &Mdp,
        start: &Start,
        discount: f64,
        longest_stay: usize,
        progress: &Progress,
    ) -> Result<Occupancy, Error> {
        if discount == 1.0 {
            return self.occupancy(mdp, start, None, longest_stay, progress);
        }
        let (mut now, mut visits) = (start.chances().to_vec(), vec![0.0; start.chances().len()]);
        let left = |now: &[f64]| now.iter().sum::<f64>();
        for _ in 0..EXTRAPOLATION_LIMIT * longest_stay {
            progress.tick("following a policy")?;
            visits
                .iter_mut()
                .zip(&now)
                .for_each(|(sum, chance)| *sum += chance);
            now = self.advance(mdp, 0, &now);
            now.iter_mut().for_each(|chance| *chance *= discount);
            if left(&now) < LATE_SURVIVAL.powi(2) {
                break;
            }
        }
        Ok(Occupancy {
            visits: vec![visits],
            extrapolates: left(&now) > LATE_SURVIVAL,
            trapped: vec![0.0; now.len()],
        })
    }

    /// Whether some survivors are still in their stay after `limit` steps, and then leave so slowly that
    /// they need over `limit` more on average. Stays of any ordinary length have a tail that does not.
    fn has_slow_survivors(
        &self,
        mdp: &Mdp,
        mut now: Vec<f64>,
        survival: &[f64],
        limit: usize,
        progress: &Progress,
    ) -> Result<bool, Error> {
        let mut least = LATE_SURVIVAL;
        for step in 1..=2 * limit {
            progress.tick("following a policy")?;
            now = self.advance(mdp, 0, &now);
            let to_come: f64 = now.iter().zip(survival).map(|(p, v)| p * v).sum();
            if to_come <= least {
                return Ok(false);
            } else if step == limit {
                least = to_come / std::f64::consts::E;
            }
        }
        Ok(true)
    }

    /// The policy's chances in `mdp`, within `horizon` if there is one.
    pub fn values(
        &self,
        mdp: &Mdp,
        horizon: Option<usize>,
        progress: &Progress,
    ) -> Result<Values, Error> {
        let at_the_end = |state| {
            [Outcome::Survival, Outcome::Death]
                .map(|end| f64::from(mdp.outcome(StateId::new(state)) == Some(end)))
        };
        let mut values: Vec<Chances> = (0..mdp.state_names().len()).map(at_the_end).collect();
        let Some(horizon) = horizon else {
            let fate = Chain::new(mdp, self.stationary(), progress).fate()?;
            for (value, (survival, death)) in values
                .iter_mut()
                .zip(fate.survival.into_iter().zip(fate.death))
            {
                *value = [survival, death];
            }
            return Ok(Values::Eventual(values));
        };
        let mut steps = vec![values; horizon + 1];
        for step in (0..horizon).rev() {
            progress.tick("following a policy")?;
            for state in mdp.live_states() {
                let after = |pair| {
                    mix(mdp
                        .transitions(pair)
                        .map(|t| (t.probability, steps[step + 1][t.next.index()])))
                };
                let value = mix(self
                    .taken(mdp, step, state)
                    .map(|(pair, chance)| (chance, after(pair))));
                steps[step][state.index()] = value;
            }
        }
        Ok(Values::ByStep(steps))
    }

    fn stationary(&self) -> &Policy {
        match self {
            Self::Stationary(policy) => policy,
            Self::Scheduled { .. } => {
                unreachable!("a scheduled policy is followed within its horizon")
            }
        }
    }
}
