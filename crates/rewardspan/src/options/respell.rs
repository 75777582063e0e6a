//! A message's ways out, in the syntax of a front end that has no flags.

use serde_json::Value;

use super::parameter::{Parameter, ValueKind};
use super::value::from_words;

/// Rewrites the options that a message names. They stand as flags between backticks, such as
/// `` `--missing weight --weight-on age,sex` ``.
///
/// `spell` gets each one's name and, unless it is only mentioned, its value: true for a switch, a
/// string, a list of them, or an object of lists by key.
pub fn respell(
    message: &str,
    parameters: &[Parameter],
    spell: impl Fn(&str, Option<&Value>) -> String,
) -> String {
    let (mut respelt, mut rest) = (String::new(), message);
    while let Some((before, flags, after)) = next_flags(rest) {
        let options = uses(flags).into_iter().map(|(flag, words)| {
            let parameter = parameters.iter().find(|known| known.flag() == flag);
            spell(&flag.replace('-', "_"), value(parameter, &words).as_ref())
        });
        respelt += &format!("{before}`{}`", Vec::from_iter(options).join(", "));
        rest = after;
    }
    respelt + rest
}

fn next_flags(text: &str) -> Option<(&str, &str, &str)> {
    let is_flag = |at: &usize| text[at + 3..].starts_with(|c: char| c.is_ascii_lowercase());
    let start = text.match_indices("`--").map(|(at, _)| at).find(is_flag)?;
    let (flags, after) = text[start + 1..].split_once('`')?;
    Some((&text[..start], flags, after))
}

/// Each flag once, with the word after each of its uses.
fn uses(flags: &str) -> Vec<(String, Vec<String>)> {
    let words = shlex::split(flags).unwrap_or_else(|| flags.split(' ').map(Into::into).collect());
    let (mut uses, mut current) = (Vec::<(String, Vec<String>)>::new(), 0);
    for word in words {
        match word.strip_prefix("--") {
            Some(flag) => {
                current = (uses.iter().position(|(seen, _)| seen == flag)).unwrap_or(uses.len());
                uses.extend((current == uses.len()).then(|| (flag.to_owned(), Vec::new())));
            }
            None => uses[current].1.push(word),
        }
    }
    uses
}

fn value(parameter: Option<&Parameter>, words: &[String]) -> Option<Value> {
    let Some(parameter) = parameter else {
        return words.first().map(|word| word.as_str().into());
    };
    if words.is_empty() {
        return (parameter.kind == ValueKind::Switch).then_some(true.into());
    }
    let shape = from_words(parameter, words);
    Some(match shape[0]["key"].as_str() {
        None => shape,
        Some("") => shape[0]["values"].clone(),
        Some(_) => {
            let entries = shape.as_array()?.iter();
            let entry =
                |entry: &Value| Some((entry["key"].as_str()?.to_owned(), entry["values"].clone()));
            entries.filter_map(entry).collect()
        }
    })
}
