//! Small pieces of English.

use std::borrow::Cow;
use std::fmt::Display;

use super::thousands;

/// A number with a noun whose plural adds an s: `1 state`, `1,290 patients`.
pub fn count(n: usize, noun: &str) -> String {
    let ending = if n == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", thousands(n))
}

/// Items joined for a sentence: `list(["a", "b", "c"], "or")` is `a, b or c`.
pub fn list(items: impl IntoIterator<Item: Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.as_slice() {
        [first @ .., last] if !first.is_empty() => {
            format!("{} {conjunction} {last}", first.join(", "))
        }
        _ => items.concat(),
    }
}

/// The first `most` items, and a count of the rest: `a, b and 98 more`.
pub(crate) fn list_some(items: impl IntoIterator<Item: Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|i| i.to_string()).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{} more", thousands(rest))),
    }
    list(shown, "and")
}

/// Spells out the characters that would move a terminal's cursor, change its colours or reverse
/// the text after them, and those that SVG forbids. A name in a user's file may hold any of these.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::new();
    for c in text.chars() {
        if steers(c) {
            spelled.extend(c.escape_default());
        } else {
            spelled.push(c);
        }
    }
    Cow::Owned(spelled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english_at_every_length() {
        assert_eq!(list([""; 0], "and"), "");
        assert_eq!(list(["a"], "and"), "a");
        assert_eq!(list(["a", "b", "c"], "or"), "a, b or c");
        assert_eq!(list_some(1..=2, 2), "1 and 2");
        assert_eq!(list_some(1..=2000, 2), "1, 2 and 1,998 more");
    }

    #[test]
    fn only_one_is_singular() {
        assert_eq!([0, 1].map(|n| count(n, "arm")), ["0 arms", "1 arm"]);
    }

    #[test]
    fn control_characters_are_spelled_out_and_the_rest_is_kept() {
        assert_eq!(harmless("\x1b[2Jé\n\u{202e}"), r"\u{1b}[2Jé\n\u{202e}");
    }
}
