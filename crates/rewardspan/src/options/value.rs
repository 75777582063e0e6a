//! A parameter's value, from the forms in which people give it to the one that serde reads.
//!
//! It first takes its shape: one value, a list, or a list of [`Keyed`](super::Keyed). Then each
//! value in that shape takes its type.

use rewardspan_message::Remedy;
use serde_json::{Value, json};

use super::parameter::{Parameter, ValueKind};

/// The shape of the text after each use of a flag.
pub(super) fn from_words(parameter: &Parameter, words: &[String]) -> Value {
    if parameter.syntax.contains('=') {
        let keyed = |word: &String| {
            let (key, rest) = split_key(parameter, word).unwrap_or(("", word));
            json!({ "key": key, "values": split(parameter, rest) })
        };
        words.iter().map(keyed).collect()
    } else if parameter.is_list {
        let items = words.iter().flat_map(|word| split(parameter, word));
        items.collect()
    } else {
        json!(words.last())
    }
}

/// The shape of a value from another language, where a list of one is often that one.
pub(super) fn from_value(parameter: &Parameter, value: Value) -> Value {
    let is_keyed = parameter.syntax.contains('=');
    let has_key = |item: &Value| {
        item.as_str()
            .and_then(|word| split_key(parameter, word))
            .is_some()
    };
    match value {
        Value::String(word) => from_words(parameter, &[word]),
        Value::Object(entries) if is_keyed => {
            let keyed = |(key, values): (String, Value)| {
                let values = match values {
                    Value::String(word) => json!(split(parameter, &word)),
                    values => json!(items(values)),
                };
                json!({ "key": key, "values": values })
            };
            entries.into_iter().map(keyed).collect()
        }
        Value::Array(words) if is_keyed && words.iter().any(has_key) => {
            from_words(parameter, &Vec::from_iter(words.iter().map(text)))
        }
        Value::Array(none) if none.is_empty() && parameter.is_list => json!([]),
        // R cannot tell an empty word from a list that holds one.
        Value::Array(none) if none == [""] && parameter.syntax.contains(',') => json!([]),
        values if is_keyed => json!([{ "key": "", "values": items(values) }]),
        values if parameter.is_list => json!(items(values)),
        Value::Array(mut one) if one.len() == 1 => one.remove(0),
        value => value,
    }
}

/// Gives each value in a shape its parameter's type, or says what was expected.
pub(super) fn typed(parameter: &Parameter, shape: Value) -> Result<Value, String> {
    let one = |value: Value| convert(&parameter.kind, &value);
    let keyed = |mut entry: Value| {
        if entry["key"] == "" && !parameter.syntax.starts_with('[') {
            return Err(format!("expected {}", parameter.syntax));
        }
        let values = items(entry["values"].take()).into_iter().map(one);
        entry["values"] = values.collect::<Result<_, _>>()?;
        Ok(entry)
    };
    if parameter.syntax.contains('=') {
        items(shape).into_iter().map(keyed).collect()
    } else if parameter.is_list {
        items(shape).into_iter().map(one).collect()
    } else {
        one(shape)
    }
}

/// A parameter with the shape that it was given, for a message to name.
pub(super) fn as_given(parameter: &Parameter, shape: &Value) -> Remedy {
    let words = |values: &Value| Vec::from_iter(items(values.clone()).iter().map(text));
    let entry = |entry: &Value| Some((entry["key"].as_str()?.to_owned(), words(&entry["values"])));
    let name = &parameter.name;
    let Some(list) = shape.as_array() else {
        return Remedy::word(name, text(shape));
    };
    match list.iter().map(entry).collect::<Option<Vec<_>>>() {
        Some(entries) if entries.iter().any(|(key, _)| !key.is_empty()) => {
            Remedy::new(name, rewardspan_message::Value::Keyed(entries))
        }
        Some(entries) => Remedy::list(name, entries.into_iter().flat_map(|(_, words)| words)),
        None if parameter.syntax.contains(',') => Remedy::list(name, words(shape)),
        None => Remedy::repeated(name, words(shape)),
    }
}

/// An optional key is a number, so that a column's name may hold a `=`.
fn split_key<'a>(parameter: &Parameter, word: &'a str) -> Option<(&'a str, &'a str)> {
    let (key, rest) = word.split_once('=')?;
    let is_key = !parameter.syntax.starts_with('[') || key.trim().parse::<usize>().is_ok();
    is_key.then_some((key.trim(), rest))
}

fn split<'a>(parameter: &Parameter, word: &'a str) -> Vec<&'a str> {
    match parameter.syntax.contains(',') {
        true if word.trim().is_empty() => Vec::new(),
        true => pwl_fqi::split_outside_brackets(word, ',').collect(),
        false => vec![word],
    }
}

fn items(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        value => vec![value],
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(text)).join(","),
        value => value.to_string(),
    }
}

fn convert(kind: &ValueKind, value: &Value) -> Result<Value, String> {
    if value.is_array() || value.is_object() || value.is_null() {
        return Err("expected one value".to_owned());
    }
    let word = text(value);
    let number = word.trim().parse::<f64>().ok().filter(|x| x.is_finite());
    match kind {
        ValueKind::Text | ValueKind::File => Ok(word.into()),
        ValueKind::Switch if value.is_boolean() => Ok(value.clone()),
        ValueKind::Switch if matches!(value.as_u64(), Some(0 | 1)) => Ok(json!(value == 1)),
        ValueKind::Switch => Err("expected true or false".to_owned()),
        ValueKind::Number => number.map(Value::from).ok_or("expected a number".into()),
        &ValueKind::Count(least, most) => {
            // R has no whole numbers unless asked, and an `f64` holds those up to 2^53 exactly.
            let whole = number.filter(|x| x.fract() == 0.0 && (0.0..9e15).contains(x));
            let count = word.trim().parse().ok().or(whole.map(|x| x as u64));
            let count = count.filter(|count| (least..=most).contains(count));
            count.map(Value::from).ok_or_else(|| match most {
                u64::MAX => format!("expected a whole number, {least} or more"),
                _ => format!("expected a whole number from {least} to {most}"),
            })
        }
        ValueKind::Choice(choices) => {
            let names = choices.iter().map(|(name, _)| name.as_str());
            let found = (names.clone()).find(|name| name.eq_ignore_ascii_case(word.trim()));
            let listed = || format!("expected `{}`", Vec::from_iter(names).join("` or `"));
            found.map(Value::from).ok_or_else(listed)
        }
    }
}
