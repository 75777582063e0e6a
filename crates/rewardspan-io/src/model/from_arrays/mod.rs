//! Arrays to a checked model.

mod axes;
mod chances;
mod edges;
mod reader;
mod rewards;

use mdp_core::{Mdp, MdpBuilder, NameIndex, Names, Progress, StateId};
use rayon::prelude::*;
use sparse_rewards::{Model, OwnReward, StartSource};

use self::axes::Axes;
use self::reader::Reader;
use self::rewards::Rewards;
use super::outcomes::require_both;
use super::{Array, Arrays, ModelFile, ReadOptions, logged_policy, row_faults};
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
    let names = &reader.states.names;
    let (mdp, own_kind) = build(&reader, names)?;
    require_both(&mdp, options, &arrays.name)?;
    let kept: NameIndex = mdp.state_names().iter().collect();
    let id = |name| kept.find(name).map(|id| StateId::new(id as usize));
    let ids = Vec::from_iter(names.iter().map(id));
    let mut model = Model {
        own_kind,
        logged: logged_policy(&mdp),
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

/// The names that [`read_arrays`] gives to the states and to the actions, in the arrays' order.
///
/// # Errors
/// When the shape does not tell the layout, or the labels are not distinct.
pub fn names_in_arrays(arrays: &Arrays, options: &ReadOptions) -> Result<[Names; 2], Error> {
    let axes = Axes::new(arrays, options.layout)?;
    Ok([axes.states.names, axes.actions.names])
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
    let actions: Vec<_> = (reader.actions.names.iter())
        .map(|name| builder.action(name))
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
