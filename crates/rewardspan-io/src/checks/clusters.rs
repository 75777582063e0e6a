//! A column whose groups seem to have been assigned whole, as villages or wards are.

use mdp_core::NameIndex;
use rewardspan_message::{Doubt, Remedy, message};

use crate::error::Quoted;
use crate::table::{Watcher, code_number};
use crate::{ColumnId, Error, Table};

/// Each arm must have this many groups.
const FEWEST_GROUPS: usize = 3;
/// A column with more groups than this is taken for ids, so that the check holds little.
const MOST_GROUPS: usize = 100_000;
/// Groups must have this many patients on average.
const LEAST_MEAN_SIZE: f64 = 1.5;
/// The chance that any column's groups keep to their arms by luck must be below this.
const LUCK: f64 = 1e-3;

/// Refuses a table in which one of `columns` seems to hold clusters. `patients` has the line of
/// each one's first row, with their first arm.
pub(crate) fn check(
    table: &Table,
    columns: &[ColumnId],
    mut patients: Vec<(usize, u32)>,
) -> Result<(), Error> {
    patients.sort_unstable();
    let arms = patients.iter().map(|&(_, arm)| arm as usize + 1).max();
    let mut shares = vec![0.0; arms.unwrap_or(0)];
    for &(_, arm) in &patients {
        shares[arm as usize] += 1.0 / patients.len() as f64;
    }
    let arms = shares.iter().filter(|&&share| share > 0.0).count();
    if arms < 2 || columns.is_empty() {
        return Ok(());
    }
    let luck = LUCK / columns.len() as f64;
    let unmixed = unmixed(table, columns, &patients).into_iter();
    let found = unmixed.filter(|(_, groups)| groups.are_clusters(&shares, luck));
    // Households may lie within villages, and then the villages were assigned.
    let Some((column, groups)) = found.min_by_key(|(_, groups)| groups.groups.len()) else {
        return Ok(());
    };
    let (name, count) = (table.column_name(column), groups.groups.len());
    let doubt = Doubt::new(
        format!("each of the {count} groups of {} lies wholly in one arm", Quoted(name)),
        "They may be clusters that were assigned whole. Their patients would then not be independent, and every interval would be too narrow",
    )
    .way_out(message!("If they are, pass {}", Remedy::word("cluster_column", name)))
    .way_out(message!(
        "If patients were assigned singly, and the column only follows from their arm, pass {}",
        Remedy::switch("independent")
    ));
    Err(Error::invalid(table.name(), doubt))
}

/// Those of `columns` in which no group has two arms. A column that cannot be read, such as one of
/// lists, is left out.
fn unmixed<'a>(
    table: &Table,
    columns: &[ColumnId],
    patients: &'a [(usize, u32)],
) -> Vec<(ColumnId, Groups<'a>)> {
    let groups = || Groups {
        patients,
        names: NameIndex::default(),
        groups: Vec::new(),
    };
    match table.watch(columns.iter().map(|&column| (column, groups())).collect()) {
        Ok(found) => found,
        Err(_) if columns.len() == 1 => Vec::new(),
        Err(_) => (columns.chunks(columns.len().div_ceil(2)))
            .flat_map(|half| unmixed(table, half, patients))
            .collect(),
    }
}

struct Groups<'a> {
    patients: &'a [(usize, u32)],
    names: NameIndex,
    /// Each one's arm and size.
    groups: Vec<(u32, i32)>,
}

impl Watcher for Groups<'_> {
    fn see(&mut self, cell: &str, line: usize) -> bool {
        let Ok(patient) = self.patients.binary_search_by_key(&line, |&(line, _)| line) else {
            return true;
        };
        let arm = self.patients[patient].1;
        if let Some((own, size)) = self.groups.get_mut(self.names.number(cell) as usize) {
            *size += 1;
            return *own == arm;
        }
        self.groups.push((arm, 1));
        let is_fraction = code_number(&cell.replace(',', ".")).is_some_and(|x| x.fract() != 0.0);
        !is_fraction && self.groups.len() <= MOST_GROUPS
    }
}

impl Groups<'_> {
    /// A group of `m` patients who were assigned singly has one arm with the chance `Σ share^m`.
    fn are_clusters(&self, shares: &[f64], luck: f64) -> bool {
        let mut counts = vec![0; shares.len()];
        (self.groups.iter()).for_each(|&(arm, _)| counts[arm as usize] += 1);
        let sizes = || self.groups.iter().map(|&(_, size)| size);
        let one_arm = |size| shares.iter().map(|share| share.powi(size)).sum::<f64>();
        (counts.iter().zip(shares)).all(|(&count, &share)| count >= FEWEST_GROUPS || share == 0.0)
            && f64::from(sizes().sum::<i32>()) >= LEAST_MEAN_SIZE * self.groups.len() as f64
            && sizes().map(one_arm).product::<f64>() < luck
            && !self.are_amounts()
    }

    /// Whether the groups are a measurement that the arms part, such as a dose or a cost. Clusters
    /// may be numbered arm by arm too, but not in round numbers, nor with gaps and lone patients.
    fn are_amounts(&self) -> bool {
        let numbers = self
            .names
            .names()
            .iter()
            .map(|name| Some(code_number(name)? as i64));
        let Some(numbers) = numbers.collect::<Option<Vec<i64>>>() else {
            return false;
        };
        let mut sorted = Vec::from_iter(numbers.into_iter().zip(&self.groups));
        sorted.sort_unstable();
        let runs = Vec::from_iter(sorted.chunk_by(|(_, a), (_, b)| a.0 == b.0));
        let mut arms = Vec::from_iter(runs.iter().map(|run| run[0].1.0));
        arms.sort_unstable();
        let are_apart = arms.windows(2).all(|two| two[0] != two[1]);
        let neighbours = runs.iter().flat_map(|run| run.windows(2));
        let steps = Vec::from_iter(neighbours.map(|two| two[1].0.abs_diff(two[0].0)));
        let has_lone_patient = self.groups.iter().any(|&(_, size)| size == 1);
        are_apart
            && (sorted.iter().all(|(number, _)| number % 5 == 0)
                || has_lone_patient && steps.iter().any(|&step| step > 1))
    }
}
