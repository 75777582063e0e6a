//! Arrays to a checked model.

mod chances;
mod edges;
mod reader;
mod rewards;

use mdp_core::{Mdp, MdpBuilder, Names, Progress, StateId};
use rayon::prelude::*;
use sparse_rewards::{Model, OwnReward, StartSource};

use self::reader::Reader;
use self::rewards::Rewards;
use super::outcomes::require_both;
use super::{Array, Arrays, ModelFile, ReadOptions, row_faults};
use crate::{Error, Faults};

/// Checks a model that is given as arrays. An action whose row is all 0 is not offered, and
/// nor is one whose reward is −∞.
///
/// # Errors
/// When the shapes do not fit or do not tell the layout, no outcome is named, or a probability or
/// reward is not usable.
pub fn read_arrays(
    arrays: &Arrays,
    options: &ReadOptions,
    progress: &Progress,
) -> Result<ModelFile, Error> {
    let _span = tracing::info_span!("read_arrays").entered();
    let reader = Reader::new(arrays, options, progress)?;
    let names: Names = (0..reader.states).map(|state| state.to_string()).collect();
    let (mdp, own_kind) = build(&reader, &names)?;
    require_both(&mdp, &arrays.name)?;
    let mut ids = vec![None; reader.states];
    for (id, name) in mdp.state_names().iter().enumerate() {
        ids[name.parse::<usize>().expect("states are named by position")] = Some(StateId::new(id));
    }
    let mut model = Model {
        own_kind,
        ..Model::new(mdp)
    };
    if let Some(array) = &arrays.start {
        model.start = reader.start(array, &model.mdp, &ids)?;
        model.start_source = StartSource::Model;
    }
    if let Some(array) = &arrays.logged {
        model.logged = Some(reader.policy(array, &model.mdp, &ids)?);
    }
    let ignored = names.iter().zip(&ids).filter(|(_, id)| id.is_none());
    Ok(ModelFile {
        model,
        ignored_states: ignored.map(|(name, _)| name.to_owned()).collect(),
    })
}

fn build(reader: &Reader, names: &Names) -> Result<(Mdp, OwnReward), Error> {
    let arrays = reader.arrays;
    let (edges, unpacked) = rayon::join(
        || reader.edges(),
        || {
            arrays
                .rewards
                .as_ref()
                .and_then(|array| array.unpacked_if_sparse(reader.progress))
        },
    );
    let mut edges = edges?;
    let (outcomes, is_outcome) = reader.outcomes(names, &edges)?;
    let given: Option<&Array> = unpacked.as_ref().or(arrays.rewards.as_ref());
    let Rewards { columns, kind } = match given {
        Some(array) => reader.rewards(array, &mut edges, &is_outcome, names)?,
        None => Rewards::default(),
    };
    let mut builder = MdpBuilder::with_rewards(columns.iter().map(|&(name, _)| name));
    let states: Vec<_> = names.iter().map(|name| builder.state(name)).collect();
    let actions: Vec<_> = (0..reader.actions)
        .map(|action| builder.action(&action.to_string()))
        .collect();
    for (state, outcome) in outcomes {
        builder.outcome(&names[state], outcome);
    }
    let places = || edges.iter().map(|edge| edge.place());
    builder.adopt_transitions(
        places().map(|[state, action, _]| (states[state], actions[action])),
        places().map(|[.., next]| states[next]),
        edges.par_iter().map(|edge| edge.probability).collect(),
        columns.into_iter().map(|(_, rewards)| rewards).collect(),
    );
    drop(edges);
    let faults = Faults::new(&arrays.name);
    let mdp = row_faults::build(builder, reader.options.sums(), names, None, faults)?;
    Ok((mdp, kind))
}
