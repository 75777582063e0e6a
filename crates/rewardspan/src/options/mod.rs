//! A command's options, as every front end sets them.
//!
//! Options are plain structs that serde reads. Each field is one [`Parameter`]: a flag on the
//! command line, and a keyword elsewhere. A field that is itself a struct only groups others. The
//! struct's JSON schema describes it, so a field's doc comment is its help, and its `title` is how
//! its value is written:
//!
//! | `title` | the field | written as |
//! |---|---|---|
//! | none | `bool` | a switch |
//! | `COL` | `Option<T>` or `T` | one value |
//! | `COL` | `Vec<T>` | one value each time that the flag is given |
//! | `COL,…` | `Vec<T>` | values with commas between them |
//! | `NAME=COL`, `NAME=UP,DOWN` | `Vec<Keyed<T>>` | a name with its values |
//! | `[STAGE=]COL,…` | `Vec<Keyed<T>>` | values that may follow a number |
//! | `drop\|weight` | a type that parses from text | one of these words |
//!
//! A group's `title` is its heading in the help.

mod input_file;
mod parameter;
mod value;

use std::fmt::Display;
use std::str::FromStr;

use rewardspan_io::Source;
pub use rewardspan_message::shell_word;
use rewardspan_message::{Message, Remedy, message};
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

pub use self::input_file::InputFile;
pub use self::parameter::{Parameter, ValueKind};
use crate::Error;

/// What a front end was given for one parameter.
#[derive(Debug)]
pub enum Given {
    /// The text after each use of its flag.
    Words(Vec<String>),
    /// A value. A string is read as a flag's text would be, and a list's items are taken whole.
    Value(Value),
    /// A file, or a table in memory.
    File(InputFile),
}

/// The options of one command.
pub trait Options: DeserializeOwned + JsonSchema {
    /// Each parameter that names a file, with its field.
    fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        Vec::new()
    }

    /// The parameters, in the order of the fields.
    fn parameters() -> Vec<Parameter> {
        Parameter::all_of::<Self>()
    }

    /// Sets the parameters that were given, and leaves the others at their defaults. It opens no
    /// file.
    ///
    /// # Errors
    /// When a name is not a parameter's, or a value does not suit its parameter.
    fn read(given: impl IntoIterator<Item = (String, Given)>) -> Result<Self, Error> {
        let (parameters, mut fields, mut files) = (Self::parameters(), json!({}), Vec::new());
        for (name, given) in given {
            let found = parameters.iter().find(|parameter| parameter.name == name);
            let parameter = found.ok_or_else(|| unknown(&name))?;
            let value = match given {
                Given::Words(words) => value::from_words(parameter, &words),
                Given::Value(value) => value::from_value(parameter, value),
                Given::File(file) => {
                    files.push((name, file));
                    continue;
                }
            };
            let refuse = |cause: &dyn Display| {
                Error::options(message!("{}: {cause}", value::as_given(parameter, &value)))
            };
            let typed = value::typed(parameter, value.clone()).map_err(|cause| refuse(&cause))?;
            *(parameter.path.iter()).fold(&mut fields, |group, field| &mut group[field]) = typed;
            // Reading after each one tells which parameter a fault belongs to.
            Self::deserialize(&fields).map_err(|cause| refuse(&cause))?;
        }
        let mut options = Self::deserialize(&fields).expect("every field has a default");
        for (name, file) in files {
            let field = options.files().into_iter().find(|(own, _)| *own == name);
            *field.ok_or_else(|| unknown(&name))?.1 = Some(file);
        }
        Ok(options)
    }

    /// The files that these options name, and that a command has read.
    fn sources(&mut self) -> Vec<Source> {
        let files = self.files().into_iter();
        let opened = files.filter_map(|(_, file)| file.as_ref()?.opened());
        opened.cloned().collect()
    }
}

fn unknown(name: &str) -> Error {
    Error::options(format!("`{name}` is not an option of this command"))
}

/// Values under a name or a stage's number, as in `cautious=1,-5` or `2=age,sex`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Keyed<T> {
    /// What stands before the `=`. It is empty where that may be left out, and was.
    pub key: String,
    /// What follows it.
    pub values: Vec<T>,
}

/// Refuses those of a group of options that are set, where none of them can apply.
pub(crate) fn refuse_any<Group>(group: &Group, because: impl Display) -> Result<(), Error>
where
    Group: Default + Serialize + JsonSchema,
{
    let (set, usual) = (json!(group), json!(Group::default()));
    let mut parameters = Parameter::all_of::<Group>();
    parameters.retain(|parameter| {
        let field = format!("/{}", parameter.path.join("/"));
        set.pointer(&field) != usual.pointer(&field)
    });
    if parameters.is_empty() {
        return Ok(());
    }
    let set = parameters.iter().map(|set| Remedy::option(&set.name));
    Err(Error::options(message!(
        "{because}, so leave out {}",
        Message::join(set, " and ")
    )))
}

/// Reads a field whose type parses from text.
pub(crate) fn parsed<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: Display>,
{
    let text = Option::<String>::deserialize(deserializer)?;
    let value = text.map(|text| text.parse().map_err(D::Error::custom));
    value.transpose()
}
