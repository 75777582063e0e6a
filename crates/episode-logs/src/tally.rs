//! A log's distinct transitions, indexed once so that any subset of patients is quick to count.

use foldhash::HashMap;
use mdp_core::Outcome;

use crate::log::{Log, Visit};

/// Where an action led. Known live states sort first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Next {
    State(u32),
    Survival,
    Death,
    /// The stay was censored, so all we know is that it went on.
    SomeLiveState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub state: u32,
    pub action: u32,
    pub next: Next,
}

/// What some patients did on one edge.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Count {
    pub rows: u32,
    /// The rows that were their stay's first with this state and action. Summed over a pair's
    /// edges, they count its distinct stays.
    pub stays: u32,
}

/// What some patients did.
pub(crate) struct Counts {
    /// The edges that they took, sorted.
    pub edges: Vec<(Edge, Count)>,
    /// The number of their stays that begin in each state.
    pub starts: Vec<u32>,
    /// For each reward column, its sum over the rows of each of `edges`.
    pub rewards: Vec<Vec<f64>>,
}

/// The edges of each state in turn.
pub(crate) fn by_state(edges: &[(Edge, Count)]) -> impl Iterator<Item = &[(Edge, Count)]> {
    edges.chunk_by(|(a, _), (b, _)| a.state == b.state)
}

/// The edges of each state-action pair in turn.
pub(crate) fn by_pair(edges: &[(Edge, Count)]) -> impl Iterator<Item = &[(Edge, Count)]> {
    edges.chunk_by(|(a, _), (b, _)| (a.state, a.action) == (b.state, b.action))
}

/// The sum of some edges' counts.
pub(crate) fn total(edges: &[(Edge, Count)]) -> Count {
    Count {
        rows: edges.iter().map(|(_, count)| count.rows).sum(),
        stays: edges.iter().map(|(_, count)| count.stays).sum(),
    }
}

pub(crate) struct Tally<'a> {
    pub log: &'a Log,
    /// Sorted.
    pub edges: Vec<Edge>,
    /// Twice each row's position in `edges`, plus 1 if it is its stay's first with that pair.
    marks: Vec<u32>,
}

impl<'a> Tally<'a> {
    pub fn new(log: &'a Log) -> Self {
        let _span = tracing::info_span!("tally").entered();
        let mut numbers: HashMap<Edge, u32> = HashMap::default();
        let mut marks = vec![0; log.visits.len()];
        for stay in 0..log.stay_count() {
            for (mark, edge) in marks[log.rows(stay)].iter_mut().zip(edges(log, stay)) {
                let next = numbers.len() as u32;
                *mark = *numbers.entry(edge).or_insert(next);
            }
        }
        let mut sorted: Vec<(Edge, u32)> = numbers.into_iter().collect();
        sorted.sort_unstable();
        // For each edge as first numbered: its sorted position, and that of its pair's first edge.
        let mut places = vec![(0, 0); sorted.len()];
        let mut position = 0;
        for pair in sorted.chunk_by(|(a, _), (b, _)| (a.state, a.action) == (b.state, b.action)) {
            let first = position;
            for &(_, number) in pair {
                places[number as usize] = (position, first);
                position += 1;
            }
        }
        let mut last_stay = vec![u32::MAX; sorted.len()];
        for stay in 0..log.stay_count() {
            for mark in &mut marks[log.decisions(stay)] {
                let (position, pair) = places[*mark as usize];
                let is_first =
                    std::mem::replace(&mut last_stay[pair as usize], stay as u32) != stay as u32;
                *mark = 2 * position + u32::from(is_first);
            }
        }
        Self {
            log,
            edges: sorted.into_iter().map(|(edge, _)| edge).collect(),
            marks,
        }
    }

    /// Counts each patient as many times as `copies` says.
    pub fn count(&self, copies: &[u32]) -> Counts {
        let log = self.log;
        let mut counts = vec![Count::default(); self.edges.len()];
        let mut starts = vec![0; log.states().len()];
        let mut rewards = vec![vec![0.0; self.edges.len()]; log.rewards().len()];
        for stay in 0..log.stay_count() {
            let (copies, rows) = (copies[log.patient(stay)], log.decisions(stay));
            if copies == 0 {
                continue;
            }
            starts[log.visits[rows.start].state as usize] += copies;
            let marks = &self.marks[rows.clone()];
            for &mark in marks {
                let count = &mut counts[mark as usize / 2];
                count.rows += copies;
                count.stays += copies * (mark % 2);
            }
            for (sums, (_, by_row)) in rewards.iter_mut().zip(log.rewards()) {
                for (&mark, reward) in marks.iter().zip(&by_row[rows.clone()]) {
                    sums[mark as usize / 2] += f64::from(copies) * reward;
                }
            }
        }
        for sums in &mut rewards {
            let mut counts = counts.iter();
            sums.retain(|_| counts.next().is_some_and(|count| count.rows > 0));
        }
        let edges = self.edges.iter().copied().zip(counts);
        Counts {
            edges: edges.filter(|(_, count)| count.rows > 0).collect(),
            starts,
            rewards,
        }
    }
}

/// A stay's transitions, in order.
pub(crate) fn edges(log: &Log, stay: usize) -> impl Iterator<Item = Edge> {
    let end = log.rows(stay).end;
    log.decisions(stay).map(move |row| {
        let next = match log.outcome(stay) {
            _ if row + 1 < end => Next::State(log.visits[row + 1].state),
            Some(Outcome::Survival) => Next::Survival,
            Some(Outcome::Death) => Next::Death,
            Some(Outcome::Other) | None => Next::SomeLiveState,
        };
        let Visit { state, action } = log.visits[row];
        Edge {
            state,
            action,
            next,
        }
    })
}
