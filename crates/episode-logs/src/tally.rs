//! A log's distinct transitions, indexed once so that any subset of patients is quick to count.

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

impl Next {
    /// A number that sorts as the places do.
    pub fn rank(self) -> u32 {
        match self {
            Self::State(state) => state,
            Self::Survival => u32::MAX - 2,
            Self::Death => u32::MAX - 1,
            Self::SomeLiveState => u32::MAX,
        }
    }

    fn of_rank(rank: u32) -> Self {
        match u32::MAX - rank {
            2 => Self::Survival,
            1 => Self::Death,
            0 => Self::SomeLiveState,
            _ => Self::State(rank),
        }
    }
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
        let (mut edges, mut marks) = (Vec::new(), vec![0; log.visits.len()]);
        // For each edge, the position of its pair's first edge.
        let mut pairs: Vec<u32> = Vec::new();
        let (mut moves, ends) = moves_by_state(log);
        let mut start = 0;
        for (state, end) in (0..).zip(ends) {
            let moves = &mut moves[std::mem::replace(&mut start, end)..end];
            moves.sort_unstable_by_key(|it| u64::from(it.action) << 32 | u64::from(it.next));
            for pair in moves.chunk_by(|a, b| a.action == b.action) {
                let first = edges.len() as u32;
                for same in pair.chunk_by(|a, b| a.next == b.next) {
                    for it in same {
                        marks[it.row as usize] = edges.len() as u32;
                    }
                    edges.push(Edge {
                        state,
                        action: same[0].action,
                        next: Next::of_rank(same[0].next),
                    });
                    pairs.push(first);
                }
            }
        }
        let mut last_stay = vec![u32::MAX; edges.len()];
        for stay in 0..log.stay_count() {
            for mark in &mut marks[log.decisions(stay)] {
                let last = &mut last_stay[pairs[*mark as usize] as usize];
                let is_first = std::mem::replace(last, stay as u32) != stay as u32;
                *mark = 2 * *mark + u32::from(is_first);
            }
        }
        Self { log, edges, marks }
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

/// A row, with its action and the [rank](Next::rank) of where that led.
#[derive(Clone, Copy, Default)]
struct Move {
    action: u32,
    next: u32,
    row: u32,
}

/// The decisions of each state in turn, and where each state's end. One state's are then sorted within
/// the cache, however many edges the whole log has.
fn moves_by_state(log: &Log) -> (Vec<Move>, Vec<usize>) {
    let mut places = vec![0; log.states().len()];
    for visit in log.visits.iter().filter(|it| it.action != Visit::NO_ACTION) {
        places[visit.state as usize] += 1;
    }
    let mut count = 0;
    for place in &mut places {
        count += std::mem::replace(place, count);
    }
    let mut moves = vec![Move::default(); count];
    for stay in 0..log.stay_count() {
        for (row, edge) in log.decisions(stay).zip(edges(log, stay)) {
            let place = &mut places[edge.state as usize];
            moves[*place] = Move {
                action: edge.action,
                next: edge.next.rank(),
                row: row as u32,
            };
            *place += 1;
        }
    }
    (moves, places)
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
