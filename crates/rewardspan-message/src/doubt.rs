//! The one form of every check that suspects an input.

use crate::{Message, message};

/// Input that can be read, but that probably does not mean what it would be taken for.
///
/// Each part is one or more sentences, without the last full stop.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Doubt {
    seen: Message,
    could_mean: Message,
    ways_out: Vec<Message>,
}

impl Doubt {
    /// What was seen in the input, and what it could mean other than what it would be taken for.
    pub fn new(seen: impl Into<Message>, could_mean: impl Into<Message>) -> Self {
        Self {
            seen: seen.into(),
            could_mean: could_mean.into(),
            ways_out: Vec::new(),
        }
    }

    /// Adds a way to settle it, with the likeliest first.
    #[must_use]
    pub fn way_out(mut self, way_out: impl Into<Message>) -> Self {
        self.ways_out.push(way_out.into());
        self
    }
}

/// Each way out stands on a line of its own.
impl From<Doubt> for Message {
    fn from(doubt: Doubt) -> Self {
        let mut text = message!("{}. {}.", doubt.seen, doubt.could_mean);
        for way_out in doubt.ways_out {
            text.push(message!("\n  {}.", way_out));
        }
        text
    }
}
