//! A table that comes beside a model and names its states, as a start or a policy does.

use std::fmt;

use mdp_core::{NameIndex, StateId};

use super::ModelFile;
use crate::{Error, Faults, Labels, Lines, Source, Table, TableOptions, did_you_mean};

/// The option `sheet` is meant for the model, unless this table cannot be found without it.
pub(super) fn open_beside_a_model(
    source: &Source,
    options: &TableOptions,
    expected: &[&str],
) -> Result<Table, Error> {
    let any_sheet = TableOptions {
        sheet: None,
        ..options.clone()
    };
    Table::open(source, &any_sheet, expected).or_else(|_| Table::open(source, options, expected))
}

/// The live state of each name, or `None` for one where a stay has ended.
pub(super) fn live_states(
    labels: &Labels,
    file: &ModelFile,
    lines: &Lines,
    faults: &mut Faults,
) -> Vec<Option<StateId>> {
    lines.require_labels("state", labels, faults);
    let mdp = &file.model.mdp;
    let known: NameIndex = mdp
        .state_names()
        .iter()
        .chain(file.ignored_states.iter().map(String::as_str))
        .collect();
    let find = |(name, row): (&str, usize)| {
        let number = known.find(name);
        if number.is_none() {
            let hint = fmt::from_fn(|f| f.write_str(&did_you_mean(name, mdp.state_names().iter())));
            faults.at(
                lines.of(row),
                format_args!("the model has no state `{name}`. {hint}"),
            );
        }
        number
            .map(|number| number as usize)
            .filter(|&number| number < mdp.live_count())
            .map(StateId::new)
    };
    labels
        .names
        .iter()
        .zip(labels.first_rows())
        .map(find)
        .collect()
}
