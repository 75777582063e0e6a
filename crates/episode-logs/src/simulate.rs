//! Seeded logs from a model and a policy.

use mdp_core::{Mdp, Names, PairId, Policy, Progress, Start, StateId};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::Error;
use crate::log::{Log, MAX_ROWS, Stay, Visit};

/// How many stays to draw, and how.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simulation {
    /// The number of stays, which are named from 1.
    pub stays: usize,
    /// A stay that has not ended after this many actions is censored. Its last row has the state
    /// that it reached, and no action.
    pub max_steps: usize,
    /// The same seed gives the same log.
    pub seed: u64,
}

/// Draws stays that begin as `start` says and follow `policy`.
///
/// # Errors
/// Past 30,000,000 rows, when a live state has an outcome's name, or when `progress` asks to stop.
pub fn simulate(
    mdp: &Mdp,
    start: &Start,
    policy: &Policy,
    simulation: Simulation,
    progress: &Progress,
) -> Result<Log, Error> {
    let _span = tracing::info_span!("simulate").entered();
    if simulation.stays > MAX_ROWS {
        return Err(Error::TooManyRows);
    }
    let starts = Categoricals::new([mdp.live_states().zip(start.chances().iter().copied())]);
    let actions: Categoricals<PairId> = Categoricals::new(mdp.live_states().map(|state| {
        mdp.pairs(state)
            .map(|pair| (pair, policy.probability(pair)))
    }));
    let pairs = mdp.live_states().flat_map(|state| mdp.pairs(state));
    let successors: Categoricals<StateId> = Categoricals::new(pairs.map(|pair| {
        let transitions = mdp
            .transitions(pair)
            .filter(move |_| policy.probability(pair) > 0.0);
        transitions.map(|transition| (transition.next, transition.probability))
    }));

    let mut rng = Pcg64::seed_from_u64(simulation.seed);
    let (mut visits, mut stays) = (Vec::new(), Vec::new());
    for stay in 0..simulation.stays {
        if stay % 4096 == 0 {
            progress.advance("simulating", stay, simulation.stays)?;
        }
        let (first, mut state) = (visits.len(), starts.draw(0, &mut rng));
        while mdp.outcome(state).is_none() {
            let mut visit = Visit {
                state: state.index() as u32,
                action: Visit::NO_ACTION,
            };
            if visits.len() == MAX_ROWS {
                return Err(Error::TooManyRows);
            } else if visits.len() - first == simulation.max_steps {
                visits.push(visit);
                break;
            }
            let pair = actions.draw(state.index(), &mut rng);
            visit.action = mdp.action_index(pair) as u32;
            visits.push(visit);
            state = successors.draw(pair.index(), &mut rng);
        }
        stays.push((first..visits.len(), mdp.outcome(state)));
    }
    let ids: Names = (1..=stays.len()).map(|id| id.to_string()).collect();
    let stays = ids.iter().zip(stays).map(|(id, (rows, outcome))| Stay {
        id,
        patient: id,
        visits: &visits[rows],
        outcome,
    });
    Log::new(mdp.state_names(), mdp.action_names(), stays)
}

/// Many categorical distributions, each drawn from by a search of its running sums.
struct Categoricals<T> {
    first: Vec<usize>,
    values: Vec<T>,
    sums: Vec<f64>,
}

impl<T: Copy> Categoricals<T> {
    fn new(distributions: impl IntoIterator<Item: Iterator<Item = (T, f64)>>) -> Self {
        let mut all = Self {
            first: vec![0],
            values: Vec::new(),
            sums: Vec::new(),
        };
        for distribution in distributions {
            let mut sum = 0.0;
            for (value, chance) in distribution.filter(|&(_, chance)| chance > 0.0) {
                sum += chance;
                all.values.push(value);
                all.sums.push(sum);
            }
            all.first.push(all.values.len());
        }
        all
    }

    fn draw(&self, distribution: usize, rng: &mut Pcg64) -> T {
        // The last value takes whatever rounding leaves between its sum and 1.
        let (first, last) = (self.first[distribution], self.first[distribution + 1] - 1);
        let draw: f64 = rng.random();
        self.values[first + self.sums[first..last].partition_point(|&sum| sum <= draw)]
    }
}
