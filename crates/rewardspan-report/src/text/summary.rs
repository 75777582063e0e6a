//! A summary as a list of blocks, laid out only when it is shown.

use std::fmt;

use anstyle::{AnsiColor, Style};
use rewardspan_message::{Message, Remedy, message};

use super::Table;
use crate::wording::harmless;

/// Fixed, so that a summary is the same on a terminal, in a file and in the docs.
const WIDTH: usize = 88;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Block {
    Verdict(Message),
    Heading(String),
    Paragraph(Message),
    Caution(Message),
    Bullet(Message),
    Table(Table),
}

/// Which forms of a summary have a block.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Both,
    Full,
    Brief,
}

/// What a command has to say. Blocks take users' names as they are: the layout wraps the lines
/// and spells out control characters.
///
/// `{}` gives all of it as plain text, and `{:#}` adds a terminal's bold and colour.
/// [`brief`](Self::brief) leaves out what was added as [`detail`](Self::detail).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Summary {
    blocks: Vec<(Block, Form)>,
}

impl Summary {
    /// Adds the answer, which stands out.
    pub fn verdict(&mut self, text: impl Into<Message>) -> &mut Self {
        self.add(Block::Verdict(text.into()))
    }

    /// Adds the title of what follows.
    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Heading(text.into()))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<Message>) -> &mut Self {
        self.add(Block::Paragraph(text.into()))
    }

    /// Adds a paragraph that warns against a misreading.
    pub fn caution(&mut self, text: impl Into<Message>) -> &mut Self {
        self.add(Block::Caution(text.into()))
    }

    /// Adds one item of a list.
    pub(crate) fn bullet(&mut self, text: impl Into<Message>) -> &mut Self {
        self.add(Block::Bullet(text.into()))
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.add(Block::Table(table))
    }

    /// Adds all of another summary.
    pub fn append(&mut self, other: Self) -> &mut Self {
        self.blocks.extend(other.blocks);
        self
    }

    /// Adds all of another summary, to the full form alone.
    pub fn detail(&mut self, other: Self) -> &mut Self {
        self.append(other.only_in(Form::Full))
    }

    /// Adds `full` to the full form, and `brief` in its place to the brief one.
    pub fn abridged(&mut self, brief: Self, full: Self) -> &mut Self {
        self.append(brief.only_in(Form::Brief)).detail(full)
    }

    /// Adds another summary's cautions to both forms, and the rest of it to the full form alone.
    pub fn detail_but_cautions(&mut self, mut other: Self) -> &mut Self {
        for (block, form) in &mut other.blocks {
            if *form == Form::Both && !matches!(block, Block::Caution(_)) {
                *form = Form::Full;
            }
        }
        self.append(other)
    }

    /// The finding and what it rests on. If that is not all, it ends by saying how to see the rest.
    #[must_use]
    pub fn brief(self) -> Self {
        let has_more = self.blocks.iter().any(|(_, form)| *form == Form::Full);
        let mut brief = self.without_detail();
        if has_more {
            brief.paragraph(message!("{} prints the rest.", Remedy::switch("full")));
        }
        brief
    }

    /// The brief form, for a page, which has no more to offer.
    pub(crate) fn without_detail(self) -> Self {
        let mut brief = self.only_in(Form::Brief);
        for (_, form) in &mut brief.blocks {
            *form = Form::Both;
        }
        brief
    }

    fn only_in(mut self, only: Form) -> Self {
        self.blocks.retain_mut(|(_, form)| {
            let had = std::mem::replace(form, only);
            had == only || had == Form::Both
        });
        self
    }

    /// The blocks of the full form.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        let full = self.blocks.iter().filter(|(_, form)| *form != Form::Brief);
        full.map(|(block, _)| block)
    }

    /// Writes its remedies with `spell`, for a front end that has no flags.
    #[must_use]
    pub fn spelt(mut self, spell: impl Fn(&Remedy) -> String) -> Self {
        for (block, _) in &mut self.blocks {
            match block {
                Block::Verdict(text)
                | Block::Paragraph(text)
                | Block::Caution(text)
                | Block::Bullet(text) => *text = text.spelt(&spell).into(),
                Block::Heading(_) | Block::Table(_) => {}
            }
        }
        self
    }

    /// Adds a note, such as `in sample`, to each heading and to the corner of each table.
    pub(crate) fn marked(mut self, note: &str) -> Self {
        for (block, _) in &mut self.blocks {
            match block {
                Block::Heading(text) => *text = marked(text, note),
                Block::Table(table) => table.header[0] = marked(&table.header[0], note),
                _ => {}
            }
        }
        self
    }

    fn add(&mut self, block: Block) -> &mut Self {
        self.blocks.push((block, Form::Both));
        self
    }
}

/// A title with a note after it.
pub(crate) fn marked(title: &str, note: &str) -> String {
    format!("{title} ({note})")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous = None;
        for block in self.blocks() {
            match (previous.replace(block), block) {
                (None | Some(Block::Heading(_)), _)
                | (Some(Block::Bullet(_) | Block::Paragraph(_)), Block::Bullet(_)) => {}
                _ => writeln!(f)?,
            }
            let plain = Style::new();
            match block {
                Block::Verdict(text) => wrap(f, &text.spelt(Remedy::flags), "", plain.bold())?,
                Block::Heading(text) => wrap(f, text, "", AnsiColor::Cyan.on_default().bold())?,
                Block::Paragraph(text) => wrap(f, &text.spelt(Remedy::flags), "", plain)?,
                Block::Caution(text) => wrap(
                    f,
                    &text.spelt(Remedy::flags),
                    "",
                    AnsiColor::Yellow.on_default(),
                )?,
                Block::Bullet(text) => wrap(f, &text.spelt(Remedy::flags), "- ", plain)?,
                Block::Table(table) => writeln!(f, "{table}")?,
            }
        }
        Ok(())
    }
}

fn wrap(f: &mut fmt::Formatter<'_>, text: &str, marker: &str, style: Style) -> fmt::Result {
    let style = if f.alternate() { style } else { Style::new() };
    let indent = " ".repeat(marker.len());
    // Flags, paths and names stay whole, so that they can be copied.
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(marker)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    for line in textwrap::wrap(&harmless(text), options) {
        writeln!(f, "{style}{line}{style:#}")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_set_apart_but_a_list_stays_with_its_heading() {
        let mut summary = Summary::default();
        summary.verdict("Yes.").heading("Why");
        summary.bullet("word ".repeat(18)).bullet("\x1b");
        let first = "word ".repeat(17);
        let expected = format!("Yes.\n\nWhy\n- {}\n  word\n- \\u{{1b}}\n", first.trim());
        assert_eq!(summary.to_string(), expected);
    }

    #[test]
    fn the_brief_form_keeps_the_finding_and_the_cautions_and_says_that_there_is_more() {
        let said = |text: &str| Summary::default().paragraph(text).clone();
        let mut summary = said("Finding.");
        assert_eq!(summary.clone().brief().to_string(), "Finding.\n");
        summary.abridged(said("Short."), said("Long."));
        summary.detail_but_cautions(said("Method.").caution("Beware.").clone());
        let nested = Summary::default()
            .abridged(said("Never."), said("More."))
            .clone();
        summary.detail(nested);
        let full = "Finding.\n\nLong.\n\nMethod.\n\nBeware.\n\nMore.\n";
        assert_eq!(summary.to_string(), full);
        let brief = "Finding.\n\nShort.\n\nBeware.\n\n`--full` prints the rest.\n";
        assert_eq!(summary.brief().to_string(), brief);
    }

    #[test]
    fn the_alternate_form_is_styled() {
        let mut summary = Summary::default();
        summary.verdict("Yes.");
        assert_eq!(format!("{summary:#}"), "\x1b[1mYes.\x1b[0m\n");
    }
}
