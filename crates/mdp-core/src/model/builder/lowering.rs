//! From a builder's transitions to compressed rows.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::roles::{Role, kept_states};
use super::row::{Row, UNUSED};
use super::{MdpBuilder, RowSums, Run};
use crate::Names;
use crate::model::{Identity, Mdp, ModelError, RewardColumn, Rows};

/// Decides whether a row's fault ends the build.
type OnFault<'a> = dyn FnMut(ModelError) -> Result<(), ModelError> + 'a;

/// This many of a state's rows are compared one by one, which is faster than hashing them.
const UNHASHED: usize = 8;

/// Enough transitions to be worth another thread.
const TRANSITIONS_PER_PART: usize = 100_000;

impl MdpBuilder {
    pub(super) fn lower(
        mut self,
        sums: RowSums,
        on_fault: &mut OnFault,
    ) -> Result<Mdp, ModelError> {
        self.check_size()?;
        self.runs.sort_by_key(|run| (run.state, run.action));
        let roles = self.roles()?;
        if !roles.contains(&Role::Live) {
            return Err(ModelError::NoLiveState);
        }
        self.runs
            .retain(|run| roles[run.state as usize] == Role::Live);
        let (kept, outcomes) = kept_states(&roles);
        let mut numbers = vec![UNUSED; roles.len()];
        for (number, &key) in kept.iter().enumerate() {
            numbers[key as usize] = number as u32;
        }

        let lower = |runs: &[Run], on_fault: &mut OnFault| {
            Lowering::new(&self, runs, Row::new(&self, &numbers, sums)).run(runs, on_fault)
        };
        let names = || {
            kept.iter()
                .map(|&key| &self.state_names()[key as usize])
                .collect()
        };
        let (parts, state_names) = rayon::join(
            || {
                self.parts()
                    .par_iter()
                    .map(|runs| lower(runs, &mut Err))
                    .collect::<Result<Vec<_>, _>>()
            },
            names,
        );
        // Faults are to be reported in order, which takes one thread.
        let parts = parts.or_else(|_| lower(&self.runs, on_fault).map(|whole| vec![whole]))?;
        drop(self);
        let whole = parts
            .into_iter()
            .reduce(joined)
            .expect("a live state has a run");
        Ok(Mdp {
            state_names,
            outcomes,
            ..whole
        })
    }

    /// The runs, split between states into a part for each thread.
    fn parts(&self) -> Vec<&[Run]> {
        let size = self
            .runs
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(TRANSITIONS_PER_PART.saturating_mul(self.runs.len()) / self.next.len());
        let mut parts = Vec::new();
        let mut rest = &self.runs[..];
        while !rest.is_empty() {
            let last = rest[size.min(rest.len()) - 1].state;
            let part;
            (part, rest) = rest.split_at(rest.partition_point(|run| run.state <= last));
            parts.push(part);
        }
        parts
    }
}

/// The states of one part, and then those of the next.
fn joined(mut first: Mdp, second: Mdp) -> Mdp {
    let (pairs, choices) = (first.pair_count() as u32, first.rows.choice_count() as u32);
    first
        .first_pair
        .extend(second.first_pair[1..].iter().map(|pair| pairs + pair));
    first.pair_action.extend(second.pair_action);
    first
        .pair_choice
        .extend(second.pair_choice.iter().map(|choice| choices + choice));
    for (column, more) in first.columns.iter_mut().zip(second.columns) {
        column.by_edge.extend(more.by_edge);
    }
    first.rows.append(second.rows);
    first
}

/// Copies some of the builder's live states into a model, one at a time.
struct Lowering<'a> {
    source: &'a MdpBuilder,
    /// Without the states' names and outcomes.
    mdp: Mdp,
    row: Row<'a>,
    /// The hash and number of each of the state's choices past the first few.
    seen: HashTable<(u64, usize)>,
}

impl<'a> Lowering<'a> {
    fn new(source: &'a MdpBuilder, runs: &[Run], row: Row<'a>) -> Self {
        let edges = runs.iter().map(|run| run.positions.len()).sum();
        let empty = |column: &RewardColumn| RewardColumn {
            name: column.name.clone(),
            by_edge: Vec::new(),
        };
        let mdp = Mdp {
            identity: Identity::new(),
            rows: Rows::with_capacity(runs.len(), runs.len(), edges),
            state_names: Names::default(),
            action_names: source.action_names().clone(),
            outcomes: Vec::new(),
            first_pair: vec![0],
            pair_action: Vec::with_capacity(runs.len()),
            pair_choice: Vec::with_capacity(runs.len()),
            columns: source.columns.iter().map(empty).collect(),
        };
        Self {
            source,
            mdp,
            row,
            seen: HashTable::new(),
        }
    }

    fn run(mut self, runs: &[Run], on_fault: &mut OnFault) -> Result<Mdp, ModelError> {
        for runs in runs.chunk_by(|a, b| a.state == b.state) {
            self.add_state(runs, on_fault)?;
        }
        // Where many rows are shared, most of the room was not needed.
        self.mdp.rows.next.shrink_to_fit();
        self.mdp.rows.weight.shrink_to_fit();
        Ok(self.mdp)
    }

    fn add_state(&mut self, runs: &[Run], on_fault: &mut OnFault) -> Result<(), ModelError> {
        self.seen.clear();
        let first = self.mdp.rows.choice_count();
        for runs in runs.chunk_by(|a, b| a.action == b.action) {
            if let Err(fault) = self.row.take(runs) {
                on_fault(fault)?;
                continue;
            }
            let choice = self.find_row(first).unwrap_or_else(|| self.store_row());
            self.mdp.pair_action.push(runs[0].action);
            self.mdp.pair_choice.push(choice as u32);
        }
        self.mdp.rows.end_state();
        self.mdp.first_pair.push(self.mdp.pair_action.len() as u32);
        Ok(())
    }

    /// The choice from `first` on that is the same as the row in hand. If there is none, the row is
    /// expected to be stored next.
    #[inline]
    fn find_row(&mut self, first: usize) -> Option<usize> {
        let Self {
            source,
            mdp,
            row,
            seen,
        } = self;
        let is_same = |&choice: &usize| {
            let edges = mdp.rows.edge_range(choice);
            edges.len() == row.edges.len()
                && edges.zip(&row.edges).all(|(edge, &(next, position))| {
                    let mut columns = mdp.columns.iter().zip(&source.columns);
                    mdp.rows.next[edge] == next
                        && mdp.rows.weight[edge] == row.chance(position)
                        && columns
                            .all(|(stored, given)| stored.by_edge[edge] == given.by_edge[position])
                })
        };
        let choice = mdp.rows.choice_count();
        let same = (first..choice).take(UNHASHED).find(is_same);
        if same.is_some() || choice - first < UNHASHED {
            return same;
        }
        let mut hasher = FixedState::default().build_hasher();
        for &(next, position) in &row.edges {
            hasher.write_u64(source.probability[position].to_bits() ^ u64::from(next));
            for column in &source.columns {
                hasher.write_u64(column.by_edge[position].to_bits());
            }
        }
        let hash = hasher.finish();
        if let Some(&(_, same)) =
            seen.find(hash, |(other, choice)| *other == hash && is_same(choice))
        {
            return Some(same);
        }
        seen.insert_unique(hash, (hash, choice), |&(hash, _)| hash);
        None
    }

    /// Stores the row in hand, and returns its choice.
    #[inline]
    fn store_row(&mut self) -> usize {
        let Mdp { rows, columns, .. } = &mut self.mdp;
        for &(next, position) in &self.row.edges {
            rows.push_edge(next as usize, self.row.chance(position));
            for (stored, given) in columns.iter_mut().zip(&self.source.columns) {
                stored.by_edge.push(given.by_edge[position]);
            }
        }
        rows.end_choice();
        rows.choice_count() - 1
    }
}
