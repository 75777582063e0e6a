//! Decision models: edge lists, NumPy archives, arrays in memory and the ICU-Sepsis folder.

mod allowed;
mod array;
mod array_names;
mod companion;
mod edge_list;
mod folder;
mod from_arrays;
mod npy;
mod npz;
mod options;
mod outcome_rewards;
mod outcomes;
mod policy;
mod row_faults;
mod start;

use mdp_core::{Mdp, Policy, Progress};
use sparse_rewards::{LOGGED_ACTION, Model};

pub use allowed::{allowed_in_folder, read_allowed};
pub use array::{Array, Arrays};
pub use array_names::find_arrays;
pub(crate) use edge_list::reward_columns;
pub use edge_list::{EDGE_COLUMNS, read_edge_list, write_edge_list};
pub use from_arrays::{names_in_arrays, read_arrays};
pub use options::{
    ArrayLayout, OutcomeOptions, OutcomeRewards, PairReward, ReadOptions, StateReward,
};
pub(crate) use outcomes::OutcomeNames;
pub(crate) use policy::PolicyRows;
pub use policy::read_policy;
pub use start::{read_start, write_start};

use crate::{Error, Source, TableOptions};

/// A model as its file gives it.
#[derive(Debug, Clone)]
pub struct ModelFile {
    /// The model, with its own start and logged policy if it has them.
    pub model: Model,
    /// States of the file that are not in the model, which a policy or start may still list.
    pub ignored_states: Vec<String>,
}

/// The arrays of a NumPy archive or an ICU-Sepsis folder, or `None` for any other input.
///
/// # Errors
/// When the archive or the folder lacks its transitions, is damaged, or passes a limit.
pub fn open_arrays(
    source: &Source,
    options: &TableOptions,
    progress: &Progress,
) -> Result<Option<Arrays>, Error> {
    match source.path() {
        Some(path) if path.is_dir() => folder::open(path, options, progress).map(Some),
        _ => npz::open(source),
    }
}

/// A chance, or 0 if it is below 0 only by the rounding of a subtraction, even in `float32`.
fn unless_rounded_below_zero(chance: f64) -> f64 {
    if (-2e-7..0.0).contains(&chance) {
        0.0
    } else {
        chance
    }
}

/// The policy that takes the action called `logged`, if every live state offers one.
fn logged_policy(mdp: &Mdp) -> Option<Policy> {
    let pairs: Option<Vec<_>> = mdp
        .live_states()
        .map(|state| mdp.find_pair(state, LOGGED_ACTION))
        .collect();
    pairs.map(|pairs| Policy::deterministic(mdp, |state| pairs[state.index()]))
}
