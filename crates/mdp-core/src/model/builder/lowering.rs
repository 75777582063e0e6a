//! From a builder's transitions to compressed rows.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::roles::{Role, kept_states};
use super::row::{Row, UNUSED};
use super::{MdpBuilder, RowSums, Run};
use crate::model::{Mdp, ModelError, Rows};

/// Decides whether a row's fault ends the build.
type OnFault<'a> = dyn FnMut(ModelError) -> Result<(), ModelError> + 'a;

/// This many of a state's rows are compared one by one, which is faster than hashing them.
const UNHASHED: usize = 8;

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

        let name = |&key: &u32| &self.state_names()[key as usize];
        let (names, runs) = (kept.iter().map(name).collect(), self.runs.len());
        let mut mdp = Mdp::empty(names, self.action_names().clone(), outcomes, &self.columns);
        mdp.rows = Rows::with_capacity(runs, runs, self.next.len());
        let mut lowering = Lowering {
            source: &self,
            mdp,
            row: Row::new(&self, &numbers, sums),
            seen: HashTable::new(),
        };
        for runs in self.runs.chunk_by(|a, b| a.state == b.state) {
            lowering.add_state(runs, on_fault)?;
        }
        // Where many rows are shared, most of the room was not needed.
        lowering.mdp.rows.next.shrink_to_fit();
        lowering.mdp.rows.weight.shrink_to_fit();
        Ok(lowering.mdp)
    }
}

/// Copies the builder's live states into a model, one at a time.
struct Lowering<'a> {
    source: &'a MdpBuilder,
    mdp: Mdp,
    row: Row<'a>,
    /// The hash and number of each of the state's choices past the first few.
    seen: HashTable<(u64, usize)>,
}

impl Lowering<'_> {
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
