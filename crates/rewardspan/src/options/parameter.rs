//! What a front end needs to know of each option, read from the options' JSON schema.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// One option of a command.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its field's name, such as `step_reward`.
    pub name: String,
    /// What it does, with its default. `None` for one that the help leaves out.
    pub help: Option<String>,
    /// The heading that it stands under in the help.
    pub heading: Option<String>,
    /// How its value is written, such as `COL,…`.
    pub syntax: String,
    /// What each of its values is.
    pub kind: ValueKind,
    /// Whether it takes several values.
    pub is_list: bool,
    /// The fields that lead to it, through its groups.
    pub(super) path: Vec<String>,
}

/// What one value of a parameter is.
#[derive(Debug, Clone, PartialEq)]
pub enum ValueKind {
    /// True or false.
    Switch,
    /// A name.
    Text,
    /// A finite number.
    Number,
    /// A whole number from the first of these to the second.
    Count(u64, u64),
    /// One of these words, each with its help if it has any.
    Choice(Vec<(String, Option<String>)>),
    /// A path, or a table in memory.
    File,
}

impl Parameter {
    /// Its name on the command line, without the leading dashes.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    pub(super) fn all_of<Options: JsonSchema>() -> Vec<Self> {
        let settings = SchemaSettings::default().with(|all| all.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<Options>();
        Self::in_group(schema.as_value(), &[], None)
    }

    fn in_group(group: &Value, path: &[String], heading: Option<&str>) -> Vec<Self> {
        let fields = group["properties"].as_object().into_iter().flatten();
        let parameters = fields.flat_map(|(name, schema)| {
            let path = [path, std::slice::from_ref(name)].concat();
            if schema["type"] == "object" {
                return Self::in_group(schema, &path, schema["title"].as_str().or(heading));
            }
            let syntax = schema["title"].as_str().unwrap_or_default();
            vec![Self {
                name: name.clone(),
                help: help(schema).filter(|_| schema["hidden"] != true),
                heading: heading.map(str::to_owned),
                syntax: syntax.to_owned(),
                kind: ValueKind::of(schema, syntax),
                is_list: type_name(schema) == "array",
                path,
            }]
        });
        parameters.collect()
    }
}

impl ValueKind {
    fn of(schema: &Value, syntax: &str) -> Self {
        if let Some(words) = schema["oneOf"].as_array() {
            let word = |word: &Value| Some((word["const"].as_str()?.to_owned(), help(word)));
            return Self::Choice(words.iter().filter_map(word).collect());
        } else if let Some([value, _null]) = schema["anyOf"].as_array().map(Vec::as_slice) {
            return Self::of(value, syntax);
        }
        let bound = |name: &str| schema[name].as_u64();
        match type_name(schema) {
            "array" => Self::of(&schema["items"], syntax),
            "object" => Self::of(&schema["properties"]["values"], syntax),
            "boolean" => Self::Switch,
            "number" => Self::Number,
            "integer" => Self::Count(
                bound("minimum").unwrap_or(0),
                bound("maximum").unwrap_or(u64::MAX),
            ),
            _ if schema["format"] == "path" => Self::File,
            _ if syntax.contains('|') => {
                Self::Choice(syntax.split('|').map(|word| (word.into(), None)).collect())
            }
            _ => Self::Text,
        }
    }
}

/// The type of an optional value is a list, such as `["number", "null"]`.
fn type_name(schema: &Value) -> &str {
    let name = schema["type"].get(0).unwrap_or(&schema["type"]);
    name.as_str().unwrap_or_default()
}

fn help(schema: &Value) -> Option<String> {
    let text = schema["description"].as_str()?.replace('\n', " ");
    Some(match &schema["default"] {
        Value::Number(usual) => format!("{text} [default: {}]", usual.as_f64()?),
        Value::String(usual) => format!("{text} [default: {usual}]"),
        _ => text,
    })
}
