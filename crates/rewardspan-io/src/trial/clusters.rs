//! Which of a trial's columns could hold clusters that its plan does not name.

use pwl_fqi::Plan;

use super::columns::{Read, quantities};
use crate::checks::clusters;
use crate::{Error, Labels, Table, Values};

/// Refuses a trial that seems to have been assigned in clusters. The columns in `keys` place its
/// rows, of which `first_rows` are those of the first stage.
pub(super) fn check(
    table: &Table,
    plan: &Plan,
    read: &Read,
    keys: &[&str],
    first_rows: impl Iterator<Item = usize>,
) -> Result<(), Error> {
    let action = plan.stages.first().map(|decision| &decision.action);
    let arms = read.columns.iter().find(|(name, _)| Some(name) == action);
    let (Some((_, Values::Labels(arms))), None, false) = (arms, &plan.cluster, plan.independent)
    else {
        return Ok(());
    };
    let quantities = quantities(plan);
    let explained = quantities
        .iter()
        .chain(plan.stages.iter().map(|decision| &decision.action))
        .chain(plan.follow_ups.iter().map(|follow_up| &follow_up.status))
        .chain(plan.rules.iter().flat_map(|rule| &rule.columns))
        .map(String::as_str)
        .chain(keys.iter().copied());
    let explained = Vec::from_iter(explained.filter_map(|name| table.find(name).ok()?));
    let columns = table.header().map(|(column, _)| column);
    let columns = Vec::from_iter(columns.filter(|column| !explained.contains(column)));
    let treated = first_rows.filter_map(|row| {
        let arm = *arms.codes.get(row).filter(|&&arm| arm != Labels::MISSING)?;
        Some((read.data.lines.of(row), arm))
    });
    clusters::check(table, &columns, treated.collect())
}
