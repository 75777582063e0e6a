//! The folder of headerless CSV tables in which ICU-Sepsis is published.

use std::path::Path;

use mdp_core::Progress;

use super::array::{Array, Arrays};
use crate::source::FOLDER_TABLES;
use crate::table::read_grid;
use crate::{Error, Source, TableOptions};

pub(super) fn open(
    folder: &Path,
    options: &TableOptions,
    progress: &Progress,
) -> Result<Arrays, Error> {
    let name = folder.display().to_string();
    let [transitions, rewards, start, logged] = FOLDER_TABLES.map(|table| {
        let path = folder.join(table);
        let read = || {
            let grid = read_grid(&Source::open(&path)?, options, progress)?;
            Ok::<_, Error>(Array::listed(
                table,
                &[grid.rows, grid.columns],
                grid.nonzero,
            ))
        };
        path.exists().then(read).transpose()
    });
    let mut transitions = transitions?.ok_or_else(|| {
        let message = format!(
            "this folder has no {}. Name a model's file, or the folder of ICU-Sepsis tables",
            FOLDER_TABLES[0]
        );
        Error::invalid(&name, message)
    })?;
    // Row `actions·s + a` holds the chances of the next states from state `s` under action `a`.
    let (rows, states) = (transitions.shape[0], transitions.shape[1]);
    if rows == 0 || rows % states != 0 {
        let message = format!(
            "{}, but it needs as many rows for each state as there are actions",
            transitions.describe()
        );
        return Err(Error::invalid(&name, message));
    }
    transitions.shape = vec![states, rows / states, states];
    Ok(Arrays {
        name,
        first_number: 0,
        transitions: transitions.in_layout(super::ArrayLayout::StateActionState),
        rewards: rewards?,
        start: start?,
        logged: logged?,
    })
}
