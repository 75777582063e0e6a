//! States that look as if they were never left, only because their few stays were censored.

use crate::tally::{Count, Edge, Next};

/// Finds each connected group of states from which the log shows no way out. If fewer than
/// `min_count` stays enter one, its moves become censored moves. With more, it is a real trap.
pub(super) fn open_false_traps(seen: &mut [(Edge, Count)], starts: &[u32], min_count: u32) {
    let mut acts = vec![false; starts.len()];
    seen.iter()
        .for_each(|(edge, _)| acts[edge.state as usize] = true);
    let live_move = |edge: &Edge| match edge.next {
        Next::State(next) if acts[next as usize] => {
            Some([edge.state, next].map(|state| state as usize))
        }
        _ => None,
    };
    // A state with no known live successor has an exit too: its censored rows go on elsewhere.
    let (mut has_outcome, mut has_move) = (vec![false; starts.len()], vec![false; starts.len()]);
    for (edge, _) in &*seen {
        has_outcome[edge.state as usize] |= matches!(edge.next, Next::Survival | Next::Death);
        has_move[edge.state as usize] |= live_move(edge).is_some();
    }
    let mut is_trapped: Vec<bool> = has_move
        .iter()
        .zip(has_outcome)
        .map(|(&moves, ends)| moves && !ends)
        .collect();
    let moves: Vec<[usize; 2]> = seen
        .iter()
        .filter_map(|(edge, _)| live_move(edge))
        .filter(|&[from, _]| is_trapped[from])
        .collect();
    let exits = (0..starts.len())
        .filter(|&state| !is_trapped[state])
        .collect();
    Neighbours::new(moves.iter().map(|&[from, to]| [to, from])).flood(exits, &mut is_trapped);
    if !is_trapped.contains(&true) {
        return;
    }

    // A stay enters at most once, since it never leaves.
    let mut entering = starts.to_vec();
    for (edge, count) in &*seen {
        if let Some([_, to]) = live_move(edge).filter(|&[from, _]| !is_trapped[from]) {
            entering[to] += count.rows;
        }
    }
    let inner = moves.iter().filter(|&&[from, _]| is_trapped[from]);
    let neighbours = Neighbours::new(inner.flat_map(|&[from, to]| [[from, to], [to, from]]));
    let mut is_false = vec![false; starts.len()];
    for state in 0..starts.len() {
        if std::mem::take(&mut is_trapped[state]) {
            let group = neighbours.flood(vec![state], &mut is_trapped);
            let stays: u32 = group.iter().map(|&member| entering[member]).sum();
            group
                .into_iter()
                .for_each(|member| is_false[member] = stays < min_count);
        }
    }
    for (edge, _) in seen
        .iter_mut()
        .filter(|(edge, _)| is_false[edge.state as usize])
    {
        edge.next = Next::SomeLiveState;
    }
}

/// Links from one state to another, sorted.
struct Neighbours(Vec<[usize; 2]>);

impl Neighbours {
    fn new(links: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut links: Vec<_> = links.collect();
        links.sort_unstable();
        Self(links)
    }

    /// Adds to `reached` every `open` state that it links to, and closes each.
    fn flood(&self, mut reached: Vec<usize>, open: &mut [bool]) -> Vec<usize> {
        let mut done = 0;
        while let Some(&state) = reached.get(done) {
            let first = self.0.partition_point(|&[from, _]| from < state);
            let linked = self.0[first..]
                .iter()
                .take_while(|&&[from, _]| from == state);
            reached.extend(
                linked
                    .map(|&[_, to]| to)
                    .filter(|&to| std::mem::take(&mut open[to])),
            );
            done += 1;
        }
        reached
    }
}
