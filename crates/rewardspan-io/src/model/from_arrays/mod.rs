//! Arrays to a checked model.

mod chances;
mod edges;
mod reader;
mod rewards;

use mdp_core::{Mdp, MdpBuilder, Names, Progress, StateId};
use sparse_rewards::{Model, OwnReward, REWARD_COLUMN, StartSource};

use self::reader::Reader;
use super::{Arrays, ModelFile, ReadOptions, row_faults};
use crate::{Error, Faults};

/// Checks a model that is given as arrays. An action whose row is all 0 is not offered.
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
    let (arrays, edges) = (reader.arrays, reader.edges()?);
    let mut builder = MdpBuilder::with_rewards(arrays.rewards.as_ref().map(|_| REWARD_COLUMN));
    let is_outcome = reader.name_states(names, &edges, &mut builder)?;
    let (rewards, own_kind) = match &arrays.rewards {
        Some(array) => reader.rewards(array, &edges, &is_outcome)?,
        None => Default::default(),
    };
    let states: Vec<_> = names.iter().map(|name| builder.state(name)).collect();
    let actions: Vec<_> = (0..reader.actions)
        .map(|action| builder.action(&action.to_string()))
        .collect();
    for (i, edge) in edges.into_iter().enumerate() {
        let [state, action, next] = edge.place();
        let (state, action, next) = (states[state], actions[action], states[next]);
        let reward = rewards.get(i..=i).unwrap_or_default();
        builder.rewarded_transition(state, action, next, edge.probability, reward);
    }
    drop(rewards);
    let faults = Faults::new(&arrays.name);
    let mdp = row_faults::build(builder, reader.options.sums(), names, None, faults)?;
    Ok((mdp, own_kind))
}
