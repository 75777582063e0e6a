//! A table of what a policy does.

use std::collections::HashMap;
use std::fmt;

use mdp_core::{Mdp, Policy, Progress, RowSums, StateId};

use super::ModelFile;
use super::companion::{live_states, open_beside_a_model};
use super::edge_list::check_probabilities;
use super::row_faults::with_way_out;
use crate::{Error, Kind, Labels, Lines, Source, TableOptions, did_you_mean};

/// Reads a table with the columns `state`, `action` and, unless each state has one row,
/// `probability`. Rows of outcome states are ignored.
///
/// # Errors
/// On an unknown state, an action that its state does not offer, a repeated row, a live state with
/// no row, or a sum that `sums` refuses.
pub fn read_policy(
    source: &Source,
    options: &TableOptions,
    file: &ModelFile,
    sums: RowSums,
    progress: &Progress,
) -> Result<Policy, Error> {
    let rows = PolicyRows::open(source, options, progress)?;
    let (mdp, lines, mut faults) = (file.model.every_action(), &rows.lines, rows.lines.faults());
    let states = live_states(&rows.state, file, lines, &mut faults);
    faults.check()?;
    let row_of = rows.by_pair(mdp, &states)?;
    for state in mdp
        .live_states()
        .filter(|&state| mdp.pairs(state).all(|pair| row_of[pair.index()].is_none()))
    {
        faults.add(format_args!(
            "state `{}` has no row. A policy needs an action in every live state",
            mdp.name(state)
        ));
    }
    faults.check()?;
    let by_pair = row_of
        .iter()
        .map(|row| row.map_or(0.0, |row| rows.probability[row]))
        .collect();
    Policy::new(mdp, by_pair, sums)
        .map_err(|fault| Error::invalid(source.name(), with_way_out(&fault)))
}

/// The columns of a policy's table.
pub(crate) struct PolicyRows {
    pub state: Labels,
    pub action: Labels,
    pub probability: Vec<f64>,
    pub lines: Lines,
}

impl PolicyRows {
    pub fn open(
        source: &Source,
        options: &TableOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let table = open_beside_a_model(source, options, &["state", "action", "probability"])?;
        let [state, action] = table.columns(["state", "action"])?;
        let probability = table.find("probability")?;
        let mut wanted = vec![(state, Kind::Labels), (action, Kind::Labels)];
        wanted.extend(probability.map(|column| (column, Kind::Numbers)));
        let mut data = table.read(&wanted, progress)?;
        let (state, action) = (data.take_labels(state), data.take_labels(action));
        let mut faults = data.lines.faults();
        data.lines.require_labels("action", &action, &mut faults);
        let mut probability = match probability {
            None if state.names.len() == data.rows() => vec![1.0; data.rows()],
            // A state has several rows, so the column is needed and its absence is the fault.
            _ => data.take_numbers(table.column("probability")?),
        };
        check_probabilities(&mut probability, &data.lines, &mut faults);
        faults.check().map(|()| Self {
            state,
            action,
            probability,
            lines: data.lines,
        })
    }

    /// The row of each pair that has one. `states` has the live state of each name in the table.
    fn by_pair(&self, mdp: &Mdp, states: &[Option<StateId>]) -> Result<Vec<Option<usize>>, Error> {
        let pairs: HashMap<_, _> = mdp
            .live_states()
            .flat_map(|state| {
                mdp.pairs(state)
                    .map(move |pair| ((state, mdp.action(pair)), pair))
            })
            .collect();
        let mut row_of = vec![None; mdp.pair_count()];
        let mut faults = self.lines.faults();
        for (row, &chance) in self.probability.iter().enumerate() {
            let Some(state) = states[self.state.codes[row] as usize] else {
                continue;
            };
            let (name, action) = (mdp.name(state), self.action.get(row).unwrap_or_default());
            let line = self.lines.of(row);
            if let Some(pair) = pairs.get(&(state, action)) {
                if let Some(first) = row_of[pair.index()].replace(row) {
                    let first = self.lines.place(first);
                    faults.at(
                        line,
                        format_args!(
                            "action `{action}` in state `{name}` is on {first} too. Keep one"
                        ),
                    );
                }
            } else if chance > 0.0 {
                let offered = || mdp.pairs(state).map(|pair| mdp.action(pair));
                let hint = fmt::from_fn(|f| f.write_str(&did_you_mean(action, offered())));
                faults.at(
                    line,
                    format_args!("state `{name}` does not offer action `{action}`. {hint}"),
                );
            }
        }
        faults.check().map(|()| row_of)
    }
}
