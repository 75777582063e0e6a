//! Rows that a stored policy is to be applied to.

use episode_logs::{Feature, FeatureValues, Scale};
use mdp_core::{Names, Progress};
use rewardspan_message::message;

use super::measurements::{feature, select};
use super::steps::{Order, Spacing};
use super::stored::StoredPolicy;
use crate::{Error, Kind, Labels, Precedent, Source, Table, TableOptions, Values};

/// Rows in their table's order. Every list is by row.
#[derive(Debug, Clone)]
pub struct NewRows {
    /// The stays, or else each row's number from 1.
    pub ids: Labels,
    /// The steps, if the table has that column.
    pub steps: Option<Labels>,
    /// The states, for a policy whose log had its own.
    pub states: Option<Labels>,
    /// Otherwise the policy's features, with missing values carried forward within each stay.
    pub features: Vec<Feature>,
}

/// Reads a table in the layout of a policy's log. It needs the states or the features. Without the column
/// of stays each row stands alone, and without that of steps a stay's rows follow the table's order.
///
/// # Errors
/// When a column is absent or of another kind than in the log, or a stay repeats a step.
pub fn read_new_rows(
    source: &Source,
    stored: &StoredPolicy,
    options: &TableOptions,
    progress: &Progress,
) -> Result<NewRows, Error> {
    let scales = stored
        .policy
        .discretisation
        .clustering
        .iter()
        .flat_map(|clustering| &clustering.scales);
    let kinds = scales.map(|(name, scale)| match scale {
        Scale::Quantiles(_) => (name.as_str(), Kind::Numbers),
        Scale::Levels(_) => (name.as_str(), Kind::Labels),
    });
    let (names, kinds): (Vec<&str>, Vec<Kind>) = kinds.unzip();
    let mut options = options.clone();
    options.na.extend_from_slice(&stored.na);
    options.not_na.extend_from_slice(&stored.not_na);
    let mut table = Table::open(
        source,
        &options,
        &[&names[..], &[&stored.id, &stored.step, &stored.state]].concat(),
    )?;
    let clustering = stored.policy.discretisation.clustering.as_ref();
    for (name, scale) in clustering.iter().flat_map(|found| &found.scales) {
        let levels = match scale {
            Scale::Quantiles(_) => &[][..],
            Scale::Levels(levels) => levels,
        };
        table.follow(name, Precedent::new(&stored.codebook, name, levels))?;
    }
    if clustering.is_none() {
        let states = stored.policy.states.iter().map(|state| &state.name);
        table.follow(
            &stored.state,
            Precedent::new(&stored.codebook, &stored.state, states),
        )?;
    }
    let (id, step, columns) = (
        table.find(&stored.id)?,
        table.find(&stored.step)?,
        table.all_columns(&names)?,
    );
    let state = names
        .is_empty()
        .then(|| table.column(&stored.state))
        .transpose()?;
    let mut wanted: Vec<_> = columns.iter().copied().zip(kinds).collect();
    wanted.extend(
        [id, step]
            .into_iter()
            .flatten()
            .map(|column| (column, Kind::Ids)),
    );
    wanted.extend(state.map(|column| (column, Kind::States)));
    wanted.extend(step.map(|column| (column, Kind::Times)));

    let mut data = table.read(&wanted, progress)?;
    let scale = |column| {
        Some(
            &stored.policy.discretisation.clustering.as_ref()?.scales
                [columns.iter().position(|&own| own == column)?]
            .1,
        )
    };
    data.refuse_missing_codes(|column| match scale(column)? {
        Scale::Quantiles(quantiles) => Some([*quantiles.first()?, *quantiles.last()?]),
        Scale::Levels(_) => None,
    })?;
    let (count, mut faults) = (data.rows(), data.lines.faults());
    let numbered = || Labels {
        names: (1..=count).map(|row| row.to_string()).collect::<Names>(),
        codes: (0..count as u32).collect(),
        ..Labels::default()
    };
    let ids = id.map_or_else(numbered, |column| data.take_labels(column));
    let (steps, states) = (
        step.map(|column| data.take_labels(column)),
        state.map(|column| data.take_labels(column)),
    );
    let mut times = step.map_or_else(
        || (0..count).map(|row| row as f64).collect(),
        |column| data.take_numbers(column),
    );
    let values = Vec::from_iter(columns.iter().map(|&column| data.take(column)));

    // A row that lacks most features may also lack its stay or its step, as a closing row of totals
    // does. It then stands alone.
    let mut stays = ids.clone();
    for (row, time) in times.iter_mut().enumerate() {
        let missing = values.iter().filter(|values| match values {
            Values::Numbers(numbers) => numbers[row].is_nan(),
            Values::Labels(labels) => labels.get(row).is_none(),
        });
        if (time.is_nan() || ids.get(row).is_none()) && 2 * missing.count() > values.len() {
            (stays.codes[row], *time) = (stays.names.len() as u32, 0.0);
            stays.names.push("");
        }
    }
    data.lines.require_labels(&stored.id, &stays, &mut faults);
    data.lines
        .require_numbers(&stored.step, &times, &mut faults);
    faults.check()?;
    let (order, spacing) = (
        Order::new(&stays, &times),
        Spacing::any(&times, step.is_some_and(|column| data.holds_times(column))),
    );
    // An id has no rows left if each of its own stands alone.
    let with_rows = || order.stays().filter(|stay| !stay.is_empty());
    for stay in with_rows() {
        if let Err((row, fault)) = spacing.check(stay, &data.lines) {
            let id = ids.get(row).unwrap_or_default();
            faults.at(data.lines.of(row), message!("stay `{id}` {}", fault));
        }
    }
    faults.check()?;

    let sorted: Vec<u32> = order.stays().flatten().copied().collect();
    let mut places = vec![0; count];
    (0..)
        .zip(&sorted)
        .for_each(|(place, &row)| places[row as usize] = place);
    let stays = || {
        with_rows()
            .map(|stay| places[stay[0] as usize] as usize)
            .zip(with_rows())
            .map(|(first, stay)| first..first + stay.len())
    };
    let carried = |(name, values): (&&str, Values)| {
        let mut feature = feature(name, values, &sorted);
        feature.carry_forward(stays());
        match &mut feature.values {
            FeatureValues::Numbers(values) => *values = select(values, &places),
            FeatureValues::Levels { codes, .. } => *codes = select(codes, &places),
        }
        feature
    };
    let features = names.iter().zip(values).map(carried).collect();
    Ok(NewRows {
        ids,
        steps,
        states,
        features,
    })
}
