//! A remedy, as Python's keywords.

use rewardspan::bindings::keyword_value;
use rewardspan_message::Remedy;
use serde_json::{Map, Value};

/// The options that only the command line has, with what stands for each.
const METHODS: [(&str, &str); 1] = [("json", "to_dict()")];

fn method(option: &str) -> Option<&'static str> {
    let found = METHODS.iter().find(|(name, _)| *name == option);
    found.map(|&(_, method)| method)
}

/// Each keyword with its value.
pub fn keywords(remedy: &Remedy) -> Map<String, Value> {
    let settings = remedy.settings().iter();
    settings
        .filter(|setting| method(&setting.option).is_none())
        .map(|setting| (setting.option.clone(), keyword_value(&setting.value)))
        .collect()
}

/// As it is typed in a call.
pub fn in_python(remedy: &Remedy) -> String {
    let spelt = remedy.settings().iter().map(|setting| {
        let keyword = || {
            format!(
                "{}={}",
                setting.option,
                literal(&keyword_value(&setting.value))
            )
        };
        method(&setting.option).map_or_else(keyword, str::to_owned)
    });
    Vec::from_iter(spelt).join(", ")
}

/// The same in advice, which is written to no file.
pub fn in_advice(remedy: &Remedy) -> String {
    match remedy.settings() {
        [setting] if setting.option == "out" => "table".to_owned(),
        _ => in_python(remedy),
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(true) => "True".to_owned(),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(literal)).join(", "))
        }
        Value::Object(entries) => {
            let entry = |(key, values): (&String, _)| match key.parse::<usize>() {
                Ok(stage) if stage.to_string() == *key => format!("{stage}: {}", literal(values)),
                _ => format!("{}: {}", Value::from(key.as_str()), literal(values)),
            };
            format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        value => value.to_string(),
    }
}
