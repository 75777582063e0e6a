//! A log's columns of features and doses.

use episode_logs::{Dose, Feature, FeatureValues};
use rewardspan_message::{Remedy, message};

use super::options::LogOptions;
use super::rows::RowColumns;
use crate::{ColumnId, Error, Faults, Kind, Lines, Table, Values};

/// A feature's column, and how it is read.
type FeatureColumn = (ColumnId, Kind);

/// The columns of the features, and those of the doses.
pub(super) fn find(
    table: &Table,
    options: &LogOptions,
    own: &RowColumns,
) -> Result<(Vec<FeatureColumn>, Vec<ColumnId>), Error> {
    let columns =
        |names: &[String]| table.all_columns(&Vec::from_iter(names.iter().map(String::as_str)));
    let (features, doses, factors) = (
        columns(&options.features)?,
        columns(&options.doses)?,
        columns(&options.factor)?,
    );
    let mut faults = Faults::new(table.name());
    for (option, listed) in [("features", &features), ("doses", &doses)] {
        for (place, &column) in listed.iter().enumerate() {
            let (name, is_feature) = (table.column_name(column), option == "features");
            let why = match Some(column) {
                _ if column == own.outcome => {
                    "is the outcome, which is not known when a decision is made"
                }
                _ if is_feature && doses.contains(&column) => {
                    "is a dose, and a state must not hold the decision that is made in it"
                }
                found if found == own.action => {
                    "is the action, and a state must not hold the decision that is made in it"
                }
                found if column == own.id || found == own.patient => "is an identifier",
                _ if listed[..place].contains(&column) => {
                    faults.add(message!(
                        "`{name}` is in {} twice. Keep one",
                        Remedy::option(option)
                    ));
                    continue;
                }
                _ => continue,
            };
            faults.add(message!(
                "`{name}` {why}. Leave it out of {}",
                Remedy::option(option)
            ));
        }
    }
    for (option, listed) in [
        ("factor", &factors),
        ("known_before", &columns(&options.known_before)?),
    ] {
        for &column in listed.iter().filter(|column| !features.contains(column)) {
            faults.add(message!(
                "`{}` is no feature. Add it to {}, or leave it out of {}",
                table.column_name(column),
                Remedy::option("features"),
                Remedy::option(option)
            ));
        }
    }
    faults.check()?;
    let kind = |column| {
        if factors.contains(&column) {
            Kind::Labels
        } else {
            Kind::NumbersOrLabels
        }
    };
    Ok((
        features
            .into_iter()
            .map(|column| (column, kind(column)))
            .collect(),
        doses,
    ))
}

/// The values in `rows`, in that order.
pub(super) fn select<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

pub(super) fn feature(name: &str, values: Values, rows: &[u32]) -> Feature {
    let values = match values {
        Values::Numbers(numbers) => FeatureValues::Numbers(select(&numbers, rows)),
        Values::Labels(labels) => FeatureValues::Levels {
            codes: select(&labels.codes, rows),
            names: labels.names,
        },
    };
    Feature {
        name: name.to_owned(),
        values,
    }
}

pub(super) fn dose(
    name: &str,
    amounts: &[f64],
    rows: &[u32],
    lines: &Lines,
    faults: &mut Faults,
) -> Dose {
    for (row, amount) in amounts
        .iter()
        .enumerate()
        .filter(|&(_, &amount)| amount < 0.0)
    {
        faults.at(lines.of(row), message!(
"the dose `{name}` is {amount}. Correct it or, if it stands for a dose that was not recorded, pass {}",
Remedy::word("na", amount)
));
    }
    Dose {
        name: name.to_owned(),
        amounts: select(amounts, rows),
        cut_points: None,
    }
}
