//! Which loops in the raw counts are traps, and which only have too few rows to show their exit.
//!
//! A trap is an end component: a set of states, with some pairs in each, that no logged row leaves.
//! It is believed if its rows number at least 20 mean stays. Its pairs then get no pseudo-rows,
//! which would give it an exit that nobody took. A smaller one is always given an exit.

use foldhash::{HashMap, HashSet};
use mdp_core::{MdpBuilder, Outcome, RowSums, Traps};

use super::coverage::Estimator;
use crate::Error;
use crate::tally::{Count, Counts, Edge, Next, by_pair, by_state, total};

/// A trap's rows number at least this many mean stays.
const TRAP_STAYS: f64 = 20.0;

/// A pair is evidence of a trap if this many stays took it, whatever the minimum count. Most rarer
/// pairs show no exit, and together they would form one large end component in any log.
const WITNESSES: u32 = 20;

/// The number of pseudo-rows that each offered pair gets.
pub(super) struct PseudoRows {
    prior: f64,
    in_traps: HashSet<(u32, u32)>,
    in_small_loops: HashSet<(u32, u32)>,
}

impl PseudoRows {
    /// Also turns into censored moves those of each small group of states that no action leaves,
    /// since the pooled rows there have no exit to lend.
    pub fn new(counts: &mut Counts, estimator: Estimator) -> Result<Self, Error> {
        let stays: u32 = counts.starts.iter().sum();
        let enough_rows = TRAP_STAYS * f64::from(total(&counts.edges).rows) / f64::from(stays);
        let state_count = counts.starts.len();

        let pooled = choices(&counts.edges, |_| false);
        let small: HashSet<u32> = end_components(&pooled, state_count)?
            .filter(|&(_, rows)| rows < enough_rows)
            .map(|(choice, _)| choice.state())
            .collect();
        for (edge, _) in &mut counts.edges {
            if small.contains(&edge.state) {
                edge.next = Next::SomeLiveState;
            }
        }

        let is_offered = |pair: &[(Edge, Count)]| total(pair).stays >= estimator.min_count;
        let mut offered = choices(&counts.edges, is_offered);
        let mut in_small_loops = HashSet::default();
        if estimator.prior < 1.0 {
            let looping = end_components(&offered, state_count)?;
            in_small_loops.extend(looping.filter_map(|(choice, _)| choice.pair()));
        }
        offered.retain(|choice| {
            let count = total(choice.edges);
            count.stays >= WITNESSES || f64::from(count.rows) >= enough_rows
        });
        let in_traps = end_components(&offered, state_count)?
            .filter(|&(_, rows)| rows >= enough_rows)
            .filter_map(|(choice, _)| choice.pair())
            .collect();
        Ok(Self {
            prior: estimator.prior,
            in_traps,
            in_small_loops,
        })
    }

    pub fn of(&self, state: u32, action: u32) -> f64 {
        if self.in_traps.contains(&(state, action)) {
            0.0
        } else if self.in_small_loops.contains(&(state, action)) {
            1.0
        } else {
            self.prior
        }
    }
}

/// One action in a state, or all of them pooled, from which no row reached an outcome.
struct LiveRow<'a> {
    /// `None` for the pool.
    action: Option<u32>,
    edges: &'a [(Edge, Count)],
    /// The live states that it leads to, without repeats. There is at least one.
    successors: Vec<u32>,
}

impl LiveRow<'_> {
    fn state(&self) -> u32 {
        self.edges[0].0.state
    }

    fn pair(&self) -> Option<(u32, u32)> {
        Some((self.state(), self.action?))
    }
}

/// Each state's pool, and its pairs that are `wanted`, if they might lie in an end component.
fn choices(edges: &[(Edge, Count)], wanted: impl Fn(&[(Edge, Count)]) -> bool) -> Vec<LiveRow<'_>> {
    let acting: HashSet<u32> = by_state(edges).map(|state| state[0].0.state).collect();
    let successors = |edges: &[(Edge, Count)]| {
        let known = edges.iter().filter_map(|(edge, _)| match edge.next {
            Next::State(next) if acting.contains(&next) => Some(next),
            _ => None,
        });
        let mut known: Vec<u32> = known.collect();
        known.sort_unstable();
        known.dedup();
        (!known.is_empty()).then_some(known)
    };
    let ends = |(edge, _): &(Edge, Count)| matches!(edge.next, Next::Survival | Next::Death);
    let mut choices = Vec::new();
    for state in by_state(edges) {
        let pairs = by_pair(state).filter(|pair| wanted(pair));
        let pairs = pairs.map(|pair| (Some(pair[0].0.action), pair));
        for (action, edges) in pairs.chain([(None, state)]) {
            if edges.iter().any(ends) {
                continue;
            }
            // A pair whose rows are all censored takes its state's successors.
            let successors = successors(edges).or_else(|| successors(state));
            choices.extend(successors.map(|successors| LiveRow {
                action,
                edges,
                successors,
            }));
        }
    }
    choices
}

/// The choices that lie in a maximal end component, each with that component's number of rows.
fn end_components<'a, 'b>(
    choices: &'a [LiveRow<'b>],
    state_count: usize,
) -> Result<impl Iterator<Item = (&'a LiveRow<'b>, f64)>, Error> {
    let components = component_of_each(choices, state_count)?;
    let inside = || {
        choices
            .iter()
            .zip(&components)
            .filter_map(|(choice, &number)| Some((choice, number?)))
    };
    let pooled: HashSet<u32> = inside()
        .filter(|(choice, _)| choice.action.is_none())
        .map(|(choice, _)| choice.state())
        .collect();
    let mut rows: HashMap<usize, f64> = HashMap::default();
    for (choice, number) in inside() {
        // A pool holds the rows of its state's pairs, which must not count twice.
        if choice.action.is_none() || !pooled.contains(&choice.state()) {
            *rows.entry(number).or_default() += f64::from(total(choice.edges).rows);
        }
    }
    let sized = choices.iter().zip(components);
    Ok(sized.filter_map(move |(choice, number)| Some((choice, rows[&number?]))))
}

fn component_of_each(choices: &[LiveRow], state_count: usize) -> Result<Vec<Option<usize>>, Error> {
    if choices.is_empty() {
        return Ok(Vec::new());
    }
    let states = || choices.chunk_by(|a, b| a.state() == b.state());
    let mut builder = MdpBuilder::new();
    let mut keys = vec![builder.outcome("outside", Outcome::Death); state_count];
    for state in states().map(|choices| choices[0].state()) {
        keys[state as usize] = builder.state(&state.to_string());
    }
    for (place, choice) in states().flat_map(|choices| choices.iter().enumerate()) {
        let (state, action) = (
            keys[choice.state() as usize],
            builder.action(&place.to_string()),
        );
        let mut reached = HashSet::default();
        for next in choice.successors.iter().map(|&next| keys[next as usize]) {
            if reached.insert(next) {
                builder.transition(state, action, next, 1.0);
            }
        }
    }
    let graph = builder.build(RowSums::Normalize)?;
    let traps = Traps::new(&graph);
    let pairs = graph.live_states().flat_map(|state| graph.pairs(state));
    Ok(pairs.map(|pair| traps.keeps(pair)).collect())
}
