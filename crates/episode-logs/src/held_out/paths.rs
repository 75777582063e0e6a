//! A held-out fold's stays in the states of the training model, and the models that they give.

use std::ops::Range;

use mdp_core::{Mdp, MdpBuilder, Outcome, PairId, RowSums, StateId, Traps};

use crate::Error;
use crate::estimate::Fit;
use crate::log::Log;
use crate::tally::{Next, edges};

/// A held-out fold is dealt into this many parts, and each is scored with `V` from the others.
pub(super) const PARTS: usize = 4;

/// A state of the training model, reached after some number of steps.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub state: StateId,
    pub step: u32,
}

/// One decision of a held-out stay.
#[derive(Debug, Clone, Copy)]
pub(super) struct Move {
    pub from: Place,
    /// The pair of the action that was taken, if the training model offers it.
    pub pair: Option<PairId>,
    /// `None` if the stay was censored first.
    pub to: Option<Place>,
}

pub(super) struct Path {
    pub part: usize,
    pub start: Option<Place>,
    moves: Range<usize>,
}

/// In a state that the training folds never acted in, every policy does what the clinicians did. The
/// stay itself shows where that leads, so a path skips ahead to its next known state or its outcome.
pub(super) struct Paths<'a> {
    fit: &'a Fit,
    pub paths: Vec<Path>,
    moves: Vec<Move>,
}

impl<'a> Paths<'a> {
    /// `stays` are the held-out ones, each with its part.
    pub fn new(log: &Log, fit: &'a Fit, stays: &[(usize, usize)]) -> Self {
        let mdp = &fit.model.mdp;
        let [survival, death] = [Outcome::Survival, Outcome::Death].map(|outcome| {
            let mut states = (mdp.live_count()..mdp.state_names().len()).map(StateId::new);
            states.find(|&state| mdp.outcome(state) == Some(outcome))
        });
        let (mut paths, mut moves) = (Vec::new(), Vec::<Move>::new());
        for &(stay, part) in stays {
            let (first, origin) = (moves.len(), log.visits[log.rows(stay).start].state);
            let mut start = fit.ids[origin as usize].map(|state| Place { state, step: 0 });
            for (step, edge) in (0..).zip(edges(log, stay)) {
                moves.extend(fit.ids[edge.state as usize].map(|state| Move {
                    from: Place { state, step },
                    pair: fit.offered_pair(state, edge.action),
                    to: None,
                }));
                let next = match edge.next {
                    Next::State(next) => fit.ids[next as usize],
                    Next::Survival => survival,
                    Next::Death => death,
                    Next::SomeLiveState => None,
                };
                let open_end = moves[first..]
                    .last_mut()
                    .map_or(&mut start, |last| &mut last.to);
                *open_end = next.map(|state| Place {
                    state,
                    step: step + 1,
                });
            }
            paths.push(Path {
                part,
                start,
                moves: first..moves.len(),
            });
        }
        Self { fit, paths, moves }
    }

    pub fn moves(&self, path: &Path) -> &[Move] {
        &self.moves[path.moves.clone()]
    }

    /// The transitions of the pairs that are `wanted`, counted by part.
    pub fn count(&self, wanted: &[bool]) -> PartCounts<'a> {
        let mut rows = Vec::new();
        for path in &self.paths {
            for step in self.moves(path) {
                let pairs = [step.pair, Some(self.fit.logged_pair(step.from.state))];
                let pairs = pairs
                    .into_iter()
                    .flatten()
                    .filter(|pair| wanted[pair.index()]);
                rows.extend(pairs.map(|pair| (pair, step.to.map(|to| to.state), path.part as u8)));
            }
        }
        rows.sort_unstable();
        let mut by_pair: Vec<_> = wanted.iter().map(|wanted| wanted.then(Vec::new)).collect();
        for same in rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let mut by_part = [0; PARTS];
            same.iter()
                .for_each(|&(_, _, part)| by_part[usize::from(part)] += 1);
            by_pair[same[0].0.index()]
                .get_or_insert_default()
                .push((same[0].1, by_part));
        }
        PartCounts {
            fit: self.fit,
            traps: Traps::new(&self.fit.model.mdp),
            by_pair,
        }
    }
}

/// Where a pair led, or `None` for a censored move, with its count in each part.
type Successor = (Option<StateId>, [u32; PARTS]);

/// A held-out fold's transitions.
pub(super) struct PartCounts<'a> {
    fit: &'a Fit,
    traps: Traps<'a>,
    /// `None` for a pair that no policy takes.
    by_pair: Vec<Option<Vec<Successor>>>,
}

impl PartCounts<'_> {
    /// A model in which a pair's row is its counts outside the part that is `left_out`, plus `pseudo_rows` of
    /// the training folds' pooled row. A trap keeps its training rows, so that it stays a trap.
    pub fn model(&self, left_out: Option<usize>, pseudo_rows: f64) -> Result<Mdp, Error> {
        let training = &self.fit.model.mdp;
        self.with_rows(|state, pair, successors, row| {
            if self.traps.keeps(pair).is_some() {
                row.extend(rows_of(training, pair, 1.0));
            } else {
                row.extend(rows_of(training, self.fit.logged_pair(state), pseudo_rows));
                add_counts(row, successors, left_out, training.live_count());
            }
        })
    }

    /// The training model with its prior raised to `pseudo_rows`, unless it has as many already.
    pub fn smoothed_training(&self, pseudo_rows: f64) -> Result<Option<Mdp>, Error> {
        let (training, coverage) = (&self.fit.model.mdp, &self.fit.coverage);
        let prior = coverage.estimator.prior;
        let smoothed = |state, pair: PairId, _: &[Successor], row: &mut Vec<_>| {
            let rows = self.fit.rows_per_stay[pair.index()] * self.fit.stays;
            row.extend(rows_of(training, pair, rows + prior));
            if self.traps.keeps(pair).is_none() {
                row.extend(rows_of(
                    training,
                    self.fit.logged_pair(state),
                    pseudo_rows - prior,
                ));
                merge(row);
            }
        };
        (prior < pseudo_rows)
            .then(|| self.with_rows(smoothed))
            .transpose()
    }

    /// A model with the training model's states and pairs, in their order, and the counts that `fill` gives
    /// for each pair that some policy takes.
    fn with_rows(
        &self,
        fill: impl Fn(StateId, PairId, &[Successor], &mut Vec<(StateId, f64)>),
    ) -> Result<Mdp, Error> {
        let (training, mut builder) = (&self.fit.model.mdp, MdpBuilder::new());
        let key = |(state, name)| match training.outcome(StateId::new(state)) {
            Some(outcome) => builder.outcome(name, outcome),
            None => builder.state(name),
        };
        let states: Vec<_> = training.state_names().iter().enumerate().map(key).collect();
        let actions: Vec<_> = training
            .action_names()
            .iter()
            .map(|name| builder.action(name))
            .collect();
        let mut row = Vec::new();
        for state in training.live_states() {
            for pair in training.pairs(state) {
                row.clear();
                match &self.by_pair[pair.index()] {
                    Some(successors) => fill(state, pair, successors, &mut row),
                    // Any row will do, and the shortest is the quickest.
                    None => row.push((StateId::new(training.live_count()), 1.0)),
                }
                for &(next, weight) in &row {
                    let action = actions[training.action_index(pair)];
                    builder.transition(states[state.index()], action, states[next.index()], weight);
                }
            }
        }
        Ok(builder.build(RowSums::Normalize)?)
    }
}

/// A pair's transitions, as if they were so many `rows`.
fn rows_of(mdp: &Mdp, pair: PairId, rows: f64) -> impl Iterator<Item = (StateId, f64)> {
    (mdp.transitions(pair)).map(move |t| (t.next, rows * t.probability))
}

/// Sorts a row by its next states, and adds up the entries of each.
fn merge(row: &mut Vec<(StateId, f64)>) {
    row.sort_by_key(|&(next, _)| next);
    row.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
}

/// Adds the counts to `row`, and shares the censored ones among its live states.
fn add_counts(
    row: &mut Vec<(StateId, f64)>,
    successors: &[Successor],
    left_out: Option<usize>,
    live_count: usize,
) {
    let mut censored = 0.0;
    for (next, by_part) in successors {
        let count = by_part.iter().sum::<u32>() - left_out.map_or(0, |part| by_part[part]);
        match next {
            Some(next) if count > 0 => row.push((*next, f64::from(count))),
            _ => censored += f64::from(count),
        }
    }
    merge(row);
    let live = row.partition_point(|(next, _)| next.index() < live_count);
    let known: f64 = row[..live].iter().map(|(_, weight)| weight).sum();
    row[..live]
        .iter_mut()
        .for_each(|(_, weight)| *weight *= 1.0 + censored / known);
}
