//! A table of where patients start.

use std::path::Path;

use mdp_core::{Mdp, Progress, RowSums, Start};

use super::ModelFile;
use super::companion::{live_states, open_beside_a_model};
use super::edge_list::check_probabilities;
use super::row_faults::with_way_out;
use crate::{Error, Kind, Outputs, Source, TableOptions};

const START_COLUMNS: [&str; 2] = ["state", "probability"];

/// Reads a table with the columns `state` and `probability`. A state that is not listed gets 0.
///
/// # Errors
/// On an unknown or repeated state, a start in an outcome, or a sum that `sums` refuses.
pub fn read_start(
    source: &Source,
    options: &TableOptions,
    file: &ModelFile,
    sums: RowSums,
    progress: &Progress,
) -> Result<Start, Error> {
    let table = open_beside_a_model(source, options, &START_COLUMNS)?;
    let [state, probability] = table.columns(START_COLUMNS)?;
    let mut data = table.read(
        &[(state, Kind::Labels), (probability, Kind::Numbers)],
        progress,
    )?;
    let (labels, mut chances) = (data.take_labels(state), data.take_numbers(probability));
    let (lines, mut faults) = (&data.lines, data.lines.faults());
    check_probabilities(&mut chances, lines, &mut faults);
    let states = live_states(&labels, file, lines, &mut faults);
    faults.check()?;
    let first_rows = labels.first_rows();
    let mut listed = Vec::new();
    for (row, (&code, &chance)) in labels.codes.iter().zip(&chances).enumerate() {
        let (name, first) = (&labels.names[code as usize], first_rows[code as usize]);
        let line = lines.of(row);
        match states[code as usize] {
            _ if first != row => {
                let first = lines.place(first);
                faults.at(line, format_args!("state `{name}` is on {first} too. Keep one"));
            }
            Some(state) => listed.push((state, chance)),
            None if chance > 0.0 => faults.at(line, format_args!(
                "patients cannot start in `{name}`, where a stay has ended. Give it probability 0"
            )),
            None => {}
        }
    }
    faults.check()?;
    Start::new(&file.model.mdp, listed, sums)
        .map_err(|fault| Error::invalid(table.name(), with_way_out(&fault)))
}

/// Writes the states where patients start, as [`read_start`] reads them.
///
/// # Errors
/// As [`Outputs::csv`].
pub fn write_start(
    outputs: &mut Outputs,
    path: &Path,
    mdp: &Mdp,
    start: &Start,
) -> Result<(), Error> {
    outputs.csv(path, &START_COLUMNS, |table| {
        let chances = mdp.live_states().zip(start.chances());
        chances
            .filter(|&(_, &chance)| chance > 0.0)
            .try_for_each(|(state, &chance)| table.row(&[mdp.name(state).into(), chance.into()]))
    })
}
