//! The forms that a spec's values take.

use std::str::FromStr;

use pwl_fqi::RewardSource;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::Value;

use crate::canonical_name;

/// One name or a list of them. Numbers and truth values are names too, as they are in a cell.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Words(pub(super) Vec<String>);

impl TryFrom<Value> for Words {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let word = |value: &Value| match value {
            Value::String(text) => Ok(canonical_name(text).into_owned()),
            Value::Integer(number) => Ok(number.to_string()),
            Value::Float(number) => Ok((number + 0.0).to_string()),
            Value::Boolean(truth) => Ok(truth.to_string().to_uppercase()),
            _ => Err("expected a name in quotes, a number, or a list of those"),
        };
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice);
        values.iter().map(word).collect::<Result<_, _>>().map(Self)
    }
}

impl Words {
    pub(super) fn rewards(&self) -> Vec<RewardSource> {
        RewardSource::list(&self.0)
    }

    /// The columns of some rewards, which may be named with their signs.
    pub(super) fn columns(&self) -> Vec<String> {
        let rewards = self.rewards();
        let columns = rewards.iter().filter_map(RewardSource::column);
        columns.map(str::to_owned).collect()
    }
}

pub(super) struct Keyword<T>(pub(super) T);

impl<'de, T: FromStr<Err = &'static str>> Deserialize<'de> for Keyword<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map(Self)
            .map_err(D::Error::custom)
    }
}

/// Words under names: a table such as `{ death = [2, 3] }`, or text such as `"death=2"`, as the
/// option of the same name takes it.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Named(pub(super) Vec<(String, Vec<String>)>);

impl Named {
    /// Each name with a singular and a plural, as a list or with a comma between them.
    pub(super) fn units(self) -> Result<Vec<(String, [String; 2])>, String> {
        let unit = |(name, words): (String, Vec<String>)| {
            let forms = words.iter().flat_map(|word| word.split(',')).map(str::trim);
            match Vec::from_iter(forms.filter(|form| !form.is_empty()))[..] {
                [one, many] => Ok((name, [one, many].map(str::to_owned))),
                _ => Err(format!(
                    "`unit` needs the singular and the plural for `{name}`, such as [\"month\", \"months\"]"
                )),
            }
        };
        self.0.into_iter().map(unit).collect()
    }

    /// Each word, with its name.
    pub(super) fn pairs(self) -> Vec<(String, String)> {
        let pairs = |(name, words): (String, Vec<String>)| {
            words.into_iter().map(move |word| (name.clone(), word))
        };
        self.0.into_iter().flat_map(pairs).collect()
    }
}

impl TryFrom<Value> for Named {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let entries: Result<_, _> = match value {
            Value::Table(table) => {
                let entry = |(name, value)| Ok((name, Words::try_from(value)?.0));
                table.into_iter().map(entry).collect()
            }
            value => {
                let entry = |text: &String| {
                    let (name, word) = text
                        .split_once('=')
                        .ok_or("expected a table, such as { name = \"value\" }")?;
                    Ok((
                        name.trim().to_owned(),
                        vec![canonical_name(word).into_owned()],
                    ))
                };
                Words::try_from(value)?.0.iter().map(entry).collect()
            }
        };
        entries.map(Self)
    }
}

/// One word under each name.
#[derive(Default, Deserialize)]
#[serde(try_from = "Named")]
pub(super) struct Singles(pub(super) Vec<(String, String)>);

impl TryFrom<Named> for Singles {
    type Error = String;

    fn try_from(named: Named) -> Result<Self, Self::Error> {
        let single = |(name, words): (String, Vec<String>)| match &words[..] {
            [word] if !word.is_empty() => Ok((name, word.clone())),
            _ => Err(format!("give `{name}` one value that is not empty")),
        };
        let singles: Result<_, _> = named.0.into_iter().map(single).collect();
        singles.map(Self)
    }
}

/// A number under each name.
#[derive(Default, Deserialize)]
#[serde(try_from = "Singles")]
pub(super) struct Numbers(pub(super) Vec<(String, f64)>);

impl TryFrom<Singles> for Numbers {
    type Error = String;

    fn try_from(singles: Singles) -> Result<Self, Self::Error> {
        let number = |(name, word): (String, String)| match word.parse() {
            Ok(number) => Ok((name, number)),
            Err(_) => Err(format!("`{name}` is given `{word}`. Give a number")),
        };
        let numbers: Result<_, _> = singles.0.into_iter().map(number).collect();
        numbers.map(Self)
    }
}
