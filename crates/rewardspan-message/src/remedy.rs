//! The options that answer a refusal or a caution.

/// One or more options that are given together. It has no `Display`, so that it cannot become text
/// before a front end has spelt it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remedy(Vec<Setting>);

/// One option and its value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    /// The name of the option's field, such as `weight_on`.
    pub option: String,
    /// What to give it.
    pub value: Value,
}

/// What an option is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// Nothing: the option is only named.
    Unstated,
    /// A switch is turned on.
    On,
    /// One name or number.
    Word(String),
    /// Several, which a flag separates with commas.
    List(Vec<String>),
    /// Several, each of which takes its own flag.
    Repeated(Vec<String>),
    /// A list for each key, as in `--open 2=responder`.
    Keyed(Vec<(String, Vec<String>)>),
}

impl Remedy {
    /// An option, by its field's name, and its value.
    pub fn new(option: &str, value: Value) -> Self {
        debug_assert!(!option.contains('-'), "`{option}` is not a field's name");
        let option = option.to_owned();
        Self(vec![Setting { option, value }])
    }

    /// An option that is only named, as in "check `--encoding`".
    pub fn option(option: &str) -> Self {
        Self::new(option, Value::Unstated)
    }

    /// A switch that is turned on.
    pub fn switch(option: &str) -> Self {
        Self::new(option, Value::On)
    }

    /// An option with one value.
    pub fn word(option: &str, word: impl ToString) -> Self {
        Self::new(option, Value::Word(word.to_string()))
    }

    /// An option with a list of values, which may be empty.
    pub fn list(option: &str, words: impl IntoIterator<Item: ToString>) -> Self {
        Self::new(option, Value::List(strings(words)))
    }

    /// An option whose flag is given once for each value.
    pub fn repeated(option: &str, words: impl IntoIterator<Item: ToString>) -> Self {
        Self::new(option, Value::Repeated(strings(words)))
    }

    /// An option with the values of one key.
    pub fn keyed(
        option: &str,
        key: impl ToString,
        words: impl IntoIterator<Item: ToString>,
    ) -> Self {
        let entry = (key.to_string(), strings(words));
        Self::new(option, Value::Keyed(vec![entry]))
    }

    /// These options together with others. The keys of one option are gathered.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        for setting in other.0 {
            let same = (self.0.iter_mut()).find(|known| known.option == setting.option);
            match (same.map(|known| &mut known.value), setting.value) {
                (Some(Value::Keyed(known)), Value::Keyed(more)) => known.extend(more),
                (_, value) => self.0.push(Setting { value, ..setting }),
            }
        }
        self
    }

    /// Its options, in order.
    pub fn settings(&self) -> &[Setting] {
        &self.0
    }

    /// As it is typed on the command line.
    pub fn flags(&self) -> String {
        Vec::from_iter(self.0.iter().map(Setting::flags)).join(" ")
    }
}

impl Setting {
    fn flags(&self) -> String {
        let flag = format!("--{}", self.option.replace('_', "-"));
        let with = |word: &str| format!("{flag} {}", shell_word(word));
        let uses = match &self.value {
            Value::Unstated | Value::On => return flag,
            Value::Word(word) => vec![with(word)],
            Value::List(words) => vec![with(&words.join(","))],
            Value::Repeated(words) => words.iter().map(|word| with(word)).collect(),
            Value::Keyed(entries) => (entries.iter())
                .map(|(key, words)| with(&format!("{key}={}", words.join(","))))
                .collect(),
        };
        uses.join(" ")
    }
}

fn strings(words: impl IntoIterator<Item: ToString>) -> Vec<String> {
    words.into_iter().map(|word| word.to_string()).collect()
}

/// A word, quoted if a shell would not pass it on as it is.
pub fn shell_word(word: &str) -> String {
    // `shlex` also quotes what only some shells might expand, which makes lists hard to read.
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,=:…".contains(c);
    match shlex::try_quote(word) {
        Ok(quoted) if word.is_empty() || !word.chars().all(is_plain) => quoted.into_owned(),
        _ => word.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_is_typed_as_its_flag_takes_it() {
        let remedy = Remedy::switch("values")
            .and(Remedy::keyed("if_dead", "qol", [0]))
            .and(Remedy::list("weight_on", [""; 0]))
            .and(Remedy::repeated("na", ["-1", "Not asked"]))
            .and(Remedy::keyed("if_dead", "walk", [0]));
        let expected =
            "--values --if-dead qol=0 --if-dead walk=0 --weight-on '' --na -1 --na 'Not asked'";
        assert_eq!(remedy.flags(), expected);
        assert_eq!(remedy.settings().len(), 4);
    }
}
