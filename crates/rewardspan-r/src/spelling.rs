//! A message's ways out, as R's arguments.

use rewardspan::bindings::{is_plain_number, respell};
use serde_json::Value;

/// The flags that give a result in another form, with the functions that stand for them.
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

pub fn in_r(message: &str) -> String {
    respell(message, |name, value| {
        if let Some((_, function)) = WRITERS.iter().find(|(flag, _)| *flag == name) {
            return (*function).to_owned();
        }
        let shorter = SHORTER.iter().find(|(long, _)| *long == name);
        let name = shorter.map_or(name, |(_, short)| short);
        value.map_or(name.to_owned(), |value| {
            format!("{name} = {}", literal(value))
        })
    })
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(true) => "TRUE".to_owned(),
        Value::String(text) if is_plain_number(text) => text.clone(),
        Value::Array(items) => match &items[..] {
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
