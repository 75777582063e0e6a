//! A remedy, as R's arguments.

use rewardspan::bindings::keyword_value;
use rewardspan_message::{Remedy, Setting};
use serde_json::{Map, Value};

/// The options that give a result in another form, with the functions that stand for them.
const WRITERS: [(&str, &str); 5] = [
    ("html", "write_report()"),
    ("json", "unclass()"),
    ("out", "as.data.frame()"),
    ("save_policy", "save_model()"),
    ("tables", "as.data.frame()"),
];

/// The options that `fit_tradeoffs` knows by a shorter name too.
const SHORTER: [(&str, &str); 3] = [
    ("action_column", "action"),
    ("id_column", "id"),
    ("stage_column", "stage"),
];

fn listed(table: &[(&str, &'static str)], setting: &Setting) -> Option<&'static str> {
    let found = table.iter().find(|(option, _)| *option == setting.option);
    found.map(|&(_, name)| name)
}

fn argument(setting: &Setting) -> (String, Value) {
    let name = listed(&SHORTER, setting).unwrap_or(&setting.option);
    (name.to_owned(), keyword_value(&setting.value))
}

/// Each argument with its value.
pub fn arguments(remedy: &Remedy) -> Map<String, Value> {
    let settings = remedy.settings().iter();
    let arguments = settings.filter(|setting| listed(&WRITERS, setting).is_none());
    arguments.map(argument).collect()
}

/// As it is typed in a call.
pub fn in_r(remedy: &Remedy) -> String {
    let spell = |setting| match (listed(&WRITERS, setting), argument(setting)) {
        (Some(function), _) => function.to_owned(),
        (None, (name, Value::Null)) => name,
        (None, (name, value)) => format!("{name} = {}", literal(&value)),
    };
    Vec::from_iter(remedy.settings().iter().map(spell)).join(", ")
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(true) => "TRUE".to_owned(),
        Value::Array(items) => match &items[..] {
            [] => "character()".to_owned(),
            [one] => literal(one),
            _ => format!(
                "c({})",
                Vec::from_iter(items.iter().map(literal)).join(", ")
            ),
        },
        Value::Object(entries) => {
            let entry = |(key, values): (&String, _)| format!("{key:?} = {}", literal(values));
            format!(
                "list({})",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        value => value.to_string(),
    }
}
