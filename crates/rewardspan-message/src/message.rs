//! Words with remedies among them.

use std::cell::RefCell;
use std::fmt::{self, Display};

use crate::Remedy;

/// Builds a [`Message`] as `format!` builds a string.
///
/// Each argument after the format is a [`Remedy`], a `Message` or text, and keeps its remedies.
/// Anything else is named in the format, as in `{count}`, and becomes text.
#[macro_export]
macro_rules! message {
    ($format:literal $(, $part:expr)* $(,)?) => {{
        let draft = $crate::Draft::default();
        draft.write(::std::format_args!($format $(, draft.slot($part))*))
    }};
}

/// An error's or a summary's words, with the remedies among them kept as data.
///
/// `{}` spells the remedies as flags. Other front ends call [`Message::spelt`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Text(String),
    Remedy(Remedy),
}

impl Message {
    /// Adds to its end.
    pub fn push(&mut self, more: impl Into<Self>) {
        for part in more.into().0 {
            match (self.0.last_mut(), part) {
                (Some(Part::Text(text)), Part::Text(next)) => *text += &next,
                (_, part) => self.0.push(part),
            }
        }
    }

    /// Several messages, with `separator` between each two.
    pub fn join(messages: impl IntoIterator<Item: Into<Self>>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (position, message) in messages.into_iter().enumerate() {
            joined.push(if position == 0 { "" } else { separator });
            joined.push(message);
        }
        joined
    }

    /// Whether it says nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its remedies, in order.
    pub fn remedies(&self) -> impl Iterator<Item = &Remedy> {
        self.0.iter().filter_map(|part| match part {
            Part::Remedy(remedy) => Some(remedy),
            Part::Text(_) => None,
        })
    }

    /// The whole text, with each remedy as `spell` writes it, between backticks.
    pub fn spelt(&self, spell: impl Fn(&Remedy) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Text(text) => text.clone(),
            Part::Remedy(remedy) => format!("`{}`", spell(remedy)),
        });
        parts.collect()
    }

    /// The same, with control characters written out. Messages quote cells, whose control
    /// characters must not reach a terminal.
    pub fn printable(&self, spell: impl Fn(&Remedy) -> String) -> String {
        let mut text = String::new();
        for c in self.spelt(spell).chars() {
            if c.is_control() && c != '\n' {
                text.extend(c.escape_default());
            } else {
                text.push(c);
            }
        }
        text
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printable(Remedy::flags))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(Vec::from_iter(
            (!text.is_empty()).then_some(Part::Text(text)),
        ))
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<fmt::Arguments<'_>> for Message {
    fn from(text: fmt::Arguments<'_>) -> Self {
        text.to_string().into()
    }
}

impl From<Remedy> for Message {
    fn from(remedy: Remedy) -> Self {
        Self(vec![Part::Remedy(remedy)])
    }
}

impl From<&Message> for Message {
    fn from(message: &Message) -> Self {
        message.clone()
    }
}

/// Nothing, for `None`.
impl<T: Into<Message>> From<Option<T>> for Message {
    fn from(message: Option<T>) -> Self {
        message.map(Into::into).unwrap_or_default()
    }
}

/// What [`message!`] writes to. The formatter hands it the words, and each slot its own parts.
#[derive(Default)]
pub struct Draft(RefCell<Message>);

impl Draft {
    /// Stands in for a part, and adds it when its turn comes.
    pub fn slot(&self, part: impl Into<Message>) -> impl Display {
        let part = part.into();
        fmt::from_fn(move |_| {
            self.0.borrow_mut().push(&part);
            Ok(())
        })
    }

    /// The finished message.
    pub fn write(&self, arguments: fmt::Arguments<'_>) -> Message {
        fmt::write(&mut &*self, arguments).expect("a draft takes any text");
        self.0.take()
    }
}

impl fmt::Write for &Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().push(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_that_looks_like_a_flag_stays_text_and_an_inner_remedy_stays_data() {
        let (cell, inner) = ("--na 9", message!("pass {}", Remedy::word("until", 12)));
        let message = message!("`{cell}` is odd: {}.", inner);
        let keyword = |remedy: &Remedy| format!("{}=", remedy.settings()[0].option);
        assert_eq!(message.spelt(keyword), "`--na 9` is odd: pass `until=`.");
    }
}
