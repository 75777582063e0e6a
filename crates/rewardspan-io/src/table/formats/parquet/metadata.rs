//! What Arrow, pandas and Polars record beside a Parquet file's own schema.

use std::collections::HashMap;
use std::error::Error;

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp_core::Names;
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::planus::{self, ReadAsRoot};
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};
use serde::Deserialize;

fn entry<'a>(metadata: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let mut entries = metadata.key_value_metadata()?.iter();
    entries.find(|entry| entry.key == key)?.value.as_deref()
}

/// The types of Arrow that Parquet has no way to state.
#[derive(Default)]
pub(super) enum ArrowType {
    Duration {
        ticks_per_second: i64,
    },
    /// A factor whose levels are stored with its cells.
    Dictionary,
    /// A factor of Polars, with its levels if it has an order for them.
    Factor(Names),
    #[default]
    Other,
}

/// Each column's type in Arrow, by name, if the file's writer recorded them.
pub(super) fn arrow_types(
    metadata: &FileMetaData,
) -> Result<HashMap<String, ArrowType>, Box<dyn Error>> {
    let mut types = HashMap::new();
    let Some(encoded) = entry(metadata, "ARROW:schema") else {
        return Ok(types);
    };
    let bytes = BASE64_STANDARD.decode(encoded)?;
    // The message follows its length, which writers since Arrow 0.15 put after a marker.
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..);
    let message = MessageRef::read_as_root(message.unwrap_or_default())?;
    if let Some(MessageHeaderRef::Schema(schema)) = message.header()? {
        for field in schema.fields()?.into_iter().flatten() {
            let field = field?;
            let name = field.name()?.unwrap_or_default();
            types.insert(name.to_owned(), arrow_type(field)?);
        }
    }
    Ok(types)
}

fn arrow_type(field: FieldRef) -> planus::Result<ArrowType> {
    for entry in field.custom_metadata()?.into_iter().flatten() {
        let entry = entry?;
        let (key, value) = (entry.key()?.unwrap_or(""), entry.value()?.unwrap_or(""));
        if key.starts_with("_PL_ENUM_VALUES") {
            return Ok(ArrowType::Factor(enum_levels(value)));
        } else if key.starts_with("_PL_CATEGORICAL") {
            return Ok(ArrowType::Factor(Names::default()));
        }
    }
    // A type that is newer than the library is no duration.
    Ok(match field.type_() {
        Ok(Some(TypeRef::Duration(duration))) => ArrowType::Duration {
            ticks_per_second: match duration.unit()? {
                TimeUnit::Second => 1,
                TimeUnit::Millisecond => 1_000,
                TimeUnit::Microsecond => 1_000_000,
                TimeUnit::Nanosecond => 1_000_000_000,
            },
        },
        _ if field.dictionary()?.is_some() => ArrowType::Dictionary,
        _ => ArrowType::Other,
    })
}

/// Polars writes each level of an `Enum` after its length in bytes: `3;low4;high`.
fn enum_levels(mut text: &str) -> Names {
    let next = || {
        let (length, rest) = text.split_once(';')?;
        let (level, rest) = rest.split_at_checked(length.parse().ok()?)?;
        text = rest;
        Some(level)
    };
    std::iter::from_fn(next).collect()
}

/// A named index of evenly spaced integers, for which pandas stores no column.
#[derive(Deserialize)]
pub(super) struct RangeIndex {
    pub name: String,
    start: i64,
    stop: i64,
    step: i64,
}

impl RangeIndex {
    pub fn of(metadata: &FileMetaData) -> Option<Self> {
        let pandas: serde_json::Value = serde_json::from_str(entry(metadata, "pandas")?).ok()?;
        let index = Self::deserialize(&pandas["index_columns"][0]).ok()?;
        // A tool that filters a file's rows may copy this entry unchanged.
        let span =
            (i128::from(index.stop) - i128::from(index.start)) * i128::from(index.step.signum());
        let rows = u128::try_from(span)
            .ok()?
            .div_ceil(index.step.unsigned_abs().max(1).into());
        let is_current = Ok(rows) == u128::try_from(metadata.num_rows());
        let mut fields = metadata.schema().get_fields().iter();
        (is_current && fields.all(|field| field.name() != index.name)).then_some(index)
    }

    pub fn label(&self, row: usize) -> i128 {
        i128::from(self.start) + i128::from(self.step) * row as i128
    }
}
