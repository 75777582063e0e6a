//! A remedy's values, as a language with keywords takes them.

use rewardspan_message::Value;
use serde_json::{Number, Value as Json};

/// What a keyword takes for `value`: true, a number, a string, a list of those, or an object of
/// them by key. It is null for an option that is only named.
pub fn keyword_value(value: &Value) -> Json {
    match value {
        Value::Unstated => Json::Null,
        Value::On => true.into(),
        Value::Word(word) => one(word),
        Value::List(words) | Value::Repeated(words) => several(words),
        Value::Keyed(entries) => {
            let mut by_key: Vec<(&str, Vec<String>)> = Vec::new();
            for (key, words) in entries {
                match by_key.iter_mut().find(|(known, _)| known == key) {
                    Some((_, earlier)) => earlier.extend_from_slice(words),
                    None => by_key.push((key, words.clone())),
                }
            }
            (by_key.iter().map(|(key, words)| (*key, several(words)))).collect()
        }
    }
}

/// A lone string is read as a flag's text, so one with a comma must stay in a list.
fn several(words: &[String]) -> Json {
    match words {
        [word] if !word.contains(',') => one(word),
        _ => words.iter().map(|word| one(word)).collect(),
    }
}

/// A number, if it reads back as the same word. A code such as 007 must stay text.
fn one(word: &str) -> Json {
    let is_exact = |number: &Number| {
        number.to_string() == word && number.as_f64().is_some_and(|x| x.abs() < 1e15)
    };
    let number = word.parse().ok().filter(is_exact);
    number.map_or_else(|| word.into(), Json::Number)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_word_is_a_number_only_if_it_reads_back_the_same() {
        let words = ["-1", "0.5", "007", "1e3", "9007199254740993", "a"];
        assert_eq!(
            keyword_value(&Value::Repeated(words.map(String::from).into())),
            json!([-1, 0.5, "007", "1e3", "9007199254740993", "a"])
        );
    }

    #[test]
    fn a_key_that_repeats_keeps_all_its_values() {
        let entry = |key: &str, word: &str| (key.to_owned(), vec![word.to_owned()]);
        let entries = vec![entry("mi", "1"), entry("x", "a, b"), entry("mi", "2")];
        assert_eq!(
            keyword_value(&Value::Keyed(entries)),
            json!({"mi": [1, 2], "x": ["a, b"]})
        );
    }
}
