//! What a command gave, as a list for `r/R/native.R`.

use rewardspan::Error;
use rewardspan::bindings::{Column, Views, columns};
use rewardspan::tables::ResultTable;
use savvy::{OwnedListSexp, Sexp};
use serde_json::Value;

use crate::spelling::{arguments, in_r};

#[derive(Default)]
pub struct Reply {
    pub json: String,
    pub text: String,
    /// The summary with every table, of which `text` is the brief form.
    pub full_text: String,
    /// What the user must know before sharing the file that was written.
    pub warning: Option<String>,
    pub tables: Vec<(&'static str, Vec<Column>)>,
    /// The file of a trial's model, or of a log's policy.
    pub stored: Option<Vec<u8>>,
    /// Each effect's correlations with those of its own regression, one after another.
    pub correlations: Vec<f64>,
    /// Lists of names, such as the patients who were advised, in their table's order.
    pub names: Vec<(&'static str, Vec<String>)>,
}

impl Reply {
    pub fn of(result: &impl Views) -> Self {
        let summary = result.summary();
        let reply = Self {
            json: result.json(),
            text: summary.clone().brief().spelt(in_r).to_string(),
            full_text: summary.spelt(in_r).to_string(),
            ..Self::default()
        };
        reply.with_tables(&result.tables())
    }

    pub fn with_tables(mut self, tables: &[ResultTable]) -> Self {
        (self.tables).extend(tables.iter().map(|table| (table.name, columns(table))));
        self
    }

    pub fn with_names(
        mut self,
        of: &'static str,
        names: impl IntoIterator<Item: ToString>,
    ) -> Self {
        let names = names.into_iter().map(|name| name.to_string());
        self.names.push((of, names.collect()));
        self
    }

    pub fn into_r(self) -> savvy::Result<Sexp> {
        let names = (self.names.into_iter()).map(|(of, names)| (of, Field::Texts(names)));
        let tables = self.tables.into_iter().map(|(name, columns)| {
            let columns = columns
                .into_iter()
                .map(|each| (each.name, Field::column(each)));
            (name, Field::List(columns.collect()))
        });
        let mut fields = vec![
            ("json", Field::Texts(vec![self.json])),
            ("text", Field::Texts(vec![self.text])),
            ("full_text", Field::Texts(vec![self.full_text])),
            ("warning", Field::Texts(Vec::from_iter(self.warning))),
            ("tables", Field::List(tables.collect())),
            ("correlations", Field::Numbers(self.correlations)),
            ("names", Field::List(names.collect())),
        ];
        fields.extend(self.stored.map(|bytes| ("stored", Field::Bytes(bytes))));
        Field::List(fields).into_r()
    }
}

/// The message, the class and, in JSON, the remedies of a condition.
pub fn refusal(error: &Error) -> savvy::Result<Sexp> {
    let class = match error.is_bad_input() {
        true => "rewardspan_input_error",
        false => "rewardspan_file_error",
    };
    let message = error.message();
    let remedies = message.remedies().map(arguments);
    let remedies = Value::from_iter(remedies.filter(|arguments| !arguments.is_empty()));
    let fields = vec![
        ("error", Field::Texts(vec![message.printable(in_r)])),
        ("remedies", Field::Texts(vec![remedies.to_string()])),
        ("class", Field::Texts(vec![class.to_owned()])),
    ];
    Field::List(fields).into_r()
}

/// An R value that is not yet made. R may collect one that no list holds at its next allocation, so
/// each is made only as it goes into its list.
enum Field {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
    Bytes(Vec<u8>),
    List(Vec<(&'static str, Field)>),
}

impl Field {
    fn column(column: Column) -> Self {
        let labels = column.labels.names().iter().map(str::to_owned);
        Self::List(vec![
            ("type", Self::Texts(vec![format!("{:?}", column.kind)])),
            ("labels", Self::Texts(labels.collect())),
            ("cells", Self::Numbers(column.cells)),
        ])
    }

    fn into_r(self) -> savvy::Result<Sexp> {
        match self {
            Self::Numbers(numbers) => numbers.try_into(),
            Self::Texts(texts) => texts.try_into(),
            Self::Bytes(bytes) => bytes.try_into(),
            Self::List(fields) => {
                let mut list = OwnedListSexp::new(fields.len(), true)?;
                for (place, (name, field)) in fields.into_iter().enumerate() {
                    list.set_value(place, field.into_r()?)?;
                    list.set_name(place, name)?;
                }
                list.into()
            }
        }
    }
}
